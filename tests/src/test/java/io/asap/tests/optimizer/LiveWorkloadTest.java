package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.engine.LiveAnswer;
import io.asap.engine.LiveWorkload;
import io.asap.promql.PromqlFrontend;
import io.asap.runtime.UnavailableException;
import io.asap.series.Labels;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Workload;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that a running plan was not made for. */
class LiveWorkloadTest {
  private static final long MINUTE = 60_000;
  private static final long NOW = 180 * MINUTE;
  private static final Target RELATIVE = Target.of(ErrorMetric.RELATIVE, 0.01);

  private static LiveWorkload live;

  /** Series {@code i} counts i per second, and samples are kept raw for ten minutes. */
  @BeforeAll
  static void run() {
    Statistics dense =
        new Statistics(
            Map.of(
                "x",
                SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 10, 10, Map.of())));
    Workload workload =
        Workload.of(
                Plans.promql(
                    "rate", "sum by (job) (rate(x[1h]))", Schedule.every(MINUTE), Target.EXACT),
                Plans.promql(
                    "p99", "quantile_over_time(0.99, x[1h])", Schedule.every(MINUTE), RELATIVE))
            .withDeployment(
                Deployment.DEFAULT
                    .withLatenessMillis(0)
                    .withRawRetention(10 * MINUTE, Long.MAX_VALUE));
    live = new LiveWorkload(Plans.explore(workload, dense).select(), dense);
    for (long second = 1; second <= NOW / 1000; second++) {
      long time = second * 1000;
      live.write(
          runtime -> {
            for (int i = 1; i <= 2; i++) {
              runtime.addSample(
                  Labels.of(Labels.NAME, "x", "job", "j" + i), time, i * time / 1000.0);
            }
            runtime.addSample(Labels.of(Labels.NAME, "unplanned"), time, 7);
            runtime.advanceTo(time);
            return time;
          });
    }
  }

  private static LiveAnswer ask(String query, Target target, long time) {
    return live.prepare(new PromqlFrontend().lower(query), target).evaluate(time);
  }

  private static void assertAnswer(LiveAnswer answer, LiveAnswer.Path path, double value) {
    assertThat(answer.path()).isEqualTo(path);
    assertThat(answer.answer().rows().stream().mapToDouble(row -> (Double) row[1]).sum())
        .isCloseTo(value, withinPercentage(1e-7 + 100 * answer.guarantee().error()));
  }

  @Test
  void aPlannedQueryIsKnownHoweverItIsWritten() {
    assertAnswer(ask("sum(rate(x[60m])) by (job)", Target.EXACT, NOW), LiveAnswer.Path.PLAN, 3);
  }

  @Test
  void statesServeAShorterRangeAFilterAndAnotherStatistic() {
    assertAnswer(
        ask("increase(x{job='j2'}[30m])", Target.EXACT, NOW), LiveAnswer.Path.STATES, 3600);
    assertAnswer(
        ask("quantile_over_time(0.5, x{job='j1'}[40m])", RELATIVE, NOW),
        LiveAnswer.Path.STATES,
        9600.5);
  }

  @Test
  void statesAndRawEdgesServeATimeOffTheGrid() {
    assertAnswer(ask("increase(x[5m])", Target.EXACT, NOW - 12_345), LiveAnswer.Path.STATES, 900);
  }

  @Test
  void rawRowsServeTheRest() {
    assertAnswer(
        ask("count_over_time(unplanned[5m])", Target.EXACT, NOW), LiveAnswer.Path.RAW, 300);
    assertAnswer(ask("count({__name__=~'.+'})", Target.EXACT, NOW), LiveAnswer.Path.RAW, 3);
    assertAnswer(ask("absent(never_seen)", Target.EXACT, NOW), LiveAnswer.Path.RAW, 1);
    assertAnswer(ask("1 + 1", Target.EXACT, 4000), LiveAnswer.Path.RAW, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rate(x[2h])",
        "rate(x[30m] offset 1s)",
        "quantile_over_time(0.99, x[1h])",
        "sum_over_time(unplanned[1h])",
        "count_over_time({job='j1'}[1h])"
      })
  void whatIsNoLongerHeldIsRefused(String query) {
    assertThatThrownBy(() -> ask(query, Target.EXACT, NOW))
        .isInstanceOf(UnavailableException.class);
  }
}
