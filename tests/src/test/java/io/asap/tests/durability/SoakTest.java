package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.serve.Api;
import io.asap.tests.serve.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Six simulated weeks of a server whose series come and go, whose files change, and which is killed
 * now and then. {@code -Dasap.days} and {@code -Dasap.series} make it longer and larger.
 */
class SoakTest {
  private static final long STEP = 300_000;
  private static final int STEPS_PER_DAY = 288;
  private static final long START = 1_700_006_400_000L;
  private static final int DAYS = Integer.getInteger("asap.days", 42);
  private static final int SERIES = Integer.getInteger("asap.series", 40);
  private static final String SUM = "sum by (job) (sum_over_time(x[%dd]))";

  /** It is in no file. */
  private static final String ASKED = "sum by (job) (sum_over_time(x{job=\"0\"}[2h]))";

  @TempDir Path folder;
  private Server server;

  @AfterEach
  void stop() {
    server.close();
  }

  private static int value(int place, int step) {
    return (place * 31 + step * 17) % 101;
  }

  /** A tenth of the series is replaced each day. */
  private static Samples steps(int after, int through) {
    Samples samples = new Samples();
    for (int place = 0; place < SERIES; place++) {
      for (int step = after + 1; step <= through; step++) {
        String pod = place + "-" + (step / STEPS_PER_DAY + place) / 10;
        samples.add(
            START + step * STEP, value(place, step), "x", "job", "" + place % 2, "pod", pod);
      }
    }
    return samples;
  }

  private static void check(Api api, String query, int step, int lateMillis, int length, int jobs)
      throws Exception {
    Map<String, Double> expected = new HashMap<>();
    for (int place = 0; place < SERIES; place++) {
      for (int at = Math.max(1, step - length + 1); at <= step && place % 2 < jobs; at++) {
        expected.merge("" + place % 2, (double) value(place, at), Double::sum);
      }
    }
    Map<String, Double> actual = new HashMap<>();
    api.query(query, START + step * STEP + lateMillis)
        .vector()
        .forEach((labels, sum) -> actual.put(labels.get("job").asText(), sum));
    assertThat(actual).as("%s on day %s", query, step / STEPS_PER_DAY).isEqualTo(expected);
  }

  private void writeWorkload(int variant) throws IOException {
    Files.writeString(
        folder.resolve("workload.yaml"),
        """
        statistics: {x: {series: %d, scrape_interval: 5m, distinct: {job: 2}}}
        queries:
          - {promql: '%s', any_time: true}
          - {promql: '%s', every: 1h}
          - {promql: 'max_over_time(x[%dh])', every: 1h}
        """
            .formatted(SERIES, SUM.formatted(7), SUM.formatted(3), 12 + 12 * variant));
  }

  private long diskBytes() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Test
  void memoryAndDiskStayFlatAndEveryAnswerIsRight() throws Exception {
    Random random = new Random(Long.getLong("asap.seed", 1));
    writeWorkload(0);
    server = new Server(folder);
    Api api = server.connect();
    List<Double> memory = new ArrayList<>();
    List<Double> disk = new ArrayList<>();
    for (int day = 0; day < DAYS; day++) {
      for (int half = 1; half <= 2; half++) {
        int step = day * STEPS_PER_DAY + half * STEPS_PER_DAY / 2;
        api.write(steps(step - STEPS_PER_DAY / 2, step));
        if (day % 7 == 5 && half == 1) {
          server.close();
          assertThat(server.messages()).doesNotContain("internal error");
          server = new Server(folder);
          api = server.connect();
        }
        check(api, SUM.formatted(7), step, random.nextInt((int) STEP), 7 * STEPS_PER_DAY, 2);
        check(api, SUM.formatted(3), step, 0, 3 * STEPS_PER_DAY, 2);
        check(api, ASKED, step, random.nextInt((int) STEP), 24, 1);
      }
      if (day % 3 == 2) {
        writeWorkload(day / 3 % 2 == 0 ? 1 : 0);
        assertThat(api.post("/-/reload").status()).isEqualTo(200);
      }
      memory.add(api.metric("asap_state_bytes"));
      disk.add((double) diskBytes());
    }
    // The first third fills the windows.
    for (List<Double> bytes : List.of(memory, disk)) {
      assertThat(Collections.max(bytes.subList(2 * DAYS / 3, DAYS)))
          .as("%s", bytes)
          .isLessThan(1.25 * Collections.max(bytes.subList(DAYS / 3, 2 * DAYS / 3)));
    }
  }
}
