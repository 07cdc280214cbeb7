package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.asap.cli.Main;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.Snappy;

/** Remote write, and the guards around it. */
class WritesTest {
  private static final long T = 1_700_000_040_000L;
  private static final String COUNT = "sum(count_over_time(x[1h]))";
  private static final String WORKLOAD =
      "{deployment: {lateness: 5m}, queries: [{promql: '" + COUNT + "', any_time: true}]}";

  @TempDir Path folder;

  private static Samples every15s(long from, int count, String... labels) {
    Samples samples = new Samples();
    for (int i = 0; i < count; i++) {
      samples.add(from + 15_000L * i, i, "x", labels);
    }
    return samples;
  }

  @Test
  void aBatchSentTwiceCountsOnceAndARefusalKeepsTheRest() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD)) {
      asap.write(every15s(T, 10, "s", "a"));
      asap.write(every15s(T, 10, "s", "a"));
      asap.write(new Samples().add(T + 1_200_000, 1, "x", "s", "a"));
      // A shard that lags is not late.
      asap.write(every15s(T, 10, "s", "b"));
      Api.Result result =
          asap.offer(
              new Samples()
                  .add(T + 1, 1, "x", "s", "a")
                  .add(T + 1_200_000, 2, "x", "s", "a")
                  .add(T + 1_100_000, 3, "x", "s", "a")
                  .add(System.currentTimeMillis() + 86_400_000, 4, "x", "s", "c")
                  .add(Long.MIN_VALUE, 4, "x", "s", "c")
                  .add(T, 5, "")
                  .add(T + 5, 6, "x", "s", "d"));
      assertThat(result.status()).isEqualTo(400);
      assertThat(result.body()).contains("too late", "conflicting", "ahead", "metric name");
      assertThat(asap.query(COUNT, T + 1_200_000).value()).isEqualTo(23);
      for (var count :
          Map.of("taken", 23, "duplicate", 10, "too_late", 2, "conflicting", 1, "in_the_future", 1)
              .entrySet()) {
        assertThat(asap.metric("asap_samples_total{outcome=\"" + count.getKey() + "\"}"))
            .as(count.getKey())
            .isEqualTo((double) count.getValue());
      }
      assertThat(asap.metric("asap_state_bytes")).isPositive();
    }
  }

  @Test
  void historyThatCameTooLateIsNotReadAsEmpty() throws Exception {
    long end = T + 7_200_000;
    try (Served asap =
        new Served(folder, WORKLOAD.replace("lateness", "raw_retention: 1m, lateness"))) {
      asap.write(new Samples().add(end, 1, "ahead"));
      assertThat(asap.offer(every15s(T + 15_000, 480)).status()).isEqualTo(400);
      assertThat(asap.query(COUNT, end).value()).isEqualTo(240);
      assertThat(asap.query(COUNT, end - 1_800_000).status()).isEqualTo(422);
      assertThat(asap.query("count_over_time(x[2h])", end).status()).isEqualTo(422);
    }
  }

  @Test
  void aSendersBacklogIsTakenAndMendsTheGraph() throws Exception {
    String graph = "sum(count_over_time(x[1m]))";
    long end = T + 3_600_000;
    try (Served asap = new Served(folder, "queries: [{promql: '" + graph + "', history: 2h}]")) {
      for (int minute = 0; minute < 60; minute++) {
        asap.write(every15s(T + 60_000L * minute + 15_000, 4, "s", "steady"));
        if (minute < 30) {
          asap.write(every15s(T + 60_000L * minute + 15_000, 4, "s", "cut off"));
        }
      }
      assertThat(asap.range(graph, T + 60_000, end, 60_000).body()).contains("\"4\"");
      for (int minute = 30; minute < 60; minute++) {
        asap.write(every15s(T + 60_000L * minute + 15_000, 4, "s", "cut off"));
      }
      Api.Result whole = asap.range(graph, T + 60_000, end, 60_000);
      assertThat(whole.data().at("/result/0/values"))
          .hasSize(60)
          .allMatch(point -> point.get(1).asText().equals("8"));
      assertThat(whole.json().has("warnings")).isFalse();
    }
  }

  @Test
  void aStaleMarkerEndsASeriesAndAnOrdinaryNanDoesNot() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD)) {
      asap.write(every15s(T, 2, "s", "a").add(T + 30_000, Samples.STALE, "x", "s", "a"));
      asap.write(new Samples().add(T + 30_000, Double.NaN, "x", "s", "b"));
      assertThat(asap.query("x", T + 29_999).value()).isEqualTo(1);
      assertThat(asap.query("x", T + 30_000).value()).isNaN();
    }
  }

  @Test
  void faultyRequestsChangeNothingAndLeaveItServing() throws Exception {
    try (Served asap =
        new Served(folder, WORKLOAD, "--max-body", "4KiB", "--max-decompressed", "16KiB")) {
      byte[] good = every15s(T, 10).writeRequest();
      byte[] plain = Snappy.uncompress(good);
      for (int length = 1; length < good.length; length += 7) {
        assertThat(asap.send(asap.writing(Arrays.copyOf(good, length))).status()).isEqualTo(400);
        assertThat(asap.send(asap.writing(Snappy.compress(Arrays.copyOf(plain, length)))).status())
            .isEqualTo(400);
      }
      assertThat(asap.send(asap.writing(new byte[0])).status()).isEqualTo(400);
      assertThat(asap.send(asap.writing(new byte[5000])).status()).isEqualTo(413);
      assertThat(asap.send(asap.writing(Snappy.compress(new byte[20_000]))).status())
          .isEqualTo(413);
      assertThat(asap.send(asap.writing(new byte[20_000_000])).status()).isEqualTo(413);
      HttpRequest.BodyPublisher chunked =
          HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[5000]));
      assertThat(asap.send(asap.writing(good).POST(chunked)).status()).isEqualTo(413);
      String version3 = "application/x-protobuf;proto=io.prometheus.write.v3.Request";
      assertThat(asap.send(asap.writing(good).setHeader("Content-Type", version3)).status())
          .isEqualTo(415);
      assertThat(asap.get("/api/v1/write").status()).isEqualTo(405);
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), asap.port)) {
        String cut = "POST /api/v1/write HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\nabc";
        socket.getOutputStream().write(cut.getBytes(StandardCharsets.UTF_8));
        socket.shutdownOutput();
        assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
            .startsWith("HTTP/1.1 503");
      }
      byte[] metadata = Samples.nested(3, ByteString.copyFrom(new byte[] {8, 1})).toByteArray();
      assertThat(asap.send(asap.writing(Snappy.compress(metadata))).status()).isEqualTo(204);
      assertThat(asap.query(COUNT, T + 600_000).vector()).isEmpty();
      assertThat(asap.send(asap.writing(good)).status()).isEqualTo(204);
      assertThat(asap.query(COUNT, T + 600_000).value()).isEqualTo(10);
    }
  }

  @Test
  void limitsOnSeriesAndMemoryRefuseWhatIsBeyondThem() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD, "--max-series", 2, "--max-state", "100KiB")) {
      Api.Result result =
          asap.offer(every15s(T, 1).add(T, 1, "x", "s", "b").add(T, 1, "x", "s", "c"));
      assertThat(result.status()).isEqualTo(400);
      assertThat(result.body()).contains("--max-series");
      Samples many = new Samples();
      for (int i = 1; i <= 20_000; i++) {
        many.add(T + i, Math.sin(i), "x");
      }
      asap.write(many);
      assertThat(asap.offer(every15s(T + 60_000, 1)).status()).isEqualTo(503);
      assertThat(asap.query(COUNT, T + 60_000).value()).isEqualTo(20_002);
      asap.write(every15s(T + 86_400_000, 1));
      assertThat(asap.query(COUNT, T + 86_400_000).value()).isEqualTo(1);
    }
  }

  @Test
  void seriesThatEndedOrWentQuietGiveUpTheirPlaces() throws Exception {
    Object[] options = {"--max-series", 100, "--data-dir", folder.resolve("data")};
    try (Served asap = new Served(folder, WORKLOAD, options)) {
      asap.write(scrape(T, 1, "first", 100));
      asap.write(scrape(T + 15_000, Samples.STALE, "first", 100));
      asap.write(scrape(T + 15_000, 1, "second", 100));
      assertThat(asap.offer(scrape(T + 30_000, 1, "third", 100)).status()).isEqualTo(400);
    }
    try (Served asap = new Served(folder, WORKLOAD, options)) {
      asap.write(scrape(T + 330_000, 1, "third", 100));
      assertThat(asap.metric("asap_active_series")).isEqualTo(100);
      assertThat(asap.query(COUNT, T + 330_000).value()).isEqualTo(300);
    }
  }

  private static Samples scrape(long time, double value, String generation, int series) {
    Samples samples = new Samples();
    for (int i = 0; i < series; i++) {
      samples.add(time, value, "x", "pod", generation + "-" + i);
    }
    return samples;
  }

  @Test
  void refusedSeriesTakeNoPlaces() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD, "--max-series", 100)) {
      long now = System.currentTimeMillis();
      assertThat(asap.offer(scrape(now + 3_600_000, 1, "early", 100)).status()).isEqualTo(400);
      assertThat(asap.metric("asap_active_series")).isZero();
      asap.write(scrape(now, 1, "punctual", 100));
    }
  }

  @Test
  void aSeriesIsOneHoweverItIsSpelledAndAfterItHasExpired() throws Exception {
    Object[] options = {"--external-label", "site=eu", "--data-dir", folder.resolve("data")};
    try (Served asap = new Served(folder, WORKLOAD, options)) {
      for (long time : List.of(T, T + 86_400_000)) {
        asap.write(scrape(time, 1, "at " + time, 3000));
        asap.write(
            every15s(time, 1, "s", "ä".repeat(100))
                .add(time + 1, 1, "x", "s", "ä".repeat(100), "site", "eu")
                .add(time + 2, 1, "x", "s", "ä".repeat(100), "empty", ""));
        assertThat(asap.metric("asap_active_series")).isEqualTo(3001);
        assertThat(asap.query("count_over_time(x{s!=''}[1m])", time + 2).value()).isEqualTo(3);
      }
    }
  }

  @Test
  void stalledBodiesHoldUpNobody() throws Exception {
    List<Socket> stalled = new ArrayList<>();
    try (Served asap = new Served(folder, WORKLOAD)) {
      byte[] body = every15s(T, 10).writeRequest();
      String head = "POST /api/v1/write HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n";
      // More than the server has threads.
      for (int i = 0; i < 250; i++) {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), asap.port);
        stalled.add(socket);
        socket
            .getOutputStream()
            .write(head.formatted(body.length).getBytes(StandardCharsets.UTF_8));
        socket.getOutputStream().write(body, 0, 5);
      }
      assertThat(asap.get("/-/healthy").status()).isEqualTo(200);
      asap.write(every15s(T, 1, "s", "other"));
      // Had the others needed their threads, some of these would have been given up first.
      for (Socket socket : stalled) {
        socket.getOutputStream().write(body, 5, body.length - 5);
        assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 204");
      }
      assertThat(asap.query(COUNT, T + 600_000).value()).isEqualTo(11);
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void parametersAreReadAsPrometheusReadsThem() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD)) {
      String days = "/api/v1/query_range?query=1+%2b+1&&flag&start=0&end=1.728e5&step=";
      assertThat(asap.send(asap.request(days + "1d")).data().at("/result/0/values")).hasSize(3);
      assertThat(asap.send(asap.request(days + "1f")).status()).isEqualTo(400);
      assertThat(asap.post("/api/v1/query", "query", "'ä=€&'").data().at("/result/1").asText())
          .isEqualTo("ä=€&");
      for (String form : List.of("query=%", "query=%4", "query=%zz", "query='%C3'")) {
        HttpRequest.Builder request =
            asap.request("/api/v1/query")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form));
        assertThat(asap.send(request).body()).as(form).contains("percent-encoded");
      }
    }
  }

  @Test
  void aServerThatIsFullSaysSoAndGoesOnWithMoreRoom() throws Exception {
    Path data = folder.resolve("data");
    try (Served asap = new Served(folder, WORKLOAD, "--max-state", "50KiB", "--data-dir", data)) {
      asap.write(scrape(T, 1, "pod", 1000));
      assertThat(asap.offer(scrape(T + 15_000, 1, "pod", 1000)).status()).isEqualTo(503);
      assertThat(asap.messages()).contains("writes are refused", "--max-state");
      assertThat(asap.query(COUNT, T + 15_000).body()).contains("may be incomplete");
      assertThat(asap.query(COUNT, T).json().has("warnings")).isFalse();
    }
    try (Served asap = new Served(folder, WORKLOAD, "--data-dir", data)) {
      assertThat(asap.query(COUNT, T + 15_000).body()).contains("may be incomplete");
      asap.write(scrape(T + 15_000, 1, "pod", 1000));
      Api.Result whole = asap.query(COUNT, T + 15_000);
      assertThat(whole.value()).isEqualTo(2000);
      assertThat(whole.json().has("warnings")).isFalse();
    }
  }

  @Test
  void aFaultyOptionOrATakenPortIsOneClearError() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD)) {
      for (List<String> fault :
          List.of(
              List.of("--listen", "127.0.0.1:" + asap.port, "cannot listen"),
              List.of("--listen", "127.0.0.1", "not HOST:PORT"),
              List.of("--upstream", "localhost", "not the URL"),
              List.of("--upstream", "http://localhost:99999", "not the URL"),
              List.of("--token-file", folder.resolve("none").toString(), "cannot be read"),
              List.of("--max-series", "0", "at least 1"))) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        String workload = folder.resolve("workload.yaml").toString();
        assertThat(
                Main.run(
                    List.of("serve", workload, "--in-memory", fault.get(0), fault.get(1)),
                    err,
                    err))
            .isEqualTo(2);
        assertThat(err.toString(StandardCharsets.UTF_8)).contains(fault.get(0), fault.get(2));
      }
    }
  }

  @Test
  void aTokenGuardsAllButTheProbes() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "sesame\n");
    try (Served asap = new Served(folder, WORKLOAD, "--token-file", token)) {
      assertThat(asap.get("/-/ready").status()).isEqualTo(200);
      assertThat(asap.offer(every15s(T, 1)).status()).isEqualTo(401);
      for (String route : List.of("/", "/page/measured", "/metrics", "/api/v1/labels")) {
        assertThat(asap.send(asap.request(route).header("Authorization", "Bearer sesam")).status())
            .isEqualTo(401);
        assertThat(asap.send(asap.request(route).header("Authorization", "Bearer sesame")).status())
            .isEqualTo(200);
      }
    }
  }

  @Test
  void aPairOfReplicasCountsOnceThroughAFailover() throws Exception {
    try (Served asap =
        new Served(folder, WORKLOAD, "--replica-label", "replica", "--external-label", "site=eu")) {
      for (int i = 0; i < 40; i++) {
        if (i < 20) {
          asap.write(every15s(T + 15_000L * i, 1, "replica", "a", "site", "eu"));
        }
        asap.write(every15s(T + 15_000L * i + 4000, 1, "replica", "b", "site", "eu"));
      }
      assertThat(asap.query("count_over_time(x[10m])", T + 599_000).vector())
          .isEqualTo(Map.of(Api.JSON.createObjectNode(), 40.0));
      asap.write(every15s(T + 300_000, 20, "replica", "a", "site", "eu"));
      assertThat(asap.query(COUNT, T + 599_000).value()).isEqualTo(40);
    }
  }

  @Test
  void everyScrapeCountsOnceWhicheverReplicaIsDown() throws Exception {
    Random random = new Random(3);
    int[] offsets = random.ints(50, -6000, 6000).toArray();
    try (Served asap = new Served(folder, WORKLOAD, "--replica-label", "replica")) {
      int scrapes = 0;
      while (scrapes < 150) {
        String down = random.nextBoolean() ? "a" : "b";
        for (int left = 2 + random.nextInt(1, 8), both = 2; left > 0; left--, both--) {
          scrapes++;
          for (String replica : random.nextBoolean() ? List.of("a", "b") : List.of("b", "a")) {
            Samples samples = new Samples();
            for (int i = 0; i < offsets.length && (both > 0 || !replica.equals(down)); i++) {
              long time = T + 15_000L * scrapes + (replica.equals("a") ? 0 : offsets[i]);
              samples.add(time + random.nextInt(50), 1, "x", "s", "" + i, "replica", replica);
            }
            asap.write(samples);
          }
        }
      }
      assertThat(asap.query("count_over_time(x[1h])", T + 3_000_000).vector().values())
          .hasSize(offsets.length)
          .containsOnly((double) scrapes);
    }
  }

  @Test
  void aReplicaFillsWhatTheOtherMissedAndEndsNothingThatTheOtherGets() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD, "--replica-label", "replica")) {
      asap.write(every15s(T, 5, "replica", "a"));
      // The first is cut off, the second starts late, and then the first sends its backlog.
      asap.write(every15s(T + 15_000 * 12 + 4000, 3, "replica", "b"));
      asap.write(every15s(T + 15_000 * 5, 10, "replica", "a"));
      assertThat(asap.query(COUNT, T + 225_000).value()).isEqualTo(15);
      asap.write(new Samples().add(T + 225_000, Samples.STALE, "x", "replica", "a"));
      assertThat(asap.query("x", T + 225_000).value()).isEqualTo(2);
    }
  }

  @Test
  void aPairOfReplicasCountsOnceThroughARestart() throws Exception {
    Object[] options = {"--replica-label", "replica", "--data-dir", folder.resolve("data")};
    try (Served asap = new Served(folder, WORKLOAD, options)) {
      asap.write(every15s(T, 10, "replica", "a", "s", "moves"));
      // A missed scrape must not be taken for the interval.
      asap.write(every15s(T, 7, "replica", "a", "s", "stays"));
      asap.write(every15s(T + 135_000, 1, "replica", "a", "s", "stays"));
    }
    try (Served asap = new Served(folder, WORKLOAD, options)) {
      asap.write(every15s(T + 139_000, 3, "replica", "b", "s", "moves"));
      asap.write(every15s(T + 150_000, 2, "replica", "a", "s", "stays"));
      assertThat(asap.query("count_over_time(x{s='moves'}[4m])", T + 180_000).value())
          .isEqualTo(12);
      assertThat(asap.query("count_over_time(x{s='stays'}[4m])", T + 180_000).value())
          .isEqualTo(10);
    }
  }

  @Test
  void anAnswerOverTheTimesOfRefusedSamplesWarnsEvenAfterARestart() throws Exception {
    String query = "sum(count_over_time(x[1m]))";
    String workload =
        "{deployment: {lateness: 1m, raw_retention: 5m}, queries: [{promql: '%s', history: 2h}]}"
            .formatted(query);
    Object[] options = {"--data-dir", folder.resolve("data")};
    try (Served asap = new Served(folder, workload, options)) {
      for (int i = 0; i < 60; i++) {
        asap.write(every15s(T + 60_000L * i, 4, "s", "ahead"));
      }
      assertThat(asap.query(query, T + 600_000).json().has("warnings")).isFalse();
      asap.write(every15s(T + 3_500_000, 1, "s", "lagging"));
      assertThat(asap.offer(every15s(T + 540_000, 8, "s", "lagging")).status()).isEqualTo(400);
      assertThat(asap.query(query, T + 600_000).body()).contains("warnings", "were refused");
    }
    try (Served asap = new Served(folder, workload, options)) {
      assertThat(asap.range(query, T, T + 1_200_000, 60_000).body()).contains("were refused");
      Api.Result whole = asap.query(query, T + 1_200_000);
      assertThat(whole.value()).isEqualTo(4);
      assertThat(whole.json().has("warnings")).isFalse();
    }
  }

  @Test
  void aFullServerEvictsWhileASenderRepeatsOneBatch() throws Exception {
    String workload =
        "{deployment: {lateness: 1s, raw_retention: 1s},"
            + " queries: [{promql: 'count_over_time(x[1s])', any_time: true}]}";
    try (Served asap = new Served(folder, workload, "--max-state", "100KiB")) {
      Samples many = new Samples();
      for (int i = 0; i < 2000; i++) {
        many.add(T, i, "x", "s", "" + i);
      }
      asap.write(many);
      Samples next = every15s(T + 900, 1);
      assertThat(asap.offer(next).status()).isEqualTo(503);
      Api.await("room", () -> asap.offer(next).status() != 503);
      asap.write(every15s(T + 600_000, 1));
      assertThat(asap.query("count_over_time(x[1s])", T + 600_000).value()).isEqualTo(1);
    }
  }

  @Test
  void concurrentReadersSeeEveryAcknowledgedWriteAndNoHalfOfOne() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Served asap = new Served(folder, WORKLOAD)) {
      List<Callable<Void>> clients = new ArrayList<>();
      for (String name : List.of("a", "b", "c", "d")) {
        clients.add(
            () -> {
              for (int i = 1; i <= 30; i++) {
                asap.write(every15s(T + 75_000L * i, 5, "s", name));
                String own = "sum(count_over_time(x{s='" + name + "'}[1h]))";
                assertThat(asap.query(own, T + 3_000_000).value()).isEqualTo(5 * i);
                assertThat(asap.query(COUNT, T + 3_000_000).value() % 5).isZero();
              }
              return null;
            });
      }
      for (Future<Void> client : threads.invokeAll(clients)) {
        client.get();
      }
      assertThat(asap.query(COUNT, T + 3_000_000).value()).isEqualTo(600);
    } finally {
      threads.shutdownNow();
    }
  }
}
