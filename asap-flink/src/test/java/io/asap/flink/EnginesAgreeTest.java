package io.asap.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.asap.accuracy.Target;
import io.asap.data.SeriesSamples;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.format.PlanFormat;
import io.asap.plan.PlannedQuery;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * At parallelism 1, 2 and 4, Flink's exact answers are the local engine's, and its approximate ones
 * are within their targets of the baseline's.
 */
class EnginesAgreeTest {
  private static final List<String> EVERY_PARALLELISM = List.of("1", "2", "4");
  private static final String DAY =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY AND ts <= CURRENT_TIMESTAMP";

  @ParameterizedTest
  @CsvSource({
    "2, metric-rule.yaml, 2025-01-01T00:02:00Z",
    "4, grouped-top-k.yaml,",
    "2, no-hidden-chains.yaml,",
    "1, one-raw-chain.yaml,",
    "4, quickstart.yaml, 2025-01-01T00:35:00Z",
    "1, shop/shop.yaml,"
  })
  void onTheExamples(String parallelism, String example, String to) throws IOException {
    check(
        AsapCommand.ROOT.resolve("examples").resolve(example),
        to == null ? List.of() : List.of("--to", to),
        choose(parallelism));
  }

  /** That example has statistics and no data, so it is given some. */
  @Test
  void onTheExampleOfOneStateGroup(@TempDir Path folder) throws IOException {
    String data =
        """
        data:
          - metric: http_requests_total
            generate: {duration: 10m, interval: 15s, series: {job: 5, instance: 20}, counter: {rate: 10, reset_every: 5m}}
        """;
    check(
        Files.writeString(
            folder.resolve("w.yaml"),
            data + Files.readString(AsapCommand.ROOT.resolve("examples/one-state-group.yaml"))),
        List.of(),
        choose("4"));
  }

