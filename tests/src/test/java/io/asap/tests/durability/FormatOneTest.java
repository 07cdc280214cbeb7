package io.asap.tests.durability;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.math.PairedStatsAccumulator;
import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import io.asap.tests.Release;
import io.asap.tests.serve.Api;
import io.asap.tests.serve.Samples;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a data folder that the first release wrote, and that is never written again. It has 280
 * scrapes, 15 s apart: 260 in a checkpoint, and the rest in the log of a server that was killed.
 * Raw samples reach back 10 minutes, so older values can come only from the stored states.
 *
 * <p>Besides the {@linkplain #value regular samples}, {@code churn{job="gone"}} ends with scrape
 * 120, {@code ended} with 245, and {@code churn{job="new"}} begins with 270. Their values are the
 * scrape's number. A sample of {@code unplanned} was refused as too late just after scrape 250.
 */
class FormatOneTest {
  private static final long START = 1_700_000_040_000L;
  private static final int STORED = 280;
  private static final int PER_MINUTE = 4;
  private static final List<String> JOBS = List.of("api", "db");

  @TempDir Path folder;
  private Api api;

  private static double value(String metric, String job, int scrape) {
    int factor = job.equals("api") ? 1 : 3;
    return switch (metric) {
      case "counter" -> factor * (scrape % 100);
      case "gauge" -> job.equals("db") && scrape == 100 ? 2000 : factor * scrape / 8.0;
      default -> factor * (scrape * 37 % 101);
    };
  }

  private static long time(int scrape) {
    return START + 15_000L * scrape;
  }

  @Test
  void opensWithTheJarsOfTheArchive() throws Exception {
    String jars = Release.unpack(Release.platform(), folder).resolve("lib") + "/*";
    unpack("format-1", folder);
    try (Server server = new Server(folder, jars, List.of(), List.of("--data-dir=data"))) {
      api = server.connect();
      assertWhole(STORED);
      api.write(scrape(STORED + 1));
    }
  }

  @Test
  void opensWholeAndGoesOn() throws Exception {
    unpack("format-1", folder);
    int later = STORED + 2 * PER_MINUTE;
    try (Server server = new Server(folder)) {
      api = server.connect();
      assertWhole(STORED);
      for (int scrape = STORED + 1; scrape <= later; scrape++) {
        api.write(scrape(scrape));
      }
      assertWhole(later);
      server.process.destroy();
      server.process.waitFor();
    }
    try (Server server = new Server(folder)) {
      api = server.connect();
      assertWhole(later);
    }
  }

  private static Samples scrape(int scrape) {
    Samples samples = new Samples().add(time(scrape), scrape, "churn", "job", "new");
    for (String job : JOBS) {
      for (String metric :
          List.of("counter", "gauge", "spread", "level", "sparse", "held", "unplanned")) {
        samples.add(time(scrape), value(metric, job, scrape), metric, "job", job);
      }
      String edge = job.equals("api") ? "edge_in" : "edge_out";
      samples.add(time(scrape), value(edge, job, scrape), edge, "job", job, "tier", "edge");
    }
    return samples;
  }

  private void assertWhole(int now) throws Exception {
    assertRawSamples(now);
    assertExactStates(now);
    assertSketches(now);
    assertRawChains(now);
    assertKeptResults(now);
  }

  private void assertRawSamples(int now) throws Exception {
    check("sum_over_time(unplanned[10m])", now, "unplanned", now, 10, FormatOneTest::sum);
    check("sum_over_time(counter[7m])", now, "counter", now, 7, FormatOneTest::sum);
    check("sum_over_time(held[45m])", now, "held", now, 45, FormatOneTest::sum);
    check("avg_over_time(held[44m])", now - 1, "held", now - 1, 44, Stats::meanOf);
    assertThat(api.query("sum_over_time(unplanned[10m])", time(now)).body())
        .contains("may be incomplete");
    if (now == STORED) {
      assertThat(ask("last_over_time(ended[10m])", now)).isEqualTo(Map.of("api", 245.0));
      assertThat(ask("sum_over_time(ended[10m])", now)).isEqualTo(Map.of("api", 5 * 243.0));
    }
  }

  private void assertExactStates(int now) throws Exception {
    check("sum by (job) (sum_over_time(counter[1h]))", now, "counter", now, 60, FormatOneTest::sum);
    check("count_over_time(counter[1h])", now, "counter", now, 60, values -> values.length);
    check("resets(counter[1h])", now, "counter", now, 60, values -> 2);
    check("increase(counter[30m])", now, "counter", now, 30, FormatOneTest::increase);
    int earlier = now - 20 * PER_MINUTE;
    check("counter offset 20m", now, "counter", earlier, 5, values -> values[19]);
    check("last_over_time(counter[5m] offset 20m)", now, "counter", earlier, 5, it -> it[19]);
    check(
        "irate(counter[5m] offset 20m)",
        now,
        "counter",
        earlier,
        5,
        values -> rise(values[18], values[19]) / 15);
    check("max_over_time(gauge[1h])", now, "gauge", now, 60, values -> Stats.of(values).max());
    check(
        "stdvar_over_time(gauge[1h])",
        now,
        "gauge",
        now,
        60,
        values -> Stats.of(values).populationVariance());
    check("deriv(gauge[30m])", now, "gauge", now, 30, FormatOneTest::slope);
    assertThat(ask("sum_over_time(churn[1h])", now))
        .isEqualTo(
            Map.of(
                "gone", (double) IntStream.rangeClosed(now - 60 * PER_MINUTE + 1, 120).sum(),
                "new", (double) IntStream.rangeClosed(270, now).sum()));
  }

  private void assertSketches(int now) throws Exception {
    String median = "quantile_over_time(0.5, gauge[1h])";
    for (String job : JOBS) {
      assertThat(ask(median, now).get(job))
          .isCloseTo(percentile(50, window("gauge", job, now, 60)), withinPercentage(1));
      double[] spread = window("spread", job, now, 60);
      assertThat(ask("quantile_over_time(0.9, spread[1h])", now).get(job))
          .isBetween(percentile(85, spread), percentile(95, spread));
    }
    assertThat(api.query(median, time(now)).body())
        .as("one value of gauge broke the declared max")
        .containsPattern("\"warnings\".*max");
  }

  private void assertRawChains(int now) throws Exception {
    assertThat(ask("quantile_over_time(0.25, sparse{job='api'}[30m])", now))
        .isEqualTo(Map.of("api", percentile(25, window("sparse", "api", now, 30))));
    assertThat(ask("sum(sum_over_time({tier='edge'}[1h]))", now))
        .isEqualTo(Map.of("", 4 * sum(window("edge_in", "api", now, 60))));
  }

  /** The plan keeps rows for each of these, and also the states that the last two share. */
  private void assertKeptResults(int now) throws Exception {
    double peak = 0;
    for (int then = now - 40 * PER_MINUTE; then <= now; then += PER_MINUTE) {
      check("sum by (job) (max_over_time(level[2m]))", then, "level", then, 2, FormatOneTest::max);
      check("min_over_time(spread[2m])", then, "spread", then, 2, it -> Stats.of(it).min());
      check("max_over_time(spread[2m])", then, "spread", then, 2, FormatOneTest::max);
      peak = Math.max(peak, 4 * value("counter", "api", then));
    }
    assertThat(ask("max_over_time(sum(counter)[40m:1m])", now)).isEqualTo(Map.of("", peak));
  }

  /** Asserts that each job's answer is a function of its values in the minutes up to a scrape. */
  private void check(
      String query, int now, String metric, int end, int minutes, ToDoubleFunction<double[]> right)
      throws Exception {
    Map<String, Double> answer = ask(query, now);
    assertThat(answer).as("%s at scrape %d", query, now).containsOnlyKeys(JOBS);
    for (String job : JOBS) {
      assertThat(answer.get(job))
          .as("%s of %s at scrape %d", query, job, now)
          .isCloseTo(
              right.applyAsDouble(window(metric, job, end, minutes)), withinPercentage(1e-7));
    }
  }

  private Map<String, Double> ask(String query, int scrape) throws Exception {
    return api.query(query, time(scrape)).vector().entrySet().stream()
        .collect(toMap(row -> row.getKey().path("job").asText(), Map.Entry::getValue));
  }

  private static double[] window(String metric, String job, int end, int minutes) {
    return IntStream.rangeClosed(end - minutes * PER_MINUTE + 1, end)
        .mapToDouble(scrape -> value(metric, job, scrape))
        .toArray();
  }

  private static double sum(double[] values) {
    return DoubleStream.of(values).sum();
  }

  private static double max(double[] values) {
    return Stats.of(values).max();
  }

  private static double percentile(int percent, double[] values) {
    return Quantiles.percentiles().index(percent).compute(values);
  }

  private static double rise(double from, double to) {
    return to < from ? to : to - from;
  }

  /** The range is one interval longer than its samples span, and is extrapolated to. */
  private static double increase(double[] values) {
    double rises =
        IntStream.range(1, values.length).mapToDouble(i -> rise(values[i - 1], values[i])).sum();
    return rises * values.length / (values.length - 1);
  }

  private static double slope(double[] values) {
    PairedStatsAccumulator points = new PairedStatsAccumulator();
    IntStream.range(0, values.length).forEach(i -> points.add(15.0 * i, values[i]));
    return points.leastSquaresFit().slope();
  }

  /** Puts a workload and the data folder that the first release wrote for it in a folder. */
  static void unpack(String name, Path folder) throws IOException {
    try (InputStream workload = FormatOneTest.class.getResourceAsStream(name + ".yaml");
        ZipInputStream zip =
            new ZipInputStream(FormatOneTest.class.getResourceAsStream(name + ".zip"))) {
      Files.copy(workload, folder.resolve("workload.yaml"));
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        if (entry.isDirectory()) {
          Files.createDirectories(file);
        } else {
          Files.copy(zip, file);
        }
      }
    }
  }
}
