package io.asap.tests.sql;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Writes random aggregate queries over the flights that mean the same to ASAP and to DuckDB. */
final class QueryGenerator {
  /** {@code tailnum} and the delays have NULLs, and so has {@code alliance}. */
  private static final List<String> KEYS =
      List.of(
          "origin",
          "f.carrier",
          "SUBSTRING(tailnum FROM 6 FOR 1)",
          "MOD(flight, 3)",
          "arr_delay > 0",
          "CASE WHEN dep_delay > 15 THEN 'late' WHEN dep_delay <= 15 THEN 'on time' END",
          "EXTRACT(HOUR FROM ts)",
          "CAST(CAST(ts AS DATE) AS TIMESTAMP)");

  private static final List<String> ARGUMENTS =
      List.of(
          "air_time",
          "dep_delay",
          "distance",
          "arr_delay - dep_delay",
          "distance * 0.5",
          "CAST(distance AS DOUBLE) / air_time",
          "COALESCE(arr_delay, 0)",
          "CAST(dep_delay AS INTEGER)");

  private static final List<String> ACCUMULATED =
      List.of(
          "COUNT(*)",
          "COUNT(#)",
          "SUM(#)",
          "AVG(#)",
          "MIN(#)",
          "MAX(#)",
          "MAX(dest)",
          "MIN(ts)",
          "VAR_POP(#)",
          "VAR_SAMP(#)",
          "STDDEV_POP(#)",
          "STDDEV_SAMP(#)");

  /** Measures that need every value, and so keep a query off window states. */
  private static final List<String> HOLISTIC =
      List.of(
          "COUNT(DISTINCT #)",
          "COUNT(DISTINCT tailnum)",
          "SUM(DISTINCT #)",
          "MEDIAN(CAST(# AS DOUBLE))",
          "PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY air_time)",
          "PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY dep_delay DESC)",
          "PERCENTILE_DISC(0.7) WITHIN GROUP (ORDER BY #)",
          "PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY # DESC)");

  /** The last one is never true. */
  private static final List<String> CONDITIONS =
      List.of(
          "origin = 'JFK'",
          "dep_delay > 10",
          "air_time IS NULL",
          "f.carrier IN ('UA', 'AA', 'HA')",
          "distance BETWEEN 500 AND 1000",
          "NOT (arr_delay < 0) OR dest LIKE 'S%'",
          "distance < 0");

  private final Random random;

  QueryGenerator(long seed) {
    this.random = new Random(seed);
  }

  String next() {
    Set<String> keys = new LinkedHashSet<>();
    for (int i = random.nextInt(3); i > 0; i--) {
      keys.add(pick(KEYS));
    }
    String from = "flights f";
    if (oneIn(4)) {
      from += pick(List.of(" JOIN", " LEFT JOIN")) + " airlines a ON a.code = f.carrier";
      keys.add("alliance");
    }
    List<String> columns = new ArrayList<>(keys);
    boolean holistic = oneIn(3);
    for (int i = random.nextInt(3); i >= 0; i--) {
      columns.add(measure(holistic && !oneIn(3) ? HOLISTIC : ACCUMULATED));
    }
    return "SELECT %s FROM %s WHERE %s%s%s%s"
        .formatted(
            String.join(", ", columns),
            from,
            window(),
            oneIn(2) ? " AND (" + pick(CONDITIONS) + ")" : "",
            keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys),
            oneIn(4) ? " HAVING " + pick(List.of("COUNT(*) > 5", "MEDIAN(air_time) < 150")) : "");
  }

  /** Returns a query whose measures have a relative bound: their values are never below zero. */
  String nextSketchable() {
    List<String> sketchable =
        List.of(
            "COUNT(DISTINCT tailnum)",
            "MEDIAN(air_time)",
            "PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY distance)");
    return "SELECT %1$s, %2$s, %3$s FROM flights f WHERE %4$s AND ts <= CURRENT_TIMESTAMP GROUP BY %1$s"
        .formatted(
            pick(KEYS),
            measure(sketchable),
            measure(ACCUMULATED),
            "ts > " + ago(pick(List.of(24, 72))));
  }

  private String measure(List<String> choices) {
    String measure = pick(choices).replace("#", pick(ARGUMENTS));
    return oneIn(4) ? measure + " FILTER (WHERE " + pick(CONDITIONS) + ")" : measure;
  }

  /** Many flights leave on the hour, so each end of a window decides some rows. */
  private String window() {
    int offset = oneIn(3) ? 1 + random.nextInt(5) : 0;
    String start = ago(offset + pick(List.of(1, 3, 24, 72)));
    String end = offset == 0 ? "CURRENT_TIMESTAMP" : ago(offset);
    return switch (random.nextInt(6)) {
      case 0 -> "ts BETWEEN " + start + " AND " + end;
      case 1 -> start + pick(List.of(" < ts", " <= ts"));
      default ->
          pick(List.of("ts > ", "ts >= "))
              + start
              + pick(List.of(" AND ts < ", " AND ts <= "))
              + end;
    };
  }

  private static String ago(int hours) {
    return "CURRENT_TIMESTAMP - INTERVAL '" + hours + "' HOUR";
  }

  private boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
