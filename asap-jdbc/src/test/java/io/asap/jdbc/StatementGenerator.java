package io.asap.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws statements in PostgreSQL's dialect over a {@link RequestLog}. Each has one right answer.
 */
final class StatementGenerator {
  private final Random random;

  StatementGenerator(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  String next() {
    return switch (random.nextInt(10)) {
      case 0, 1 -> windowed();
      case 2 -> scalars();
      case 3 -> aboveAggregate();
      case 4, 5 -> joined();
      default -> grouped();
    };
  }

  private String one(String... choices) {
    return RequestLog.pick(random, choices);
  }

  private String maybe(int oneIn, String text) {
    return random.nextInt(oneIn) == 0 ? text : "";
  }

  private List<String> some(int fewest, int most, Supplier<String> each) {
    return Stream.generate(each)
        .limit(fewest + random.nextInt(most - fewest + 1))
        .distinct()
        .toList();
  }

  private static String aliased(List<String> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i) + " AS c" + i)
        .collect(joining(", "));
  }

  private String zone() {
    return one(
        "'America/New_York'",
        "'Asia/Kolkata'",
        "'Europe/Oslo'",
        "'Asia/Kathmandu'",
        "'utc'",
        "'Australia/Lord_Howe'",
        "'UTC+3'");
  }

  private String length() {
    return one("interval '%s'", "'%s'::interval")
        .formatted(
            one(
                "1 hour",
                "90 minutes",
                "6h",
                "24 hours",
                "1 day 02:30:00",
                "3 days",
                "1 week",
                "2.5 days",
                "1 month",
                "1 mon 2 days"));
  }

  private String start() {
    return switch (random.nextInt(9)) {
      case 0 -> "current_date" + one("", " - 2", " - interval '11 hours'", " - interval '1' day");
      case 1 ->
          "date_trunc('%s', now())".formatted(one("hour", "day", "week", "month"))
              + maybe(2, " - " + length());
      case 2 -> "(date_trunc('day', now() AT TIME ZONE %1$s) AT TIME ZONE %1$s)".formatted(zone());
      case 3 -> "now() - %d * interval '1 hour' * 1.5".formatted(1 + random.nextInt(30));
      default -> "now() - " + length();
    };
  }

  private String range() {
    return switch (random.nextInt(12)) {
      case 0 -> "ts BETWEEN %s AND now()".formatted(start());
      case 1 ->
          "ts BETWEEN '2025-03-0%dT00:00:00Z' AND '2025-03-1%d 12:00:00'"
              .formatted(7 + random.nextInt(3), random.nextInt(3));
      case 2 ->
          "%s %s %s"
              .formatted(
                  one(
                      "ts::date",
                      "date_trunc('hour', ts)",
                      "date_trunc('month', ts)",
                      "ts + interval '1 hour'",
                      "ts AT TIME ZONE " + zone()),
                  one(">", ">=", "="),
                  start());
      case 3, 4, 5 ->
          "ts %s %s AND ts %s %s"
              .formatted(
                  one(">", ">="),
                  start(),
                  one("<", "<="),
                  one(
                      "now()",
                      "now()",
                      "date_trunc('hour', now())",
                      "now() - interval '20 minutes'",
                      "current_date + 1"));
      default -> "ts %s %s".formatted(one(">", ">="), start());
    };
  }

  private String bucket() {
    String seconds = one("60", "300", "420", "3600", "86400");
    String width = one("'5 minutes'", "interval '15 min'", "'7 minutes'", "'6 hours'", "'2 days'");
    String unit = one("'minute'", "'hour'", "'day'", "'week'", "'month'", "'quarter'");
    return one(
        "date_trunc(%s, ts)".formatted(unit),
        "time_bucket(%s, ts)".formatted(width),
        "date_bin(%s, ts, timestamp '2025-01-01 00:02:30')".formatted(width),
        "floor(extract(epoch from ts)/%1$s)*%1$s".formatted(seconds),
        "to_timestamp(floor(date_part('epoch', ts) / %1$s) * %1$s)".formatted(seconds),
        "extract(epoch from ts)::bigint / %1$s * %1$s".formatted(seconds),
        "extract(epoch from ts) - extract(epoch from ts) %% %s".formatted(seconds),
        one("ts::date", "date(ts)", "CAST(ts - interval '4 hours' AS date)"),
        "date_trunc(%s, ts AT TIME ZONE 'UTC' AT TIME ZONE %s)".formatted(unit, zone()),
        "date_trunc('day', ts::timestamptz, %s)"
            .formatted(one("'America/New_York'", "'Asia/Kolkata'")),
        "(ts AT TIME ZONE %s)::date".formatted(zone()),
        "extract(%s from ts)"
            .formatted(one("hour", "dow", "isodow", "week", "doy", "month", "minute")),
        "to_char(ts, '%s')"
            .formatted(one("YYYY-MM-DD", "YYYY-MM-DD HH24:00", "Dy HH24:MI", "IYYY-IW", "Mon DD")));
  }

  private String key() {
    return one(
        "endpoint",
        "country",
        "tenant",
        "method",
        "status / 100",
        "coalesce(country, 'none')",
        "latency_ms > 50",
        "floor(latency_ms / 100) * 100",
        "user_id % 3",
        "lower(method) || '-' || status");
  }

  private String condition() {
    return one(
        "status >= 500",
        "country IS NULL",
        "country <> 'US'",
        "tenant IN ('acme', 'globex')",
        "country NOT IN ('DE', 'FR')",
        "endpoint ILIKE '/api/%'",
        "endpoint LIKE '%a\\_b'",
        "endpoint NOT LIKE '/h_%e'",
        "endpoint ~ '^/(api|home)'",
        "endpoint !~* 'api'",
        "latency_ms BETWEEN 20 AND 80.5",
        "NOT (latency_ms > 60 OR user_id < 50)",
        "status = ANY (ARRAY[302, 404])",
        "country IS DISTINCT FROM 'US'",
        "extract(hour from ts) < 12",
        "user_id > 0 AND 1000 / user_id > 9",
        "status = '200'",
        "bytes + 1::float8 > 2e4");
  }

  private String number() {
    return one(
        "latency_ms",
        "latency_ms",
        "bytes",
        "user_id",
        "status::int",
        "bytes / 1000.0",
        "CASE WHEN status >= 500 THEN 1 ELSE 0 END",
        "latency_ms + 1e9");
  }

  private String aggregate() {
    return one(
        "count(*)",
        "count(*)",
        "count(%s)".formatted(one("country", "latency_ms")),
        "sum(%s)".formatted(number()),
        "avg(%s)".formatted(number()),
        "%s(%s)".formatted(one("min", "max"), one(number(), "country", "ts")),
        "%s(%s)"
            .formatted(
                one("stddev", "stddev_pop", "variance", "var_pop"),
                one("latency_ms", "bytes", "user_id + 2000000000")),
        "%s(latency_ms, bytes)"
            .formatted(
                one(
                    "corr",
                    "covar_pop",
                    "covar_samp",
                    "regr_slope",
                    "regr_intercept",
                    "regr_count",
                    "regr_r2",
                    "regr_avgx")),
        "%s(latency_ms < 200)".formatted(one("bool_and", "bool_or")));
  }

  private String measure() {
    String clock = "ts %s %s".formatted(one(">", ">=", "<"), start());
    return switch (random.nextInt(14)) {
      case 0 ->
          "count(DISTINCT %s)".formatted(one("user_id", "country", "ts::date"))
              + maybe(3, " FILTER (WHERE %s)".formatted(clock));
      case 1 -> "%s(DISTINCT %s)".formatted(one("sum", "avg", "var_pop"), one("status", "user_id"));
      case 2 -> "%s FILTER (WHERE %s)".formatted(aggregate(), clock);
      case 3, 4 -> "%s FILTER (WHERE %s)".formatted(aggregate(), condition());
      case 5 ->
          "sum(CASE WHEN %s THEN %s %s END)"
              .formatted(clock, one("1", "latency_ms"), maybe(2, "ELSE 0"));
      case 6 ->
          one(
              "sum(bytes) / nullif(count(*), 0)",
              "round(100.0 * count(country) / nullif(count(*), 0), 1)",
              "round(avg(status))",
              "avg(user_id)::int",
              "count(*) / 2",
              "round(sum(latency_ms)::numeric, 1)",
              "max(ts)::date - min(ts)::date");
      case 7 ->
          "percentile_%s(%s) WITHIN GROUP (ORDER BY latency_ms%s)"
              .formatted(one("cont", "disc"), one("0.5", "0.95"), maybe(3, " DESC"));
      default -> aggregate();
    };
  }

  private String where() {
    return " WHERE " + range() + maybe(3, " AND " + condition());
  }

  private String aggregation(List<String> keys, List<String> measures, String from) {
    String ordinals =
        IntStream.rangeClosed(1, keys.size()).mapToObj(String::valueOf).collect(joining(", "));
    return "SELECT "
        + aliased(Stream.concat(keys.stream(), measures.stream()).toList())
        + " FROM "
        + from
        + (keys.isEmpty()
            ? ""
            : " GROUP BY " + (random.nextInt(3) == 0 ? String.join(", ", keys) : ordinals));
  }

  private String grouped() {
    if (random.nextInt(8) == 0) {
      return "SELECT tenant, country, grouping(country) AS g, %s FROM requests%s GROUP BY %s(tenant, country)"
          .formatted(aliased(some(1, 2, this::measure)), where(), one("ROLLUP", "CUBE"));
    }
    List<String> keys =
        Stream.concat(some(0, 1, this::bucket).stream(), some(0, 2, this::key).stream()).toList();
    keys = random.nextInt(3) == 0 ? List.of(bucket()) : keys;
    return aggregation(keys, some(1, 3, this::measure), "requests" + where())
        + maybe(6, " HAVING count(*) > 2");
  }

  private String joined() {
    List<String> keys =
        Stream.concat(
                some(0, 1, this::bucket).stream(),
                some(0, 1, () -> one("endpoint", "country")).stream())
            .toList();
    Supplier<String> measure =
        () ->
            one(
                "count(*)",
                "sum(bytes)",
                "avg(latency_ms)",
                "max(latency_ms)",
                "count(DISTINCT r.user_id)",
                "count(country) FILTER (WHERE status > 200)",
                "stddev(latency_ms)");
    if (random.nextBoolean()) {
      String test =
          one(
              "r.user_id %sIN (SELECT user_id FROM users WHERE tier = 'pro')",
              "%sEXISTS (SELECT 1 FROM users u WHERE u.user_id = r.user_id AND tier <> 'free')",
              "%sbytes > (SELECT count(*) * 100 FROM users)");
      return aggregation(
          keys,
          some(1, 2, measure),
          "requests r WHERE %s AND %s".formatted(range(), test.formatted(maybe(3, "NOT "))));
    }
    return aggregation(
        Stream.concat(
                keys.stream(), some(0, 1, () -> one("tier", "coalesce(tier, 'anon')")).stream())
            .toList(),
        some(
            1,
            3,
            () ->
                random.nextInt(5) == 0
                    ? one("count(*) FILTER (WHERE tier = 'pro')", "count(tier)")
                    : measure.get()),
        "requests r %s users u ON u.user_id = r.user_id%s WHERE %s%s"
            .formatted(
                one("JOIN", "LEFT JOIN", "LEFT JOIN", "FULL JOIN"),
                maybe(4, " AND tier <> 'team'"),
                range(),
                maybe(4, one(" AND tier IS NULL", " AND (tier = 'pro' OR status = 200)"))));
  }

  private String aboveAggregate() {
    String bucket = bucket();
    return switch (random.nextInt(3)) {
      case 0 ->
          "SELECT * FROM (SELECT tenant, user_id, sum(bytes) b, %s() OVER (PARTITION BY tenant ORDER BY sum(bytes) DESC, user_id) rn FROM requests%s GROUP BY 1, 2) x WHERE rn <= 3"
              .formatted(one("row_number", "rank"), where());
      case 1 ->
          "WITH g AS (SELECT %s AS t, tenant, count(*) n FROM requests%s GROUP BY 1, 2) SELECT t, tenant, n - lag(n) OVER w AS change, avg(n) OVER (w ROWS 2 PRECEDING) FROM g WINDOW w AS (PARTITION BY tenant ORDER BY t)"
              .formatted(bucket, where());
      default ->
          "SELECT %1$s AS t, sum(count(*)) OVER (ORDER BY %1$s), count(*) * 100.0 / sum(count(*)) OVER () AS pct FROM requests%2$s GROUP BY 1"
              .formatted(bucket, where());
    };
  }

  private String windowed() {
    return "SELECT ts, bytes, %s FROM requests WHERE ts > now() - interval '%s' AND ts < now()"
        .formatted(aliased(some(1, 3, this::over)), one("3 hours", "20 hours", "2 days"));
  }

  private String over() {
    String partition =
        maybe(2, "PARTITION BY " + one("tenant", "country", "method, status >= 500") + " ");
    String direction = one("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    String tied = one("ts", "latency_ms", "status", "user_id", "ts::date", "country");
    String total = "ORDER BY %s%s, ts, bytes".formatted(tied, direction);
    String value = one("latency_ms", "user_id");
    String aggregate = aggregate() + maybe(5, " FILTER (WHERE %s)".formatted(condition()));
    return switch (random.nextInt(7)) {
      case 0 ->
          "%s() OVER (%sORDER BY %s%s)"
              .formatted(
                  one("rank", "dense_rank", "percent_rank", "cume_dist"),
                  partition,
                  tied,
                  direction);
      case 1 ->
          "%s OVER (%s%s)"
              .formatted(
                  one(
                          "row_number()",
                          "ntile(4)",
                          "ntile(70)",
                          "lag(%s)",
                          "lead(%s, 2)",
                          "lag(%s, 1, 0)",
                          "lead(%s, -1, bytes)",
                          "nth_value(%s, 2)")
                      .formatted(value),
                  partition,
                  total);
      case 2, 3 ->
          "%s OVER (%s%s ROWS %s)"
              .formatted(
                  one(
                      aggregate,
                      aggregate,
                      one("first_value(%s)", "last_value(%s)", "nth_value(%s, 3)")
                          .formatted(value)),
                  partition,
                  total,
                  frame("2", "5"));
      case 4 ->
          "%s OVER (%s%s)"
              .formatted(aggregate, partition, maybe(2, "ORDER BY " + tied + direction));
      case 5 ->
          "%s OVER (%sORDER BY %s%s RANGE %s)"
              .formatted(
                  aggregate,
                  partition,
                  one("ts", "ts::date"),
                  direction,
                  frame("interval '30 minutes'", one("interval '1 day'", "interval '1 month'")));
      default ->
          "%s OVER (%sORDER BY %s%s RANGE %s)"
              .formatted(
                  aggregate,
                  partition,
                  one("latency_ms", "user_id", "status"),
                  direction,
                  frame("3", "100"));
    };
  }

  private String frame(String near, String far) {
    return one(
                "%1$s PRECEDING",
                "BETWEEN %2$s PRECEDING AND %1$s PRECEDING",
                "BETWEEN %1$s PRECEDING AND %2$s FOLLOWING",
                "BETWEEN %1$s FOLLOWING AND %2$s FOLLOWING",
                "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
                "BETWEEN UNBOUNDED PRECEDING AND %1$s PRECEDING",
                "UNBOUNDED PRECEDING",
                "BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
            .formatted(near, far)
        + maybe(4, " EXCLUDE " + one("CURRENT ROW", "GROUP", "TIES"));
  }

  private String scalars() {
    return "SELECT ts, %s FROM requests WHERE ts > now() - interval '9 hours' AND ts <= now()"
        .formatted(aliased(some(2, 5, this::scalar)));
  }

  private String scalar() {
    String number = one(number(), "-latency_ms", "(status - 400) / 8.0", "user_id - 20");
    String text = one("endpoint", "country", "lower(endpoint)");
    String time = one("ts", "now()", "ts::date", "ts AT TIME ZONE " + zone());
    String odd =
        "(CASE status WHEN 200 THEN latency_ms WHEN 302 THEN 'NaN'::float8 WHEN 404 THEN '-Infinity'::float8 END)";
    return switch (random.nextInt(6)) {
      case 0 ->
          one(
                  "(%s)::bigint",
                  "round(%s)",
                  "round((%s)::numeric, 1)",
                  "trunc(%s)",
                  "trunc((%s)::numeric, -1)",
                  "floor(%s) / 2",
                  "ceil(%s)",
                  "abs(%s) / 7",
                  "sign(%s)",
                  "(%s)::numeric(14, 1)",
                  "sqrt(abs(%s))",
                  "ln(abs(%s) + 1)",
                  "log(abs(%s) + 1)",
                  "power(%s, 2)",
                  "greatest(%s, user_id, 30)",
                  "least(%s, latency_ms)",
                  "(%s)::int %% 7",
                  "1 + (%s)::int * 2::float8",
                  "nullif(%s, 200)")
              .formatted(number);
      case 1 ->
          one(
                  "upper(%s)",
                  "length(%s)",
                  "left(%s, 3)",
                  "right(%s, -2)",
                  "substring(%s FROM 2 FOR 3)",
                  "substr(%s, 0, 3)",
                  "split_part(%s, '/', 2)",
                  "replace(%s, 'a', 'xy')",
                  "strpos(%s, 'p')",
                  "position('e' IN %s)",
                  "concat(%s, '-', user_id, latency_ms, status > 200)",
                  "%s || latency_ms",
                  "lpad(%s, 8, '*')",
                  "rpad(%s, 3)",
                  "trim(BOTH '/' FROM %s)",
                  "starts_with(%s, '/api')",
                  "regexp_replace(%s, '[aeiou]', '_', 'g')",
                  "regexp_replace(%s, '^/(\\w+)', '<\\1>')",
                  "md5(%s)",
                  "%s < 'a'",
                  "repeat(%s, 2)")
              .formatted(text);
      case 2 ->
          one(
                  "(%s)::text",
                  "%s + interval '1 month'",
                  "%s - interval '36 hours'",
                  "extract(epoch from %s)",
                  "extract(epoch from now() - (%s))",
                  "date_part('year', %s)",
                  "date_trunc('week', %s)",
                  "(%s)::date + 3",
                  "(%s)::timestamp AT TIME ZONE 'America/New_York'",
                  "(%s) > '2025-03-12T10:00:00+05:30'",
                  "to_char(%s, 'FMDay, DD Mon YYYY HH12:MI:SS.MS AM')",
                  "extract(second from (%s)::timestamp)")
              .formatted(time);
      case 3 ->
          one(
                  "%s > 50",
                  "%s <= latency_ms",
                  "%s = 'NaN'::float8",
                  "(%s)::text",
                  "max(%s) OVER (PARTITION BY tenant)",
                  "rank() OVER (ORDER BY %s)",
                  "%s BETWEEN 10 AND 90",
                  "greatest(%s, 1)")
              .formatted(odd);
      case 4 -> one(bucket(), key(), "(%s)::int".formatted(condition()));
      default -> condition();
    };
  }
}
