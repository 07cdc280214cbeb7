package io.asap.runtime;

import static io.asap.runtime.PlanFixture.byKey;
import static io.asap.runtime.PlanFixture.kept;
import static io.asap.runtime.PlanFixture.merge;
import static io.asap.runtime.PlanFixture.series;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.asap.function.Statistic;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Replays awkward samples through every way to keep them, against an evaluation from all samples.
 */
class ReplayTest {
  private static final List<Statistic> STATISTICS =
      List.of(Statistic.Plain.COUNT, Statistic.Plain.MAX, Statistic.Sequential.RESETS);

  private final Map<Labels, NavigableMap<Long, Double>> samples = new HashMap<>();

  @ParameterizedTest
  @EnumSource(Layout.class)
  void everyLayoutAgreesWithTheSamples(Layout layout) {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Statistic statistic = STATISTICS.get(layout == Layout.SUBTRACTIVE ? 0 : seed % 3);
      Span span = Span.of(10L * (1 + random.nextInt(60)), 10L * (random.nextInt(7) - 2));
      long lateness = 40L * random.nextInt(3);
      PlanFixture plan = new PlanFixture(lateness);
      RelNode root =
          plan.windowed(
              statistic, seed % 2 == 0 ? Timing.INGESTION_TIME : Timing.QUERY_TIME, layout, span);
      replay(random, plan.runtime(root), statistic, span, lateness, lateness, 10);
    }
  }

  @ParameterizedTest
  @EnumSource(Timing.class)
  void keptResultsAgreeThroughTheirHistory(Timing timing) {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Statistic statistic = STATISTICS.get(seed % 3);
      Span span = Span.of(10L * (1 + random.nextInt(20)), 10L * (random.nextInt(9) - 5));
      long lateness = 40L * random.nextInt(3);
      PlanFixture plan = new PlanFixture(lateness);
      Schedule graph = Schedule.every(10).withHistory(300);
      RelNode chain =
          plan.chain(statistic, timing, Layout.SLIDING, 10, Math.max(0, -span.startMillis()));
      RelNode states = merge(chain, Layout.SLIDING, Slice.all(span));
      RelNode root =
          seed % 2 == 0
              ? kept(plan.read(states, statistic), timing, Lifetime.ACROSS_EVALUATIONS, graph)
              : plan.read(kept(states, timing, Lifetime.ACROSS_EVALUATIONS, graph), statistic);
      replay(random, plan.runtime(root), statistic, span, lateness, 300, 10);
    }
  }

  @ParameterizedTest
  @EnumSource(Timing.class)
  void rawChainsAgree(Timing timing) {
    for (int seed = 0; seed < 30; seed++) {
      Statistic statistic = STATISTICS.get(seed % 3);
      Span span = Span.of(100, 20);
      PlanFixture plan = new PlanFixture(40);
      RelNode chain =
          plan.held(
              RawDataTumblingWindowChain.create(plan.scan(timing, 0), 1, new Grid(10, 0)),
              timing,
              Layout.TUMBLING,
              120);
      RelNode rows =
          kept(
              RawDataMerge.create(chain, Slice.all(span)),
              Timing.QUERY_TIME,
              Lifetime.ONE_EVALUATION,
              Schedule.every(10));
      RelNode root = plan.read(SummaryAgg.create(rows, plan.perSeries(statistic)), statistic);
      replay(new Random(seed), plan.runtime(root), statistic, span, 40, 40, 10);
    }
  }

  @Test
  void wholeWindowsAndRawEdgesAgreeAtAnyTime() {
    for (int seed = 0; seed < 30; seed++) {
      Statistic statistic = STATISTICS.get(seed % 3);
      Span span = Span.of(333, 7);
      Grid grid = new Grid(10, 0);
      PlanFixture plan = new PlanFixture(40);
      RelNode chain = plan.chain(statistic, Timing.INGESTION_TIME, Layout.LEVELS, 10, 340);
      RelNode raw = plan.scan(Timing.QUERY_TIME, 340);
      Function<Slice.Part, RelNode> edge =
          part ->
              SummaryAgg.create(
                  TimeRange.create(raw, 1, new Slice(span, part, grid)), plan.perSeries(statistic));
      RelNode whole = merge(chain, Layout.LEVELS, new Slice(span, Slice.Part.WHOLE_WINDOWS, grid));
      RelNode all =
          SummaryMerge.ofStates(
              List.of(edge.apply(Slice.Part.HEAD), whole, edge.apply(Slice.Part.TAIL)));
      replay(new Random(seed), plan.runtime(plan.read(all, statistic)), statistic, span, 40, 40, 1);
    }
  }

  /** Another system knows better for stretches of the past, both recent and long expired. */
  @ParameterizedTest
  @EnumSource(Layout.class)
  void replacedHistoryAgrees(Layout layout) {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Statistic statistic = STATISTICS.get(layout == Layout.SUBTRACTIVE ? 0 : seed % 3);
      Span span = Span.of(10L * (1 + random.nextInt(200)), 0);
      PlanFixture plan = new PlanFixture(40);
      Timing timing = seed % 2 == 0 ? Timing.INGESTION_TIME : Timing.QUERY_TIME;
      PlanRuntime runtime = plan.runtime(plan.windowed(statistic, timing, layout, span));
      runtime.keepRawRows();
      sealAtTimes(runtime, random);
      samples.clear();
      for (long now = 10; now < 3000; now += 10) {
        for (int count = random.nextInt(9); count > 0; count--) {
          add(
              runtime,
              series(random.nextInt(3)),
              now - random.nextInt(10),
              random.nextInt(9) + 0.0,
              40);
        }
        runtime.advanceTo(now);
        if (random.nextInt(10) == 0) {
          long end = now - random.nextInt(random.nextBoolean() ? 30 : 2500);
          rewrite(random, runtime.history(), new Interval(end - 1 - random.nextInt(900), end));
        }
        runtime.commit();
        assertThat(byKey(runtime, "q0", now))
            .as("seed %s at %s", seed, now)
            .isEqualTo(expected(statistic, now + span.startMillis(), now));
      }
    }
  }

  private static void sealAtTimes(PlanRuntime runtime, Random random) {
    int cache = random.nextInt(3);
    if (cache > 0) {
      new MemoryDisk(cache == 1 ? 0 : 20_000).under(runtime);
    }
  }

  private void rewrite(Random random, HistoryEditor history, Interval wanted) {
    samples.values().forEach(all -> all.subMap(wanted.start(), false, wanted.end(), true).clear());
    for (int count = random.nextInt(400); count > 0 && random.nextInt(200) > 0; count--) {
      samples
          .computeIfAbsent(series(random.nextInt(6)), key -> new TreeMap<>())
          .put(random.nextLong(wanted.start(), wanted.end()) + 1, random.nextInt(9) + 0.0);
    }
    SeriesSelector selector = Iterables.getOnlyElement(history.selectors());
    long margin = history.marginMillis(selector, wanted.start());
    Interval replaced = new Interval(wanted.start() - margin, wanted.end() + margin);
    long middle = random.nextLong(replaced.start(), replaced.end()) + 1;
    for (Interval piece :
        List.of(new Interval(middle, replaced.end()), new Interval(replaced.start(), middle))) {
      Map<Labels, SampleRun> runs = new HashMap<>();
      samples.forEach(
          (series, all) ->
              all.subMap(piece.start(), false, piece.end(), true)
                  .forEach(
                      (time, value) ->
                          runs.computeIfAbsent(series, key -> new SampleRun())
                              .insert(time, value)));
      history.replace(selector, piece, runs);
    }
    history.rebuild(selector, replaced, wanted);
  }

  /**
   * Series come and go, time jumps, samples are late or stale, and evaluations go back and forth.
   */
  private void replay(
      Random random,
      PlanRuntime runtime,
      Statistic statistic,
      Span span,
      long lateness,
      long history,
      long step) {
    samples.clear();
    sealAtTimes(runtime, random);
    long now = -500;
    for (int round = 0; round < 250; round++) {
      long before = now;
      now += random.nextInt(40) == 0 ? 10L * random.nextInt(1, 90) : 10;
      for (int count = random.nextInt(5); count > 0; count--) {
        long time =
            random.nextInt(6) == 0 && lateness > 0
                ? before - random.nextLong(lateness)
                : before + 1 + random.nextLong(now - before);
        add(
            runtime,
            series(round / 25 + random.nextInt(3)),
            time,
            random.nextInt(12) == 0 ? null : (Double) (double) random.nextInt(9),
            lateness);
      }
      runtime.advanceTo(now);
      for (int count = random.nextInt(3); count > 0; count--) {
        long time = now - (random.nextInt(3) == 0 ? step * random.nextLong(history / step + 1) : 0);
        assertThat(byKey(runtime, "q0", time))
            .as("%s over %s at %s, event time %s", statistic, span, time, now)
            .isEqualTo(expected(statistic, time + span.startMillis(), time + span.endMillis()));
      }
    }
  }

  private void add(PlanRuntime runtime, Labels series, long time, Double value, long lateness) {
    NavigableMap<Long, Double> known = samples.computeIfAbsent(series, key -> new TreeMap<>());
    boolean fresh =
        !known.containsKey(time) && (known.isEmpty() || time >= known.lastKey() - lateness);
    Ingested result = runtime.addSample(series, time, value == null ? PlanRuntime.STALE : value);
    // A sample that no reader can see any more may be refused or taken.
    assertThat(result.taken()).isLessThanOrEqualTo(fresh ? 1 : 0);
    if (fresh) {
      known.put(time, value);
    }
  }

  private Map<Object, Object> expected(Statistic statistic, long start, long end) {
    Map<Object, Object> answer = new HashMap<>();
    samples.forEach(
        (series, all) -> {
          Collection<Double> window = all.subMap(start, false, end, true).values();
          if (!window.isEmpty()) {
            answer.put(
                series, compute(statistic, window.stream().filter(Objects::nonNull).toList()));
          }
        });
    return answer;
  }

  static Double compute(Statistic statistic, List<Double> values) {
    if (statistic == Statistic.Plain.COUNT) {
      return (double) values.size();
    } else if (values.isEmpty()) {
      return null;
    } else if (statistic == Statistic.Plain.MAX) {
      return Collections.max(values);
    }
    return (double)
        IntStream.range(1, values.size()).filter(i -> values.get(i) < values.get(i - 1)).count();
  }
}
