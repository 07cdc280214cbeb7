data:
  - {schema: public, jdbc: {url: "jdbc:duckdb:demo/requests.duckdb"}}
evidence:
  public.requests: {settles_after: 10m}
defaults: {dialect: postgresql, every: 30s}
queries:
  - name: traffic
    sql: >
      SELECT date_trunc('hour', ts) AS hour, endpoint, count(*) AS requests, avg(latency_ms) AS latency
      FROM requests WHERE ts > now() - interval '7 days' GROUP BY 1, 2 ORDER BY 1, 2
  - name: daily_users
    sql: >
      SELECT ts::date AS day, count(DISTINCT user_id) AS users
      FROM requests WHERE ts > now() - interval '7 days' GROUP BY 1 ORDER BY 1
  - name: slowest
    sql: >
      SELECT endpoint, percentile_cont(0.99) WITHIN GROUP (ORDER BY latency_ms) AS p99
      FROM requests WHERE ts > now() - interval '7 days' GROUP BY 1
    accuracy: {relative: 0.01}
  - name: latest_errors
    sql: SELECT * FROM requests WHERE ts > now() - interval '1 minute' AND status = 500
