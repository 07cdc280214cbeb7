package io.asap.rules;

import static io.asap.rules.WorkloadFixture.has;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.memo.Candidate;
import io.asap.rel.WindowChain;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import org.apache.calcite.rel.core.Filter;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParameterPullUpRuleTest {
  private static final Schedule GRAPH =
      Schedule.every(30_000).withHistory(3_600_000).withAnyTime(true);

  private static WorkloadFixture panel(String promql) {
    return WorkloadFixture.promql(promql).on(GRAPH).varying("ns");
  }

  private static ListAssert<String> pulledUp(String promql) {
    return panel(promql).addedBy(AsapRules.PARAMETER_PULL_UP);
  }

  /**
   * Returns whether the query has a plan with one filter on the parameter, above all that joins.
   */
  private static boolean crossesEveryJoin(String promql) {
    return panel(promql).memo().groups().stream()
        .filter(group -> group.logical().get(0).inputs().size() > 1)
        .filter(group -> group.logical().get(0).rules().isEmpty())
        .allMatch(group -> group.logical().stream().anyMatch(it -> it.rel() instanceof Filter));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum", "min", "max", "count", "group"})
  void keysGainTheLabelAndAreAggregatedAgain(String aggregate) {
    pulledUp(aggregate + " by (pod) (rate(x{ns='a', code='500'}[5m]))")
        .anyMatch(has("KEEP_LABELS(", "'ns', 'pod')"))
        .anyMatch(has("KEEP_LABELS($0, 'pod')"))
        .contains("Filter(condition=LABEL_MATCHES($0, 'code', '=', '500'))")
        .contains("Filter(condition=LABEL_MATCHES($0, 'ns', '=', 'a'))");
  }

  @Test
  void withoutGivesTheLabelBack() {
    pulledUp("sum without (ns, pod) (x{ns='a'})")
        .anyMatch(has("DROP_LABELS($0, '__name__', 'pod')"))
        .anyMatch(has("DROP_LABELS($0, '__name__', 'ns', 'pod')"));
  }

  @Test
  void otherAggregatesAreCrossedOnlyIfTheyKeepTheLabel() {
    pulledUp("avg by (ns) (x{ns='a'})").anyMatch(has("AVG"));
    pulledUp("avg by (pod) (x{ns='a'})").noneMatch(has("AVG"));
    pulledUp("topk by (ns) (3, x{ns='a'})").anyMatch(has("PartitionedSort"));
    pulledUp("topk(3, x{ns='a'})").noneMatch(has("PartitionedSort"));
  }

  @Test
  void labelThatIsOverwrittenStaysBelow() {
    pulledUp("sum by (pod) (label_replace(x{ns='a'}, 'ns', 'b', '', ''))").noneMatch(has("SUM"));
  }

  @Test
  void resultIsThatOfARuleWithTheWiderKeys() {
    WorkloadFixture fixture = panel("sum by (pod) (x{ns='a'})").and("sum by (ns, pod) (x)");
    assertThat(fixture.memo().roots().get(1).queries()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum by (ns) (x{ns='a'}) / sum by (ns) (y{ns='a'})",
        "x{ns='a'} and on (ns, pod) y{ns='a'}",
        "x{ns='a'} unless on (pod) y",
        "x{ns='a'} or y{ns='a'}"
      })
  void crossesAJoinThatMatchesOnTheLabel(String promql) {
    assertThat(crossesEveryJoin(promql)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x{ns='a'} and on (pod) y{ns='a'}",
        "x unless on (ns) y{ns='a'}",
        "x{ns='a'} or y",
        // Duplicates in another namespace would fail this one's request.
        "x{ns='a'} * on (ns, pod) group_left y{ns='a'}"
      })
  void crossesNoOtherJoin(String promql) {
    assertThat(crossesEveryJoin(promql)).isFalse();
  }

  @Test
  void doesNotFireWhereNothingCouldBeKept() {
    WorkloadFixture.promql("sum(x{ns='a'})")
        .on(GRAPH)
        .withRule(AsapRules.PARAMETER_PULL_UP)
        .checkUnchanged();
    WorkloadFixture.promql("sum(x{ns='a'})")
        .on(Schedule.every(30_000).withAnyTime(true))
        .varying("ns")
        .withRule(AsapRules.PARAMETER_PULL_UP)
        .checkUnchanged();
  }

  @Test
  void nothingAboveAParameterIsKeptOrComputedInAdvance() {
    WorkloadFixture fixture =
        WorkloadFixture.promql("max_over_time(sum(sum_over_time(x{ns='a'}[1h]))[1h:1m])")
            .on(GRAPH.withAnyTime(false))
            .varying("ns");
    assertThat(fixture.memo().physical())
        .filteredOn(
            candidate ->
                candidate.traits().timing() == Timing.INGESTION_TIME
                    || candidate.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS)
        .anyMatch(candidate -> candidate.rel() instanceof WindowChain)
        .noneMatch(ParameterPullUpRuleTest::mentionsParameter);
  }

  private static boolean mentionsParameter(Candidate candidate) {
    return candidate.toString().contains("'ns', '=', 'a'")
        || candidate.inputs().stream().anyMatch(input -> mentionsParameter(input.logical().get(0)));
  }
}
