// The summary, the list of queries, and what is chosen. The address keeps the choice.

let chosenQuery;
let shownPart;

function summarize() {
  const {cost, baselineCost, bytes, baselineBytes, gap} = plan.summary;
  const exact = planned.filter(query => query.guarantee === 'exact').length;
  const left = queries.length - planned.length;
  const tile = (name, figure, note) => el('div', el('dt', name), el('dd', el('b', figure), el('span.faint', note)));
  byId('summary').append(
    tile('Predicted cost', saving(cost, baselineCost), `${cores(cost)}; baseline ${cores(baselineCost)}`),
    tile('Memory held', size(bytes), `${saving(bytes, baselineBytes)}; baseline ${size(baselineBytes)}`),
    tile('Planned', count(planned.length, 'query', 'queries'),
      `${exact} exact, ${planned.length - exact} approximate${left ? `; ${left} not planned` : ''}`),
    tile('Selection', gap === 0 ? 'optimal' : `within ${brief(100 * gap)}%`,
      `${gap === 0 ? '' : 'of optimal; '}${count(plan.nodes.length, 'node', 'nodes')}`));
  byId('summary').title = 'In the baseline every query works alone, exactly, from raw rows. Cost is CPU plus memory at its price.';
}

function listQueries() {
  for (const query of queries) {
    query.row = button('.row', () => query === chosenQuery && !location.hash.includes('node=') ? show() : chooseQuery(query),
      el('b', query.name),
      el('span.pair',
        el(query.path ? 'span.guarantee' : 'span.unplanned', query.guarantee ?? query.status),
        query.path && el('span.faint', saving(query.cost, query.baselineCost))));
    query.row.title = query.name;
    query.words = [query.name, query.text, query.guarantee, query.status].join(' ').toLowerCase();
    byId('queries').append(query.row);
  }
}

/** Keeps the queries that have all the words. The word #7 stands for those that node 7 serves. */
function search() {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const has = (query, word) => query.words.includes(word) || (/^#\d+$/.test(word) && query.path?.has(boxes[word.slice(1)]));
  queries.forEach(query => query.row.hidden = !words.every(word => has(query, word)));
  const found = queries.filter(query => !query.row.hidden).length;
  byId('found').textContent = (found < queries.length ? `${found} of ` : '') + count(queries.length, 'query', 'queries');
}

function listQueriesOf(box) {
  byId('search').value = `#${box.id}`;
  search();
}

function chooseQuery(query) {
  show(query);
}

function chooseNode(box) {
  show(chosenQuery?.path?.has(box) ? chosenQuery : undefined, box);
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

function show(query, node) {
  chosenQuery?.row.setAttribute('aria-pressed', false);
  chosenQuery = query;
  query?.row.setAttribute('aria-pressed', true);
  query?.row.scrollIntoView({block: 'nearest'});

  const part = partFor(query, node);
  if (!part) byId('graph').replaceChildren();
  else if (part !== shownPart) draw(part);
  shownPart = part;
  byId('scope').textContent = describeScope(part);
  highlight(query, node);
  document.querySelector(`.box[data-box="${(node ?? query?.box)?.id}"]`)?.scrollIntoView({block: 'nearest', inline: 'nearest'});

  const details = node ? nodeDetails(node) : query ? queryDetails(query) : planDetails();
  byId('details').replaceChildren(...details.filter(element => element));
  byId('details').scrollTop = 0;
  history.replaceState(null, '', '#' + new URLSearchParams({...query && {query: query.name}, ...node && {node: node.id}}));
}

function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const query = queries.find(query => query.name === address.get('query'));
  const node = boxes.find(box => box.role !== 'QUERY' && String(box.id) === address.get('node'));
  show(!node || query?.path?.has(node) ? query : undefined, node);
}

summarize();
listQueries();
search();
showAddress();
byId('search').oninput = search;
byId('fit').onchange = window.onresize = fit;
window.onhashchange = showAddress;
window.addEventListener('keydown', event => event.key === 'Escape' && event.target !== byId('search') && show());
