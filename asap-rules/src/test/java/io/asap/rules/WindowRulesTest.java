package io.asap.rules;

import static io.asap.accuracy.ErrorMetric.RANK;
import static io.asap.accuracy.ErrorMetric.RELATIVE;
import static io.asap.rules.WorkloadFixture.has;
import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;

import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import java.util.Set;
import org.apache.calcite.plan.RelOptRule;
import org.junit.jupiter.api.Test;

/** The rules of Pass 2 that keep windows. */
class WindowRulesTest {
  private static final Schedule ANY_TIME = Schedule.every(10_000).withAnyTime(true);
  private static final String BETWEEN =
      "SELECT SUM(fare) FROM trips WHERE ts BETWEEN CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND CURRENT_TIMESTAMP";

  @Test
  void offersRoundWindowsToALongRangeWithRawEdges() {
    Schedule anyTime = Schedule.every(10_000).withAnyTime(true);
    promql("rate(x[1d])")
        .on(anyTime)
        .addedBy(AsapRules.RAW_EDGES)
        .anyMatch(has("Chain", "=5m"))
        .anyMatch(has("Chain", "=1h"));
    promql("rate(x[20m])")
        .on(anyTime)
        .addedBy(AsapRules.RAW_EDGES)
        .isNotEmpty()
        .noneMatch(has("Chain", "=5m"));
  }

  @Test
  void keepsWindowsAsWideAsTheRangeAndTheIntervalAllow() {
    promql("rate(x[75s])")
        .on(Schedule.every(60_000))
        .addedBy(AsapRules.TUMBLING_WINDOW)
        .hasSize(2)
        .anyMatch(has("SummaryMerge", "width=15s", "skip=0", "count=5"));
  }

  @Test
  void rangesAndOffsetsOnOneGridFindOneChain() {
    WorkloadFixture fixture =
        promql("rate(x[1m])").and("rate(x[5m])").and("increase(x[1m] offset 5m)");
    fixture
        .addedBy(AsapRules.TUMBLING_WINDOW)
        .anyMatch(has("skip=30", "count=6"))
        .filteredOn(has("Chain"))
        .hasSize(1);
  }

  @Test
  void offersReadersOutOfPhaseACommonGrid() {
    promql("rate(x[1m])")
        .on(Schedule.every(60_000))
        .and("rate(x[2m])")
        .on(Schedule.every(60_000, 20_000))
        .addedBy(AsapRules.TUMBLING_WINDOW)
        .filteredOn(has("Chain"))
        .hasSize(3)
        .anyMatch(has("width=1m,"))
        .anyMatch(has("width=1m+20s"))
        .anyMatch(has("width=20s"));
  }

  @Test
  void refusesAWidthThatDoesNotDivideTheReadersInterval() {
    WorkloadFixture fixture =
        promql("rate(x[1m])")
            .on(Schedule.every(60_000))
            .and("rate(x[1m])")
            .on(Schedule.every(10_000));
    fixture
        .addedBy(AsapRules.QUERY_TIME)
        .anyMatch(has("SummaryMerge", "width=1m", "every 1m"))
        .noneMatch(has("SummaryMerge", "width=1m", "every 10s"));
    fixture.pruned().anyMatch(has("every 10s", "do not line up"));
  }

  @Test
  void keepsNoWindowsForAFixedTimeASingleEvaluationOrASubquery() {
    promql("rate(x[1m] @ 600)")
        .and("rate(y[1m])")
        .on(Schedule.once(600_000))
        .and("rate(vector(1)[1m:10s])")
        .withRule(AsapRules.TUMBLING_WINDOW)
        .checkUnchanged();
  }

  @Test
  void aRangeThatHoldsItsStartShiftsTheGridByAMillisecond() {
    sql("SELECT SUM(fare) FROM trips WHERE ts >= CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts < CURRENT_TIMESTAMP")
        .addedBy(AsapRules.TUMBLING_WINDOW)
        .anyMatch(has("SummaryMerge", "[t-1h, t)", "width=10s+9s999ms", "count=360"));
  }

  @Test
  void keepsBoundaryRowsApartForBetween() {
    WorkloadFixture fixture = sql(BETWEEN);
    fixture
        .addedBy(AsapRules.BOUNDARY_WINDOW)
        .anyMatch(has("Chain", "boundaries=true"))
        .anyMatch(has("count=360"));
    fixture.withRule(AsapRules.TUMBLING_WINDOW).checkUnchanged();
  }

  @Test
  void keepsNoBoundaryRowsForAHalfOpenRange() {
    sql("SELECT SUM(fare) FROM trips WHERE $hour")
        .withRule(AsapRules.BOUNDARY_WINDOW)
        .checkUnchanged();
  }

