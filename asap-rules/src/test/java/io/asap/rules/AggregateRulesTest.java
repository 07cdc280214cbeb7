package io.asap.rules;

import static io.asap.accuracy.ErrorMetric.RANK;
import static io.asap.accuracy.ErrorMetric.RELATIVE;
import static io.asap.rules.WorkloadFixture.has;
import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pass 1. */
class AggregateRulesTest {
  @Test
  void misspeltFamilyIsAnErrorThatListsTheFamilies() {
    assertThatThrownBy(() -> Deployment.DEFAULT.withFamilies(Set.of("ddskech")))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("'ddskech'", "ddsketch", "kll");
  }

  @Test
  void splitsMeasuresAndJoinsThemOnNullableKeys() {
    sql("SELECT city, COUNT(*), SUM(fare) FROM trips WHERE $hour GROUP BY city")
        .addedBy(AsapRules.AGGREGATE_SPLIT)
        .anyMatch(has("Join", "IS NOT DISTINCT FROM"))
        .filteredOn(has("Aggregate"))
        .hasSize(2);
  }

  @Test
  void doesNotSplitOneMeasureOrThoseWithoutAState() {
    sql("SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city")
        .andSql("SELECT city, MODE(km), BIT_OR(km) FROM trips WHERE $hour GROUP BY city")
        .withRule(AsapRules.AGGREGATE_SPLIT)
        .checkNoMatch();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum_over_time",
        "count_over_time",
        "avg_over_time",
        "min_over_time",
        "max_over_time",
        "rate",
        "increase",
        "delta",
        "changes",
        "resets",
        "deriv",
        "stddev_over_time",
        "last_over_time"
      })
  void accumulates(String function) {
    promql(function + "(x[1m])")
        .addedBy(AsapRules.EXACT_ACCUMULATOR)
        .anyMatch(has("FinalizeExactAccumulator"))
        .anyMatch(has("SummaryAgg"));
  }

  @Test
  void doesNotAccumulateAQuantile() {
    promql("quantile_over_time(0.9, x[1m])").withRule(AsapRules.EXACT_ACCUMULATOR).checkUnchanged();
  }

  @Test
  void sketchesAQuantileInEachFamily() {
    promql("quantile_over_time(0.9, x[1m])")
        .within(RANK, 0.01)
        .addedBy(AsapRules.SKETCH)
        .anyMatch(has("SummaryEstimate", "rank"))
        .anyMatch(has("SummaryEstimate", "relative"));
  }

  @Test
  void doesNotSketchForAnExactQueryOrASum() {
    promql("quantile_over_time(0.9, x[1m])")
        .and("sum_over_time(x[1m])")
        .within(RELATIVE, 0.01)
        .withRule(AsapRules.SKETCH)
        .checkUnchanged();
  }

  @Test
  void saysThatAFamilyIsSwitchedOff() {
    WorkloadFixture fixture =
        promql("quantile_over_time(0.9, x[1m])")
            .within(RANK, 0.01)
            .deployed(d -> d.withFamilies(Set.of("ddsketch")));
    fixture.addedBy(AsapRules.SKETCH).noneMatch(has("rank"));
    fixture.pruned().anyMatch(has("kll: the family is switched off"));
  }

  @Test
  void offersEverySizeFromTheFloorUp() {
    WorkloadFixture fixture = promql("quantile_over_time(0.9, x[1m])").within(RELATIVE, 0.01);
    fixture
        .addedBy(AsapRules.SKETCH_SIZE)
        .anyMatch(has("alpha=0.01"))
        .anyMatch(has("alpha=0.004"))
        .noneMatch(has("alpha=0.05"))
        .noneMatch(has("k="));
    fixture
        .pruned()
        .anyMatch(has("alpha=0.05: below the floor"))
        .anyMatch(has("k=269: no query above can use rank error"));
  }

  @Test
  void raisesTheFloorUnderARatioOnlyIfTheDivisorErrs() {
    promql("quantile_over_time(0.9, x[1m]) / quantile_over_time(0.5, x[1m])")
        .within(RELATIVE, 0.01)
        .addedBy(AsapRules.SKETCH_SIZE)
        .isNotEmpty()
        .noneMatch(has("alpha=0.01]"))
        .noneMatch(has("alpha=0.01;"));
    promql("quantile_over_time(0.9, x[1m]) / avg_over_time(x[1m])")
        .within(RELATIVE, 0.01)
        .addedBy(AsapRules.SKETCH_SIZE)
        .anyMatch(has("alpha=0.01]"));
  }

  @Test
  void passesRelativeErrorThroughArithmeticAndMaximum() {
    promql("max(quantile_over_time(0.9, x[1m]) * 1000)")
        .within(RELATIVE, 0.01)
        .addedBy(AsapRules.ERROR_METRIC)
        .anyMatch(has("Aggregate", "MAX", "relative"))
        .anyMatch(has("Project", "*(", "relative"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s > 5", "%s - 1", "topk(3, %s)", "ln(%s)", "stddev(%s)", "%s - %<s"})
  void passesNoErrorThroughWhatHasNoContract(String form) {
    WorkloadFixture fixture =
        promql(String.format(form, "quantile_over_time(0.9, x[1m])")).within(RELATIVE, 0.01);
    fixture.withRule(AsapRules.ERROR_METRIC).checkUnchanged();
    fixture.withRule(AsapRules.SKETCH_SIZE).checkUnchanged();
  }

  @Test
  void passesRankErrorThroughCopiesOnly() {
    promql("quantile_over_time(0.9, x[1m])")
        .within(RANK, 0.01)
        .addedBy(AsapRules.ERROR_METRIC)
        .anyMatch(has("Project", "rank"));
    promql("quantile_over_time(0.9, x[1m]) * 2")
        .within(RANK, 0.01)
        .withRule(AsapRules.ERROR_METRIC)
        .checkUnchanged();
  }

  @Test
  void keepsAColumnExactIfAnotherUseNeedsIt() {
    sql("SELECT MEDIAN(fare), MEDIAN(fare) - 1 FROM trips WHERE $hour")
        .within(RELATIVE, 0.01)
        .withRule(AsapRules.SKETCH_SIZE)
        .checkUnchanged();
    sql("SELECT city, MEDIAN(fare) AS m FROM trips WHERE $hour GROUP BY city ORDER BY m")
        .within(RELATIVE, 0.01)
        .withRule(AsapRules.SKETCH_SIZE)
        .checkUnchanged();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum", "min", "max"})
  void fusesAnAggregateOfItself(String function) {
    WorkloadFixture fixture = promql(function + " by (job) (" + function + "_over_time(x[1m]))");
    fixture
        .addedBy(AsapRules.FUSED_BUILD)
        .anyMatch(has("FinalizeExactAccumulator"))
        .anyMatch(has("Project", "KEEP_LABELS"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "avg(sum_over_time(x[1m]))",
        "sum(rate(x[1m]))",
        "sum(max_over_time(x[1m]))",
        "sum(sum_over_time(x[1m]) > 5)",
        "sum(abs(sum_over_time(x[1m])))",
        "sum(sum_over_time(x[5m:1m]))"
      })
  void doesNotFuseOtherAggregates(String query) {
    promql(query).withRule(AsapRules.FUSED_BUILD).checkUnchanged();
  }

  @Test
  void doesNotFuseAwayTheRowThatAnEmptyWindowYields() {
    sql("SELECT k, SUM(s) FROM (SELECT 'all' k, SUM(fare) s FROM trips WHERE $hour) GROUP BY k")
        .withRule(AsapRules.FUSED_BUILD)
        .checkUnchanged();
  }
}
