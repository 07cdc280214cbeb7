// Elements and figures. Figures read as they do in the command's text.

/** Makes an element, as in el('p.faint', ...). A string child is always text, never markup. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(child => child));
  return element;
}

function button(selector, action, ...children) {
  return Object.assign(el('button' + selector, ...children), {onclick: action});
}

function breakable(name) {
  return name.split(/(?<=[a-z])(?=[A-Z])|(?<=[/_])/).flatMap(word => [word, el('wbr')]);
}

/** A learned query has only a made-up name. */
const titleOf = query => query.place ? query.name : query.text;
const byId = id => document.getElementById(id);
const brief = number => number.toLocaleString('en', {maximumSignificantDigits: 3});
const count = (n, one, many) => `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
const percent = share => `${brief(100 * share)}%`;
const duration = seconds => seconds < 1 ? `${brief(seconds * 1e3)} ms` : `${brief(seconds)} s`;
const moment = time => new Date(time).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'short'});
const sentence = text => text[0].toUpperCase() + text.slice(1);
const nameOfCost = () => plan.summary.scorePerCost ? 'latency score' : 'cost';

/** Writes a cost in the unit that suits another, so that the two compare at a glance. */
function price(cost, like = cost) {
  if (plan.summary.scorePerCost) return brief(cost * plan.summary.scorePerCost);
  if (like >= 0.1 || like === 0) return `${brief(cost)} cores`;
  return like >= 1e-4 ? `${brief(cost * 1e3)} millicores` : `${brief(cost * 1e6)} microcores`;
}

function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  for (; bytes >= 1000 && units.length > 1; bytes /= 1024) units.shift();
  return `${brief(bytes)} ${units[0]}`;
}

function saving(ours, baseline) {
  if (Math.abs(ours - baseline) <= 0.005 * baseline) return 'the same';
  const way = ours < baseline ? 'less' : 'more';
  if (ours === 0 || baseline === 0) return way;
  return `${brief(Math.max(ours, baseline) / Math.min(ours, baseline))}× ${way}`;
}
