package io.asap.tests.accuracy;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer warns if the data breaks a fact that it rests on, and only then. */
class FalseEvidenceTest {
  private static final int ROWS = 10_000;
  private static final long END = 1_767_225_600_000L;
  private static final String HOUR =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP";

  @TempDir Path folder;

  /** Runs a query over {@code t(ts, item, x)} and {@code rates(item, factor)}, with bounds. */
  private Asap run(String sql, String accuracy, String evidence, IntFunction<String> cells)
      throws IOException {
    Files.writeString(
        folder.resolve("t.csv"),
        IntStream.range(0, ROWS)
            .mapToObj(i -> Instant.ofEpochMilli(END - ROWS + 1 + i) + "," + cells.apply(i))
            .collect(Collectors.joining("\n", "ts,item,x\n", "\n")));
    Files.writeString(folder.resolve("rates.csv"), "item,factor\n0,2.5\n");
    Path workload =
        Files.writeString(
            folder.resolve("w.yaml"),
            """
            data:
              - {table: t, files: t.csv, time: ts, columns: {x: double}}
              - {table: rates, files: rates.csv}
            statistics: {t: {rows_per_second: 10000, distinct: {item: %d}}}
            evidence: {%s}
            queries:
              - {name: q, sql: "%s", every: 1m, accuracy: {%s}}
            """
                .formatted(
                    sql.contains("LIMIT") ? 10_000_000 : 1,
                    evidence,
                    sql.replace("#", HOUR),
                    accuracy));
    // Keys are dear, so a sketch ranks the items.
    Path costs =
        Files.writeString(
            folder.resolve("costs.yaml"), "version: 1\ngroup_nanos: 100000\nkey_bytes: 100000\n");
    Asap run = Asap.succeed("run", workload, "--costs", costs, "--bounds", "--format", "json");
    assertThat(run.out()).as("an approximate answer").contains("_low");
    return run;
  }

  private static String said(Asap run) {
    return run.out() + run.err();
  }

  @Test
  void gapAroundTheQuantileBreaksItsDensity() throws IOException {
    String median = "SELECT MEDIAN(x) AS m FROM t WHERE #";
    String dense = "t.x: {min_density: 0.0001}";
    Asap even = run(median, "absolute: 200", dense, i -> "0," + i * 7919 % ROWS);
    assertThat(said(even)).doesNotContain("may not hold");
    assertThat(even.json().get(0).at("/rows/0/m_low").isNumber()).isTrue();

    Asap split = run(median, "absolute: 200", dense, i -> "0," + (i + i % 2 * 1_000_000));
    assertThat(said(split)).contains("min_density of t.x to be 0.0001, and the data breaks that");
    assertThat(split.json().get(0).at("/rows/0/m_low").isNull()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 5000})
  void moreItemsThanDeclaredBreakATopK(int most) throws IOException {
    String top =
        "SELECT item, SUM(x) AS s FROM t WHERE # GROUP BY item ORDER BY s DESC NULLS LAST LIMIT 3";
    String facts = "t.x: {min: 0}, t.item: {max_distinct: " + most + "}";
    assertThat(said(run(top, "frequency: 0.01", facts, i -> i % most + ",1")))
        .doesNotContain("may not hold");
    assertThat(said(run(top, "frequency: 0.01", facts, i -> i % (2 * most) + ",1")))
        .contains("max_distinct of t.item to be " + most);
  }

  @Test
  void tableWithoutTimeIsChecked() throws IOException {
    String scaled = "SELECT m * factor AS y FROM (SELECT MEDIAN(x) AS m FROM t WHERE #), rates";
    String facts = "t.x: {min: 0, max: 10}, rates.factor: {min: 0, max: %d}";
    assertThat(said(run(scaled, "absolute: 1", facts.formatted(3), i -> "0," + i % 10)))
        .doesNotContain("may not hold");
    assertThat(said(run(scaled, "absolute: 1", facts.formatted(2), i -> "0," + i % 10)))
        .contains("max of rates.factor to be 2");
  }

  @Test
  void boundsHoldBetweenOppositeSignsWithNoEvidence() throws IOException {
    Asap run =
        run(
            "SELECT MEDIAN(x) AS m FROM t WHERE #",
            "relative: 0.01",
            "",
            i -> i % 2 == 0 ? "0,-100" : "0,100.5");
    assertThat(0.25)
        .isBetween(
            run.json().get(0).at("/rows/0/m_low").asDouble(),
            run.json().get(0).at("/rows/0/m_high").asDouble());
  }
}
