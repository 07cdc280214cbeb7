package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.SourceStatistics;
import io.asap.cost.SourceStatistics.Origin;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.memo.Candidate;
import io.asap.memo.Memo;
import io.asap.plan.CostModel;
import io.asap.plan.Planning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every price of an odd query is finite and not negative. Each constant is tried on its own, since
 * a costs file may set the others to zero, and a sum would hide a negative term.
 */
class OddPricesTest {
  private static final List<SourceStatistics> SOURCES =
      List.of(
          SourceStatistics.ABSENT,
          SourceStatistics.ofMetric(Origin.DECLARED, 1e7, 1, Map.of("job", 1e300, "k", 1e300)),
          SourceStatistics.ofTable(Origin.DECLARED, 0.3, Map.of("k", 1000.0), Map.of("k", 3.0)));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(rate(x[5m] offset -1h))",
        "sum(increase(x[1d] offset -1h))",
        "max_over_time(x[1h] @ 0) + x @ end()",
        "topk(0, sum by (job) (count_over_time(x{job!=\"a\", k=~\"\"}[1ms])))",
        "quantile_over_time(2, x[100y])",
        "max_over_time(rate(x[1m])[1s:1h] offset -1d)",
        "absent(x) or sort(vector(1))"
      })
  void promql(String text) throws IOException {
    assertPriced("promql", text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, SUM(n) FROM t WHERE ts > $now - INTERVAL '1' HOUR GROUP BY k",
        "SELECT k, COUNT(DISTINCT n) FROM t GROUP BY k",
        "SELECT k, MEDIAN(n) FROM t WHERE ts > $now AND ts <= $now + INTERVAL '1' DAY GROUP BY k",
        "SELECT k, SUM(n) FROM t WHERE ts > $now AND ts <= $now - INTERVAL '1' HOUR GROUP BY k",
        "SELECT $hour, SUM(n) FROM t WHERE ts > $now AND ts <= $now GROUP BY $hour",
        "SELECT $hour, SUM(n) FROM t WHERE ts = $now GROUP BY $hour",
        "SELECT $hour, COUNT(DISTINCT k) FROM t WHERE ts >= FLOOR($now TO YEAR) GROUP BY $hour",
        "SELECT k, COUNT(*) FROM t WHERE ts > TIMESTAMP '2100-01-01 00:00:00' GROUP BY k",
        "SELECT k FROM t WHERE n = 1 AND n = 2 ORDER BY k LIMIT 0"
      })
  void sql(String text) throws IOException {
    assertPriced(
        "sql", text.replace("$now", "CURRENT_TIMESTAMP").replace("$hour", "FLOOR(ts TO HOUR)"));
  }

  private void assertPriced(String language, String text) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("w.yaml"),
            """
            data: [{table: t, time: ts, columns: {ts: timestamp, k: varchar, n: bigint}}]
            deployment: {disk: 1GiB, raw_retention: 7h}
            queries:
              - accuracy: {relative: 0.05}
                %s: |
                  %s
            """
                .formatted(language, text));
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Planning planning = Plans.exploreAll(engine.workload(), Statistics.NONE);
    assertThat(planning.select().cost()).isFinite().isPositive();

    Memo memo = planning.memo();
    CostConstants zeros = CostConstants.DEFAULT;
    for (Constant constant : Constant.values()) {
      zeros = zeros.with(constant, 0);
    }
    for (SourceStatistics source : SOURCES) {
      for (Constant constant : Constant.values()) {
        CostModel.Prices prices =
            new StatisticsCostModel(
                    new Statistics(Map.of("x", source, "t", source)), zeros.with(constant, 2))
                .prices(memo.workload());
        for (Candidate candidate : memo.physical()) {
          // A price refuses a part that is negative or not finite.
          assertThat(prices.of(candidate.rel()).cost()).isNotNegative();
          if (!candidate.group().kind().isScheduled()) {
            assertThat(prices.perMilliHeld(candidate.rel()).bytes()).isNotNegative();
            assertThat(prices.paidMillis(candidate.rel(), Duration.ofHours(2).toMillis()))
                .as("with %s alone", constant)
                .isNotNegative();
          }
        }
      }
    }
  }
}
