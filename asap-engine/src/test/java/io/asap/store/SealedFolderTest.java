package io.asap.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Ints;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.LiveWorkload;
import io.asap.milp.MilpSelector;
import io.asap.normalize.Normalizer;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.promql.PromqlFrontend;
import io.asap.rules.AsapRules;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.execution.QueryLimits;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps a day of churning series in a folder whose sizes are small, so that most is sealed. */
class SealedFolderTest {
  private static final long MINUTE = 60_000;
  private static final int DAY = 1440;
  private static final int SERIES = 40;
  private static final int MINUTES_PER_RECORD = 20;
  private static final ChunkStore.Sizes SIZES = new ChunkStore.Sizes(50_000, 1024, 8, 60 * MINUTE);
  private static final Plan SUMS = plan("sum", Deployment.DEFAULT);

  @TempDir Path root;

  private static Plan plan(String function, Deployment deployment) {
    String promql = "sum(%s_over_time(m[1d]))".formatted(function);
    Query query =
        new Query(
            "q",
            promql,
            new PromqlFrontend().lower(promql),
            Schedule.every(MINUTES_PER_RECORD * MINUTE),
            Target.EXACT);
    return new Planner(
            AsapRules.ALL,
            new StatisticsCostModel(Statistics.NONE),
            new MilpSelector(Duration.ZERO))
        .explore(
            new Workload(
                List.of(query),
                deployment.withRawRetention(DAY * MINUTE, Long.MAX_VALUE),
                Evidence.NONE))
        .select();
  }

  private static double value(int place, int minute) {
    return new SplittableRandom(1000L * minute + place).nextInt(1 << 20);
  }

  /** A record is the last of some minutes. Each place gets a new series every ten hours. */
  private static int apply(PlanRuntime runtime, byte[] record) {
    int last = Ints.fromByteArray(record);
    for (int minute = last - MINUTES_PER_RECORD + 1; minute <= last; minute++) {
      for (int place = 0; place < SERIES; place++) {
        String pod = place + "-" + (minute + 15 * place) / 600;
        runtime.addSample(
            Labels.of(Labels.NAME, "m", "pod", pod), minute * MINUTE, value(place, minute));
      }
    }
    runtime.advanceTo(last * MINUTE);
    return last;
  }

  private static Object answer(LiveWorkload live, int minute) {
    return live.write(runtime -> runtime.evaluate("q", minute * MINUTE)).rows().get(0)[1];
  }

  /** Returns the sum of the samples in some minutes that end with one. */
  private static double sum(int last, int minutes) {
    return IntStream.rangeClosed(Math.max(1, last - minutes + 1), last)
        .mapToDouble(
            minute -> IntStream.range(0, SERIES).mapToDouble(it -> value(it, minute)).sum())
        .sum();
  }

  private static double rawSum(LiveWorkload live, int last, int minutes) {
    RelNode rel = new PromqlFrontend().lower("sum(sum_over_time(m[%dm]))".formatted(minutes));
    return (Double)
        live.write(
                runtime ->
                    runtime
                        .attach(Normalizer.canonical(rel), part -> Optional.empty())
                        .evaluate(Steps.at(last * MINUTE), DataContexts.EMPTY, QueryLimits.NONE))
            .batch()
            .rowsAt(0)
            .get(0)[1];
  }

  private static final class Running implements AutoCloseable {
    final DataFolder folder;
    final List<String> warnings = new ArrayList<>();
    LiveWorkload live;
    int replayed;
    int now;

    Running(Path dir, Plan plan) {
      live = new LiveWorkload(plan, Statistics.NONE);
      folder =
          DataFolder.open(
              dir,
              DataFolder.Owner.SERVER,
              live,
              record -> {
                live.write(runtime -> apply(runtime, record));
                replayed++;
              },
              warnings::add,
              SIZES);
      now = (int) Math.max(0, live.write(runtime -> runtime.dataflow().eventTime()) / MINUTE);
    }

