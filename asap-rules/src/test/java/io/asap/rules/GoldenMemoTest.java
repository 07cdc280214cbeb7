package io.asap.rules;

import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.rules.fixture.RuleFixture;
import io.asap.time.Schedule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** One memo for each kind of rule, to be read in {@code src/test/resources/golden}. */
class GoldenMemoTest {
  private static final String FARES = "SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city";

  @Test
  void aggregateSplit() {
    sql("SELECT city, COUNT(*), SUM(fare) FROM trips WHERE $hour GROUP BY city")
        .withRule(AsapRules.AGGREGATE_SPLIT)
        .check("aggregate-split");
  }

  @Test
  void fusedBuild() {
    promql("sum by (job) (sum_over_time(x[1m]))")
        .withRule(AsapRules.FUSED_BUILD)
        .check("fused-build");
  }

  @Test
  void keyRollUp() {
    sql(FARES)
        .andSql(FARES.replace("city", "city, driver"))
        .withRule(AsapRules.KEY_ROLL_UP)
        .check("key-roll-up");
  }

  @Test
  void tumblingWindow() {
    sql(FARES).withRule(AsapRules.TUMBLING_WINDOW).check("tumbling-window");
  }

  @Test
  void rawEdges() {
    sql(FARES)
        .on(Schedule.every(300_000).withAnyTime(true))
        .withRule(AsapRules.RAW_EDGES)
        .check("raw-edges");
  }

  @Test
  void aRuleThatNeverRanPassesNoCheck() {
    RuleFixture noStates = RuleFixture.of(sql(FARES).workload()).withRule(AsapRules.KEY_ROLL_UP);
    assertThatThrownBy(noStates::checkUnchanged).hasMessageContaining("never matched");
    assertThatThrownBy(() -> noStates.check("key-roll-up")).hasMessageContaining("never matched");
    assertThatThrownBy(noStates::checkNoMatch).hasMessageContaining("no operator");
  }

  @Test
  @DisabledIfSystemProperty(named = "asap.golden.update", matches = ".*")
  void anotherMemoFailsTheCheck() {
    assertThatThrownBy(() -> sql(FARES).withRule(AsapRules.EXACT_ACCUMULATOR).check("fused-build"))
        .hasMessageContaining("-Dasap.golden.update");
  }
}
