// What a server has measured: the paths of its requests, the slowest templates, and the audit.

const PATHS = {
  plan: 'Planned, from the files or learned',
  states: 'Not planned, but answered from what the plan keeps',
  raw: 'Not planned, and computed from raw samples',
  upstream: 'Passed on to the upstream',
  failed: 'Got an error',
};

function grid(id, head, rows) {
  const line = (tag, cells) => el('tr', cells.map(cell => el(tag, cell)));
  return Object.assign(el('table', line('th', head), rows.map(row => line('td', row))), {id});
}

function pathsView({since, paths}) {
  const total = paths.reduce((sum, {requests}) => sum + requests, 0);
  const bar = share => Object.assign(el('meter'), {value: share});
  return [
    el('h2', 'Requests by path'),
    el('p.faint', `${count(total, 'query', 'queries')} asked since ${moment(since)}.`),
    total > 0 && grid('paths', ['Path', 'Share', 'Requests', 'Mean time'], paths.map(({path, requests, meanSeconds}) => [
      [el('b', path), el('div.faint', PATHS[path])],
      [percent(requests / total), bar(requests / total)],
      requests.toLocaleString('en'),
      requests > 0 && duration(meanSeconds),
    ])),
  ];
}

/** Says where a template's time goes, as far as the server can tell. */
function whySlow({path, meanSeconds, waitSeconds, latest}, query) {
  const how = {
    plan: () => query?.reads ? `The plan answers it from ${query.reads}` : 'The plan answers it',
    states: () => PATHS.states,
    raw: () => `Computed from raw samples: ${latest.reason}`,
    upstream: () => `Passed on to the upstream: ${latest.reason}`,
    failed: () => `Failed: ${latest.reason}`,
  };
  const waiting = waitSeconds / meanSeconds;
  return [
    `${how[path]()}.`,
    waiting >= 0.1 && `${percent(waiting)} of its time goes on reading new samples from the upstream.`,
    path !== 'failed' && `The last answer was ${size(latest.bytes)}.`,
  ].filter(text => text).join(' ');
}

function slowestView({slowest}) {
  return [
    el('h2', 'The slowest templates'),
    el('p.faint', slowest.length > 0
      ? 'Requests that differ only in their matchers are one template. These were asked in the last hour.'
      : 'Nothing was asked in the last hour.'),
    ...slowest.map(times => {
      const query = planned.find(query => query.name === times.latest.planned);
      return el('div.template',
        el('span.pair', el('code', times.latest.query), el('b', duration(times.meanSeconds))),
        el('span.faint',
          `${count(times.requests, ...times.latest.ranged ? ['range query', 'range queries'] : ['instant query', 'instant queries'])}`
            + `; the slowest took ${duration(times.maxSeconds)}. `,
          query && button('.name', () => chooseQuery(query), 'See its plan')),
        el('span.why', whySlow(times, query)));
    }),
  ];
}

function auditView(audit) {
  if (!audit) return [el('p.faint', 'There is no upstream to check the answers against.')];
  if (audit.share === 0) return [el('p.faint', 'The audit is turned off by --audit 0.')];
  const checked = audit.equal + audit.different;
  return [
    el('p.faint', `About ${percent(audit.share)} of the answers are asked of the upstream too, and compared.`),
    table({
      Checked: count(checked, 'answer', 'answers'),
      Differed: checked > 0 && audit.different.toLocaleString('en'),
      'Mean time here': checked > 0 && duration(audit.ownSeconds / checked),
      'Mean time upstream': checked > 0 && `${duration(audit.upstreamSeconds / checked)}, with the network`,
    }),
    ...audit.differences.map(({time, query, what, objection}) => el('div.template.different',
      el('code', query),
      el('span', `${moment(time)}: ${what}`),
      el('span.faint', objection ? `It goes upstream: ${objection}.` : 'It is answered here again.'))),
  ];
}

function showMeasured({requests, audit}) {
  const panel = byId('measured');
  const next = el('div', pathsView(requests), el('h2', 'The audit'), el('div.audit', auditView(audit)), slowestView(requests));
  const selection = getSelection();
  // New elements would take the focus, and the text that the reader is copying.
  if (!next.isEqualNode(panel.firstChild) && (selection.isCollapsed || !panel.contains(selection.anchorNode))) {
    panel.replaceChildren(next);
  }
}
