# However a rate's state is built, directly or from windows of any of 25 widths,
# it is one group with one reader. There is no data: statistics are enough to plan.
#
#   bin/asap plan examples/one-state-group.yaml --stage memo
statistics:
  http_requests_total: {series: 1000000, scrape_interval: 15s, distinct: {job: 100}}

deployment:
  window_widths: all-divisors
  layouts: [tumbling]

queries:
  - name: requests
    promql: sum by (job) (rate(http_requests_total[1m]))
    every: 10s
