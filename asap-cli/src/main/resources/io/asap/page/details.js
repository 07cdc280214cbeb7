// The panel that tells of the plan, a query or a node.

const STATES_SHOWN = 30;
const QUERIES_SHOWN = 8;
const COSTLIEST_SHOWN = 5;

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
      ? `The ${STATES_SHOWN} largest of ${count(kept.length, 'state', 'states')} kept, by predicted memory`
      : `${count(kept.length, 'state', 'states')} kept, with predicted memory`),
    ...kept.slice(0, STATES_SHOWN).map(({box, bytes, state}) => button(
      '.row.state', () => chooseNode(box),
      el('span.pair', el('b', state.content), el('span', size(bytes))),
      el('code', state.source),
      el('div.faint', [
        state.extent && `holds ${state.extent}`,
        box.queries.length > 1 ? `shared by ${box.queries.length} queries` : `for ${titleOf(box.queries[0])}`,
      ].filter(text => text).join(', ')))),
  ];
}

function planDetails() {
  const costliest = [...planned].sort((a, b) => b.cost - a.cost).slice(0, COSTLIEST_SHOWN);
  if (costliest.length === 0) return [el('p.faint', 'No query is planned.')];
  return [
    el('p.faint', 'Choose a query to see its path, or a node to see what it won against.'),
    el('h3', `The costliest queries, by predicted ${nameOfCost()}`),
    ...costliest.map(query => button('.row.costly', () => chooseQuery(query),
      el('span.pair', el('b', breakable(titleOf(query))), el('span', price(query.cost, costliest[0].cost))),
      el('span.faint', `reads ${query.reads}`))),
    ...states(boxes),
  ];
}

/** Says what the words of a guarantee leave open. */
function explain(guarantee) {
  if (guarantee === 'exact') return '';
  const error = guarantee.includes(' in rank') ? 'The error is in the rank of the value: at 1%, a p95 lies between the true p94 and p96.'
    : guarantee.includes(' of the total') ? 'The error of a score is a share of the total weight of all items.'
    : 'The error is the distance from the true value.';
  return guarantee.endsWith('always') ? error : `${error} The odds hold for each value alone.`;
}

function queryDetails(query) {
  const head = [el('h2', query.place ? query.name : 'A learned query'), el('pre', query.text)];
  if (!query.path) return [...head, table({Status: query.status, Reason: query.reason, From: query.place})];
  const like = Math.max(query.cost, query.baselineCost);
  return [
    ...head,
    table({
      Guarantee: [sentence(query.guarantee), el('div.faint', explain(query.guarantee))],
      Target: sentence(query.target),
      'Rests on': query.evidence.join(', '),
      Schedule: query.schedule,
      Reads: query.reads,
      From: query.place || 'Learned from the requests',
    }),
    el('h3', `Predicted ${nameOfCost()}`),
    table({
      Plan: `${price(query.cost, like)}, ${saving(query.cost, query.baselineCost)}`,
      Baseline: price(query.baselineCost, like),
    }),
    ...states([...query.path]),
  ];
}

function nodeDetails(box) {
  const {operator, cost, bytes, state, rivals, pruned, omitted} = factsOf(box);
  const more = box.queries.length - QUERIES_SHOWN;
  return [
    el('h2', `#${box.id} ${operator.name}`),
    operator.args && el('pre', operator.args),
    table({
      Properties: operator.traits,
      Keeps: state && [state.content, ' of ', el('code', state.source)],
      Holds: state?.extent,
      Predicted: `${nameOfCost()} ${price(cost, rivals[0]?.cost)}${bytes > 0 ? `, memory ${size(bytes)}` : ''}`,
      Serves: el('span.served',
        box.queries.slice(0, QUERIES_SHOWN).map(query => button('.name', () => chooseQuery(query), titleOf(query))),
        more > 0 && button('.name', () => listQueriesOf(box), `and ${more} more`)),
    }),
    el('h3', 'Candidates of its group'),
    el('p.faint', rivals.length
      ? `The chosen one's ${nameOfCost()} includes the inputs that only it needs. The others show the change to the whole plan's.`
      : 'No other candidates are known: this plan is the baseline, or a server kept it from an earlier start.'),
    ...rivals.map(rival => rivalRow(rival, rivals[0])),
    pruned.length > 0 && el('h3', 'Pruned before selection'),
    ...pruned.map(({what, reason}) => el('div.rival.pruned', el('span.faint', what), el('span', reason))),
    omitted > 0 && el('p.faint', `${omitted} more are left out; asap plan --stage physical and --stage memo list all.`),
  ];
}

function rivalRow({operator, verdict, cost, reason}, chosen) {
  const why = {
    CHOSEN: 'Chosen',
    MISSED: "Cheaper, but by less than the solver's gap",
    RULED_OUT: `Ruled out: ${reason}`,
    TIED: 'Lost a tie: the plan would cost the same',
    DEARER: 'Lost: the plan would cost more',
    REJECTED: `Rejected: ${reason}`,
  };
  const figure = verdict === 'CHOSEN' ? price(cost)
    : verdict === 'REJECTED' || verdict === 'TIED' ? ''
    : (cost < chosen.cost ? '−' : '+') + price(Math.abs(cost - chosen.cost), chosen.cost);
  return el(`div.rival.${verdict.toLowerCase().replace('_', '-')}`,
    el('span.pair', el('b', breakable(operator.name)), el('span.cost', figure)),
    operator.args !== chosen.operator.args && el('code', operator.args),
    el('span.faint', operator.traits),
    el('span.why', why[verdict]));
}
