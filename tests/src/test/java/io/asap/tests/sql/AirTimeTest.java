package io.asap.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.rel.SummaryEstimate;
import io.asap.workload.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Hourly statistics of the air time over 7 and 30 days, by origin and by carrier. */
@EnabledIfSystemProperty(named = "asap.corpus", matches = ".+")
class AirTimeTest {
  private static final double ERROR = 0.02;
  private static final int HOURS = 100 * 24;

  /** Prime to 24, so that the samples fall on all hours of the day. */
  private static final int STRIDE = 97;

  private static final String P50 = "MEDIAN(air_time)";
  private static final String P99 = "PERCENTILE_CONT(0.99) WITHIN GROUP (ORDER BY air_time)";
  private static final String ACCUMULATED = "COUNT(*), AVG(air_time)";
  private static final String MEASURES = ACCUMULATED + ", " + P50 + ", " + P99;
  private static final String WITH_RATIO = MEASURES + ", " + P99 + " / " + P50;

  private static Flights flights;
  private static DuckDb oracle;

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException, SQLException {
    flights = new Flights(folder, HOURS / 24 + 1);
    oracle = new DuckDb(flights);
  }

  @AfterAll
  static void close() throws SQLException {
    if (oracle != null) {
      oracle.close();
    }
  }

  private static List<Query> queries(String measures, Target target) {
    List<Query> queries = new ArrayList<>();
    for (String key : List.of("origin", "carrier")) {
      for (int days : List.of(7, 30)) {
        String sql =
            """
            SELECT %1$s, %2$s FROM flights
            WHERE ts > CURRENT_TIMESTAMP - INTERVAL '%3$d' DAY AND ts <= CURRENT_TIMESTAMP
            GROUP BY %1$s"""
                .formatted(key, measures, days);
        queries.add(flights.hourly(key + days, sql, target));
      }
    }
    return queries;
  }

  @Test
  void exactPercentilesUseNoSketch() throws SQLException {
    Plan plan = planAndCompareExactly(WITH_RATIO);
    assertThat(plan.nodes()).noneMatch(node -> node.rel() instanceof SummaryEstimate);
  }

  @Test
  void exactCountsAndAveragesReadWindowStates() throws SQLException {
    Plan plan = planAndCompareExactly(ACCUMULATED);
    assertKeeps(plan, "sum");
  }

  private static void assertKeeps(Plan plan, String family) {
    for (PlannedQuery planned : plan.queries()) {
      assertThat(Flights.windowStates(plan, planned.query().name())).contains("count", family);
    }
  }

  private static Plan planAndCompareExactly(String measures) throws SQLException {
    List<Query> queries = queries(measures, Target.EXACT);
    Plan plan = flights.plan(queries);
    flights.replay(
        plan,
        HOURS,
        STRIDE,
        (time, answers) -> {
          for (Query query : queries) {
            Rows.assertEqual(
                query.name(), answers.apply(query.name()), oracle.rows(query.text(), time));
          }
        });
    return plan;
  }

  @Test
  void withinARelativeError() throws SQLException {
    List<Query> queries = queries(WITH_RATIO, Target.of(ErrorMetric.RELATIVE, ERROR));
    Plan plan = flights.plan(queries);
    assertKeeps(plan, "ddsketch");
    List<Double> errors =
        compare(plan, WITH_RATIO, (value, truth, i) -> Math.abs(value / number(truth, i) - 1));
    assertThat(Collections.max(errors)).isPositive().isLessThanOrEqualTo(ERROR);
  }

  @Test
  void withinARankError() throws SQLException {
    List<Query> queries = queries(MEASURES, Target.of(ErrorMetric.RANK, ERROR));
    Plan plan = flights.plan(queries);
    // A carrier has two flights an hour, which take less room as rows than as a sketch.
    assertThat(Flights.windowStates(plan, "origin30")).contains("count", "kll");
    String bounds =
        Stream.of(0.5 - ERROR, 0.99 - ERROR, 0.5 + ERROR, 1.0)
            .map(q -> "quantile_disc(air_time, " + q + ")")
            .collect(joining(", "));
    List<Double> misses =
        compare(
            plan,
            MEASURES + ", " + bounds,
            (value, truth, i) -> {
              // Between two neighbours of a small group, the exact answer is outside the bounds
              // too.
              double low = Math.min(number(truth, i), number(truth, i + 2));
              double high = Math.max(number(truth, i), number(truth, i + 4));
              return low - 1e-9 <= value && value <= high + 1e-9 ? 0 : 1;
            });
    assertThat(Collections.frequency(misses, 1.0)).isLessThanOrEqualTo(misses.size() / 100);
  }

  private interface Judge {
    double error(double value, List<Object> truth, int column);
  }

  /** Asserts that keys, counts and averages are exact, and returns the percentiles' errors. */
  private static List<Double> compare(Plan plan, String oracleMeasures, Judge judge)
      throws SQLException {
    int exactColumns = 3;
    List<Query> truths = queries(MEASURES, Target.EXACT);
    List<Double> errors = new ArrayList<>();
    flights.replay(
        plan,
        HOURS,
        STRIDE,
        (time, answers) -> {
          for (Query query : truths) {
            List<List<Object>> ours = Rows.sorted(answers.apply(query.name()));
            List<List<Object>> theirs =
                Rows.sorted(oracle.rows(query.text().replace(MEASURES, oracleMeasures), time));
            Rows.assertEqual(query.name(), head(ours, exactColumns), head(theirs, exactColumns));
            for (int row = 0; row < ours.size(); row++) {
              for (int i = exactColumns; i < ours.get(row).size(); i++) {
                if (theirs.get(row).get(i) == null) {
                  assertThat(ours.get(row).get(i)).isNull();
                } else {
                  errors.add(judge.error(number(ours.get(row), i), theirs.get(row), i));
                }
              }
            }
          }
        });
    assertThat(errors).hasSizeGreaterThan(1000);
    return errors;
  }

  private static List<List<Object>> head(List<List<Object>> rows, int columns) {
    return rows.stream().map(row -> row.subList(0, columns)).toList();
  }

  private static double number(List<Object> row, int column) {
    return ((Number) row.get(column)).doubleValue();
  }
}
