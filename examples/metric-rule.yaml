# Rank error suits one quantile, but says nothing about a ratio of two.
# So `p95` reads a KLL, and both operands of `tail` read one DDSketch.
#
#   bin/asap plan examples/metric-rule.yaml --stage memo
#   bin/asap plan examples/metric-rule.yaml --stage edges
data:
  - metric: latency
    generate:
      seed: 1
      duration: 5m
      interval: 1ms
      lognormal: {median: 0.1, sigma: 1}

defaults: {every: 10s}

queries:
  - name: p95
    promql: quantile_over_time(0.95, latency[1m])
    accuracy: {rank: 0.01}
  - name: tail
    promql: quantile_over_time(0.99, latency[1m]) / quantile_over_time(0.5, latency[1m])
    accuracy: {relative: 0.01}
