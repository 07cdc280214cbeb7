# The two busiest services of each job. A Count-Min per job can do the inner sum, though for nine
# series the exact plan is cheaper. The counters grow at steady rates:
#
#   api    auth 7 and 5, checkout 6 and 3, search 4
#   batch  ingest 5 and 3, export 6, cleanup 2
#
#   bin/asap run examples/grouped-top-k.yaml
data:
  - {metric: m, files: [grouped-top-k.csv]}

evidence:
  m: {max_series: 9}   # bounds the items that a sketch could get wrong

queries:
  - name: busiest
    promql: topk by (job) (2, sum by (service, job) (rate(m[1m])))
    every: 10s
    accuracy: {frequency: 0.01}
