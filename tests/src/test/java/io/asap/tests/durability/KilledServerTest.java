package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.tests.serve.Api;
import io.asap.tests.serve.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills the real command while it takes writes, and looks for each sample after a restart. */
class KilledServerTest {
  private static final int KILLS = Integer.getInteger("asap.kills", 3);
  private static final int SERIES = 40;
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

  /** A batch gives each series its own number as a value. Long labels make checkpoints frequent. */
  private static Samples batch(int number) {
    Samples samples = new Samples();
    Random random = new Random(0);
    byte[] padding = new byte[500];
    for (int series = 0; series < SERIES; series++) {
      random.nextBytes(padding);
      samples.add(START + 100L * number, number, "m", "id", HexFormat.of().formatHex(padding));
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
    assertThat(files("tmp")).noneMatch(file -> file.toString().contains("librocksdb"));
    try (Server server = new Server(folder)) {
      assertRecovered(server.connect());
    }
    // Checkpoints have taken the place of the log.
    assertThat(files("data").stream().mapToLong(file -> file.toFile().length()).sum())
        .isLessThan((long) acknowledged * batch(1).writeRequest().length / 3);
  }

  private List<Path> files(String name) throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve(name))) {
      return files.toList();
    }
  }

  @Test
  void aSecondProcessAndAFailingWriteDamageNothing() throws Exception {
    Path prlimit = Path.of("/usr/bin/prlimit");
    assumeTrue(Files.isExecutable(prlimit), "prlimit is needed to make a write fail");
    try (Server server = new Server(folder)) {
      Api api = server.connect();
      while (acknowledged < 30) {
        writeNext(api);
      }
      try (Server second = new Server(folder)) {
        assertThat(second.process.waitFor()).isEqualTo(2);
        assertThat(second.messages()).contains("the data folder is in use").doesNotContain("\tat ");
      }

      // No file of the server can grow beyond this, so a record is cut short as on a full disk.
      Process limit =
          new ProcessBuilder(prlimit.toString(), "--pid=" + server.process.pid(), "--fsize=500000")
              .start();
      assertThat(limit.waitFor()).isZero();
      while (api.offer(batch(acknowledged + 1)).status() == 204) {
        assertThat(++acknowledged).isLessThan(100);
      }
      Api.Result result = api.offer(batch(acknowledged + 1));
      assertThat(result.status()).isEqualTo(503);
      assertThat(result.body()).contains("cannot write to the data folder", "File too large");
      assertThat(batchesHeld(api)).isEqualTo(acknowledged);

      // An orderly stop tries a checkpoint, which fails too.
      server.process.destroy();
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
