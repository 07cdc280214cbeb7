// The summary, the list of queries, and what is chosen. The address holds each choice, so that a
// link can point at it and Back returns to it.

const embedded = JSON.parse(byId('data').textContent);

const KINDS = {
  all: () => true,
  approximate: query => query.path && query.guarantee !== 'exact',
  learned: query => !query.place,
  refused: query => query.status === 'refused',
  skipped: query => query.status === 'skipped',
};

let chosen = {};
let shownPart;

function tile(name, figure, note) {
  return el('div', el('dt', name), el('dd', el('b', figure), el('span.faint', note)));
}

function selectionTile({selected, gap, bestCost}) {
  if (bestCost !== null) {
    return tile('Selection', 'kept from earlier', `--replan would cost ${saving(bestCost, selected.cost)}`);
  }
  return tile('Selection', gap === 0 ? 'optimal' : `within ${percent(gap)}`,
    `${gap === 0 ? '' : 'of optimal; '}${count(plan.nodes.length, 'node', 'nodes')}`);
}

function summarize() {
  const {selected, baseline, scorePerCost, meaning, statistics, guessed} = plan.summary;
  const versus = (name, figure, write) => tile(`Predicted ${name}`,
    saving(selected[figure], baseline[figure]), `${write(selected[figure])}; baseline ${write(baseline[figure])}`);
  const write = cost => price(cost, Math.max(selected.cost, baseline.cost));
  const approximate = queries.filter(KINDS.approximate).length;
  const refused = queries.filter(KINDS.refused).length;
  byId('summary').replaceChildren(...[
    versus(nameOfCost(), 'cost', write),
    !scorePerCost && versus('CPU', 'cpu', write),
    versus('memory', 'bytes', size),
    tile('Planned', count(planned.length, 'query', 'queries'), [
      `${planned.length - approximate} exact, ${approximate} approximate`,
      ...refused ? ['; ', button('.name.unplanned', () => go({kind: 'refused', view: 'queries'}), `${refused} refused`)] : [],
    ]),
    selectionTile(plan.summary),
  ].filter(element => element));
  byId('notes').replaceChildren(...[
    el('p.faint', [meaning, ...statistics.slice(guessed ? 1 : 0)].join(' ')),
    guessed && el('p.notice', statistics[0]),
  ].filter(element => element));
}

function listQueries() {
  for (const query of queries) {
    query.row = button('.row', () => query === chosen.query && !chosen.node && chosen.view !== 'queries' ? go({}) : chooseQuery(query),
      el('b', breakable(titleOf(query))),
      query.path
        ? el('span.pair', el('span.guarantee', sentence(query.guarantee)), el('span.faint', saving(query.cost, query.baselineCost)))
        : el('div.unplanned', `${sentence(query.status)}: ${query.reason}`));
    query.words = [query.name, query.text, query.guarantee, query.status].join(' ').toLowerCase();
  }
  byId('queries').replaceChildren(...queries.map(query => query.row));
  const kinds = Object.entries(KINDS).map(([kind, test]) => [kind, queries.filter(test).length]).filter(([, n]) => n > 0);
  byId('kinds').replaceChildren(...kinds.length < 2 ? [] : kinds.map(([kind, n]) => {
    const chip = button('.chip', () => go({...chosen, kind}), `${sentence(kind)} ${n}`);
    chip.dataset.kind = kind;
    return chip;
  }));
}

