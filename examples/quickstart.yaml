# A service's dashboard: four queries over three hours of generated samples.
#
#   bin/asap verify examples/quickstart.yaml

data:
  - metric: latency
    generate:
      seed: 1
      duration: 3h
      interval: 50ms
      series: {job: [api, web], instance: 2}
      lognormal: {median: 0.12, sigma: 0.6}
  - metric: requests_total
    generate:
      seed: 2
      duration: 3h
      interval: 250ms
      series: {job: [api, web], instance: 5}
      counter: {rate: 40, reset_every: 6h}

deployment: {lateness: 0s}   # the samples arrive in order, so no raw rows wait for late ones

defaults: {every: 1m}

queries:
  - name: p99
    promql: quantile_over_time(0.99, latency[1h])
    accuracy: {relative: 0.01}
  - name: tail_ratio
    promql: quantile_over_time(0.99, latency[30m]) / quantile_over_time(0.5, latency[30m])
    accuracy: {relative: 0.02}
  - name: request_rate
    promql: sum by (job) (rate(requests_total[1h]))
  - name: mean_latency
    sql: >
      SELECT labels['job'] AS job, AVG(val) AS mean FROM latency
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
      GROUP BY labels['job']
