// The panel that tells of the plan, a query or a node.

const STATES_SHOWN = 30;
const QUERIES_SHOWN = 8;

function table(rows) {
  return el('dl.facts', Object.entries(rows)
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [el('dt', name), el('dd', value)]));
}

function states(among) {
  const kept = among.filter(box => box.kept)
    .map(box => ({box, ...factsOf(box)}))
    .sort((a, b) => b.bytes - a.bytes);
  return [
    el('h3', kept.length > STATES_SHOWN
      ? `The ${STATES_SHOWN} largest of ${count(kept.length, 'state', 'states')} kept`
      : `${count(kept.length, 'state', 'states')} kept`),
    ...kept.slice(0, STATES_SHOWN).map(({box, bytes, retained}) => button(
      '.row.state', () => chooseNode(box),
      el('span.pair', el('b', [...sourcesOf(box)].join(', ') || 'constants'), el('span', size(bytes))),
      el('div', stateName(box)),
      el('span.faint', [
        retained && `holds ${retained}`,
        box.queries.length > 1 ? `shared by ${box.queries.length} queries` : `for ${box.queries[0].name}`,
      ].filter(text => text).join(', ')))),
  ];
}

/** Returns the names of the tables and metrics beneath a box. */
function sourcesOf(box) {
  return new Set([...beneath(box)].filter(({title}) => title.endsWith('TableScan')).map(scan => scan.detail));
}

function stateName(box) {
  if (box.inputs.length === 0) return 'raw rows';
  return box.title.endsWith('Chain') ? box.detail : `results of ${box.title}`;
}

function planDetails() {
  return [el('p.faint', 'Choose a query to see its path, or a node to see what it won against.'), ...states(boxes)];
}

function queryDetails(query) {
  const head = [el('h2', query.name), el('pre', query.text)];
  if (!query.path) return [...head, table({Status: query.status, Reason: query.reason, From: query.place})];
  return [
    ...head,
    table({
      Guarantee: query.guarantee,
      Target: query.target,
      'Rests on': query.evidence.join(', '),
      Schedule: query.schedule,
      Cost: `${cores(query.cost)}, ${saving(query.cost, query.baselineCost)}`,
      Baseline: cores(query.baselineCost),
      From: query.place,
    }),
    ...states([...query.path]),
  ];
}

function nodeDetails(box) {
  const {operator, cost, bytes, retained, rivals, pruned, omitted} = factsOf(box);
  const more = box.queries.length - QUERIES_SHOWN;
  return [
    el('h2', `#${box.id} ${operator.name}`),
    operator.args && el('pre', operator.args),
    table({
      Properties: operator.traits,
      'Own cost': cores(cost),
      Memory: bytes > 0 && size(bytes),
      Holds: retained,
      Serves: el('span.served',
        box.queries.slice(0, QUERIES_SHOWN).map(query => button('.name', () => chooseQuery(query), query.name)),
        more > 0 && button('.name', () => listQueriesOf(box), `and ${more} more`)),
    }),
    el('h3', 'Candidates of its group'),
    el('p.faint', rivals.length
      ? 'Each cost includes the inputs that the rest of the plan does not need anyway.'
      : 'No rivals are known: this plan is the baseline, or a server kept it from an earlier start.'),
    ...rivals.map(rival => rivalRow(rival, rivals[0])),
    pruned.length > 0 && el('h3', 'Pruned before selection'),
    ...pruned.map(({what, reason}) => el('div.rival.pruned', el('span.faint', what), el('span', reason))),
    omitted > 0 && el('p.faint', `${omitted} more are left out; asap plan --stage physical and --stage memo list all.`),
  ];
}

function rivalRow({operator, verdict, cost, reason}, chosen) {
  const why = {
    CHOSEN: () => 'Chosen',
    MISSED: () => `Would save ${cores(chosen.cost - cost, chosen.cost)}, which is within the solver's gap`,
    TIED: () => 'Lost a tie: the plan would cost the same',
    DEARER: () => `Lost: the plan would cost ${cores(cost - chosen.cost, chosen.cost)} more`,
    REJECTED: () => `Rejected: ${reason}`,
  };
  return el(`div.rival.${verdict.toLowerCase()}`,
    el('span.pair', el('b', operator.name), el('span.cost', cost === null ? '' : cores(cost, chosen.cost))),
    operator.args !== chosen.operator.args && el('code', operator.args),
    el('span.faint', operator.traits),
    el('span.why', why[verdict]()));
}
