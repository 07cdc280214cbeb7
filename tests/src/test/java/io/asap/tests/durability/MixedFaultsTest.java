package io.asap.tests.durability;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.asap.tests.serve.Api;
import io.asap.tests.serve.Samples;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Puts the real command through writes, late samples, edits of the workload, kills, a cut-off log
 * and a full disk, in a seeded order. After each step, its answers must equal those of a table of
 * the acknowledged samples. {@code -Dasap.seed} and {@code -Dasap.rounds} try others.
 */
class MixedFaultsTest {
  private static final long START = 1_700_000_040_000L;
  private static final long MINUTE = 60_000;
  private static final long WINDOW = 24 * 60 * MINUTE;
  private static final int SERIES = 6;

  /** The first workload has each of these, so each must be answered ever after. */
  private static final List<Asked> QUERIES =
      List.of(
          new Asked("count_over_time(m[1d])", value -> 1, Double::sum),
          new Asked("sum_over_time(m[1d])", value -> value, Double::sum),
          new Asked("max_over_time(m[1d])", value -> value, Math::max));

  private final Random random = new Random(Long.getLong("asap.seed", 1));

  /** The value of each series at each time. */
  private final Table<String, Long, Integer> model = HashBasedTable.create();

  private final List<Step> taken = new ArrayList<>();

  @TempDir Path folder;
  private Server server;
  private Api api;
  private long now = START;
  private int firstSeries;

  private record Asked(String text, DoubleUnaryOperator each, DoubleBinaryOperator merge) {}

  private enum Step {
    WRITE,
    WRITE_LATE,
    RESEND,
    REPLACE_A_SERIES,
    EDIT,
    KILL,
    CUT_THE_LOG,
    FILL_THE_DISK
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void nothingAcknowledgedIsMissingOrDoubled() throws Exception {
    writeWorkload(QUERIES);
    start();
    // Most of each window is then held by states alone.
    for (int i = 0; i < 50; i++) {
      write(scrapes(30));
    }
    for (int round = Integer.getInteger("asap.rounds", 2); round > 0; round--) {
      List<Step> steps = new ArrayList<>(List.of(Step.values()));
      steps.addAll(List.of(Step.WRITE, Step.WRITE, Step.WRITE_LATE, Step.WRITE_LATE, Step.EDIT));
      Collections.shuffle(steps, random);
      for (Step step : steps) {
        taken.add(step);
        take(step);
        compare();
      }
    }
  }

  private void take(Step step) throws Exception {
    switch (step) {
      case WRITE -> write(scrapes(random.nextInt(1, 30)));
      case WRITE_LATE -> write(late());
      case RESEND -> {
        Table<String, Long, Integer> batch = scrapes(2);
        write(batch);
        write(batch);
      }
      case REPLACE_A_SERIES -> {
        firstSeries++;
        write(scrapes(1));
      }
      case EDIT -> {
        server.process.toHandle().destroy();
        server.process.waitFor();
        List<Asked> some = new ArrayList<>(QUERIES);
        Collections.shuffle(some, random);
        writeWorkload(some.subList(0, random.nextInt(1, some.size() + 1)));
        start();
      }
      case KILL -> {
        server.close();
        start();
      }
      case CUT_THE_LOG -> cutTheLog();
      case FILL_THE_DISK -> fillTheDisk();
    }
  }

  private void start() throws Exception {
    server = new Server(folder);
    api = server.connect();
  }

  /** Schedules and statistics differ each time, so that the plans do. */
  private void writeWorkload(List<Asked> queries) throws IOException {
    Files.writeString(
        folder.resolve("workload.yaml"),
        """
        deployment: {lateness: 5m, raw_retention: 10m}
        statistics: {m: {series: 1000, scrape_interval: %s}}
        queries: [%s]
        """
            .formatted(
                taken.isEmpty() || random.nextBoolean() ? "1s" : "1m",
                queries.stream()
                    .map(
                        query ->
                            "{promql: '%s', every: %s, any_time: %s}"
                                .formatted(
                                    query.text,
                                    List.of("20s", "30s", "1m").get(random.nextInt(3)),
                                    !taken.isEmpty() && random.nextBoolean()))
                    .collect(joining(", "))));
  }

