package io.asap.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.LiveWorkload;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.promql.PromqlFrontend;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.UnavailableException;
import io.asap.series.Labels;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataFolderTest {
  private static final String COUNT = "sum(count_over_time(m[1h]))";

  @TempDir Path root;

  /** A workload whose records are a second, and padding. Each second has a sample of m and of n. */
  private static final class Running implements AutoCloseable {
    final LiveWorkload live;
    final List<Integer> replayed = new ArrayList<>();
    final DataFolder folder;
    private boolean closed;

    Running(Path dir, String promql) {
      this(dir, promql, Schedule.every(60_000));
    }

    Running(Path dir, String promql, Schedule schedule) {
      Query query =
          new Query("q", promql, new PromqlFrontend().lower(promql), schedule, Target.EXACT);
      Plan plan =
          new Planner(
                  AsapRules.ALL,
                  new StatisticsCostModel(Statistics.NONE),
                  new MilpSelector(Duration.ZERO))
              .explore(new Workload(List.of(query), Deployment.DEFAULT, Evidence.NONE))
              .select();
      live = new LiveWorkload(plan, Statistics.NONE);
      folder =
          DataFolder.open(
              dir,
              DataFolder.Owner.SERVER,
              live,
              record -> replayed.add(live.write(runtime -> apply(runtime, record))),
              warning -> {});
    }

    private static int apply(PlanRuntime runtime, byte[] record) {
      int second = ByteBuffer.wrap(record).getInt();
      runtime.addSample(Labels.of(Labels.NAME, "m"), 1000L * second, second);
      runtime.addSample(Labels.of(Labels.NAME, "n"), 1000L * second, second);
      runtime.advanceTo(1000L * second);
      return second;
    }

    /** Returns how many checkpoints it took. */
    int write(int first, int last, int recordBytes) {
      int checkpoints = 0;
      for (int second = first; second <= last; second++) {
        byte[] record = ByteBuffer.allocate(recordBytes).putInt(second).array();
        folder.append(record, 1000L * second);
        live.write(runtime -> apply(runtime, record));
        folder.sync();
        if (folder.isCheckpointDue()) {
          folder.checkpoint();
          checkpoints++;
        }
      }
      return checkpoints;
    }

    Object answer(int second) {
      return live.write(runtime -> runtime.evaluate("q", 1000L * second)).rows().get(0)[1];
    }

    @Override
    public void close() {
      if (!closed) {
        folder.checkpoint();
        folder.close();
      }
      closed = true;
    }
  }

  private Path dir() {
    return root.resolve("data");
  }

  private static Map<Path, Long> sizes(Path dir) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
    }
  }

  /** Copies an open folder, which is what the death of its process would leave. */
  private Path crash() throws IOException {
    Path copy = root.resolve("copy");
    try (Stream<Path> files = Files.walk(dir())) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(dir().relativize(file)));
      }
    }
    return copy;
  }

  private static Path newestLog(Path dir) throws IOException {
    return sizes(dir).keySet().stream()
        .filter(file -> file.toString().endsWith(".log"))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  @Test
  void aRestartReplaysOnlyWhatFollowsTheCheckpoint() throws IOException {
    try (Running first = new Running(dir(), COUNT)) {
      assertThat(first.write(1, 1200, 8000)).isEqualTo(9);
      first.folder.put("since", new byte[] {1, 2});
      assertThat(sizes(dir()).values().stream().mapToLong(size -> size).sum()).isLessThan(2 << 20);
      try (Running second = new Running(crash(), COUNT)) {
        assertThat(second.replayed)
            .isEqualTo(IntStream.rangeClosed(9 * 131 + 1, 1200).boxed().toList());
        assertThat(second.answer(1200)).isEqualTo(1200.0);
        assertThat(second.folder.loss()).isEmpty();
        assertThat(second.folder.get("since").orElseThrow()).containsExactly(1, 2);
        assertThat(second.folder.get("until")).isEmpty();
      }
    }
    try (Running third = new Running(dir(), COUNT)) {
      assertThat(third.replayed).isEmpty();
      third.write(1195, 1260, 4);
      assertThat(third.answer(1260)).isEqualTo(1260.0);
    }
  }

  @Test
  void aLargeCheckpointWaitsForALargeLog() {
    Random random = new Random(1);
    try (Running first = new Running(dir(), "sum(max_over_time(wide[1m]))")) {
      for (int i = 0; i < 400; i++) {
        Labels series = Labels.of(Labels.NAME, "wide", "i", Integer.toString(i));
        double[] values = random.doubles(1000).toArray();
        first.live.write(
            runtime ->
                runtime.addSamples(series, LongStream.range(0, 1000).toArray(), values, 0, 1000));
      }
      assertThat(first.write(1, 3, 1 << 20)).isEqualTo(1);
      Object answer = first.answer(60);
      first.close();
      try (Running second = new Running(dir(), "sum(max_over_time(wide[1m]))")) {
        assertThat(second.answer(60)).isEqualTo(answer);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum(sum_over_time(%s[5m]))", "sum(sum_over_time(%s[1h]))"})
  void aNewQueryIsFilledFromTheRawSamplesHeld(String promql) {
    try (Running first = new Running(dir(), COUNT)) {
      first.write(1, 1200, 4);
    }
    for (String selector : List.of("n", "{__name__=~\"n|o\"}")) {
      try (Running second = new Running(dir(), promql.formatted(selector))) {
        if (promql.contains("5m")) {
          assertThat(second.answer(1200)).isEqualTo(300 * (901 + 1200) / 2.0);
        } else {
          assertThatThrownBy(() -> second.answer(1200)).isInstanceOf(UnavailableException.class);
        }
      }
    }
  }

  @Test
  void aGraphKeepsItsHistoryWhenItIsPlannedAgain() {
    String promql = "topk(1, sum by (job) (sum_over_time(m{job!~\"a.*\"}[1m])) / sum by (job) (n))";
    Schedule graph = Schedule.every(60_000).withHistory(86_400_000);
    try (Running first = new Running(dir(), promql, graph)) {
      assertThat(first.live.plan().nodes()).allMatch(node -> node.retainedMillis() < 3_600_000);
      first.write(1, 6000, 4);
    }
    try (Running second = new Running(dir(), promql, graph)) {
      assertThat(second.answer(120)).isEqualTo(60 * (61 + 120) / 2.0 / 120);
    }
  }

  @Test
  void aRecordCutShortIsPassedOver() throws IOException {
    try (Running first = new Running(dir(), COUNT)) {
      first.write(1, 3, 100);
      Path log = newestLog(crash());
      byte[] bytes = Files.readAllBytes(log);
      Files.write(log, Arrays.copyOf(bytes, bytes.length - 10));
      try (Running second = new Running(root.resolve("copy"), COUNT)) {
        assertThat(second.replayed).containsExactly(1, 2);
        assertThat(second.folder.loss()).contains(new DataFolder.Loss(1, 3000));
      }
    }
  }

  @Test
  void aLogWithZeroedPagesOpensAtItsLastWholeRecord() throws IOException {
    try (Running first = new Running(dir(), COUNT)) {
      first.write(1, 30, 100);
      first.folder.checkpoint();
      first.write(31, 60, 1000);
      Path log = newestLog(crash());
      byte[] bytes = Files.readAllBytes(log);
      // Two pages hold seven records, and the end of another, which was all zeros before.
      Arrays.fill(bytes, bytes.length - 8192, bytes.length, (byte) 0);
      Files.write(log, bytes);
    }
    try (Running second = new Running(root.resolve("copy"), COUNT)) {
      assertThat(second.replayed).isEqualTo(IntStream.rangeClosed(31, 53).boxed().toList());
      assertThat(second.folder.loss()).contains(new DataFolder.Loss(7, 60_000));
      second.write(61, 120, 4);
    }
    try (Running third = new Running(root.resolve("copy"), COUNT)) {
      assertThat(third.folder.loss()).isEmpty();
      assertThat(third.answer(120)).isEqualTo(113.0);
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNewFolderIsItsOwnersAlone() throws IOException {
    new Running(dir(), COUNT).close();
    Path mounted = Files.createDirectory(root.resolve("mounted"));
    new Running(mounted, COUNT).close();
    for (Path folder : List.of(dir(), mounted.resolve("rocksdb"))) {
      assertThat(Files.getPosixFilePermissions(folder))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
  }

  private void assertRefused(String cause) throws IOException {
    Map<Path, Long> before = sizes(dir());
    assertThatThrownBy(() -> new Running(dir(), COUNT))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(dir().toString())
        .hasMessageContaining(cause);
    assertThat(sizes(dir())).isEqualTo(before);
  }

  @Test
  void aFolderInUseOrOfANewerFormatIsLeftAlone() throws IOException {
    try (Running first = new Running(dir(), COUNT)) {
      first.write(1, 30, 4);
      assertRefused("is in use");
      first.write(31, 60, 4);
    }
    Path format = dir().resolve("FORMAT");
    String mark = Files.readString(format);
    Files.writeString(format, mark.replace('2', '3'));
    assertRefused("has format 3, and this version of ASAP reads formats up to 2");
    Files.writeString(format, mark);
    try (Running second = new Running(dir(), COUNT)) {
      assertThat(second.answer(60)).isEqualTo(60.0);
    }
  }

  @Test
  void whatIsNoDataFolderIsLeftAlone() throws IOException {
    Files.writeString(dir(), "notes");
    assertRefused("is a file");
    Files.delete(dir());
    Files.writeString(Files.createDirectory(dir()).resolve("notes.txt"), "notes");
    assertRefused("is not a data folder");
    Files.writeString(dir().resolve("FORMAT"), "A4");
    assertRefused("is not a data folder");
  }
}
