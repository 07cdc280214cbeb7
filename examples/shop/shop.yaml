# The tables of docs/sql.md. Connect to
#
#   jdbc:asap:workload=examples/shop/shop.yaml;now=2025-01-01T02:00:00Z

data:
  - {table: orders, files: [orders.csv], time: ts}
  - {table: stores, files: [stores.csv]}
  - metric: latency
    generate:
      duration: 2h
      interval: 15s
      series: {job: [api, web]}
      lognormal: {median: 0.12, sigma: 0.6}

statistics:
  orders: {rows_per_second: 100}   # planned as a busy shop's, so that states pay

queries:
  - name: sales
    sql: >
      SELECT store, SUM(amount) AS sales FROM orders
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
      GROUP BY store ORDER BY store
    every: 1m
