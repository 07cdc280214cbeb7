// Draws one part of the plan, where Drawing placed it.

const MARGIN = 34;
const SMALLEST_SCALE = 0.65;

function svg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

function place(element, pixels) {
  Object.entries(pixels).forEach(([side, length]) => element.style[side] = `${length}px`);
  return element;
}

function drawBox(box, [left, top, width, height]) {
  const isQuery = box.role === 'QUERY';
  const shared = box.queries.length > 1;
  const element = button(
    isQuery ? '.box.query' : '.box.node',
    () => isQuery ? chooseQuery(box.queries[0]) : chooseNode(box),
    el('span.caption', el('b', breakable(box.title)), el('span', box.detail)),
    shared && el('span.badge', `×${box.queries.length}`));
  element.classList.toggle('kept', box.kept);
  element.classList.toggle('filter', box.title === 'Filter');
  element.dataset.box = box.id;
  element.title = `${isQuery ? '' : `#${box.id} `}${box.title}\n${box.detail}`;
  return place(element, {left, top, width, height});
}

function drawLink({from, to, points}, members) {
  const [x, y] = points.slice(-2);
  const link = svg('path', {d: `M${points.join(' ')} m-3.5 -5 L${x} ${y} l3.5 -5`, class: 'link'});
  link.dataset.box = members[to].id;
  return link;
}

/** The bands meet between the last box of ingestion and the first of query time. */
function drawBands(members, drawing) {
  const rectangles = role => drawing.boxes.filter((_, i) => (members[i].role === 'INGESTION') === role);
  const end = Math.max(0, ...rectangles(true).map(([, top, , height]) => top + height + 7));
  return [
    end > 0 && place(el('div.band.ingestion', el('span', 'Ingestion time')), {top: 0, height: end}),
    place(el('div.band', el('span', 'Query time')), {top: end, height: drawing.height - end}),
  ].filter(band => band);
}

function draw(part) {
  const drawing = plan.drawings[part.drawing];
  const members = part.boxes.map(id => boxes[id]);
  const lines = svg('svg', {width: drawing.width, height: drawing.height});
  lines.append(...drawing.links.map(link => drawLink(link, members)));
  const sheet = el('div.sheet', lines, members.map((box, i) => drawBox(box, drawing.boxes[i])));
  byId('graph').replaceChildren(
    ...drawBands(members, drawing), place(sheet, {width: drawing.width, height: drawing.height}));
  place(byId('graph'), {minWidth: drawing.width + MARGIN});
}

function fit() {
  const graph = byId('graph');
  const room = byId('viewport').clientWidth / parseFloat(graph.style.minWidth);
  graph.style.zoom = byId('fit').checked && room < 1 ? Math.max(SMALLEST_SCALE, room) : 1;
}

/** A link is on a path if its reader is. */
function highlight(query, node) {
  for (const element of byId('graph').querySelectorAll('[data-box]')) {
    const box = boxes[element.dataset.box];
    const onPath = Boolean(query?.path?.has(box));
    element.classList.toggle('on-path', onPath);
    element.classList.toggle('off-path', Boolean(query?.path) && !onPath);
    if (element.matches('.box')) {
      element.setAttribute('aria-pressed', box === node);
    } else if (onPath) {
      element.parentNode.append(element);
    }
  }
}
