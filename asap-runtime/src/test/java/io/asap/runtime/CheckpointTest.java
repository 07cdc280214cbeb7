package io.asap.runtime;

import static io.asap.runtime.PlanFixture.byKey;
import static io.asap.runtime.PlanFixture.kept;
import static io.asap.runtime.PlanFixture.merge;
import static io.asap.runtime.PlanFixture.series;
import static io.asap.trait.Timing.INGESTION_TIME;
import static io.asap.trait.Timing.QUERY_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Plain;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.series.Labels;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Restores runtimes into the same plan and into others, beside one that is never interrupted. */
class CheckpointTest {
  private static final List<Statistic> STATISTICS =
      List.of(Plain.COUNT, Plain.MAX, Statistic.Sequential.RESETS);

  private static PlanRuntime restore(PlanRuntime from, PlanRuntime into) {
    Checkpoint.of(from).restoreInto(into);
    return into;
  }

  private static Optional<Map<Object, Object>> answer(PlanRuntime runtime, long time) {
    try {
      return Optional.of(byKey(runtime, "q0", time));
    } catch (UnavailableException e) {
      return Optional.empty();
    }
  }

  /** Returns one of the ways to compute a statistic of each series. */
  private static PlanRuntime plan(
      Statistic statistic, Span span, Layout layout, Timing timing, int shape, long lateness) {
    PlanFixture plan = new PlanFixture(lateness);
    long reach = Math.max(0, -span.startMillis());
    Function<RelNode, RelNode> keep =
        rel -> kept(rel, timing, Lifetime.ACROSS_EVALUATIONS, Schedule.every(10).withHistory(200));
    Supplier<RelNode> states =
        () -> merge(plan.chain(statistic, timing, layout, 10, reach), layout, Slice.all(span));
    Supplier<RelNode> rawWindows =
        () ->
            RawDataMerge.create(
                plan.held(
                    RawDataTumblingWindowChain.create(plan.scan(timing, 0), 1, new Grid(10, 0)),
                    timing,
                    Layout.TUMBLING,
                    reach),
                Slice.all(span));
    Function<RelNode, RelNode> summarize =
        rows -> plan.read(SummaryAgg.create(rows, plan.perSeries(statistic)), statistic);
    return plan.runtime(
        switch (shape) {
          case 0 -> plan.read(states.get(), statistic);
          case 1 -> keep.apply(plan.read(states.get(), statistic));
          case 2 -> plan.read(keep.apply(states.get()), statistic);
          case 3 -> summarize.apply(rawWindows.get());
          case 4 -> summarize.apply(keep.apply(rawWindows.get()));
          default ->
              summarize.apply(TimeRange.create(plan.scan(QUERY_TIME, reach), 1, Slice.all(span)));
        });
  }

  private record Sample(Labels series, long time, double value) {
    Ingested addTo(PlanRuntime runtime) {
      return runtime.addSample(series, time, value);
    }
  }

