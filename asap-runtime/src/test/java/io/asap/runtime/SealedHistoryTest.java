package io.asap.runtime;

import static io.asap.runtime.PlanFixture.byKey;
import static io.asap.runtime.PlanFixture.series;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.function.Statistic;
import io.asap.rel.SummaryAgg;
import io.asap.rel.TimeRange;
import io.asap.runtime.batch.SampleReader;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.runtime.disk.ChunkStore;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Timing;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads raw samples and windows back from a disk, against a table of the samples. */
class SealedHistoryTest {
  private static final long RANGE = 1500;
  private static final Span SPAN = Span.of(RANGE, 0);
  private static final Statistic RESETS = Statistic.Sequential.RESETS;

  private final Map<Labels, NavigableMap<Long, Double>> samples = new ConcurrentHashMap<>();

  /** The first query reads a chain, and the second raw samples. */
  private static PlanRuntime plan(
      Statistic statistic, Timing timing, Layout layout, long lateness) {
    PlanFixture plan = new PlanFixture(lateness);
    RelNode raw = TimeRange.create(plan.scan(Timing.QUERY_TIME, RANGE), 1, Slice.all(SPAN));
    PlanRuntime runtime =
        plan.runtime(
            plan.windowed(statistic, timing, layout, SPAN),
            plan.read(SummaryAgg.create(raw, plan.perSeries(RESETS)), RESETS));
    runtime.keepRawRows();
    return runtime;
  }

  /** Sends ten milliseconds of about nine series, of which one is replaced now and then. */
  private void scrape(Random random, long now, long lateness, PlanRuntime... runtimes) {
    for (int i = 0; i < 9; i++) {
      Labels series = series(i % 3 == 0 ? i : i + 9 * (int) ((now + 100L * i) / 900));
      NavigableMap<Long, Double> known = samples.computeIfAbsent(series, key -> new TreeMap<>());
      for (long step = now - 9; step <= now; step += 1 + i % 4) {
        long time = random.nextInt(40) == 0 ? now - 9 - random.nextLong(lateness - 10) : step;
        double value = random.nextInt(50);
        boolean fresh = known.putIfAbsent(time, value) == null;
        for (PlanRuntime runtime : runtimes) {
          assertThat(runtime.addSample(series, time, value).taken()).isEqualTo(fresh ? 1 : 0);
        }
      }
    }
    Stream.of(runtimes).forEach(runtime -> runtime.advanceTo(now));
  }

