package io.asap.bench.sql;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import java.util.Locale;
import java.util.stream.Stream;

/** A query of the dashboard. Its rows start with the service. */
enum Panel {
  LATENCY(
      "{relative: 0.01}",
      "SELECT service, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY latency),"
          + " PERCENTILE_CONT(0.99) WITHIN GROUP (ORDER BY latency) FROM %s GROUP BY service"),
  USERS("{relative: 0.02}", "SELECT service, COUNT(DISTINCT user_id) FROM %s GROUP BY service"),
  PATHS(
      "{frequency: 0.001}",
      "SELECT service, path, COUNT(*) FROM %s GROUP BY service, path"
          + " QUALIFY ROW_NUMBER() OVER (PARTITION BY service ORDER BY COUNT(*) DESC) <= 10"),
  TOTALS("exact", "SELECT service, COUNT(*), SUM(latency) FROM %s GROUP BY service");

  /** A panel over the last hours. */
  record Query(Panel panel, int hours) {
    String name() {
      return panel.name().toLowerCase(Locale.ROOT) + "_" + hours + "h";
    }

    /** Returns the rows of its window, for a FROM clause. */
    String rows(String now) {
      return "events WHERE ts > %1$s - INTERVAL '%2$d' HOUR AND ts <= %1$s".formatted(now, hours);
    }
  }

  static final ImmutableList<Query> QUERIES =
      Stream.of(1, 5)
          .flatMap(hours -> Stream.of(values()).map(panel -> new Query(panel, hours)))
          .collect(toImmutableList());

  final String accuracy;
  final String sql;

  Panel(String accuracy, String sql) {
    this.accuracy = accuracy;
    this.sql = sql;
  }
}
