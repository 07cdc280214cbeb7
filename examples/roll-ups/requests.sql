-- Ten million made-up requests, over the last 8 days.
SET TimeZone = 'UTC';
CREATE OR REPLACE TABLE requests AS
SELECT (now() - to_milliseconds((10000000 - n) * 69))::timestamp AS ts,
  (hash(n) % 2000)::integer AS user_id,
  ['/home', '/search', '/cart', '/login'][(1 + hash(n, 1) % 4)::integer] AS endpoint,
  CASE WHEN hash(n, 2) % 50 = 0 THEN 500 ELSE 200 END AS status,
  exp(2 + hash(n, 3) % 4000 / 1000) AS latency_ms
FROM range(10000000) AS numbers(n);