  /** Returns the samples of the next minutes. */
  private Table<String, Long, Integer> scrapes(int minutes) {
    Table<String, Long, Integer> batch = HashBasedTable.create();
    for (int minute = 0; minute < minutes; minute++) {
      now += MINUTE;
      for (int series = firstSeries; series < firstSeries + SERIES; series++) {
        batch.put("s" + series, now, random.nextInt(1_000_000));
      }
    }
    return batch;
  }

  private Table<String, Long, Integer> late() {
    Table<String, Long, Integer> batch = HashBasedTable.create();
    for (int series = firstSeries; series < firstSeries + SERIES; series++) {
      long time = now - random.nextLong(4 * MINUTE);
      if (!model.contains("s" + series, time)) {
        batch.put("s" + series, time, random.nextInt(1_000_000));
      }
    }
    return batch;
  }

  private Api.Result offer(Table<String, Long, Integer> batch) throws Exception {
    Samples samples = new Samples();
    batch.cellSet().stream()
        .sorted(Comparator.comparing(Table.Cell::getColumnKey))
        .forEach(it -> samples.add(it.getColumnKey(), it.getValue(), "m", "id", it.getRowKey()));
    Api.Result result = api.offer(samples);
    if (result.status() == 204) {
      model.putAll(batch);
    }
    return result;
  }

  private void write(Table<String, Long, Integer> batch) throws Exception {
    Api.Result result = offer(batch);
    assertThat(result.status()).as("%s after %s", result.body(), taken).isEqualTo(204);
  }

  /** Leaves the folder as a loss of power would, in the middle of a write that gets no answer. */
  private void cutTheLog() throws Exception {
    write(scrapes(1));
    Path bookmark = folder.resolve("data/SYNCED");
    byte[] synced = Files.readAllBytes(bookmark);
    Path log;
    try (Stream<Path> files = Files.list(folder.resolve("data/rocksdb"))) {
      log = files.filter(it -> it.toString().endsWith(".log")).max(Path::compareTo).orElseThrow();
    }
    long length = Files.size(log);
    Table<String, Long, Integer> unanswered = scrapes(3);
    write(unanswered);
    unanswered.cellSet().forEach(it -> model.remove(it.getRowKey(), it.getColumnKey()));
    server.close();
    Files.write(bookmark, synced);
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
      long end = file.length();
      // The cut lies within the record. The chunks that the write has sealed come after that.
      file.setLength(length + random.nextInt(100));
      // The file system may have saved the new length and not the data.
      file.setLength(random.nextBoolean() ? end : file.length());
    }
    start();
    compare();
    write(unanswered);
  }

  private void fillTheDisk() throws Exception {
    server.limitFiles("30");
    Table<String, Long, Integer> batch = scrapes(2);
    assertThat(offer(batch).status()).isEqualTo(503);
    assertThat(offer(batch).status()).isEqualTo(503);
    compare(now - 2 * MINUTE);
    server.limitFiles("unlimited");
    Api.await("room", () -> offer(batch).status() == 204);
  }

  private void compare() throws Exception {
    compare(now);
  }

  private void compare(long time) throws Exception {
    for (Asked query : QUERIES) {
      Map<String, Double> right = new HashMap<>();
      for (Table.Cell<String, Long, Integer> sample : model.cellSet()) {
        if (time - WINDOW < sample.getColumnKey() && sample.getColumnKey() <= time) {
          right.merge(
              sample.getRowKey(),
              query.each.applyAsDouble(sample.getValue()),
              query.merge::applyAsDouble);
        }
      }
      Api.Result answer = api.query(query.text, time);
      assertThat(answer.body())
          .as("%s after %s", query.text, taken)
          .doesNotContain("warnings", "error");
      Map<String, Double> given =
          answer.vector().entrySet().stream()
              .collect(toMap(row -> row.getKey().get("id").asText(), Map.Entry::getValue));
      assertThat(given).as("%s after %s", query.text, taken).isEqualTo(right);
    }
  }
}
