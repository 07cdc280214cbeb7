// Unpacks the plan that PlanData wrote. The scripts of this folder are joined into one module.

let plan;
let texts;

/** The nodes, by id, and then a box for each planned query. */
let boxes = [];
let queries = [];
let planned = [];

function unpack(data) {
  plan = data;
  texts = plan.texts;
  boxes = plan.boxes.map(([title, detail, role, kept, inputs], id) => (
    {id, title: texts[title], detail: texts[detail], role: texts[role], kept, inputs, queries: []}));
  queries = plan.queries.map(({outcome, ...query}) => ({...query, ...outcome}));
  planned = queries.filter(query => query.status === 'planned');
  for (const query of planned) {
    query.box = boxes[plan.nodes.length + query.position];
    query.box.title = titleOf(query);
    query.part = plan.parts[plan.partOfQuery[query.position]];
    query.path = beneath(query.box);
    query.path.forEach(box => box.queries.push(query));
  }
}

/** Returns a box and all that it reads, however indirectly. */
function beneath(top) {
  const found = new Set([top]);
  found.forEach(box => box.inputs.forEach(input => found.add(boxes[input])));
  return found;
}

function operatorOf([name, args, traits]) {
  return {name: texts[name], args: texts[args], traits: texts[traits]};
}

function stateOf([content, source, extent]) {
  return {content: texts[content], source: texts[source], extent: texts[extent]};
}

/** Reads a NodeFacts. */
function factsOf(box) {
  const [operator, cost, bytes, state, rivals, pruned, omitted] = plan.nodes[box.id];
  return {
    operator: operatorOf(operator), cost, bytes, state: state && stateOf(state), omitted,
    rivals: rivals.map(([operator, verdict, cost, reason]) => (
      {operator: operatorOf(operator), verdict: texts[verdict], cost, reason: texts[reason]})),
    pruned: pruned.map(([what, reason]) => ({what: texts[what], reason: texts[reason]})),
  };
}
