package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.tests.serve.Api;
import io.asap.tests.serve.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills the real command while it takes writes, and looks for each sample after a restart. */
class KilledServerTest {
  private static final int KILLS = Integer.getInteger("asap.kills", 3);
  private static final int SERIES = 40;
  private static final int FILLER_BYTES = 40_000;
  private static final long START = 1_700_000_040_000L;
  private static final String COUNT = "count_over_time(m[1h])";
  private static final String SUM = "sum_over_time(m[1h])";

  /** Raw samples are soon freed, so that the answers rest on restored states. */
  private static final String WORKLOAD =
      """
      deployment: {lateness: 2s}
      defaults: {every: 1m}
      queries:
        - {name: count, promql: '%s'}
        - {name: sum, promql: '%s'}
      """
          .formatted(COUNT, SUM);

  @TempDir Path folder;

  /** Batches 1 to this one were acknowledged. */
  private int acknowledged;

  @BeforeEach
  void writeWorkload() throws IOException {
    Files.writeString(folder.resolve("workload.yaml"), WORKLOAD);
  }

  /** A batch gives each series its own number as a value. Other series make the log grow fast. */
  private static Samples batch(int number) {
    Samples samples = new Samples();
    for (int series = 0; series < SERIES; series++) {
      samples.add(START + 100L * number, number, "m", "id", Integer.toString(series));
    }
    // The log has each of the repeated samples, and a checkpoint one.
    double filler = new Random(number).nextDouble();
    for (int repeat = 0; repeat < FILLER_BYTES / 10; repeat++) {
      samples.add(START + 100L * number, filler, "filler");
    }
    return samples;
  }

  private void writeNext(Api api) throws Exception {
    api.write(batch(acknowledged + 1));
    acknowledged++;
  }

  /** Returns n, having checked that every series has exactly the batches 1 to n. */
  private static int batchesHeld(Api api) throws Exception {
    long time = START + 3_600_000;
    Collection<Double> counts = api.query(COUNT, time).vector().values();
    assertThat(counts).hasSize(SERIES);
    double n = counts.iterator().next();
    assertThat(counts).containsOnly(n);
    assertThat(api.query(SUM, time).vector().values())
        .hasSize(SERIES)
        .containsOnly(n * (n + 1) / 2);
    return (int) n;
  }

  /** The batch under way is there whole or not at all, and a sender's retry counts it once. */
  private void assertRecovered(Api api) throws Exception {
    assertThat(batchesHeld(api)).isBetween(acknowledged, acknowledged + 1);
    api.write(batch(acknowledged));
    writeNext(api);
    assertThat(batchesHeld(api)).isEqualTo(acknowledged);
  }

  @Test
  void everyAcknowledgedSampleCountsOnce() throws Exception {
    Random random = new Random(7);
    for (int kill = 0; kill < KILLS; kill++) {
      try (Server server = new Server(folder)) {
        Api api = server.connect();
        if (kill > 0) {
          assertRecovered(api);
        }
        for (int left = random.nextInt(60, 90); left > 0; left--) {
          writeNext(api);
        }
        CompletableFuture<Void> killed =
            CompletableFuture.runAsync(
                server::close,
                CompletableFuture.delayedExecutor(random.nextInt(300_000), TimeUnit.MICROSECONDS));
        assertThatThrownBy(
                () -> {
                  while (true) {
                    writeNext(api);
                  }
                })
            .isInstanceOf(IOException.class);
        killed.join();
      }
    }
    assertThat(files("tmp")).noneMatch(file -> file.toString().matches(".*lib(rocksdb|snappy).*"));
    try (Server server = new Server(folder)) {
      assertRecovered(server.connect());
    }
    // Checkpoints have taken the place of the log.
    assertThat(files("data").stream().mapToLong(file -> file.toFile().length()).sum())
        .isLessThan((long) acknowledged * FILLER_BYTES / 3);
  }

  @Test
  void thereIsADataFolderByDefault() throws Exception {
    try (Server server = new Server(folder, List.of(), List.of())) {
      writeNext(server.connect());
    }
    assertThat(folder.resolve("asap-data")).isDirectory();
    try (Server server = new Server(folder, List.of(), List.of())) {
      assertThat(batchesHeld(server.connect())).isEqualTo(1);
    }
  }