/** Keeps the queries that have all the words. The word #7 stands for those that node 7 serves. */
function search() {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const has = (query, word) => query.words.includes(word) || (/^#\d+$/.test(word) && query.path?.has(boxes[word.slice(1)]));
  queries.forEach(query => query.row.hidden = !KINDS[chosen.kind](query) || !words.every(word => has(query, word)));
  const found = queries.filter(query => !query.row.hidden).length;
  byId('found').textContent = (found < queries.length ? `${found} of ` : '') + count(queries.length, 'query', 'queries');
}

function listQueriesOf(box) {
  byId('search').value = `#${box.id}`;
  go({...chosen, kind: 'all', view: 'queries'});
}

function chooseQuery(query) {
  go({query});
}

function chooseNode(box) {
  go({query: chosen.query?.path?.has(box) ? chosen.query : undefined, node: box});
}

function partFor(query, node) {
  if (query) return query.part;
  if (node) return shownPart?.boxes.includes(node.id) ? shownPart : node.queries[0].part;
  return shownPart ?? planned[0]?.part;
}

function describeScope(part) {
  if (!part) return 'No plan to draw';
  if (part.boxes.length === boxes.length) return 'The whole plan';
  const drawn = part.boxes.map(id => boxes[id]).filter(box => box.role === 'QUERY');
  return drawn.length === 1 ? `The path of ${drawn[0].title}` : `${drawn.length} of ${planned.length} queries, which share work`;
}

function go({query, node, kind = chosen.kind, view}) {
  const address = new URLSearchParams({
    ...query && {query: query.name}, ...node && {node: node.id}, ...kind !== 'all' && {kind}, ...view && {view}});
  if (String(address) !== location.hash.slice(1)) history.pushState(null, '', `#${address}`);
  showAddress();
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const named = queries.find(query => query.name === address.get('query'));
  const node = boxes.find(box => box.role !== 'QUERY' && String(box.id) === address.get('node'));
  const query = !node || named?.path?.has(node) ? named : undefined;
  const offered = [...byId('tabs').children].some(tab => !tab.hidden && tab.dataset.view === address.get('view'));
  return {
    query, node,
    kind: Object.hasOwn(KINDS, address.get('kind')) ? address.get('kind') : 'all',
    view: offered ? address.get('view') : query || node ? 'details' : embedded ? 'queries' : 'measured',
  };
}

function showAddress() {
  chosen.query?.row.setAttribute('aria-pressed', false);
  chosen = readAddress();
  document.body.dataset.view = chosen.view;
  for (const tab of byId('tabs').children) tab.setAttribute('aria-pressed', tab.dataset.view === chosen.view);
  for (const chip of byId('kinds').children) chip.setAttribute('aria-pressed', chip.dataset.kind === chosen.kind);
  if (plan) showChoice(chosen);
}

function showChoice({query, node}) {
  search();
  const part = partFor(query, node);
  if (!part) byId('graph').replaceChildren();
  else if (part !== shownPart) draw(part);
  shownPart = part;
  fit();
  byId('scope').textContent = describeScope(part);
  highlight(query, node);

  const details = node ? nodeDetails(node) : query ? queryDetails(query) : planDetails();
  byId('details').replaceChildren(...details.filter(element => element));
  byId('details').scrollTop = 0;
  // On a phone the whole page scrolls, and the new view starts under the tabs.
  if (scrollY > document.querySelector('header').offsetHeight) scrollTo(0, document.querySelector('header').offsetHeight);
  query?.row.setAttribute('aria-pressed', true);
  query?.row.scrollIntoView({block: 'nearest'});
  document.querySelector(`.box[data-box="${(node ?? query?.box)?.id}"]`)?.scrollIntoView({block: 'nearest', inline: 'nearest'});
}

function showProgress(step) {
  byId('step').textContent = step;
  byId('progress').hidden = false;
}

function showPlan(data) {
  unpack(data);
  shownPart = undefined;
  byId('progress').hidden = true;
  summarize();
  listQueries();
  showAddress();
}

for (const tab of byId('tabs').children) {
  tab.hidden = tab.dataset.view === 'measured' && Boolean(embedded);
  tab.onclick = () => go({...chosen, view: tab.dataset.view});
}
document.body.classList.toggle('live', !embedded);
byId('search').oninput = () => plan && search();
byId('fit').onchange = window.onresize = fit;
window.onpopstate = showAddress;
window.addEventListener('keydown', event => event.key === 'Escape' && !event.target.matches('input') && go({}));
if (embedded) {
  showPlan(embedded);
} else {
  showAddress();
  followServer();
}
