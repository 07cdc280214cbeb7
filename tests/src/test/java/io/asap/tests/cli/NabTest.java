package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real server metrics, with their gaps and repeated times, against the functions' definitions. */
class NabTest {
  private static final long DAY = 86_400_000;

  @TempDir Path folder;
  private final Map<String, NavigableMap<Long, Double>> series = new TreeMap<>();
  private Path workload;

  @BeforeEach
  void readCorpus() throws IOException {
    String corpus = System.getProperty("asap.corpus");
    assumeTrue(corpus != null, "-Dasap.corpus is not set");
    StringBuilder yaml = new StringBuilder("data:\n");
    try (Stream<Path> files = Files.list(Path.of(corpus, "data", "nab").toAbsolutePath())) {
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString();
        yaml.append("  - {metric: nab, files: ['%s'], labels: {file: %s}}\n".formatted(file, name));
        NavigableMap<Long, Double> samples = series.computeIfAbsent(name, key -> new TreeMap<>());
        for (String line : Iterables.skip(Files.readAllLines(file), 1)) {
          String[] cells = line.split(",", -1);
          samples.putIfAbsent(
              Instant.parse(cells[0].replace(' ', 'T') + "Z").toEpochMilli(),
              Double.valueOf(cells[1]));
        }
      }
    }
    // A sample every five minutes is too few for a sketch to pay, so more are declared.
    yaml.append(
        """
        statistics: {nab: {scrape_interval: 100ms}}
        defaults: {every: 1h}
        queries:
          - {name: avg, promql: 'avg_over_time(nab[1d])'}
          - {name: max, promql: 'max_over_time(nab[1d])'}
          - {name: relative, promql: 'quantile_over_time(0.95, nab[1d])', accuracy: {relative: 0.01}}
          - {name: rank, promql: 'quantile_over_time(0.5, nab[1d])', accuracy: {rank: 0.02}}
        """);
    workload = Files.writeString(folder.resolve("nab.yaml"), yaml);
  }

  @Test
  void verifyPasses() {
    Asap asap = Asap.succeed("verify", workload);
    assertThat(asap.out()).contains("kll", "ddsketch", "Passed").doesNotContain("no rows");
    assertThat(asap.err()).contains("the first value is kept");
  }

  @Test
  void answersMatchTheDefinitions() throws IOException {
    int ranks = 0;
    int rankMisses = 0;
    for (JsonNode evaluation : Asap.succeed("run", workload, "--format", "json").json()) {
      long time = Instant.parse(evaluation.get("time").asText()).toEpochMilli();
      Map<String, double[]> windows = new TreeMap<>();
      series.forEach(
          (name, samples) ->
              windows.put(
                  name,
                  samples.subMap(time - DAY, false, time, true).values().stream()
                      .mapToDouble(v -> v)
                      .sorted()
                      .toArray()));
      windows.values().removeIf(values -> values.length == 0);
      assertThat(evaluation.get("rows").findValuesAsText("file"))
          .containsExactlyInAnyOrderElementsOf(windows.keySet());
      for (JsonNode row : evaluation.get("rows")) {
        double[] sorted = windows.get(row.at("/labels/file").asText());
        double value = row.get("val").asDouble();
        switch (evaluation.get("query").asText()) {
          case "avg" ->
              assertThat(value)
                  .isCloseTo(Arrays.stream(sorted).sum() / sorted.length, withinPercentage(1e-7));
          case "max" -> assertThat(value).isEqualTo(sorted[sorted.length - 1]);
          case "relative" ->
              assertThat(value).isCloseTo(quantile(sorted, 0.95), withinPercentage(1.000001));
          default -> {
            ranks++;
            double last = sorted.length - 1;
            rankMisses +=
                (sorted[(int) Math.floor(0.48 * last)] <= value
                        && value <= sorted[(int) Math.ceil(0.52 * last)])
                    ? 0
                    : 1;
          }
        }
      }
    }
    assertThat(ranks).isGreaterThan(5000);
    assertThat(rankMisses).isLessThanOrEqualTo(ranks / 100);
  }

  private static double quantile(double[] sorted, double fraction) {
    double position = fraction * (sorted.length - 1);
    double weight = position - Math.floor(position);
    return sorted[(int) Math.floor(position)] * (1 - weight)
        + sorted[(int) Math.ceil(position)] * weight;
  }
}
