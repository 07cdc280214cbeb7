# Three ranges on one grid can read one chain of 36 windows, of raw rows or of states.
#
#   bin/asap plan examples/one-raw-chain.yaml --stage memo
data:
  - metric: x
    generate:
      seed: 3
      duration: 20m
      interval: 1s
      series: {instance: 5}
      counter: {rate: 10, reset_every: 5m}

defaults: {every: 10s}

queries:
  - {name: short, promql: "rate(x[1m])"}
  - {name: long, promql: "rate(x[5m])"}
  - {name: earlier, promql: "rate(x[1m] offset 5m)"}
