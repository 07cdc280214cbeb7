package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with two days of ones, most of them sealed, is backed up and changes its plan. */
class BackupTest {
  private static final long START = 1_700_000_400_000L;
  private static final long MINUTE = 60_000;
  private static final int SERIES = 20;
  private static final String ROUTE = "/api/v1/admin/tsdb/snapshot";
  private static final String SUM = "sum(sum_over_time(x[1d]))";
  private static final String COUNT = "sum(count_over_time(x[20h]))";
  private static final String WORKLOAD =
      """
      statistics: {x: {series: 1000, scrape_interval: 1s}}
      deployment: {raw_retention: 1d, disk: 1GiB}
      queries: [{promql: '%s', every: 10m}]
      """;

  @TempDir Path folder;

  private static void writeHours(Api asap, int from, int to) throws Exception {
    for (int hour = from; hour < to; hour++) {
      Samples samples = new Samples();
      for (int series = 0; series < SERIES; series++) {
        for (int minute = 1; minute <= 60; minute++) {
          samples.add(at(hour) + minute * MINUTE, 1, "x", "id", Integer.toString(series));
        }
      }
      asap.write(samples);
    }
  }

  private static long at(int hour) {
    return START + 60 * MINUTE * hour;
  }

  @Test
  void aSnapshotOpensAsADataFolderWithAllThatWasAcknowledged() throws Exception {
    Path data = folder.resolve("data");
    Path backup;
    try (Served asap = new Served(folder, WORKLOAD.formatted(SUM), "--data-dir", data)) {
      writeHours(asap, 0, 48);
      assertThat(asap.get(ROUTE).status()).isEqualTo(405);
      JsonNode reply = new ObjectMapper().readTree(asap.post(ROUTE).body());
      assertThat(reply.path("status").asText()).isEqualTo("success");
      assertThat(reply.at("/data/name").asText()).matches("\\d{8}T\\d{6}Z-\\p{XDigit}{16}");
      backup = data.resolve("snapshots").resolve(reply.at("/data/name").asText());

      assertThat(asap.reload(WORKLOAD.formatted(COUNT)).status()).isEqualTo(200);
      writeHours(asap, 48, 50);
      Api.Result filled = asap.query(COUNT, at(50));
      assertThat(filled.value()).isEqualTo(SERIES * 1200);
      assertThat(filled.path()).isEqualTo("plan");
      assertThat(asap.metric("asap_disk_bytes")).isPositive();
      assertThat(asap.metric("asap_chunk_cache_bytes")).isPositive();
    }
    Path moved = Files.move(backup, folder.resolve("restored"));
    MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    try (Served asap = new Served(folder, WORKLOAD.formatted(SUM), "--data-dir", moved)) {
      assertThat(asap.messages()).contains("going on with the plan").doesNotContain("damaged");
      assertThat(asap.query(SUM, at(48)).value()).isEqualTo(SERIES * 1440);
      assertThat(asap.query(COUNT, at(48)).value()).isEqualTo(SERIES * 1200);
    }
  }

  /** A snapshot has the log as a kill would leave it. */
  @Test
  void aPlanOfLessLatenessReplaysTheLateSamplesThatWereTaken() throws Exception {
    String count = "sum(count_over_time(x[1h]))";
    String workload = "deployment: {lateness: %s}\nqueries: [{promql: '" + count + "', every: 1m}]";
    List<Path> copies = new ArrayList<>();
    Path data = folder.resolve("data");
    try (Served asap = new Served(folder, workload.formatted("30m"), "--data-dir", data)) {
      writeHours(asap, 0, 1);
      asap.write(new Samples().add(at(1) - 20 * MINUTE - 1, 1, "x", "id", "0"));
      copies.add(snapshot(asap, data));
      assertThat(asap.reload(workload.formatted("1m")).status()).isEqualTo(200);
      assertThat(asap.offer(new Samples().add(at(1) - 10 * MINUTE - 1, 1, "x", "id", "0")).status())
          .isEqualTo(400);
      copies.add(snapshot(asap, data));
    }
    for (Path copy : copies) {
      try (Served asap = new Served(folder, workload.formatted("1m"), "--data-dir", copy)) {
        assertThat(asap.query(count, at(1)).value()).isEqualTo(SERIES * 60 + 1);
        assertThat(asap.messages()).doesNotContain("cannot hold");
        assertThat(asap.metric("asap_given_up_timestamp_seconds")).isZero();
        asap.reload(workload.formatted("1m, disk: 1KiB"));
        assertThat(asap.messages()).contains("the lower 'disk'");
      }
    }
  }

  private static Path snapshot(Api asap, Path data) throws Exception {
    JsonNode reply = new ObjectMapper().readTree(asap.post(ROUTE).body());
    return data.resolve("snapshots").resolve(reply.at("/data/name").asText());
  }

  @Test
  void aServerWithoutAFolderSaysSo() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD.formatted(SUM))) {
      Api.Result reply = asap.post(ROUTE);
      assertThat(reply.status()).isEqualTo(503);
      assertThat(reply.body()).contains("--in-memory");
    }
  }
}
