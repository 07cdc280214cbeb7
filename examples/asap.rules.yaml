# Alerts on `asap serve` itself. Have Prometheus scrape its /metrics as the job "asap".
groups:
  - name: asap
    rules:
      - alert: AsapDown
        expr: up{job="asap"} == 0
        for: 2m
        annotations: {summary: "ASAP does not answer."}
      - alert: AsapAnswerDiffered
        expr: increase(asap_audits_total{outcome="different"}[1h]) > 0
        annotations: {summary: "An answer differed from the upstream's. The log names the query."}
      - alert: AsapUpstreamDown
        expr: asap_upstream_up == 0
        for: 2m
        annotations: {summary: "ASAP cannot ask its upstream, so queries for the present fail."}
      - alert: AsapBackfillStuck
        expr: asap_backfill_pending_seconds > 0 and delta(asap_backfill_pending_seconds[30m]) >= 0
        for: 30m
        annotations: {summary: "A gap is not being filled, so its queries go upstream."}
      - alert: AsapSeriesNotFollowed
        expr: asap_unfollowed_selectors > 0
        for: 15m
        annotations: {summary: "Some series cannot be copied. The log says why."}
      - alert: AsapMemoryNearlyFull
        expr: asap_state_bytes > 0.9 * asap_state_limit_bytes
        for: 15m
        annotations: {summary: "ASAP will soon refuse samples. Raise --max-state and the heap."}
      - alert: AsapRefusesRequests
        expr: rate(asap_refused_requests_total{code="503"}[5m]) > 0
        for: 10m
        annotations: {summary: "ASAP is overloaded, or cannot write to its data folder."}