    List<byte[]> write(int minutes) {
      List<byte[]> records = new ArrayList<>();
      for (int end = now + minutes; now < end; ) {
        byte[] record = Ints.toByteArray(now + MINUTES_PER_RECORD);
        folder.append(record, (now + MINUTES_PER_RECORD) * MINUTE);
        now = live.write(runtime -> apply(runtime, record));
        records.add(record);
      }
      return records;
    }

    void assertWhole() {
      assertThat(answer(live, now)).isEqualTo(sum(now, DAY));
      assertThat(rawSum(live, now, DAY - 7)).isEqualTo(sum(now, DAY - 7));
    }

    @Override
    public void close() {
      folder.close();
    }
  }

  private Path dir() {
    return root.resolve("data");
  }

  private static long bytes(Path dir) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files
          .filter(it -> it.toString().endsWith(".sst"))
          .mapToLong(it -> it.toFile().length())
          .sum();
    }
  }

  @Test
  void theFolderStaysFlatThroughRestartsWithAndWithoutACheckpoint() throws IOException {
    Random random = new Random(1);
    List<Long> sizes = new ArrayList<>();
    for (int day = 1; day <= 7; day++) {
      try (Running running = new Running(dir(), SUMS)) {
        assertThat(running.now).isEqualTo((day - 1) * DAY);
        assertThat(running.replayed).isLessThanOrEqualTo(day == 1 ? 0 : 18);
        for (int quarter = 0; quarter < 4; quarter++) {
          running.write(DAY / 4);
          if (quarter < 3 || random.nextBoolean()) {
            CompletableFuture<Void> unused = running.folder.beginCheckpoint();
          }
          running.assertWhole();
        }
      }
      sizes.add(bytes(dir()));
    }
    // A sample takes 20 bits.
    assertThat(sizes.subList(1, 7)).allMatch(size -> size < 3L * DAY * SERIES * 20 / 8);
  }

  @Test
  void aBackupOpensWhileItsFolderGoesOnAndForgets() {
    try (Running running = new Running(dir(), SUMS)) {
      running.write(DAY);
      running.folder.checkpoint();
      running.write(300);
      Path backup = dir().resolve("snapshots").resolve(running.folder.backup());
      for (int day = 0; day < 2; day++) {
        running.write(DAY);
        running.folder.checkpoint();
      }
      try (Running copy = new Running(backup, SUMS)) {
        assertThat(copy.now).isEqualTo(DAY + 300);
        assertThat(copy.folder.loss()).isEmpty();
        copy.assertWhole();
      }
      running.assertWhole();
    }
  }

  @Test
  void nothingIsDeletedUnderTheRuntimeOfTheNextPlan() {
    Plan counts = plan("count", Deployment.DEFAULT);
    try (Running running = new Running(dir(), SUMS)) {
      running.write(DAY);
      Checkpoint snapshot = running.folder.snapshot();
      List<byte[]> tail = running.write(2 * DAY);
      running.folder.checkpoint();
      LiveWorkload next = new LiveWorkload(counts, Statistics.NONE);
      next.write(
          runtime -> {
            snapshot.restoreInto(runtime);
            return runtime;
          });
      assertThat(answer(next, DAY)).isEqualTo((double) DAY * SERIES);
      tail.forEach(record -> next.write(runtime -> apply(runtime, record)));
      CompletableFuture<Void> unused = running.folder.beginCheckpoint();
      running.folder.switchTo(next);
      running.folder.checkpoint();
      running.assertWhole();
      running.live = next;
      running.write(60);
      running.folder.checkpoint();
    }
    try (Running again = new Running(dir(), counts)) {
      assertThat(answer(again.live, again.now)).isEqualTo((double) DAY * SERIES);
      assertThat(rawSum(again.live, again.now, DAY)).isEqualTo(sum(again.now, DAY));
    }
  }

  @Test
  void aBudgetCostsTheOldestHistoryAndNoAnswerIsPartial() throws IOException {
    long budget = 120_000;
    Plan plan = plan("sum", Deployment.DEFAULT.withDiskBytes((double) budget));
    for (int day = 0; day < 2; day++) {
      try (Running running = new Running(dir(), plan)) {
        for (int i = 0; i < DAY / 120; i++) {
          running.write(120);
          running.folder.checkpoint();
          assertThat(bytes(dir())).isLessThan(budget);
        }
        assertThat(running.warnings).singleElement().asString().contains("has reached 'disk'");
        assertThat(rawSum(running.live, running.now, 240)).isEqualTo(sum(running.now, 240));
        assertThatThrownBy(() -> answer(running.live, running.now))
            .isInstanceOf(UnavailableException.class);
        assertThatThrownBy(() -> rawSum(running.live, running.now, DAY - 7))
            .isInstanceOf(UnavailableException.class)
            .hasMessageContaining("'disk'");
        SeriesSelector all = new SeriesSelector("m", Set.of());
        long lacking = running.live.write(runtime -> runtime.history().lackingThrough(all));
        assertThat(lacking).as("what a backfill would fetch again").isEqualTo(TimeLimits.NEVER);
      }
    }
    try (Running running = new Running(dir(), plan)) {
      assertThat(running.warnings).singleElement().asString().contains("has reached 'disk'");
    }
    try (Running running = new Running(dir(), SUMS)) {
      running.write(DAY);
      running.assertWhole();
    }
  }

  @Test
  void aBudgetThatLeavesChunksLittleRoomCostsNoHistory() {
    Plan plan = plan("sum", Deployment.DEFAULT.withDiskBytes(80_000));
    try (Running running = new Running(dir(), SUMS)) {
      running.write(DAY);
      running.folder.checkpoint();
    }
    try (Running running = new Running(dir(), plan)) {
      running.live.write(
          runtime -> {
            // Two checkpoints and the log leave an eighth.
            new DiskBudget(running.warnings::add).enforce(runtime.dataflow(), 30_000, 1);
            return runtime;
          });
      running.assertWhole();
      assertThat(running.warnings).singleElement().asString().contains("is too small");
    }
  }

  @Test
  void chunksThatWaitedForAQueryGoWhenItEnds() throws IOException {
    Running running = new Running(dir(), SUMS);
    long held;
    try (running) {
      ChunkStore chunks = running.live.write(runtime -> runtime.dataflow().chunks().orElseThrow());
      running.write(4 * DAY);
      chunks.reading(
          () -> {
            running.folder.checkpoint();
            running.folder.reclaimIfDue();
            return running;
          });
      held = bytes(dir());
      running.folder.reclaimIfDue();
    }
    assertThat(bytes(dir())).isLessThan(held / 2);
    try (Running again = new Running(dir(), SUMS)) {
      again.assertWhole();
    }
  }

  @Test
  void aFolderIsOpenedOnlyByItsOwner() {
    LiveWorkload live = new LiveWorkload(SUMS, Statistics.NONE);
    DataFolder.open(dir(), DataFolder.Owner.DRIVER, live, record -> {}, warning -> {}).close();
    assertThatThrownBy(() -> new Running(dir(), SUMS))
        .hasMessageContaining("the data folder of the JDBC driver");

    Path served = root.resolve("served");
    try (Running running = new Running(served, SUMS)) {
      running.write(DAY);
    }
    assertThatThrownBy(
            () -> DataFolder.open(served, DataFolder.Owner.DRIVER, live, it -> {}, it -> {}))
        .hasMessageContaining("the data folder of a server");
    assertThatThrownBy(() -> DataFolder.discard(served))
        .hasMessageContaining("the data folder of a server");
    try (Running running = new Running(served, SUMS)) {
      running.assertWhole();
    }
  }

  @Test
  void aBudgetThatCannotBeMetCostsNoHistory() {
    try (Running running =
        new Running(dir(), plan("sum", Deployment.DEFAULT.withDiskBytes(1000)))) {
      for (int i = 0; i < 4; i++) {
        running.write(DAY / 4);
        running.folder.checkpoint();
      }
      running.assertWhole();
      assertThat(running.warnings).singleElement().asString().contains("is too small");
    }
  }
}
