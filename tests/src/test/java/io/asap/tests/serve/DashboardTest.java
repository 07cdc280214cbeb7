package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A dashboard as Grafana sends it to a server that has its file and no settings. */
class DashboardTest {
  private static final long END = 1_700_010_840_000L;
  private static final long HOUR = 3_600_000;

  private static final String DASHBOARD =
      """
      {"title": "d", "time": {"from": "now-15m", "to": "now"},
       "templating": {"list": [{"name": "job", "type": "query", "multi": true, "current": {"value": ["a"]}}]},
       "panels": [{"type": "timeseries", "title": "p",
                   "targets": [{"expr": "sum by (job) (rate(x{job=~\\"$job\\"}[$__rate_interval]))"}]}]}
      """;

  /** Job {@code a} counts one a second, {@code b} two, and {@code c} three. */
  private static Samples counters(long from, long to) {
    Samples samples = new Samples();
    for (long time = from + 137; time < to; time += 15_000) {
      for (int job = 0; job < 3; job++) {
        samples.add(time, (job + 1) * time / 1000.0, "x", "job", "abc".substring(job, job + 1));
      }
    }
    return samples;
  }

  @Test
  void anyChoiceStepAndZoomOfAPanelIsServedFromThePlan(@TempDir Path folder) throws Exception {
    try (Served asap = new Served(folder, DASHBOARD)) {
      asap.write(counters(END - 3 * HOUR, END));
      for (int refresh = 0; refresh < 3; refresh++) {
        long now = END + refresh * 120_000L;
        for (String range : List.of("1m0s", "2m15s")) {
          for (long step : new long[] {15_000, 120_000}) {
            for (Map.Entry<String, String> choice :
                Map.of("=~\"(a|b)\"", "ab", "=\"c\"", "c", "=~\".*\"", "abc").entrySet()) {
              Api.Result graph =
                  asap.range(
                      "sum by (job) (rate(x{job" + choice.getKey() + "}[" + range + "]))",
                      now - 2 * HOUR,
                      now,
                      step);
              assertThat(graph.path()).isEqualTo("plan");
              assertGraph(graph.data().get("result"), choice.getValue(), now - 2 * HOUR, step);
            }
          }
        }
        asap.write(counters(now, now + 120_000));
      }
      assertThat(asap.query("sum by (job) (rate(x{instance=\"1\"}[1m]))", END).path())
          .isEqualTo("raw");
    }
  }

  private static void assertGraph(JsonNode series, String jobs, long start, long step) {
    assertThat(String.join("", series.findValuesAsText("job"))).isEqualTo(jobs);
    for (JsonNode one : series) {
      double rate = 1 + "abc".indexOf(one.at("/metric/job").asText());
      assertThat(one.get("values").size()).isEqualTo(2 * HOUR / step + 1);
      long time = start;
      for (JsonNode point : one.get("values")) {
        assertThat(1000 * point.get(0).asLong()).isEqualTo(time);
        assertThat(Double.parseDouble(point.get(1).asText())).isCloseTo(rate, within(1e-6));
        time += step;
      }
    }
  }

  @Test
  void aRefreshedGraphShowsLateSamplesGapsAndEveryKindOfNumber(@TempDir Path folder)
      throws Exception {
    Random random = new Random(1);
    NavigableMap<Long, Double> written = new TreeMap<>();
    try (Served asap = new Served(folder, "queries: [{promql: x}]")) {
      for (long now = END; now < END + 150_000; now += 1000) {
        long time = now - 1000L * (random.nextInt(4) == 0 ? random.nextInt(20) : 0);
        double value =
            random.nextBoolean()
                ? random.nextGaussian() * Math.pow(10, random.nextInt(40) - 14)
                : random.nextInt(9) * Math.pow(10, random.nextInt(30) - 8);
        if (written.putIfAbsent(time, value) == null) {
          asap.write(new Samples().add(time, value, "x"));
        }
        Map<Long, Double> shown = new TreeMap<>();
        for (JsonNode point :
            asap.range("last_over_time(x[1ms])", now - 30_000, now, 1000)
                .data()
                .at("/result/0/values")) {
          shown.put(1000 * point.get(0).asLong(), Double.valueOf(point.get(1).asText()));
          assertThat(point.get(1).asText()).matches("-?(0|[1-9]\\d*)(\\.\\d*[1-9])?(e[-+]\\d\\d)?");
        }
        assertThat(shown).isEqualTo(written.tailMap(now - 30_000));
      }
    }
  }

  @Test
  void whatDistinctQueriesHoldIsCounted(@TempDir Path folder) throws Exception {
    try (Served asap = new Served(folder, "queries: [{promql: x}]")) {
      Samples samples = new Samples();
      IntStream.range(0, 2000).forEach(pod -> samples.add(END, pod, "x", "pod", "pod-" + pod));
      asap.write(samples);
      double before = asap.metric("asap_cache_bytes");

      for (int factor = 2; factor < 12; factor++) {
        assertThat(asap.query("x * " + factor, END).vector()).hasSize(2000);
      }

      assertThat(asap.metric("asap_cache_bytes") - before)
          .isBetween(10 * 2000 * 100.0, 10 * 2000 * 400.0);
    }
  }
}
