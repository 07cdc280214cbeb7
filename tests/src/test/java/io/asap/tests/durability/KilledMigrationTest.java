package io.asap.tests.durability;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.serve.Api;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills the server at each step of moving a folder of the first release to sealed chunks. That has
 * 30 hours of two metrics, a sample a minute, the last hour in its log. A day of {@code summed} is
 * held by windows alone, and a day of {@code held} as raw samples too.
 */
class KilledMigrationTest {
  private static final long START = 1_700_000_400_000L;
  private static final int STORED = 1800;
  private static final int SERIES = 4;

  /** A call of a method of the data folder. */
  private record Step(String type, String method, int call) {}

  @TempDir Path folder;

  private static double value(int series, int minute) {
    return (37 * minute + 11 * series) % 101;
  }

  private static long time(int minute) {
    return START + 60_000L * minute;
  }

  @Test
  void allHistoryIsThereWhereverItStops() throws Exception {
    FormatOneTest.unpack("format-1-day", folder);
    killAt(new Step("ChunkTable", "write", 100));
    killAt(new Step("Format", "upgrade", 1));
    assertThat(folder.resolve("data/FORMAT")).content().contains("format 1");
    killAt(new Step("StoredCheckpoint", "commit", 1));
    killAt(new Step("RecordLog", "dropBefore", 2));
    try (Server server = new Server(folder)) {
      Api api = server.connect();
      assertSums(api, "summed", "1d", 1440);
      assertSums(api, "held", "1d", 1440);
      assertSums(api, "held", "1433m", 1433);
    }
    assertThat(folder.resolve("data/FORMAT")).content().contains("format 2");
  }

  @SuppressWarnings("resource") // The debugger's connection ends with the server.
  private void killAt(Step step) throws Exception {
    try (Server server =
        new Server(folder, List.of(Debugger.WAITING_OPTION), List.of("--data-dir=data"))) {
      Future<?> reached =
          new Debugger(server).runTo("io.asap.store." + step.type, step.method, step.call);
      reached.get(2, TimeUnit.MINUTES);
    }
  }

  private static void assertSums(Api api, String metric, String range, int minutes)
      throws Exception {
    String query = "sum_over_time(%s[%s])".formatted(metric, range);
    Map<Integer, Double> answer =
        api.query(query, time(STORED)).vector().entrySet().stream()
            .collect(toMap(row -> row.getKey().get("id").asInt(), Map.Entry::getValue));
    assertThat(answer).as(query).hasSize(SERIES);
    answer.forEach(
        (series, sum) ->
            assertThat(sum)
                .as(query)
                .isEqualTo(
                    IntStream.range(0, minutes)
                        .mapToDouble(ago -> value(series, STORED - ago))
                        .sum()));
  }
}