  @Test
  void onDataWithStrayTimes(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("m.csv"),
        """
        timestamp,value
        2100-01-01,1
        1970-01-01,2
        2025-01-01 00:00,3
        2025-01-01 00:01,4
        2025-01-01 00:02,5
        """);
    String workload = "{data: [{metric: m, files: [m.csv]}], queries: [{promql: m}]}";
    check(Files.writeString(folder.resolve("w.yaml"), workload), List.of(), choose("1"));
  }

  @Test
  void onTheFlights(@TempDir Path folder) throws IOException {
    String corpus = System.getProperty("asap.corpus", "");
    assumeTrue(!corpus.isEmpty(), "set -Dasap.corpus to run on the flights");
    try (InputStream in =
        new GZIPInputStream(
            Files.newInputStream(Path.of(corpus, "data/nycflights13/flights-h1.csv.gz")))) {
      Files.write(
          folder.resolve("flights.csv"),
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.startsWith("ts") || line.startsWith("2013-01"))
              .toList());
    }
    Files.writeString(
        folder.resolve("airlines.csv"),
        "code,alliance\nUA,star\nUS,star\nAA,oneworld\nDL,skyteam\n");
    String workload =
        """
        data:
          - {table: flights, files: [flights.csv], time: ts}
          - {table: airlines, files: [airlines.csv]}
        statistics: {flights: {rows_per_second: 100, distinct: {tailnum: 1000000}}}
        defaults: {every: 6h}
        queries:
          - name: delays
            sql: SELECT carrier, COUNT(*), SUM(distance), AVG(CAST(dep_delay AS DOUBLE)), MAX(dest) FROM flights WHERE # GROUP BY carrier
          - name: alliances
            sql: SELECT alliance, STDDEV_POP(CAST(air_time AS DOUBLE)) FROM flights LEFT JOIN airlines ON carrier = code WHERE # GROUP BY alliance
          - name: busiest
            sql: SELECT dest, COUNT(*) AS n FROM flights WHERE # GROUP BY dest ORDER BY n DESC, dest LIMIT 5
          - name: planes
            sql: SELECT origin, COUNT(DISTINCT tailnum) FROM flights WHERE # GROUP BY origin
            accuracy: {relative: 0.05}
          - name: long
            sql: SELECT origin, PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY air_time) FROM flights WHERE # GROUP BY origin
            accuracy: {relative: 0.01}
        """;
    assertThat(
            check(
                Files.writeString(folder.resolve("flights.yaml"), workload.replace("#", DAY)),
                List.of(),
                EVERY_PARALLELISM))
        .containsExactly("planes", "long");
  }

  /** A cluster takes seconds to start, so an example has all three only with -Dasap.thorough. */
  private static List<String> choose(String parallelism) {
    return Boolean.getBoolean("asap.thorough") ? EVERY_PARALLELISM : List.of(parallelism);
  }

  /** Returns the queries that are approximate. */
  private static List<String> check(Path workload, List<String> period, List<String> parallelisms)
      throws IOException {
    List<PlannedQuery> queries = PlanFormat.read(AsapCommand.plan(workload)).queries();
    List<PlannedQuery> approximate =
        queries.stream().filter(query -> !query.guarantee().isExact()).toList();
    Map<String, JsonNode> local = run(workload, period);
    Map<String, JsonNode> truth =
        approximate.isEmpty() ? local : run(workload, period, "--baseline");
    assertThat(local.values()).anyMatch(answer -> !answer.get("rows").isEmpty());
    for (String parallelism : parallelisms) {
      Map<String, JsonNode> flink =
          run(workload, period, "--engine", "flink", "--parallelism", parallelism);
      assertThat(flink.keySet()).containsExactlyElementsOf(local.keySet());
      for (PlannedQuery query : queries) {
        Map<String, JsonNode> its =
            Maps.filterKeys(flink, key -> key.startsWith(query.query().name() + " at "));
        if (query.guarantee().isExact()) {
          its.forEach((key, answer) -> AsapCommand.assertSame(answer, local.get(key)));
        } else {
          assertOnTarget(workload, query.query().target(), its, truth);
        }
      }
    }
    return Lists.transform(approximate, query -> query.query().name());
  }

  private static Map<String, JsonNode> run(Path workload, List<String> period, String... more)
      throws IOException {
    return AsapCommand.answers(
        AsapCommand.run(
            true,
            Streams.concat(
                    Stream.of("run", workload, "--format", "json"),
                    period.stream(),
                    Stream.of(more))
                .toArray()));
  }

  /** The approximate value is a row's last, and the others tell the rows apart. */
  private static void assertOnTarget(
      Path workload, Target target, Map<String, JsonNode> answers, Map<String, JsonNode> truth) {
    Supplier<SeriesSamples> series =
        Suppliers.memoize(
            () ->
                Iterables.getOnlyElement(
                    Engine.load(List.of(workload), Defaults.NONE).data().series()));
    List<Double> errors = new ArrayList<>();
    answers.forEach(
        (key, answer) -> {
          Map<String, Double> exact = values(truth.get(key));
          assertThat(values(answer)).containsOnlyKeys(exact.keySet());
          values(answer)
              .forEach(
                  (row, value) ->
                      errors.add(
                          value.equals(exact.get(row))
                              ? 0
                              : switch (target.metric()) {
                                case RELATIVE -> Math.abs(value / exact.get(row) - 1);
                                case RANK ->
                                    rankError(
                                        series.get(),
                                        Instant.parse(answer.get("time").asText()).toEpochMilli(),
                                        value,
                                        exact.get(row));
                                default ->
                                    throw new AssertionError(target + " is not measured here");
                              }));
        });
    // One miss in a short run is within a promise of 99%.
    assertThat(errors)
        .isNotEmpty()
        .filteredOn(error -> error > target.error())
        .hasSizeLessThanOrEqualTo((int) Math.ceil(errors.size() * target.failureProbability()));
  }

  private static Map<String, Double> values(JsonNode answer) {
    Map<String, Double> values = new HashMap<>();
    for (JsonNode row : answer.get("rows")) {
      List<JsonNode> columns = ImmutableList.copyOf(row);
      values.put(
          columns.subList(0, columns.size() - 1).toString(), Iterables.getLast(columns).asDouble());
    }
    return values;
  }

  /** Returns the share of the last minute's samples that lie between two values. */
  private static double rankError(SeriesSamples series, long time, double value, double exact) {
    return IntStream.range(0, series.times().length)
        .filter(i -> series.times()[i] > time - 60_000 && series.times()[i] <= time)
        .map(
            i ->
                series.values()[i] > Math.min(value, exact)
                        && series.values()[i] < Math.max(value, exact)
                    ? 1
                    : 0)
        .average()
        .orElseThrow();
  }

  @Test
  void badInputGetsAClearError(@TempDir Path folder) throws IOException {
    Path shop = AsapCommand.ROOT.resolve("examples/shop/shop.yaml");
    assertThat(AsapCommand.run(false, "run", shop, "--parallelism", 2))
        .contains("add --engine flink");
    assertThat(AsapCommand.run(false, "run", shop, "--engine", "flink", "--parallelism", 0))
        .contains("from 1 to 64");
    Path rules =
        Files.writeString(
            folder.resolve("rules.yaml"),
            "groups: [{name: g, rules: [{record: a, expr: sum(x)}, {alert: A, expr: a > 1}]}]");
    assertThat(AsapCommand.run(false, "run", rules, "--engine", "flink"))
        .contains("which its own rules record");
  }
}
