package io.asap.rules;

import static io.asap.rules.WorkloadFixture.has;
import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.asap.rel.TimeRange;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of Pass 2 that let one reader use another's state. */
class SharingRulesTest {
  @Test
  void liftsAFilterOnKeysToShareWithAnUnfilteredReader() {
    WorkloadFixture fixture = promql("rate(x{code='500'}[5m])").and("rate(x[1h])");
    fixture.addedBy(AsapRules.LIFT_FILTER).anyMatch(has("Filter", "code"));
  }

  @Test
  void keepsBelowTheStateWhatBothReadersFilterOn() {
    promql("rate(x{job='api', code='500'}[5m])")
        .and("rate(x{job='api', code='200'}[5m])")
        .addedBy(AsapRules.LIFT_FILTER)
        .filteredOn(has("Filter", "code"))
        .hasSize(2)
        .noneMatch(has("job"));
  }

  @Test
  void doesNotLiftForALoneReaderOrAConditionOnValues() {
    promql("rate(x{code='500'}[5m])").withRule(AsapRules.LIFT_FILTER).checkUnchanged();
    sql("SELECT city, SUM(fare) FROM trips WHERE $hour AND km > 5 GROUP BY city")
        .andSql("SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city")
        .withRule(AsapRules.LIFT_FILTER)
        .checkUnchanged();
  }

  @Test
  void rollsAFinerGroupingUp() {
    sql("SELECT driver, SUM(fare) FROM trips WHERE $hour GROUP BY driver")
        .andSql("SELECT city, driver, SUM(fare) FROM trips WHERE $hour GROUP BY driver, city")
        .addedBy(AsapRules.KEY_ROLL_UP)
        .containsExactly("SummaryMerge(drop={0})");
  }

  @Test
  void doesNotRollUpAnotherColumnOrOtherRows() {
    sql("SELECT driver, SUM(fare) FROM trips WHERE $hour GROUP BY driver")
        .andSql("SELECT city, driver, SUM(fare * 2) FROM trips WHERE $hour GROUP BY city, driver")
        .andSql(
            "SELECT city, driver, SUM(fare) FROM trips WHERE $hour AND km > 5 GROUP BY city, driver")
        .withRule(AsapRules.KEY_ROLL_UP)
        .checkUnchanged();
  }

  @Test
  void mergesAdjacentRangesIntoALongerOne() {
    promql("rate(x[10m])")
        .and("rate(x[5m])")
        .and("rate(x[5m] offset 5m)")
        .addedBy(AsapRules.WINDOW_ROLL_UP)
        .containsExactly("SummaryMerge");
  }

  @Test
  void mergesOverlappingRangesOnlyIfRowsMayRepeat() {
    promql("max_over_time(x[10m])")
        .and("max_over_time(x[6m])")
        .and("max_over_time(x[5m] offset 5m)")
        .addedBy(AsapRules.WINDOW_ROLL_UP)
        .hasSize(1);
    promql("count_over_time(x[10m])")
        .and("count_over_time(x[6m])")
        .and("count_over_time(x[5m] offset 5m)")
        .withRule(AsapRules.WINDOW_ROLL_UP)
        .checkUnchanged();
  }

