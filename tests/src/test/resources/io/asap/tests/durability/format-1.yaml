# The workload that wrote format-1.zip. Raw samples are held too briefly to stand in for its states.
deployment: {lateness: 10s, raw_retention: 15m, max_raw_retention: 15m, families: [ddsketch], layouts: [tumbling]}
defaults: {every: 1m}
queries:
  - {name: total, promql: 'sum_over_time(counter[1h])'}
  - {name: resets, promql: 'resets(counter[1h])'}
  - {name: median, promql: 'quantile_over_time(0.5, gauge[1h])', accuracy: {relative: 0.01}}
