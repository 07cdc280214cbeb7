package io.asap.bench.sql;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.calcite.util.TimestampString;

/** A seeded log of requests over 16 days, in order of time. A NULL is an empty cell. */
final class RequestRows {
  static final String COLUMNS = "ts,user_id,endpoint,method,status,latency_ms,bytes,country,tenant";
  static final long START = Instant.parse("2025-03-01T00:00:00Z").toEpochMilli();
  static final long MINUTE = 60_000;

  private static final List<String> ENDPOINTS =
      weighted(
          "/api/login=3 /api/search=9 /api/cart=4 /api/checkout=1 /home=12 /static/app.js=8 /health=2 /api/user=3");
  private static final List<String> METHODS = weighted("GET=2 POST=1");
  private static final List<String> STATUSES = weighted("200=85 302=5 404=6 500=3 503=1");
  private static final List<String> COUNTRIES = weighted("US=2 DE=1 FR=1 IN=1 BR=1 =1");
  private static final List<String> TENANTS = weighted("acme=1 globex=1 initech=1");
  private static final List<String> TIERS = weighted("free=2 pro=1 team=1");

  private final SplittableRandom random = new SplittableRandom(1);
  private final long perMinute;

  RequestRows(long count) {
    perMinute = count / Duration.ofDays(16).toMinutes();
  }

  private static List<String> weighted(String weights) {
    List<String> values = new ArrayList<>();
    com.google.common.base.Splitter.on(' ')
        .withKeyValueSeparator('=')
        .split(weights)
        .forEach(
            (value, weight) -> values.addAll(Collections.nCopies(Integer.parseInt(weight), value)));
    return values;
  }

  String users() {
    return IntStream.range(0, 1900)
        .mapToObj(user -> user + "," + oneOf(TIERS))
        .collect(joining("\n", "user_id,tier\n", "\n"));
  }

  /** Returns the rows of the minute that starts at a time. Some lie on its very start. */
  List<List<String>> minute(long start) {
    return random
        .longs(perMinute, 0, MINUTE)
        .map(millis -> millis % 20 == 0 ? 0 : millis)
        .sorted()
        .mapToObj(millis -> row(start + millis))
        .toList();
  }

  private List<String> row(long time) {
    long user =
        random.nextBoolean()
            ? (long) Math.pow(1 - random.nextDouble(), -2) % 2000
            : random.nextInt(2000);
    return List.of(
        text(time),
        random.nextInt(20) == 0 ? "" : String.valueOf(user),
        oneOf(ENDPOINTS),
        oneOf(METHODS),
        oneOf(STATUSES),
        random.nextInt(100) == 0
            ? ""
            : BigDecimal.valueOf(Math.round(100 * Math.exp(4 + 0.8 * random.nextGaussian())), 2)
                .toString(),
        String.valueOf(random.nextInt(100, 50_000)),
        oneOf(COUNTRIES),
        oneOf(TENANTS));
  }

  private String oneOf(List<String> values) {
    return values.get(random.nextInt(values.size()));
  }

  static String text(long time) {
    return TimestampString.fromMillisSinceEpoch(time).toString(3);
  }
}
