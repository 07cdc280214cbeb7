package io.asap.tests.topk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.plan.Plan;
import io.asap.runtime.Membership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Top destinations of real flights and top paths of a real access log, against DuckDB. */
class TopKCorpusTest {
  private static final int K = 5;

  /** A table, the columns that its top-k queries read, and their windows in hours. */
  enum Source {
    FLIGHTS("nycflights13/flights-*.csv.gz", "origin", "dest", "distance", 14 * 24, 9 * 24),
    ACCESS("apache-access/access.csv.gz", "status", "path", "bytes", 24, 2);

    private final String files;
    private final String partition;
    private final String item;
    private final String weight;
    private final int range;
    private final int every;

    Source(String files, String partition, String item, String weight, int range, int every) {
      this.files = files;
      this.partition = partition;
      this.item = item;
      this.weight = weight;
      this.range = range;
      this.every = every;
    }

    Path path() {
      String corpus = System.getProperty("asap.corpus");
      assumeTrue(corpus != null, "-Dasap.corpus is not set");
      return Path.of(corpus, "data", files).toAbsolutePath();
    }
  }

  /** A top-k that yields a partition, an item and a score, by ROW_NUMBER or by LIMIT. */
  private record Top(Source source, String score, boolean partitioned) {
    String partition() {
      return partitioned ? source.partition : "'all'";
    }

    String scores(String window) {
      return "SELECT %s AS part, %s AS item, %s AS score FROM t WHERE %s GROUP BY %s"
          .formatted(
              partition(),
              source.item,
              score,
              window,
              (partitioned ? source.partition + ", " : "") + source.item);
    }

    String sql() {
      String scores =
          scores(
              "ts > CURRENT_TIMESTAMP - INTERVAL '%d' DAY AND ts <= CURRENT_TIMESTAMP"
                  .formatted(source.range / 24));
      return partitioned
          ? ("SELECT part, item, score FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY part"
                  + " ORDER BY score DESC NULLS LAST) AS n FROM (%s)) WHERE n <= %d")
              .formatted(scores, K)
          : scores + " ORDER BY score DESC NULLS LAST LIMIT " + K;
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "FLIGHTS, frequent-items, 0.06",
    "FLIGHTS, count-min, 0.04",
    "ACCESS, frequent-items, 0.06",
    "ACCESS, frequent-items, 0.005",
    "ACCESS, count-min, 0.04",
    "ACCESS, count-min, 0.005"
  })
  void sketchesMeetTheirTargets(Source source, String family, double error)
      throws IOException, SQLException {
    String score = family.equals("count-min") ? "SUM(" + source.weight + ")" : "COUNT(*)";
    Map<String, Top> tops =
        Map.of("limit", new Top(source, score, false), "row_number", new Top(source, score, true));
    Engine engine = load(source, tops, error);
    Plan plan = Steering.sketched(engine, family);
    List<Evaluation> answers = new ArrayList<>();
    engine.replay(plan).run(Range.all(), answers::add);
    assertThat(answers).hasSizeGreaterThan(70);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "CREATE TABLE t AS FROM read_csv('%s', types = {ts: TIMESTAMP, %s: BIGINT})"
              .formatted(source.path(), source.weight));
      for (Evaluation answer : answers) {
        Top top = tops.get(answer.query().name());
        check(answer, trueScores(duck, top, answer.time()), error);
      }
    }
    // DuckDB has checked the plan, so a few evaluations do to check the verifier.
    Range<Long> start = Range.closed(answers.get(0).time(), answers.get(11).time());
    assertThat(engine.verify(plan, start, progress -> {}).checks())
        .allMatch(check -> check.passed() && check.misses() == 0 && check.values() > 0);
  }

  private Engine load(Source source, Map<String, Top> tops, double error) throws IOException {
    StringBuilder yaml =
        new StringBuilder(
            """
            data: [{table: t, files: ['%s'], time: ts}]
            evidence: {t.%s: {max_distinct: 20}, t.%s: {max_distinct: 2000}, t.%s: {min: 0}}
            queries:
            """
                .formatted(source.path(), source.partition, source.item, source.weight));
    tops.forEach(
        (name, top) ->
            yaml.append(
                "  - {name: %s, sql: \"%s\", every: %dh, accuracy: {frequency: %s}}\n"
                    .formatted(name, top.sql(), source.every, error)));
    return Engine.load(List.of(Files.writeString(folder.resolve("top.yaml"), yaml)), Defaults.NONE);
  }

  /** Returns the score of every item, by partition. A NULL sum counts as zero. */
  private static Map<String, Map<String, Double>> trueScores(Connection duck, Top top, long time)
      throws SQLException {
    Map<String, Map<String, Double>> scores = new HashMap<>();
    try (PreparedStatement query =
        duck.prepareStatement(top.scores("epoch_ms(ts) > ? AND epoch_ms(ts) <= ?"))) {
      query.setLong(1, time - Duration.ofHours(top.source.range).toMillis());
      query.setLong(2, time);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          scores
              .computeIfAbsent(rows.getString(1), part -> new HashMap<>())
              .put(rows.getString(2), rows.getObject(3) == null ? 0 : rows.getDouble(3));
        }
      }
    }
    return scores;
  }

  private static void check(
      Evaluation answer, Map<String, Map<String, Double>> truth, double error) {
    assertThat(answer.warnings()).isEmpty();
    assertThat(answer.membership()).isNotEqualTo(Membership.EXACT);
    Map<String, Map<String, Double>> returned = new HashMap<>();
    for (Object[] row : answer.rows()) {
      returned
          .computeIfAbsent(row[0].toString(), part -> new HashMap<>())
          .put((String) row[1], row[2] == null ? 0 : ((Number) row[2]).doubleValue());
    }
    assertThat(returned.keySet()).isEqualTo(truth.keySet());
    truth.forEach(
        (part, all) -> {
          Map<String, Double> top = returned.get(part);
          double allowed = error * all.values().stream().mapToDouble(Double::doubleValue).sum();
          double rival =
              Maps.filterKeys(all, item -> !top.containsKey(item)).values().stream()
                  .reduce(-1.0, Math::max);
          assertThat(top).hasSize(Math.min(K, all.size()));
          top.forEach(
              (item, score) -> {
                assertThat(score)
                    .isBetween(all.get(item), all.get(item) + allowed)
                    .isGreaterThanOrEqualTo(rival);
                if (score > 0) {
                  assertThat(
                          answer
                              .scoreErrors()
                              .interval(score)
                              .orElseThrow()
                              .contains(all.get(item)))
                      .isTrue();
                }
                if (answer.membership() == Membership.CERTIFIED) {
                  assertThat(all.get(item)).isGreaterThan(rival);
                }
              });
        });
  }
}
