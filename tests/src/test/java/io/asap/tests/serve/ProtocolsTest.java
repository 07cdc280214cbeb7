package io.asap.tests.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xerial.snappy.Snappy;

/** Corners of Prometheus's protocols, on a server with no upstream. */
class ProtocolsTest {
  private static final long T = 1_700_000_040_000L;
  private static final String VERSION_2 =
      "application/x-protobuf;proto=io.prometheus.write.v2.Request";

  @TempDir static Path folder;
  private static Served asap;

  @BeforeAll
  static void start() throws Exception {
    asap = new Served(folder, "deployment: {evaluation_interval: 15s, lookback: 1m}", "--no-learn");
  }

  @AfterAll
  static void stop() throws InterruptedException {
    asap.close();
  }

  @Test
  void remoteWrite2IsTakenAndCounted() throws Exception {
    String longValue = "é".repeat(200);
    Samples samples =
        new Samples()
            .add(T, 1, "two", "a", longValue)
            .add(T, 2, "two", "a", "b")
            .add(T + 1, 3, "two", "a", "b");
    HttpResponse<String> reply =
        HttpClient.newHttpClient()
            .send(
                asap.writing(samples.writeRequest2()).setHeader("Content-Type", VERSION_2).build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(reply.statusCode()).isEqualTo(204);
    assertThat(reply.headers().firstValue("X-Prometheus-Remote-Write-Samples-Written"))
        .hasValue("3");
    asap.write(samples);
    assertThat(asap.query("count(two)", T + 1).value()).isEqualTo(2);
    assertThat(asap.query("sum_over_time(two{a='b'}[1m])", T + 1).value()).isEqualTo(5);
    assertThat(asap.query("two{a='%s'}".formatted(longValue), T).value()).isEqualTo(1);

    // One series, whose label is the symbols 1 and 2 of none.
    byte[] dangling = Snappy.compress(new byte[] {0x2a, 4, 0x0a, 2, 1, 2});
    assertThat(asap.send(asap.writing(dangling).setHeader("Content-Type", VERSION_2)).body())
        .contains("symbol that is not there");
  }

  @Test
  void aQueryOfNativeHistogramsIsAnErrorAndNotEmpty() throws Exception {
    assertThat(asap.send(asap.writing(Samples.histogram("lat", T))).body())
        .contains("native histograms");
    for (String query :
        List.of("histogram_quantile(0.9, sum(rate(lat[5m])))", "count({__name__=~'l.t'})")) {
      Api.Result result = asap.query(query, T + 1000);
      assertThat(result.status()).isEqualTo(422);
      assertThat(result.body()).contains("has native histograms");
    }
    assertThat(asap.query("lat", T - 1).vector()).isEmpty();
  }

  @Test
  void theDeploymentSetsTheLookbackAndTheStepOfASubquery() throws Exception {
    Samples samples = new Samples();
    LongStream.range(0, 50).forEach(i -> samples.add(T - 15_000 * (49 - i), 1, "beat"));
    asap.write(samples);
    assertThat(asap.query("count_over_time(beat[10m:])", T).value()).isEqualTo(40);
    assertThat(asap.query("beat", T + 61_000).vector()).isEmpty();
    assertThat(
            asap.get(
                    "/api/v1/query",
                    "query",
                    "beat",
                    "time",
                    Api.seconds(T + 59_000),
                    "lookback_delta",
                    "0")
                .value())
        .isEqualTo(1);
    assertThat(
            asap.get(
                    "/api/v1/query_range",
                    "query",
                    "1",
                    "start",
                    "0",
                    "end",
                    "172800",
                    "step",
                    "1d")
                .points())
        .hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "t * 2; 'a'",
        "t + t; 'a'",
        "abs(t); 'a'",
        "max_over_time(t[1m]); 'a'",
        "t > 0; '__name__ __type__ __unit__ a'",
        "sum without (a) (t); '__type__ __unit__'"
      })
  void theTypeAndTheUnitGoWithTheName(String query, String labels) throws Exception {
    asap.write(new Samples().add(T, 1, "t", "__type__", "gauge", "__unit__", "bytes", "a", "b"));
    assertThat(asap.query(query, T).data().at("/result/0/metric").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder(labels.split(" ", -1));
  }

  @Test
  void aChoiceOfAllMayListThousandsOfValues() throws Exception {
    asap.write(
        new Samples()
            .add(T, 1, "pods", "pod", "pod-of-some-deployment.4999")
            .add(T, 1, "pods", "pod", "other"));
    String selector =
        IntStream.range(0, 5000)
            .mapToObj(i -> "pod-of-some-deployment\\\\." + i)
            .collect(joining("|", "pods{pod=~\"(", ")\"}"));
    assertThat(asap.post("/api/v1/series", "match[]", selector).data()).hasSize(1);
    assertThat(asap.query("count(" + selector + ")", T).value()).isEqualTo(1);
  }

  @Test
  void aLateSampleCastsDoubtOnItsOwnSeriesAlone() throws Exception {
    asap.write(new Samples().add(T, 1, "late", "a", "1").add(T, 1, "late", "a", "2"));
    assertThat(asap.offer(new Samples().add(T - 615_000, 1, "late", "a", "1")).status())
        .isEqualTo(400);
    assertThat(asap.query("count_over_time(late[1h])", T).warnings()).contains("may be incomplete");
    assertThat(asap.query("count_over_time(late{a='2'}[1h])", T).warnings()).isEmpty();
    assertThat(asap.query("count_over_time(other[1h])", T).warnings()).isEmpty();
  }

  @Test
  void twoSendersWithTheSameLabelsCountOnceIfTheirAddressesDiffer() throws Exception {
    for (int i = 0; i < 20; i++) {
      asap.write(new Samples().add(T - 300_000 + 15_000L * i, 5000 + 150 * i, "pair"));
      byte[] second =
          new Samples().add(T - 296_000 + 15_000L * i, 4990 + 150 * i, "pair").writeRequest();
      assertThat(asap.send(asap.writing(second).header("X-Forwarded-For", "replica-b")).status())
          .isEqualTo(204);
    }
    assertThat(asap.query("rate(pair[4m])", T - 15_000).value()).isCloseTo(10, within(1e-9));
  }

  @Test
  void theSecondSenderOfACounterFromOneAddressIsRefusedWithTheCure() throws Exception {
    Api.Result last = null;
    for (int i = 0; i < 20; i++) {
      asap.write(new Samples().add(T - 300_000 + 15_000L * i, 5000 + 150 * i, "pair_total"));
      last = asap.offer(new Samples().add(T - 296_000 + 15_000L * i, 4990 + 150 * i, "pair_total"));
    }
    assertThat(last.body()).contains("--replica-label");
    assertThat(asap.query("rate(pair_total[4m])", T - 15_000).value()).isCloseTo(10, within(1e-9));
    assertThat(asap.query("rate(pair_total[6m])", T).warnings()).contains("may be incomplete");
  }

  @Test
  void aRawAnswerSaysWhyAndIsMeasured() throws Exception {
    assertThat(asap.query("anything", T).reason()).isEqualTo("the plan has no such query");
    assertThat(asap.metric("asap_answer_duration_seconds_count{path=\"raw\"}")).isPositive();
    assertThat(asap.metric("asap_heap_used_bytes"))
        .isBetween(1.0, asap.metric("asap_heap_max_bytes"));
  }

  @Test
  void theAlertRulesAreValidAndReadMetricsThatThereAre() throws Exception {
    Path rules = Path.of(System.getProperty("asap.root"), "examples/asap.rules.yaml");
    Process check =
        new ProcessBuilder(Peer.program("promtool"), "check", "rules", rules.toString()).start();
    assertThat(check.waitFor()).isZero();
    try (Served beside = new Served(folder, "", "--upstream", asap.url())) {
      String metrics = beside.get("/metrics").body();
      assertThat(Pattern.compile("asap_\\w+").matcher(Files.readString(rules)).results())
          .isNotEmpty()
          .allSatisfy(name -> assertThat(metrics).contains("\n" + name.group()));
    }
  }
}
