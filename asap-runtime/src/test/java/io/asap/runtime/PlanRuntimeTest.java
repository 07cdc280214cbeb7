package io.asap.runtime;

import static io.asap.function.Statistic.Plain.COUNT;
import static io.asap.runtime.PlanFixture.byKey;
import static io.asap.runtime.PlanFixture.kept;
import static io.asap.runtime.PlanFixture.lines;
import static io.asap.runtime.PlanFixture.merge;
import static io.asap.runtime.PlanFixture.series;
import static io.asap.trait.Timing.INGESTION_TIME;
import static io.asap.trait.Timing.QUERY_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.function.EvaluationException;
import io.asap.function.Statistic;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.Subquery;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.InputException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PlanRuntimeTest {
  private final PlanFixture plan = new PlanFixture(50);

  private RelNode count(Layout layout, long range) {
    return plan.windowed(COUNT, INGESTION_TIME, layout, Span.of(range, 0));
  }

  @ParameterizedTest
  @CsvSource({"SLIDING,0,7", "SUBTRACTIVE,0,4", "LEVELS,0,45", "SLIDING,20,10", "SUBTRACTIVE,20,7"})
  void mergesDoNotGrowWithTheRange(Layout layout, long lag, long most) {
    for (long range : new long[] {500, 20_000}) {
      PlanRuntime runtime = plan.runtime(count(layout, range));
      for (long time = 10; time <= 100_000; time += 10) {
        runtime.addSample(series(0), time - lag, 1);
        runtime.advanceTo(time);
        runtime.evaluate("q0", time);
      }
      assertThat(runtime.merges() / 10_000.0).isBetween(1.0, (double) most);
    }
  }

  @ParameterizedTest
  @EnumSource(Layout.class)
  void memoryIsFlatWhileSeriesAreReplaced(Layout layout) {
    PlanRuntime runtime = plan.runtime(count(layout, 400));
    long[] peaks = new long[4];
    for (int step = 0; step < 4000; step++) {
      for (int i = 0; i < 10; i++) {
        runtime.addSample(series(10_000 + step / 5 + i), 10L * step, 1);
      }
      runtime.advanceTo(10L * step);
      runtime.evaluate("q0", 10L * step);
      peaks[step / 1000] = Math.max(peaks[step / 1000], runtime.bytes());
    }
    assertThat(peaks[3]).isPositive().isCloseTo(peaks[1], withinPercentage(10));
  }

  @ParameterizedTest
  @EnumSource(Layout.class)
  void emptyWindowsCostNothing(Layout layout) {
    long range = 1_000_000_000_000_000L;
    PlanRuntime runtime = plan.runtime(count(layout, range));
    runtime.addSample(series(0), 5, 1);
    runtime.addSample(series(0), range, 1);
    runtime.advanceTo(range);
    assertThat(byKey(runtime, "q0", range)).isEqualTo(Map.of(series(0), 2.0));
    assertThat(runtime.bytes()).isLessThan(10_000);
  }

  @Test
  void refusesTimesOffTheGridAndEvictedRows() {
    RelNode raw = TimeRange.create(plan.scan(QUERY_TIME, 100), 1, Span.of(100, 0));
    PlanRuntime runtime = plan.runtime(count(Layout.SLIDING, 100), raw);
    runtime.addSample(series(0), 1000, 1);
    assertThatThrownBy(() -> runtime.evaluate("q0", 1001)).isInstanceOf(UnavailableException.class);
    runtime.advanceTo(2000);
    for (String query : List.of("q0", "q1")) {
      assertThatThrownBy(() -> runtime.evaluate(query, 1940))
          .isInstanceOf(UnavailableException.class);
      assertThat(runtime.evaluate(query, 1950).rows()).isEmpty();
      assertThat(runtime.evaluate(query, 990).rows()).isEmpty();
    }
    assertThatThrownBy(() -> runtime.evaluate("q2", 0)).hasMessageContaining("[q0, q1]");
  }

  @Test
  void judgesLatenessPerSeries() {
    PlanRuntime runtime = plan.runtime(count(Layout.SUBTRACTIVE, 1000));
    long[] times = {900, 1000, 1000, 1000, 950, 949};
    double[] values = {1, 2, 2, 3, 4, 5};
    assertThat(runtime.addSamples(series(0), times, values, 0, 6))
        .isEqualTo(new Ingested(3, 1, 1, 1));
    runtime.advanceTo(1000);
    assertThat(byKey(runtime, "q0", 1000)).isEqualTo(Map.of(series(0), 3.0));
    assertThat(runtime.addSample(series(1), -50, 1)).isEqualTo(Ingested.TOO_LATE);
    assertThat(runtime.addSample(series(1), 10, 1)).isEqualTo(Ingested.TAKEN);
    assertThat(runtime.addSample(Labels.of(Labels.NAME, "x"), 10, 1)).isEqualTo(Ingested.IGNORED);
    assertThat(byKey(runtime, "q0", 1000)).isEqualTo(Map.of(series(0), 3.0, series(1), 1.0));
  }

  @Test
  void sharesAResultUntilARowChangesIt() {
    RelNode shared =
        kept(count(Layout.TUMBLING, 100), QUERY_TIME, Lifetime.ONE_EVALUATION, Schedule.every(10));
    PlanRuntime runtime = plan.runtime(shared, shared);
    runtime.evaluate("q0", 100);
    runtime.addSample(series(0), 101, 1);
    runtime.evaluate("q1", 100);
    assertThat(runtime.executions(plan.id(shared))).isEqualTo(1);
    runtime.addSample(series(0), 100, 1);
    assertThat(byKey(runtime, "q1", 100)).isEqualTo(Map.of(series(0), 1.0));
    assertThat(runtime.executions(plan.id(shared))).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(Timing.class)
  void subqueryComputesEachKeptStepOnce(Timing timing) {
    Schedule steps = Schedule.every(10).withHistory(200);
    RelNode step = kept(count(Layout.SLIDING, 20), timing, Lifetime.ACROSS_EVALUATIONS, steps);
    PlanRuntime runtime = plan.runtime(Subquery.create(step, Span.of(200, 0), 10));
    for (long time = 10; time <= 1000; time += 10) {
      runtime.addSample(series(0), time, 1);
      runtime.advanceTo(time);
    }
    assertThat(runtime.evaluate("q0", 1000).rows())
        .extracting(row -> row[1] + "@" + row[2])
        .isEqualTo(IntStream.rangeClosed(81, 100).mapToObj(i -> "2.0@" + 10 * i).toList());
    assertThat(runtime.executions(plan.id(step))).isEqualTo(100);
  }

  @Test
  void boundariesTakeOnlyTheEndsOfWindows() {
    RelNode chain =
        plan.held(
            SummaryTumblingWindowChain.create(
                plan.scan(INGESTION_TIME, 0), 1, new Grid(10, 0), plan.perSeries(COUNT), true),
            INGESTION_TIME,
            Layout.TUMBLING,
            21);
    PlanRuntime runtime =
        plan.runtime(plan.read(merge(chain, Layout.TUMBLING, Slice.all(Span.of(1, 20))), COUNT));
    runtime.addSamples(series(0), new long[] {9, 10, 11}, new double[3], 0, 3);
    assertThat(byKey(runtime, "q0", 30)).isEqualTo(Map.of(series(0), 1.0));
    assertThat(byKey(runtime, "q0", 40)).isEmpty();
  }

  @Test
  void filtersAndRollsUpStates() {
    RelBuilder builder = plan.builder().push(count(Layout.TUMBLING, 100).getInput(0));
    RexNode notFirst =
        builder.call(
            LabelFunctions.MATCHES,
            builder.field(0),
            builder.literal("i"),
            builder.literal("!="),
            builder.literal("0"));
    RelNode total = SummaryMerge.rollUp(builder.filter(notFirst).build(), ImmutableBitSet.of(0));
    PlanRuntime runtime = plan.runtime(plan.read(total, COUNT));
    IntStream.range(0, 4).forEach(i -> runtime.addSample(series(i), 50, 1));
    assertThat(lines(runtime, 100)).containsExactly("[3.0]");
    assertThat(lines(runtime, 200)).containsExactly("[0.0]");
  }

  @Test
  void keptAnswersCarryTheirWarnings() {
    Statistic top = new Statistic.TopK(1, false, false);
    SketchFamily sketch = (SketchFamily) Families.named("count-min").orElseThrow();
    RelNode build =
        SummaryAgg.create(
            TimeRange.create(plan.scan(QUERY_TIME, 10), 1, Span.of(10, 0)),
            new Summary(sketch, ImmutableBitSet.of(), List.of(2, 2)));
    RelDataType item =
        build.getCluster().getTypeFactory().builder().add("item", plan.doubleType()).build();
    RelNode estimate =
        SummaryEstimate.create(
            Traits.of(build).with(sketch.sizes().get(0)).applyTo(build), top, item);
    PlanRuntime runtime =
        plan.runtime(kept(estimate, QUERY_TIME, Lifetime.ACROSS_EVALUATIONS, Schedule.every(10)));
    runtime.addSamples(series(0), new long[] {1, 2}, new double[] {-1, 1}, 0, 2);
    assertThat(runtime.evaluate("q0", 10).warnings()).hasSize(1);
    assertThat(runtime.evaluate("q0", 10).warnings()).hasSize(1);
    assertThat(runtime.evaluate("q0", 20).warnings()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Timing.class)
  void rowThatCannotBeComputedFailsOnlyTheReadersOfItsTime(Timing timing) {
    RelBuilder builder = plan.builder().push(plan.table(timing, 0));
    RelNode quotients =
        builder
            .project(
                builder.field(0),
                builder.call(SqlStdOperatorTable.DIVIDE, builder.literal(6), builder.field(1)))
            .build();
    RelNode chain =
        plan.held(
            RawDataTumblingWindowChain.create(quotients, 0, new Grid(10, 0)),
            timing,
            Layout.TUMBLING,
            10);
    RelNode rows = RawDataMerge.create(chain, Slice.all(Span.of(10, 0)));
    PlanRuntime runtime =
        plan.runtime(kept(rows, timing, Lifetime.ACROSS_EVALUATIONS, Schedule.every(10)));
    runtime.addRow("t", new Object[] {15L, 2});
    runtime.addRow("t", new Object[] {5L, 0});
    runtime.addRow("t", new Object[] {12L, 3});
    runtime.advanceTo(10);
    assertThatThrownBy(() -> runtime.evaluate("q0", 10)).isInstanceOf(EvaluationException.class);
    assertThat(lines(runtime, 20)).containsExactly("[12, 2]", "[15, 3]");
  }

  @Test
  void refusesRowsThatDoNotFitTheirTable() {
    PlanRuntime runtime =
        plan.runtime(TimeRange.create(plan.table(QUERY_TIME, Span.FOREVER), 0, Span.ALL));
    for (Object[] row : new Object[][] {{1L}, {null, 1}, {1L, "1"}, {Long.MAX_VALUE, 1}}) {
      assertThatThrownBy(() -> runtime.addRow("t", row)).isInstanceOf(InputException.class);
    }
    assertThat(runtime.addRow("other", new Object[] {1L})).isEqualTo(Ingested.IGNORED);
    assertThat(lines(runtime, 0)).isEmpty();
  }
}
