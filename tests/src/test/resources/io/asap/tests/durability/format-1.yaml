# The workload of format-1.zip, which the first release wrote. Never write that file anew.
deployment: {lateness: 10s, raw_retention: 10m, objective: latency}
statistics:
  counter: {series: 3, scrape_interval: 100ms}
  gauge: {series: 3, scrape_interval: 100ms}
  spread: {series: 3, scrape_interval: 100ms}
  level: {series: 3, scrape_interval: 100ms}
  churn: {series: 3, scrape_interval: 100ms}
  sparse: {series: 3000, scrape_interval: 1m, distinct: {job: 1000}}
evidence:
  gauge: {min: 0, max: 1000}
defaults: {every: 1m}
queries:
  - {name: total, promql: 'sum by (job) (sum_over_time(counter[1h]))'}
  - {name: samples, promql: 'count_over_time(counter[1h])'}
  - {name: increase, promql: 'increase(counter[30m])'}
  - {name: resets, promql: 'resets(counter[1h])'}
  - {name: irate, promql: 'irate(counter[5m] offset 20m)'}
  - {name: last, promql: 'last_over_time(counter[5m] offset 20m)'}
  - {name: earlier, promql: 'counter offset 20m'}
  - {name: greatest, promql: 'max_over_time(gauge[1h])'}
  - {name: variance, promql: 'stdvar_over_time(gauge[1h])'}
  - {name: slope, promql: 'deriv(gauge[30m])'}
  - {name: relative, promql: 'quantile_over_time(0.5, gauge[1h])', accuracy: {absolute: 10}}
  - {name: rank, promql: 'quantile_over_time(0.9, spread[1h])', accuracy: {rank: 0.05}}
  - {name: exact, promql: 'quantile_over_time(0.25, sparse{job="api"}[30m])'}
  - {name: churn, promql: 'sum_over_time(churn[1h])'}
  - {name: held, promql: 'sum_over_time(held[45m])', any_time: true}
  - {name: nameless, promql: 'sum(sum_over_time({tier="edge"}[1h]))'}
  - {name: graph, promql: 'sum by (job) (max_over_time(level[2m]))', history: 40m}
  - {name: peak, promql: 'max_over_time(sum(counter)[40m:1m])'}
  - {name: low, promql: 'min_over_time(spread[2m])', history: 40m}
  - {name: high, promql: 'max_over_time(spread[2m])', history: 40m}
