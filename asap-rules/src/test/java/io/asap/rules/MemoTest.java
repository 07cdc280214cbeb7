package io.asap.rules;

import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.coverage.Coverage;
import io.asap.memo.Candidate;
import io.asap.memo.Memo;
import io.asap.memo.RuleConfig;
import io.asap.memo.VolcanoMemo;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;

/** What the memo takes for equal, and what it refuses. */
class MemoTest {
  private static final Span MINUTE = Span.of(60_000, 0);

  @Test
  void matcherOrderAndAliasesMakeNoDifference() {
    Memo memo =
        promql("rate(x{a='1', b='2'}[1m])")
            .and("rate(x{b='2', a='1'}[1m])")
            .andSql(
                "SELECT city, driver, SUM(fare) AS a FROM trips WHERE km > 1 AND fare > 2 AND $hour GROUP BY city, driver")
            .andSql(
                "SELECT c, d, SUM(f) AS b FROM (SELECT fare AS f, driver AS d, city AS c, km, ts FROM trips WHERE fare > 2) WHERE $hour AND km > 1 GROUP BY d, c")
            .memo();
    assertThat(memo.roots().get(0)).isSameAs(memo.roots().get(1));
    assertThat(memo.roots().get(2)).isSameAs(memo.roots().get(3));
  }

  @Test
  void sqlAndPromqlReachOneState() {
    WorkloadFixture fixture =
        promql("sum_over_time(x[1h])")
            .andSql("SELECT labels, AVG(val) FROM x WHERE $hour GROUP BY labels");
    assertThat(fixture.candidates(SummaryAgg.class))
        .singleElement()
        .satisfies(build -> assertThat(build.group().queries()).hasSize(2));
  }

  @Test
  void randomNumbersAreNeverShared() {
    String query = "SELECT COUNT(*) FROM trips WHERE $hour AND RAND() < 0.5";
    WorkloadFixture fixture = sql(query).andSql(query);
    assertThat(fixture.candidates(Filter.class)).hasSize(2);
    assertThat(fixture.candidates(SummaryTumblingWindowChain.class)).isEmpty();
  }

  @Test
  void anEqualCandidateAddsNothing() {
    VolcanoMemo volcano = new VolcanoMemo(promql("rate(x[1m])").workload());
    volcano.fire(List.of(AsapRules.EXACT_ACCUMULATOR));
    int size = volcano.view().logical().size();
    volcano.fire(List.of(AsapRules.EXACT_ACCUMULATOR));
    assertThat(volcano.view().logical()).hasSize(size);
  }

  @Test
  void refusesAnotherRowTypeOrKind() {
    assertRefused(
        "rate(x[1m])",
        state -> state.build().getInput(),
        "cannot take an operator that yields rows");
    assertRefused(
        "rate(x[1m])", state -> state.chain(new Grid(1000, 0), false), "yields state windows");
    VolcanoMemo volcano = new VolcanoMemo(promql("rate(x[1m])").workload());
    assertThatThrownBy(() -> volcano.fire(List.of(rule(Aggregate.class, Aggregate::getInput))))
        .hasMessageContaining("cannot take");
  }

  @Test
  void refusesStatesOfDifferentColumns() {
    assertRefused(
        "sum_over_time(x[2m])",
        state -> {
          RexNode other =
              state
                  .base()
                  .getCluster()
                  .getRexBuilder()
                  .makeCall(SqlStdOperatorTable.UNARY_MINUS, state.arguments().get(0));
          Coverage negated =
              new Coverage(
                  state.base(),
                  state.family(),
                  state.keys(),
                  List.of(other),
                  Set.of(),
                  Slice.all(MINUTE));
          return SummaryMerge.ofStates(
              List.of(during(state, Span.of(60_000, 60_000)), negated.build()));
        },
        "different definitions");
  }

  @Test
  void refusesOverlappingCounts() {
    assertRefused(
        "count_over_time(x[2m])",
        state -> merge(state, Span.of(90_000, 30_000), MINUTE),
        "some rows twice");
  }

  @Test
  void refusesAGap() {
    assertRefused(
        "max_over_time(x[2m])",
        state -> merge(state, Span.of(30_000, 90_000), MINUTE),
        "there is a gap");
  }

  @Test
  void refusesLessThanTheReaderAsksFor() {
    assertRefused(
        "max_over_time(x[3m])", state -> merge(state, Span.of(60_000, 60_000), MINUTE), "is not");
  }

  @Test
  void refusesRatesOutOfOrderOrAcrossSeries() {
    assertRefused(
        "rate(x[2m])", state -> merge(state, MINUTE, Span.of(60_000, 60_000)), "before the older");
    assertRefused(
        "rate(x[2m])",
        state -> SummaryMerge.rollUp(state.build(), ImmutableBitSet.of(0)),
        "different series");
  }

  private static RelNode merge(Coverage state, Span first, Span second) {
    return SummaryMerge.ofStates(List.of(during(state, first), during(state, second)));
  }

  private static RelNode during(Coverage state, Span span) {
    return state.during(Slice.all(span)).build();
  }

  /** Checks that a would-be candidate of a query's state group is refused and leaves no trace. */
  private static void assertRefused(
      String query, Function<Coverage, RelNode> candidate, String message) {
    VolcanoMemo volcano = new VolcanoMemo(promql(query).workload());
    volcano.fire(List.of(AsapRules.EXACT_ACCUMULATOR));
    List<Candidate> before = volcano.view().logical();
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                volcano.fire(
                    List.of(rule(SummaryAgg.class, build -> candidate.apply(Coverage.of(build))))))
        .withMessageContaining(message);
    assertThat(volcano.view().logical()).isEqualTo(before);
  }

  private static <R extends RelNode> RelOptRule rule(Class<R> type, Function<R, RelNode> rewrite) {
    RuleConfig config = RuleConfig.of(unused -> null, b -> b.operand(type).anyInputs());
    return new RelRule<>(config.withDescription("TestRule")) {
      @Override
      public void onMatch(RelOptRuleCall call) {
        call.transformTo(rewrite.apply(call.rel(0)));
      }
    };
  }
}