  @Test
  void doesNotMergeRangesThatLeaveAGap() {
    promql("max_over_time(x[10m])")
        .and("max_over_time(x[4m])")
        .and("max_over_time(x[5m] offset 5m)")
        .withRule(AsapRules.WINDOW_ROLL_UP)
        .checkUnchanged();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
    SUM(fare) | TRUE             | km < 5; km >= 5                            | true
    SUM(fare) | km > 0           | km > 0 AND km <= 5; km > 5                 | true
    COUNT(*)  | city IN ('a', 'b', 'c') | city = 'a'; city = 'b'; city = 'c'  | true
    SUM(fare) | TRUE             | city = 'a'; city <> 'a'; city IS NULL      | true
    MAX(fare) | TRUE             | km < 7; km >= 5                            | true
    SUM(fare) | TRUE             | km < 7; km >= 5                            | false
    SUM(fare) | TRUE             | km < 5; km > 5                             | false
    SUM(fare) | TRUE             | city = 'a'; city <> 'a'                    | false
    SUM(fare) | km > 0           | km <= 5; km > 5                            | false
    SUM(km)   | fare IS NOT NULL | fare < 5; fare >= 5                        | false
    """)
  void mergesConditionsThatDivideTheRows(
      String measure, String whole, String parts, boolean merges) {
    String query = "SELECT driver, " + measure + " FROM trips WHERE $hour AND %s GROUP BY driver";
    WorkloadFixture fixture = sql(query.formatted(whole));
    Splitter.on(';').split(parts).forEach(part -> fixture.andSql(query.formatted(part)));
    fixture
        .addedBy(AsapRules.CONDITION_ROLL_UP)
        .isEqualTo(merges ? List.of("SummaryMerge") : List.of());
  }

  @Test
  void sharesTheRangeUnderDifferentComputedColumns() {
    WorkloadFixture fixture =
        sql("SELECT SUM(fare * 2) FROM trips WHERE $hour")
            .andSql("SELECT MAX(km + 1) FROM trips WHERE $hour");
    fixture.addedBy(AsapRules.WIDER_SCAN).filteredOn(has("TimeRange")).hasSize(1);
    fixture.addedBy(AsapRules.WIDER_SCAN).filteredOn(has("Project")).hasSize(2);
  }

  @Test
  void plainColumnsShareTheRangeWithoutARule() {
    WorkloadFixture fixture =
        sql("SELECT SUM(fare) FROM trips WHERE $hour")
            .andSql("SELECT city, MAX(km) FROM trips WHERE $hour GROUP BY city");
    fixture.withRule(AsapRules.WIDER_SCAN).checkNoMatch();
    assertThat(fixture.candidates(TimeRange.class)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "SUM(100 / km), TRUE, false",
    "SUM(fare), 100 / km > 1, false",
    "SUM(CAST(driver AS DOUBLE)), TRUE, false",
    "SUM(fare * 2), km > 1, true",
    "SUM(fare) FILTER (WHERE km > 1), TRUE, true"
  })
  void liftsNoConditionThatMayGuardAgainstAnError(String measure, String test, boolean lifts) {
    String query =
        "SELECT city, "
            + measure
            + " FROM trips WHERE $hour AND city IN ('?', 'z') AND "
            + test
            + " GROUP BY city";
    sql(query.replace('?', 'a'))
        .andSql(query.replace('?', 'b'))
        .addedBy(AsapRules.LIFT_FILTER)
        .filteredOn(has("Filter", "'z'"))
        .hasSize(lifts ? 2 : 0);
  }

  @Test
  void doesNotRollUpFromAKeyThatCanFail() {
    sql("SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city")
        .andSql("SELECT city, 100 / km, SUM(fare) FROM trips WHERE $hour GROUP BY city, 100 / km")
        .withRule(AsapRules.KEY_ROLL_UP)
        .checkUnchanged();
  }

  @Test
  void aColumnThatAVariableTestsBecomesAKey() {
    sql("SELECT driver, SUM(fare) FROM trips WHERE $hour AND city = 'Oslo' GROUP BY driver")
        .varying(test -> test.toString().contains("Oslo"))
        .addedBy(AsapRules.PARAMETER_KEYS)
        .anyMatch(has("SummaryAgg", "keys={1, 2}"))
        .anyMatch(has("Filter", "Oslo"))
        .anyMatch(has("SummaryMerge", "drop={0}"));
  }

  @Test
  void aVariableThatMayGuardADivisionStaysACondition() {
    sql("SELECT SUM(100 / km) FROM trips WHERE $hour AND km > 7")
        .varying(test -> test.toString().contains(", 7"))
        .withRule(AsapRules.PARAMETER_KEYS)
        .checkUnchanged();
  }
}
