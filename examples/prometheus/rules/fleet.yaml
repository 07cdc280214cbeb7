groups:
  - name: fleet
    interval: 10s
    rules:
      - record: region:latency_seconds:p50
        expr: histogram_quantile(0.5, sum by (region, le) (rate(prometheus_http_request_duration_seconds_bucket[5m])))
      - alert: SlowRequests
        expr: histogram_quantile(0.99, sum by (region, le) (rate(prometheus_http_request_duration_seconds_bucket[5m]))) > 1
        for: 5m