  @Test
  void aWriteThatRunsOutOfMemoryHalfWayIsNeverServedSo() throws Exception {
    try (Server server = new Server(folder, List.of(Debugger.OPTION), List.of("--data-dir=data"))) {
      Api api = server.connect();
      writeNext(api);
      try (Debugger debugger = new Debugger(server)) {
        // The request's series are applied one by one, and each asks where its samples start.
        Future<?> thrown =
            debugger.throwOutOfMemory("io.asap.server.ingest.WriteBatch", "start", SERIES / 2);
        assertThat(api.offer(batch(2)).status()).isEqualTo(503);
        thrown.get();
      }
      Api.await("an answer", () -> api.query(COUNT, START + 3_600_000).status() == 200);
      assertRecovered(api);
      assertThat(server.messages()).contains("stopped half way by java.lang.OutOfMemoryError");
    }
  }

  @Test
  void aHangupReadsTheFilesAgain() throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "kill -HUP $$").start().waitFor() != 0,
        "under nohup, Java cannot receive the signal");
    try (Server server = new Server(folder)) {
      Api api = server.connect();
      writeNext(api);
      Files.writeString(folder.resolve("workload.yaml"), "queries: [{promql: up}]");
      new ProcessBuilder("sh", "-c", "kill -HUP " + server.process.pid()).start().waitFor();
      Api.await("the reload", () -> server.messages().contains("the plan has changed (reload)"));
      assertThat(api.query("up", START).path()).isEqualTo("plan");
      assertThat(batchesHeld(api)).isEqualTo(1);
    }
  }

  @Test
  void aLogThatHasLostItsEndOpensAndSaysWhatIsLost() throws Exception {
    try (Server server = new Server(folder)) {
      Api api = server.connect();
      while (acknowledged < 3) {
        writeNext(api);
      }
    }
    Path log =
        Collections.max(
            files("data").stream().filter(it -> it.toString().endsWith(".log")).toList());
    byte[] bytes = Files.readAllBytes(log);
    Arrays.fill(bytes, bytes.length - 8192, bytes.length, (byte) 0);
    Files.write(log, bytes);
    for (int start = 0; start < 2; start++) {
      try (Server server = new Server(folder)) {
        Api api = server.connect();
        assertThat(batchesHeld(api)).isEqualTo(2);
        assertThat(api.query(COUNT, START + 3_600_000).body()).contains("may be incomplete");
        // Only a write that was synced before its acknowledgement is known to be missing.
        assertThat(server.messages().contains("acknowledged writes lost: 1,"))
            .isEqualTo(start == 0);
      }
    }
  }

  private List<Path> files(String name) throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve(name))) {
      return files.toList();
    }
  }

  @Test
  void aSecondProcessAndAFailingWriteDamageNothing() throws Exception {
    try (Server server = new Server(folder)) {
      Api api = server.connect();
      while (acknowledged < 30) {
        writeNext(api);
      }
      try (Server second = new Server(folder)) {
        assertThat(second.process.waitFor()).isEqualTo(2);
        assertThat(second.messages()).contains("the data folder is in use").doesNotContain("\tat ");
      }

      for (String limit : List.of("100", "1000")) {
        server.limitFiles(limit);
        for (int attempt = 0; attempt < 3; attempt++) {
          Api.Result result = api.offer(batch(acknowledged + 1));
          assertThat(result.status()).isEqualTo(503);
          assertThat(result.body()).contains("cannot write to the data folder", "File too large");
        }
        assertThat(batchesHeld(api)).isEqualTo(acknowledged);
        assertThat(api.query(COUNT, START + 3_600_000).body()).contains("may be incomplete");

        server.limitFiles("unlimited");
        Api.await("room", () -> api.offer(batch(acknowledged + 1)).status() == 204);
        assertThat(batchesHeld(api)).isEqualTo(++acknowledged);
        assertThat(api.query(COUNT, START + 3_600_000).body()).doesNotContain("warnings");
      }
      assertThat(server.messages()).contains("writes are refused", "writes are taken again");

      server.limitFiles("100");
      // An orderly stop tries a checkpoint, which fails.
      server.process.toHandle().destroy();
      server.process.waitFor();
      assertThat(server.messages())
          .contains("cannot write to the data folder")
          .doesNotContain("\tat ");
    }
    try (Server server = new Server(folder)) {
      assertRecovered(server.connect());
    }
  }
}