  /** Series come and go, and samples are late, stale, repeated or ahead of event time. */
  private static List<Sample> samples(Random random, int round, long now, long lateness) {
    return Stream.generate(
            () ->
                new Sample(
                    series(round / 25 + random.nextInt(3)),
                    now + 15 - random.nextLong(random.nextInt(4) == 0 ? lateness + 30 : 20),
                    random.nextInt(12) == 0 ? PlanRuntime.STALE : random.nextInt(9)))
        .limit(random.nextInt(6))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(Layout.class)
  void aRestoredRuntimeAnswersAsAnUninterruptedOne(Layout layout) {
    for (int seed = 0; seed < 36; seed++) {
      Random random = new Random(seed);
      Statistic statistic = STATISTICS.get(layout == Layout.SUBTRACTIVE ? 0 : seed / 12);
      Span span = Span.of(10L * (1 + random.nextInt(40)), 10L * (random.nextInt(5) - 2));
      Timing timing = seed / 6 % 2 == 0 ? INGESTION_TIME : QUERY_TIME;
      int shape = seed % 6;
      long lateness = 40L * random.nextInt(3);
      Supplier<PlanRuntime> fresh = () -> plan(statistic, span, layout, timing, shape, lateness);
      PlanRuntime steady = fresh.get();
      PlanRuntime restarted = seed % 5 < 2 ? fresh.get() : new MemoryDisk(0).under(fresh.get());
      long now = -500;
      for (int round = 0; round < 150; round++) {
        now += random.nextInt(40) == 0 ? 10L * random.nextInt(1, 60) : 10;
        for (Sample sample : samples(random, round, now, lateness)) {
          assertThat(sample.addTo(restarted).taken()).isEqualTo(sample.addTo(steady).taken());
        }
        if (round == 0 || random.nextInt(15) == 0) {
          restarted = restore(restarted, fresh.get());
        }
        steady.advanceTo(now);
        restarted.advanceTo(now);
        long time = now - 10L * random.nextInt(random.nextBoolean() ? 2 : 25);
        Optional<Map<Object, Object>> expected = answer(steady, time);
        // Rows that are not yet freed may give a restored runtime a result that the other has lost.
        if (expected.isPresent() || shape == 0 || shape == 3 || shape == 5) {
          assertThat(answer(restarted, time))
              .as("seed %d at %d of %d", seed, time, now)
              .isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void afterAnyChangeOfPlanAnAnswerIsWholeOrRefused() {
    int answered = 0;
    int refused = 0;
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<Sample> taken = new ArrayList<>();
      PlanRuntime runtime = null;
      long now = 0;
      for (int epoch = 0; epoch < 5; epoch++) {
        Statistic statistic = STATISTICS.get(random.nextInt(4) == 0 ? random.nextInt(3) : seed % 3);
        Span span = Span.of(100L * (1 + random.nextInt(3)), 0);
        PlanRuntime next =
            plan(
                statistic,
                span,
                random.nextBoolean() ? Layout.SLIDING : Layout.LEVELS,
                random.nextBoolean() ? INGESTION_TIME : QUERY_TIME,
                random.nextInt(6),
                60L * random.nextInt(3));
        runtime =
            runtime != null
                ? restore(runtime, next)
                : seed % 2 == 0 ? next : new MemoryDisk(0).under(next);
        for (int round = 0; round < 30; round++) {
          now += 10;
          for (Sample sample : samples(random, 30 * epoch + round, now, 120)) {
            if (sample.addTo(runtime).taken() == 1) {
              taken.add(sample);
            }
          }
          runtime.advanceTo(now);
          long time = now - 10L * random.nextInt(random.nextBoolean() ? 1 : 20);
          Optional<Map<Object, Object>> answer = answer(runtime, time);
          if (answer.isPresent()) {
            answered++;
            assertThat(answer.get())
                .as("seed %d at %d", seed, time)
                .isEqualTo(expected(taken, statistic, span.resolve(time)));
          } else {
            refused++;
          }
        }
      }
    }
    assertThat(refused).isPositive().isLessThan(answered);
  }

  /** A sample that was taken twice counts once. */
  private static Map<Object, Object> expected(
      List<Sample> taken, Statistic statistic, Interval interval) {
    Map<Labels, NavigableMap<Long, Double>> window = new HashMap<>();
    for (Sample sample : taken) {
      if (interval.start() < sample.time && sample.time <= interval.end()) {
        window
            .computeIfAbsent(sample.series, key -> new TreeMap<>())
            .putIfAbsent(sample.time, sample.value);
      }
    }
    Map<Object, Object> answer = new HashMap<>();
    window.forEach(
        (series, samples) ->
            answer.put(
                series,
                ReplayTest.compute(
                    statistic,
                    samples.values().stream().filter(value -> !value.isNaN()).toList())));
    return answer;
  }

  /** Adds a sample of 1 every 10 ms. */
  private static PlanRuntime run(PlanRuntime runtime, long after, long through) {
    for (long time = after + 10; time <= through; time += 10) {
      runtime.addSample(series(0), time, 1);
      runtime.advanceTo(time);
    }
    return runtime;
  }

  private static PlanRuntime windowed(Statistic statistic, long range) {
    return plan(statistic, Span.of(range, 0), Layout.TUMBLING, INGESTION_TIME, 0, 0);
  }

  @Test
  void aChainThatIsHeldLongerKeepsItsWindows() {
    PlanRuntime longer =
        restore(run(windowed(Plain.COUNT, 100), 0, 1000), windowed(Plain.COUNT, 300));
    assertThat(answer(run(longer, 1000, 1190), 1190)).isEmpty();
    assertThat(answer(run(longer, 1190, 1200), 1200)).contains(Map.of(series(0), 30.0));
  }

  @Test
  void newChainsAndResultsAreFilledFromRawRows() {
    PlanRuntime raw =
        run(plan(Plain.MAX, Span.of(500, 0), Layout.TUMBLING, QUERY_TIME, 5, 0), 0, 1000);
    PlanRuntime graph =
        restore(raw, plan(Plain.COUNT, Span.of(100, 0), Layout.SLIDING, INGESTION_TIME, 1, 0));
    assertThat(answer(graph, 1000)).contains(Map.of(series(0), 10.0));
    assertThat(answer(graph, 800)).contains(Map.of(series(0), 10.0));
    assertThat(answer(restore(raw, windowed(Plain.COUNT, 700)), 1000)).isEmpty();
    assertThat(
            answer(
                restore(run(windowed(Plain.MAX, 500), 0, 1000), windowed(Plain.COUNT, 500)), 1000))
        .isEmpty();
  }

  private static PlanRuntime table(Timing timing, long range) {
    PlanFixture plan = new PlanFixture(0);
    Summary count =
        new Summary(
            Families.exact(Plain.COUNT, null).orElseThrow(), ImmutableBitSet.of(1), List.of());
    RelNode chain =
        plan.held(
            SummaryTumblingWindowChain.create(
                plan.table(timing, 0), 0, new Grid(10, 0), count, false),
            timing,
            Layout.TUMBLING,
            range);
    return plan.runtime(
        plan.read(merge(chain, Layout.TUMBLING, Slice.all(Span.of(range, 0))), Plain.COUNT));
  }

  @ParameterizedTest
  @EnumSource(Timing.class)
  void aTableKeepsItsRowsAcrossAChangeOfTiming(Timing timing) {
    PlanRuntime before = table(timing, 100);
    for (long time : new long[] {95, 150, 120, 200, 215}) {
      before.addRow("t", new Object[] {time, 7});
    }
    before.advanceTo(200);
    PlanRuntime after =
        restore(before, table(timing == QUERY_TIME ? INGESTION_TIME : QUERY_TIME, 100));
    after.addRow("t", new Object[] {130L, 7});
    assertThat(answer(after, 200)).contains(Map.of(7, 4.0));
    assertThat(answer(after, 220)).contains(Map.of(7, 4.0));
  }

  @Test
  void aMetricThatNoPlanReadIsNotPassedOffAsEmpty() {
    PlanRuntime restored =
        restore(run(table(INGESTION_TIME, 100), 0, 1000), windowed(Plain.COUNT, 100));
    restored = restore(restored, windowed(Plain.COUNT, 100));
    assertThat(answer(restored, 1000)).isEmpty();
    assertThat(answer(run(restored, 1000, 1090), 1090)).isEmpty();
    assertThat(answer(run(restored, 1090, 1100), 1100)).contains(Map.of(series(0), 10.0));
  }
}
