package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The read routes, on three hours of samples. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class QueriesTest {
  private static final long END = 1_700_010_840_000L;
  private static final String RATE = "sum by (job) (rate(requests[5m]))";
  private static final String P99 = "quantile_over_time(0.99, latency[2h])";
  private static final String AWKWARD = "a \"b\" \\ \n\t<script>&amp; é 😀";

  private final List<Double> latencies = new ArrayList<>();
  private Served asap;
  private Path workload;

  @BeforeAll
  void load(@TempDir Path folder) throws Exception {
    asap =
        new Served(
            folder,
            """
            deployment: {raw_retention: 30m, objective: latency}
            statistics: {latency: {series: 100, scrape_interval: 100ms}}
            defaults: {accuracy: {relative: 0.02}}
            queries:
              - {name: <b>, promql: '%s', history: 1h, accuracy: exact}
              - {promql: '%s', accuracy: {relative: 0.01}}
              - {promql: 'max_over_time(sparse[2m])', history: 20m, any_time: true, accuracy: exact}
            """
                .formatted(RATE, P99),
            "--max-points",
            5000,
            "--max-series",
            1000);
    workload = folder.resolve("workload.yaml");
    Random random = new Random(1);
    for (long start = END - 10_800_000; start < END; start += 600_000) {
      Samples samples = new Samples();
      for (long time = start + 137; time < start + 600_000; time += 15_000) {
        samples.add(time, time / 500.0, "requests", "job", "api", "instance", "1");
        samples.add(time, time / 1000.0, "requests", "job", "api", "instance", "2");
        latencies.add(Math.exp(random.nextGaussian()));
        samples.add(time, Iterables.getLast(latencies), "latency");
        samples.add(time, 1, "other", "note", AWKWARD, "a_b.c", "dotted");
        if (random.nextInt(10) == 0) {
          samples.add(time, random.nextInt(100), "sparse", "id", "" + random.nextInt(4));
        }
      }
      asap.write(samples);
    }
  }

  @AfterAll
  void stop() throws InterruptedException {
    asap.close();
  }

  @Test
  void eachPathIsNamedAndAnApproximationStatesItsGuarantee() throws Exception {
    Api.Result rate = asap.query("sum(rate(requests[300s])) by (job)", END);
    assertThat(rate.path()).isEqualTo("plan");
    assertThat(rate.value()).isCloseTo(3, within(1e-6));
    assertThat(rate.json().has("infos")).isFalse();

    Api.Result planned = asap.query(P99, END);
    assertThat(planned.path()).isEqualTo("plan");
    assertThat(planned.json().at("/infos/0").asText()).contains("relative");

    List<Double> sorted =
        latencies.subList(latencies.size() - 480, latencies.size()).stream().sorted().toList();
    Api.Result median = asap.query("quantile_over_time(0.5, latency[2h])", END);
    assertThat(median.path()).isEqualTo("states");
    assertThat(median.value())
        .isCloseTo((sorted.get(239) + sorted.get(240)) / 2, withinPercentage(2));

    Api.Result raw = asap.query("count_over_time(other[10m])", END - 1234);
    assertThat(raw.path()).isEqualTo("raw");
    assertThat(raw.value()).isEqualTo(40);
    assertThat(asap.metric("asap_answers_total{path=\"states\"}")).isPositive();
  }

  /** A text that ends in a comment is always parsed. */
  @Test
  void aTextThatDiffersFromAnEarlierOneOnlyInItsValuesIsAnsweredAsIfParsed() throws Exception {
    List<String> values =
        List.of(
            "1", "2", "", ".*", "(1|2)", "(", "a\\\\.b", "\\x31", "\\\"", "é", "start()", "\\d");
    Random random = new Random(1);
    Set<String> replies = new HashSet<>();
    for (String panel :
        List.of(
            "requests{instance=\"%s\", job=~\"%s|api\"}",
            "sum(rate(requests{instance=~\"%s\"}[5m])) / sum(requests{ instance != \"%s\" })",
            "requests{instance=~\"%s\"} * requests{instance=~\"%s\"}",
            "requests{instance!~\"%s\", instance!~\"%s\"} offset 1m",
            "count({instance=~\"%s\"}) or{instance=\"%s\"}",
            "count({__name__=\"requests\", instance=~\"%s\", \"job\"!=\"%s\"})",
            "absent(requests{job=\"%s\", instance=\"%s\"})",
            "label_replace(requests{instance=~\"%s\"}, \"a\", \"%s\", \"job\", \".*\")",
            "max_over_time(requests{instance=~\"%s\"}[4m:1m]) + on () group_left " + RATE)) {
      for (int i = 0; i < 25; i++) {
        String text =
            panel.formatted(
                values.get(random.nextInt(values.size())),
                values.get(random.nextInt(values.size())));
        Api.Result given = asap.range(text, END - 120_000, END, 60_000);
        Api.Result parsed = asap.range(text + " # ", END - 120_000, END, 60_000);
        assertThat(given).as(text).isEqualTo(parsed);
        replies.add(given.body());
      }
    }
    assertThat(replies).hasSizeGreaterThan(50);
  }

  @Test
  void aWindowThatLostSamplesIsRefused() throws Exception {
    for (Api.Result result :
        List.of(
            asap.query("count_over_time(other[2h])", END),
            asap.range(RATE, END - 9_000_000, END, 60_000))) {
      assertThat(result.status()).isEqualTo(422);
      assertThat(result.json().get("error").asText()).contains("only after");
    }
  }

  @Test
  void aRangeEqualsTheInstantsAtItsSteps() throws Exception {
    for (String query : List.of(RATE, "max_over_time(sparse[2m])", "sparse", "vector(time())")) {
      for (long[] range : new long[][] {{END - 900_000, 60_000}, {END - 887_654, 41_003}}) {
        Map<Long, Map<JsonNode, Double>> steps = new HashMap<>();
        for (JsonNode series : asap.range(query, range[0], END, range[1]).data().get("result")) {
          for (JsonNode point : series.get("values")) {
            steps
                .computeIfAbsent(
                    Math.round(1000 * point.get(0).asDouble()), time -> new HashMap<>())
                .put(series.get("metric"), Double.valueOf(point.get(1).asText()));
          }
        }
        assertThat(steps).isNotEmpty();
        for (long time = range[0]; time <= END; time += range[1]) {
          assertThat(Objects.requireNonNullElse(steps.remove(time), Map.<JsonNode, Double>of()))
              .as("%s at %s", query, time)
              .isEqualTo(asap.query(query, time).vector());
        }
        assertThat(steps).isEmpty();
      }
    }
  }

  @Test
  void everyTypeOfResultHasPrometheusForm() throws Exception {
    assertThat(asap.get("/api/v1/query", "query", "1+1", "time", "4").body())
        .isEqualTo(
            "{\"status\":\"success\",\"data\":{\"resultType\":\"scalar\",\"result\":[4,\"2\"]}}");
    assertThat(asap.query("'a'", -1050).body()).contains("\"string\",\"result\":[-1.050,\"a\"]");
    assertThat(
            asap.post("/api/v1/query", "query", "time()", "time", "1970-01-01T01:00:01+01:00")
                .body())
        .contains("[1,\"1\"]");
    for (String number :
        List.of("0", "-0", "0.1", "12345678.5", "0.000001", "1.5e-07", "1e+21", "NaN", "-Inf")) {
      assertThat(asap.query(number, 0).data().at("/result/1").asText()).isEqualTo(number);
    }
    assertThat(asap.query("other[30s]", END).body())
        .contains("[[1700010810.137,\"1\"],[1700010825.137,\"1\"]]");
    JsonNode pinned = asap.range("timestamp(other @ start())", END - 60_000, END, 60_000).data();
    assertThat(pinned.at("/result/0/values/1/1").asText()).isEqualTo("1700010765.137");
  }

  @Test
  void labelValuesComeBackUnchangedAndThePlanIsEscaped() throws Exception {
    assertThat(asap.query("other", END).data().at("/result/0/metric/note").asText())
        .isEqualTo(AWKWARD);
    assertThat(asap.get("/api/v1/label/note/values").data().get(0).asText()).isEqualTo(AWKWARD);
    String selector = "{note=" + Api.JSON.writeValueAsString(AWKWARD) + "}";
    assertThat(asap.post("/api/v1/series", "match[]", selector).data().findValuesAsText("note"))
        .containsExactly(AWKWARD);
  }

  @Test
  void thePageGetsThePlanThatTheCommandShows() throws Exception {
    String plan = asap.pageData();

    assertThat(Asap.succeed("plan", workload, "--format", "html").out())
        .contains(">" + plan.replace("<", "\\u003c") + "</script>")
        .doesNotContain("<b>");
  }

  @Test
  void labelRoutesFollowSelectorsTimesAndLimits() throws Exception {
    assertThat(asap.get("/api/v1/labels", "match[]", "{job=~'a.*'}").data())
        .hasToString("[\"__name__\",\"instance\",\"job\"]");
    assertThat(asap.get("/api/v1/labels", "start", Api.seconds(END + 1)).data()).isEmpty();
    assertThat(asap.get("/api/v1/label/U__a__b_2e_c/values").data()).hasToString("[\"dotted\"]");
    Api.Result first = asap.get("/api/v1/label/__name__/values", "limit", "1");
    assertThat(first.data()).hasToString("[\"latency\"]");
    assertThat(first.json().get("warnings")).hasSize(1);
    assertThat(asap.get("/api/v1/status/buildinfo").data().has("version")).isTrue();
    assertThat(asap.get("/api/v1/rules").data()).hasToString("{\"groups\":[]}");
  }

  @Test
  void faultyAndExcessiveQueriesGetTheirReason() throws Exception {
    refused(asap.query("sum(", END), 400, "line 1, column 5");
    refused(asap.get("/api/v1/query", "query", "1", "time", "noon"), 400, "time");
    refused(asap.query("1", Long.MAX_VALUE), 400, "time");
    refused(asap.range("1", 0, END, 1000), 400, "11,000");
    refused(asap.range("1", 0, 1, 0), 400, "step");
    refused(asap.range("other[1m]", 0, 1, 1), 400, "range vector");
    refused(asap.range("1", 0, 6000, 1), 422, "--max-points");
    refused(asap.query("vector(1)[100d:1s]", END), 422, "rows; ask for fewer");
    refused(asap.query("requests + on (job) requests", END), 422, "");
    refused(asap.get("/api/v1/series", "match[]", "sum(x)"), 400, "selector");
    refused(asap.get("/api/v1/nothing"), 404, "no route");
    String slow = "count_over_time(sum(rate(requests[10m]))[10m:1ms])";
    refused(
        asap.post("/api/v1/query", "query", slow, "time", Api.seconds(END), "timeout", "50ms"),
        503,
        "50ms");
    assertThat(asap.query(RATE, END).value()).isCloseTo(3, within(1e-6));
  }

  @Test
  void aSubqueryIsLimitedByWhatItHoldsAndNotByItsSteps(@TempDir Path folder) throws Exception {
    try (Served exact =
        new Served(folder, "queries: [{promql: x}]", "--max-points", 1000, "--max-series", 1000)) {
      exact.write(new Samples().add(END - 240_000, 1, "x"));
      refused(exact.query("quantile_over_time(0.5, x[4m:1ms])", END), 422, "ask for");
      refused(exact.query("quantile_over_time(0.5, vector(time())[2d:1s])", END), 422, "ask for");
      String shared = "quantile_over_time(0.5, x[4m:1ms]) + rate(x[4m:1ms])";
      refused(exact.query(shared, END), 422, "ask for");
      assertThat(exact.query("quantile_over_time(0.5, x[4m:1s])", END).value()).isEqualTo(1);
      assertThat(exact.query("count_over_time(x[4m:1ms])", END).value()).isEqualTo(240_000);
      String streamed = "count_over_time(x[4m:1ms]) + sum(max_over_time(x[4m:1ms]))";
      assertThat(exact.query(streamed, END).value()).isEqualTo(240_001);
    }
  }

  private static void refused(Api.Result result, int status, String reason) throws IOException {
    assertThat(result.status()).as(result.body()).isEqualTo(status);
    assertThat(result.json().get("error").asText()).contains(reason);
  }
}
