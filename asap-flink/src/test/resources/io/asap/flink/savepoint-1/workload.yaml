# The workload of plan.json, whose savepoint is _metadata. Never write those files anew.
data:
  - {table: orders, time: ts, columns: {ts: timestamp, store: varchar, customer: bigint, amount: bigint}}
  - {table: refunds, time: ts, columns: {ts: timestamp, store: varchar, amount: bigint}}
statistics:
  x: {series: 4, scrape_interval: 1ms}
  y: {series: 4, scrape_interval: 1m}
  orders: {rows_per_second: 100000, distinct: {store: 2, customer: 10000000}, skew: {customer: 1}}
  refunds: {rows_per_second: 0.001}
defaults: {every: 10s}
queries:
  - {name: total, promql: 'sum(sum_over_time(x[5m]))'}
  - {name: resets, promql: 'sum(resets(x[5m]))'}
  - {name: median, promql: 'quantile_over_time(0.5, x{id="2"}[5m])', accuracy: {relative: 0.01}}
  - {name: peak, promql: 'avg_over_time(sum(max_over_time(x[10s]))[5m:10s])'}
  - {name: raw, promql: 'sum(sum_over_time(y[5m]))', any_time: true}
  - name: sales
    sql: >
      SELECT store, SUM(amount) FROM orders
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE AND ts <= CURRENT_TIMESTAMP
      GROUP BY store ORDER BY store
  - name: customers
    sql: >
      SELECT COUNT(DISTINCT customer) FROM orders
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE AND ts <= CURRENT_TIMESTAMP
    accuracy: {relative: 0.05}
  - name: regular
    sql: >
      SELECT customer, COUNT(*) AS n FROM orders
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE AND ts <= CURRENT_TIMESTAMP
      GROUP BY customer ORDER BY n DESC LIMIT 1
    accuracy: {frequency: 0.01}
  - name: refunded
    sql: >
      SELECT SUM(amount) FROM refunds
      WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE AND ts <= CURRENT_TIMESTAMP
    any_time: true
