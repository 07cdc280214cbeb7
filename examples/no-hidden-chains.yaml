# A top-k of a sum of sums can feed the samples straight to one Count-Min. The state, its readout and
# the projection to the query's columns are each a group of the memo.
#
#   bin/asap plan examples/no-hidden-chains.yaml --stage memo
data:
  - metric: http_requests_total
    generate:
      seed: 4
      duration: 10m
      interval: 5s
      series: {job: 200, instance: 2}
      lognormal: {median: 10, sigma: 2}

evidence:
  http_requests_total: {min: 0, max_series: 400}   # a Count-Min takes no negative weight

queries:
  - name: top_jobs
    promql: topk(10, sum by (job) (sum_over_time(http_requests_total[1m])))
    every: 10s
    accuracy: {frequency: 0.01}
