package io.asap.rel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;

/** Operators and traits that mean nothing cannot be made. */
class ConstructionTest {
  private static final Family KLL = Families.named("kll").orElseThrow();
  private static final Family DDSKETCH = Families.named("ddsketch").orElseThrow();
  private static final Family SUM = Families.named("sum").orElseThrow();
  private static final Span MINUTE = Span.of(60_000, 0);

  private final RelNode scan = new MetricTable("x").scan(cluster());
  private final RelNode rows = TimeRange.create(scan, MetricTable.TIME, MINUTE);

  private static RelOptCluster cluster() {
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    return RelOptCluster.create(planner, new RexBuilder(new JavaTypeFactoryImpl()));
  }

  private RelNode states(Family family, int... keys) {
    return SummaryAgg.create(
        rows, new Summary(family, ImmutableBitSet.of(keys), List.of(MetricTable.VALUE)));
  }

  private RelNode chain(Family family, long widthMillis) {
    Summary summary = new Summary(family, ImmutableBitSet.of(0), List.of(MetricTable.VALUE));
    return SummaryTumblingWindowChain.create(
        scan, MetricTable.TIME, new Grid(widthMillis, 0), summary, false);
  }

  private static RelNode sized(RelNode rel, int k) {
    return Traits.of(rel).with(Parameters.of("k", k)).applyTo(rel);
  }

  private static void assertRefused(String message, Runnable construction) {
    assertThatIllegalArgumentException()
        .isThrownBy(construction::run)
        .withMessageContaining(message);
  }

  @Test
  void equalStatesMergeWithoutATiming() {
    RelNode state = sized(states(KLL, 0), 200);
    SummaryMerge merge = SummaryMerge.ofStates(List.of(state, state));
    assertThat(merge.getRowType()).isEqualTo(state.getRowType());
    assertThat(Traits.of(merge).isPhysical()).isFalse();
  }

  @Test
  void unequalStatesDoNotMerge() {
    assertRefused("needs an input", () -> SummaryMerge.ofStates(List.of()));
    assertRefused(
        "exactly one state column", () -> SummaryMerge.ofStates(List.of(states(SUM, 0), rows)));
    assertRefused(
        "different families",
        () -> SummaryMerge.ofStates(List.of(states(KLL, 0), states(DDSKETCH, 0))));
    assertRefused(
        "different sizes",
        () ->
            SummaryMerge.ofStates(List.of(sized(states(KLL, 0), 200), sized(states(KLL, 0), 269))));
    assertRefused(
        "key or time columns",
        () -> SummaryMerge.ofStates(List.of(states(SUM, 0), states(SUM, 1))));
    assertRefused(
        "key or time columns",
        () -> SummaryMerge.ofStates(List.of(states(SUM, 0), chain(SUM, 1000))));
    assertRefused("only keys", () -> SummaryMerge.rollUp(states(SUM, 0), ImmutableBitSet.of(1)));
  }

  @Test
  void aMergeReadsWholeWindows() {
    assertRefused(
        "not made of windows", () -> SummaryMerge.ofWindows(chain(SUM, 7000), Slice.all(MINUTE)));
    assertRefused(
        "sliding", () -> SummaryMerge.ofWindows(chain(SUM, 1000), Slice.all(MINUTE.anchoredAt(0))));
  }

  @Test
  void parametersComeFromTheFamilysList() {
    assertThat(Traits.of(sized(states(KLL, 0), 269)).parameters()).hasToString("k=269");
    assertRefused("not a listed size", () -> sized(states(KLL, 0), 270));
    assertRefused("not a listed size", () -> sized(states(DDSKETCH, 0), 269));
    assertRefused("not a listed size", () -> sized(states(SUM, 0), 269));
    assertRefused("not a listed size", () -> sized(rows, 269));
  }

  @Test
  void aLayoutNeedsWindowsThatCanHaveIt() {
    RelNode floatingSums = SummaryMerge.ofWindows(chain(SUM, 1000), Slice.all(MINUTE));
    assertRefused(
        "cannot have the layout", () -> Traits.of(rows).with(Layout.TUMBLING).applyTo(rows));
    assertRefused(
        "cannot have the layout",
        () -> Traits.of(floatingSums).with(Layout.SUBTRACTIVE).applyTo(floatingSums));
  }

  @Test
  void ingestionIsNeverKeptForOneEvaluation() {
    assertRefused(
        "no evaluation",
        () -> Traits.of(rows).with(Timing.INGESTION_TIME, Lifetime.ONE_EVALUATION, null));
  }

  @Test
  void aReadoutMatchesItsState() {
    RelDataType type = rows.getRowType().getFieldList().get(MetricTable.VALUE).getType();
    assertRefused(
        "reads a sketch", () -> SummaryEstimate.create(states(SUM, 0), Statistic.Plain.SUM, type));
    assertRefused(
        "no exact value",
        () -> FinalizeExactAccumulator.create(states(KLL, 0), Statistic.Plain.SUM, type));
    assertRefused(
        "takes states", () -> FinalizeExactAccumulator.create(rows, Statistic.Plain.SUM, type));
  }
}