  /** Changes some series in an interval, and hands all over in pieces, newest first. */
  private void rewrite(Random random, PlanRuntime runtime, Interval wanted, int count) {
    samples.forEach(
        (series, all) -> {
          if (Math.floorMod(series.strongHash() + wanted.end(), 3) > 0) {
            all.subMap(wanted.start(), false, wanted.end(), true).clear();
          }
        });
    for (int i = 0; i < count; i++) {
      samples
          .computeIfAbsent(series(random.nextInt(12)), key -> new TreeMap<>())
          .put(random.nextLong(wanted.start(), wanted.end()) + 1, random.nextInt(50) + 0.0);
    }
    HistoryEditor history = runtime.history();
    SeriesSelector selector = new SeriesSelector("m", Set.of());
    Interval replaced = new Interval(wanted.start() - 10, wanted.end() + 10);
    long length = 20L + random.nextInt(200);
    for (long end = replaced.end(); end > replaced.start(); end -= length) {
      Interval piece = new Interval(Math.max(replaced.start(), end - length), end);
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

  private Map<Object, Object> expected(Statistic statistic, long time) {
    Map<Object, Object> answer = new HashMap<>();
    samples.forEach(
        (series, all) -> {
          Collection<Double> window = all.subMap(time - RANGE, false, time, true).values();
          if (!window.isEmpty()) {
            answer.put(series, ReplayTest.compute(statistic, List.copyOf(window)));
          }
        });
    return answer;
  }

  private void assertWhole(PlanRuntime runtime, Statistic statistic, long time, int seed) {
    assertThat(byKey(runtime, "q0", time))
        .as("windows of seed %d at %d", seed, time)
        .isEqualTo(expected(statistic, time));
    assertThat(byKey(runtime, "q1", time))
        .as("samples of seed %d at %d", seed, time)
        .isEqualTo(expected(RESETS, time));
  }

  @ParameterizedTest
  @EnumSource(Layout.class)
  void answersAreWholeThroughEditsAFullDiskAndChangesOfPlan(Layout layout) {
    for (int seed = 0; seed < Integer.getInteger("asap.seeds", 4); seed++) {
      Random random = new Random(seed + layout.name().hashCode());
      samples.clear();
      MemoryDisk disk = new MemoryDisk(seed % 2 == 0 ? 0 : 30_000);
      Statistic statistic = layout == Layout.SUBTRACTIVE ? Statistic.Plain.COUNT : RESETS;
      PlanRuntime runtime = disk.under(plan(statistic, Timing.INGESTION_TIME, layout, 20));
      long lateness = 20;
      for (long now = 10; now < 4000; now += 10) {
        scrape(random, now, lateness, runtime);
        switch (random.nextInt(40)) {
          case 0, 1 -> {
            long end = now - random.nextInt(random.nextBoolean() ? 5 : 1400);
            long length = 1L + random.nextInt(random.nextBoolean() ? 30 : 900);
            rewrite(random, runtime, new Interval(end - length, end), 300 * random.nextInt(3));
          }
          case 2 -> disk.full = !disk.full;
          case 3, 4 -> disk.keepOnly(runtime);
          case 5 -> {
            // The checkpoint is read only once its runtime has gone on.
            Checkpoint checkpoint = Checkpoint.of(runtime);
            Map<Labels, NavigableMap<Long, Double>> then = new HashMap<>();
            samples.forEach((series, all) -> then.put(series, new TreeMap<>(all)));
            scrape(random, now + 10, lateness, runtime);
            rewrite(random, runtime, new Interval(now - 500, now), 100);
            assertWhole(runtime, statistic, now + 10, seed);
            samples.clear();
            samples.putAll(then);
            statistic =
                layout != Layout.SUBTRACTIVE && random.nextBoolean()
                    ? RESETS
                    : Statistic.Plain.COUNT;
            runtime =
                plan(
                    statistic,
                    random.nextBoolean() ? Timing.INGESTION_TIME : Timing.QUERY_TIME,
                    layout,
                    lateness);
            checkpoint.restoreInto(runtime);
          }
          default -> {}
        }
        if (random.nextInt(8) == 0) {
          assertWhole(runtime, statistic, now, seed);
        }
      }
      assertThat(runtime.dataflow().sealedChunks().size()).isGreaterThan(100);
    }
  }

  @Test
  void aPlanOfMoreLatenessTakesSamplesIntoSealedPages() {
    Random random = new Random(1);
    PlanRuntime strict =
        new MemoryDisk(0).under(plan(RESETS, Timing.INGESTION_TIME, Layout.LEVELS, 20));
    for (long now = 10; now <= 1000; now += 10) {
      scrape(random, now, 20, strict);
    }
    PlanRuntime lenient = plan(RESETS, Timing.INGESTION_TIME, Layout.LEVELS, 900);
    Checkpoint.of(strict).restoreInto(lenient);
    for (long now = 1010; now <= 1400; now += 10) {
      scrape(random, now, 900, lenient);
      assertWhole(lenient, RESETS, now, 1);
    }
  }

  @Test
  void memoryAndDiskStayFlatAndMostOfTheHistoryIsOnTheDisk() {
    Random random = new Random(1);
    MemoryDisk disk = new MemoryDisk(0);
    PlanRuntime sealing = disk.under(plan(RESETS, Timing.INGESTION_TIME, Layout.SLIDING, 20));
    List<Long> memory = new ArrayList<>();
    List<Long> stored = new ArrayList<>();
    for (long now = 10; now <= 18_000; now += 10) {
      scrape(random, now, 20, sealing);
      if (now % 3600 == 0) {
        assertWhole(sealing, RESETS, now, 1);
        disk.keepOnly(sealing);
        memory.add(sealing.bytes());
        stored.add(disk.bytes());
      }
    }
    assertThat(Collections.max(memory)).isLessThan(Collections.min(memory) * 5 / 4);
    assertThat(Collections.max(stored)).isLessThan(Collections.min(stored) * 5 / 4);
    ByteArrayOutputStream checkpoint = new ByteArrayOutputStream();
    Checkpoint.write(sealing, part -> checkpoint);
    assertThat((long) checkpoint.size()).isLessThan(disk.bytes() / 2);
  }

  @Test
  void aLongBackfillTakesLittleMemoryAndLeavesFewPages() {
    long minute = 60_000;
    long hour = 60 * minute;
    long now = 240 * hour;
    PlanFixture plan = new PlanFixture(10 * minute);
    Slice all = Slice.all(Span.of(now, 0));
    RelNode chain = plan.chain(RESETS, Timing.INGESTION_TIME, Layout.TUMBLING, hour, now);
    RelNode raw = TimeRange.create(plan.scan(Timing.QUERY_TIME, now), 1, all);
    PlanRuntime runtime =
        plan.runtime(
            plan.read(PlanFixture.merge(chain, Layout.SLIDING, all), RESETS),
            plan.read(SummaryAgg.create(raw, plan.perSeries(RESETS)), RESETS));
    runtime.keepRawRows();
    MemoryDisk disk = new MemoryDisk(0);
    runtime.sealInto(new ChunkStore(disk, 0, ChunkStore.Sizes.DEFAULT));
    runtime.advanceTo(now);
    SeriesSelector selector = new SeriesSelector("m", Set.of());
    long peak = 0;
    for (long end = now; end > 0; end -= hour) {
      Interval piece = new Interval(end - hour, end);
      Map<Labels, SampleRun> runs = new HashMap<>();
      for (int i = 0; i < 150; i++) {
        SampleRun run = runs.computeIfAbsent(series(i), key -> new SampleRun());
        for (long time = piece.start() + minute; time <= end; time += minute) {
          // It falls at the start of each hour.
          run.insert(time, (double) ((time - piece.start()) * 1000 + time * (i + 7) % 9973));
        }
      }
      runtime.history().replace(selector, piece, runs);
      runtime.history().rebuild(selector, piece, piece);
      peak = Math.max(peak, runtime.bytes());
    }
    disk.keepOnly(runtime);
    // The first 4 MiB wait for a pass over the series. Older samples then go straight into pages.
    assertThat(peak).isLessThan(5 << 20);
    assertThat(runtime.bytes()).isLessThan(disk.bytes() / 10);
    assertThat(disk.bytes() / disk.chunks.size()).isGreaterThan(4096);
    for (String query : List.of("q0", "q1")) {
      assertThat(byKey(runtime, query, now).values()).hasSize(150).containsOnly(239.0);
    }
  }

  @Test
  void aBrokenDiskIsNoEmptyHistory() {
    Random random = new Random(1);
    MemoryDisk disk = new MemoryDisk(0);
    PlanRuntime runtime = disk.under(plan(RESETS, Timing.QUERY_TIME, Layout.SLIDING, 20));
    for (long now = 10; now <= 2000; now += 10) {
      scrape(random, now, 20, runtime);
    }
    disk.broken = true;
    PlanRuntime other = plan(Statistic.Plain.COUNT, Timing.QUERY_TIME, Layout.TUMBLING, 20);
    Checkpoint.of(runtime).restoreInto(other);
    for (String query : List.of("q0", "q1")) {
      assertThatThrownBy(() -> runtime.evaluate(query, 2000))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("bad sector");
    }
    disk.broken = false;
    assertWhole(runtime, RESETS, 2000, 1);
    assertWhole(other, Statistic.Plain.COUNT, 2000, 1);
  }

  @Test
  void aBuildThatIsCutShortLeavesNoWindowThatPassesForWhole() {
    Random random = new Random(1);
    MemoryDisk disk = new MemoryDisk(0);
    PlanRuntime runtime = disk.under(plan(RESETS, Timing.QUERY_TIME, Layout.TUMBLING, 20));
    for (long now = 10; now <= 2000; now += 10) {
      scrape(random, now, 20, runtime);
    }
    disk.broken = true;
    PlanRuntime other = plan(Statistic.Plain.COUNT, Timing.QUERY_TIME, Layout.TUMBLING, 20);
    Checkpoint.of(runtime).restoreInto(other);
    disk.broken = false;
    disk.readsLeft = 30;
    assertThatThrownBy(() -> other.evaluate("q0", 2000)).isInstanceOf(OutOfMemoryError.class);
    PlanRuntime restored = plan(Statistic.Plain.COUNT, Timing.QUERY_TIME, Layout.TUMBLING, 20);
    Checkpoint.of(other).restoreInto(restored);
    assertWhole(other, Statistic.Plain.COUNT, 2000, 1);
    assertWhole(restored, Statistic.Plain.COUNT, 2000, 1);
  }

  @Test
  void aChunkThatCannotBeReadStopsNoWriteAndCostsNoOtherWindow() {
    for (Statistic statistic : List.of(RESETS, Statistic.Plain.COUNT)) {
      samples.clear();
      Random random = new Random(1);
      MemoryDisk disk = new MemoryDisk(0);
      PlanRuntime runtime = disk.under(plan(statistic, Timing.INGESTION_TIME, Layout.SLIDING, 20));
      for (long now = 10; now <= 2000; now += 10) {
        scrape(random, now, 20, runtime);
      }
      disk.broken = true;
      assertThat(runtime.addSample(series(0), 1000, 7).taken()).isZero();
      for (long time : List.of(1005L, 1003L)) {
        assertThat(runtime.addSample(series(500), time, (double) time).taken()).isOne();
        samples.computeIfAbsent(series(500), key -> new TreeMap<>()).put(time, (double) time);
      }
      scrape(random, 2010, 20, runtime);
      assertThatThrownBy(() -> runtime.evaluate("q0", 2010)).hasMessageContaining("bad sector");
      disk.broken = false;
      assertWhole(runtime, statistic, 2010, 1);
    }
  }

  @Test
  void aReplayTakesWhatAMoreLenientPlanTook() {
    Random random = new Random(1);
    PlanRuntime lenient =
        new MemoryDisk(0).under(plan(RESETS, Timing.INGESTION_TIME, Layout.LEVELS, 900));
    for (long now = 10; now <= 1000; now += 10) {
      scrape(random, now, 900, lenient);
    }
    PlanRuntime strict = plan(RESETS, Timing.INGESTION_TIME, Layout.LEVELS, 20);
    strict.dataflow().series().beginReplay();
    Checkpoint.of(lenient).restoreInto(strict);
    strict.dataflow().series().replayUnder(900);
    for (long now = 1010; now <= 1400; now += 10) {
      scrape(random, now, 900, strict);
    }
    strict.dataflow().series().endReplay();
    assertThat(strict.addSample(series(6), 1201, 1).taken()).isZero();
    assertWhole(strict, RESETS, 1400, 1);
  }

  @Test
  void aReaderSeesEverySampleOnceWhileTheWriterSeals() throws Exception {
    PlanRuntime runtime =
        new MemoryDisk(2000).under(plan(RESETS, Timing.QUERY_TIME, Layout.TUMBLING, 20));
    runtime.keepRawRows("m", 1_000_000);
    runtime.addSample(series(0), 1, 1);
    SampleReader series = runtime.dataflow().series().find(series(0));
    AtomicLong written = new AtomicLong(1);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (long time = 2; time <= 30_000; time++) {
                runtime.addSample(series(0), time, (double) time);
                runtime.advanceTo(time);
                written.set(time);
              }
            });
    for (SampleRun run = new SampleRun(); !writer.isDone(); ) {
      long end = written.get();
      long start = Math.max(0, end - 600);
      series.read(start, end, run);
      assertThat(Arrays.copyOfRange(run.times, run.from, run.to))
          .isEqualTo(LongStream.rangeClosed(start + 1, end).toArray());
    }
    writer.get();
  }
}