  @Test
  void readsRawEdgesForAQueryAskedAtAnyTime() {
    WorkloadFixture fixture = promql("rate(x[1h])").on(ANY_TIME);
    fixture
        .addedBy(AsapRules.RAW_EDGES)
        .anyMatch(has("TimeRange", "head"))
        .anyMatch(has("TimeRange", "tail"))
        .anyMatch(has("SummaryMerge", "whole windows"));
    fixture.withRule(AsapRules.TUMBLING_WINDOW).checkUnchanged();
  }

  @Test
  void readsNoRawEdgesOnTheGridOrForARangeOfOneWindow() {
    promql("rate(x[1h])")
        .and("rate(y[10s])")
        .on(ANY_TIME)
        .withRule(AsapRules.RAW_EDGES)
        .checkUnchanged();
  }

  @Test
  void offersHoursAndRawEdgesToALongRangeOfAMetricOnItsGrid() {
    WorkloadFixture fixture = promql("rate(x[1d])").on(Schedule.every(60_000, 7_000));
    fixture.addedBy(AsapRules.RAW_EDGES).anyMatch(has("Chain", "=1h+7s"));
    fixture
        .addedBy(AsapRules.RAW_WINDOW)
        .anyMatch(has("RawDataMerge", "head of", "width=1m+7s"))
        .anyMatch(has("RawDataMerge", "tail of", "width=1m+7s"));
    sql("SELECT SUM(fare) FROM trips WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY AND ts <= CURRENT_TIMESTAMP")
        .withRule(AsapRules.RAW_EDGES)
        .checkUnchanged();
  }

  @Test
  void keepsRawWindowsForAStatisticThatDoesNotMerge() {
    promql("quantile_over_time(0.5, x[1m])")
        .addedBy(AsapRules.RAW_WINDOW)
        .hasSize(2)
        .anyMatch(has("RawDataMerge", "skip=0", "count=6"));
  }

  @Test
  void keepsNoRawWindowsWhereTheDeploymentCannot() {
    WorkloadFixture fixture =
        promql("rate(x[1m])").deployed(d -> d.with(Deployment.Capability.RAW_WINDOWS, false));
    fixture.withRule(AsapRules.RAW_WINDOW).checkUnchanged();
    fixture.pruned().anyMatch(has("keeps no raw windows"));
  }

  @Test
  void slidesAnyStateOverMoreThanAFewWindows() {
    promql("rate(x[1m])").addedBy(AsapRules.SLIDING_LAYOUT).hasSize(1);
    promql("rate(x[20s])").withRule(AsapRules.SLIDING_LAYOUT).checkUnchanged();
  }

  @Test
  void subtractsOnlyIntegerState() {
    RelOptRule rule = AsapRules.SUBTRACTIVE_LAYOUT;
    promql("count_over_time(x[1m])").addedBy(rule).hasSize(1);
    promql("quantile_over_time(0.5, x[1m])").within(RELATIVE, 0.01).addedBy(rule).isNotEmpty();
    promql("sum_over_time(x[1m])")
        .and("quantile_over_time(0.5, x[1m])")
        .within(RANK, 0.01)
        .deployed(d -> d.withFamilies(Set.of("kll")))
        .withRule(rule)
        .checkNoMatch();
  }

  @Test
  void keepsLevelsOnlyForALongRange() {
    promql("rate(x[1h])").addedBy(AsapRules.LEVELS_LAYOUT).hasSize(2).anyMatch(has("Chain"));
    promql("rate(x[1m])").withRule(AsapRules.LEVELS_LAYOUT).checkUnchanged();
  }

  @Test
  void offersNoLayoutThatIsSwitchedOff() {
    promql("rate(x[1h])")
        .deployed(d -> d.withLayouts(Set.of(Layout.SLIDING)))
        .addedBy(AsapRules.QUERY_TIME)
        .filteredOn(has("SummaryMerge"))
        .isNotEmpty()
        .allMatch(has("sliding"));
  }

  @Test
  void mergesBucketsFromWindowsThatHaveNoKeyForThem() {
    sql("SELECT FLOOR(ts TO MINUTE), SUM(fare) FROM trips WHERE $hour GROUP BY 1")
        .on(ANY_TIME)
        .addedBy(AsapRules.BUCKET)
        .anyMatch(has("Chain", "width=1m+59s999ms"))
        .anyMatch(has("SummaryMerge", "FLOOR"))
        .noneMatch(has("Chain", "FLOOR"))
        .noneMatch(has("Chain", "width=5m"));
  }

  @Test
  void aKeyThatAlsoReadsAnotherColumnIsNoBucket() {
    sql("SELECT EXTRACT(MINUTE FROM ts) + km, SUM(fare) FROM trips WHERE $hour GROUP BY 1")
        .on(ANY_TIME)
        .withRule(AsapRules.BUCKET)
        .checkUnchanged();
  }
}
