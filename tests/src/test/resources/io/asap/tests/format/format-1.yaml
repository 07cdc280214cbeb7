# The workload of format-1.json, which the first release wrote. Never write that file anew.
data:
  - {table: orders, files: [orders.csv], time: ts}
  - {table: stores, files: [stores.csv]}
statistics:
  orders: {rows_per_second: 1000}
  hits: {series: 10, scrape_interval: 10ms}
defaults: {every: 10s}
queries:
  - {name: rate, promql: 'sum by (job) (rate(hits{job=~"a.*"}[1m]))'}
  - {name: median, promql: 'quantile_over_time(0.5, hits{job="db"}[1m])', accuracy: {relative: 0.01}}
  - name: sales
    sql: >
      SELECT city, SUM(amount) FROM orders JOIN stores ON store = id
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' MINUTE AND ts <= CURRENT_TIMESTAMP
        AND amount IN (1, 2, 5)
      GROUP BY city ORDER BY city
