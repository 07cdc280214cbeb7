package io.asap.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.time.Layout;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadingTest {
  @TempDir Path folder;

  @Test
  void readsEveryKey() throws IOException {
    write("t-1.csv", "When,Tail,x\n01.03.2024 11:00,a,1\n01.03.2024 11:01,b,2\n");
    Engine engine =
        load(
            """
            data:
              - {table: T, files: [t-*.csv, t-1.csv], time: when, time_zone: Europe/Berlin, time_format: dd.MM.yyyy HH:mm, columns: {x: double}}
              - metric: m
                labels: {country: no, build: 1e3}
                generate: {duration: 1m, interval: 2s, series: {job: 3}, uniform: {min: 0, max: 1}}
            statistics:
              m: {series: 1e3}
              t: {distinct: {TAIL: 50}, skew: {TAIL: 1.5}}
              other: {scrape_interval: 1s}
            evidence: {t.tail: {max_distinct: 5000}, m: {min: 0}}
            deployment:
              {objective: latency, memory: 2GiB, disk: 3GiB, ingestion: false, raw_windows: true, keep_results: false, raw_retention: 2h,
               max_raw_retention: 1d, lateness: 1m30s, families: [kll, theta], layouts: [tumbling], window_widths: all-divisors}
            queries:
              - {promql: m, every: 10s, phase: 1s, history: 1h, any_time: true, accuracy: {rank: 0.01, confidence: 0.999}}
              - {sql: SELECT COUNT(*) FROM other, at: 2024-03-01T10:00:00Z}
            """);
    assertThat(engine.statistics().of("T").skew()).containsOnly(Map.entry("Tail", 1.5));
    long ten = Instant.parse("2024-03-01T10:00:00Z").toEpochMilli();
    assertThat(engine.data().tables().get(0).rows())
        .containsExactly(new Object[] {ten, "a", 1.0}, new Object[] {ten + 60_000, "b", 2.0});
    assertThat(engine.data().series().get(0).labels().toString())
        .contains("country=\"no\"", "build=\"1e3\"");
    assertThat(engine.statistics().of("m").rowsPerSecond()).isEqualTo(500);
    assertThat(engine.statistics().of("T").distinct())
        .containsEntry("Tail", 50.0)
        .containsEntry("x", 2.0);
    assertThat(engine.statistics().of("other").rowsPerSecond())
        .isEqualTo(SourceStatistics.DEFAULT_SERIES);
    assertThat(engine.workload().evidence().get("T.Tail", Evidence.Fact.MAX_DISTINCT))
        .contains(5000.0);
    assertThat(engine.workload().deployment())
        .isEqualTo(
            new Deployment(
                Deployment.Objective.LATENCY,
                2.0 * (1 << 30),
                3.0 * (1 << 30),
                Set.of(Deployment.Capability.RAW_WINDOWS),
                7_200_000,
                86_400_000,
                90_000,
                Deployment.DEFAULT.withFamilies(Set.of("kll", "theta")).sketches(),
                Set.of(Layout.TUMBLING),
                true));
    assertThat(describe(engine))
        .containsExactly(
            "query1 every 10s+1s, history 1h, any time rank ε=0.01 δ=0.001",
            "query2 at 2024-03-01T10:00:00Z exact");
    assertThat(engine.warnings()).isEmpty();
  }

  @Test
  void takesEachSettingFromTheNearestPlace() throws IOException {
    write(
        "more/b.yaml",
        "defaults: {every: 2m}\ninclude: [../w.yaml]\nqueries: [{name: included, promql: m}]");
    String workload =
        """
        include: [more]
        queries:
          - &base {name: own, promql: m, every: 5s, accuracy: exact}
          - {<<: *base, name: merged, every: 6s}
          - {name: plain, promql: m}
        ---
        defaults: {every: 1h, accuracy: relative=0.1}
        """;
    assertThat(describe(load(workload)))
        .containsExactly(
            "own every 5s exact",
            "merged every 6s exact",
            "plain every 1h relative ε=0.1 δ=0.01",
            "included every 2m relative ε=0.1 δ=0.01");
    assertThat(describe(Engine.load(List.of(folder), new Defaults(9000L, Target.EXACT, null))))
        .contains("own every 5s exact", "plain every 9s exact", "included every 9s exact");
  }

  @Test
  void plansRefusesOrSkipsEachStatementOfASqlFile() throws IOException {
    write(
        "report.txt",
        """
        -- name: first
        SELECT ';' AS s /* ; */ FROM m;
        CREATE TABLE x (y INT);

        SELECT nope FROM m;
        SELECT val FROM m -- the end
        """);
    assertThat(load("statistics: {m: {series: 1}}\ninclude: report.txt").statuses())
        .extracting(
            status ->
                status.name() + " " + status.outcome() + " " + status.place().replaceAll(".*:", ""))
        .containsExactly(
            "first planned 2", "report skipped 3", "report_2 refused 5", "report_3 planned 6");
  }

  @Test
  void aStatementFromAWordProcessorIsRefusedAloneAndByItsCharacter() throws IOException {
    write(
        "report.sql",
        """
        SELECT val::text, '’' FROM m -- it’s
        ;
        SELECT val FROM m WHERE ts > now() - interval ’1 hour’;
        SELECT '–', val FROM m WHERE\u00A0val > 1;
        """);
    List<QueryStatus> statuses =
        load("statistics: {m: {series: 1}}\ninclude: report.sql").statuses();
    assertThat(statuses)
        .extracting(status -> status.outcome().toString())
        .containsExactly("planned", "refused", "refused");
    assertThat(statuses.get(1).toString())
        .contains("column 47: the character U+2019 (right single quotation mark)");
    assertThat(statuses.get(2).toString())
        .contains("column 29: the character U+00A0 (no-break space)");
  }

  @Test
  void tellsTheFilesOfAFolderApart() throws IOException {
    write("a.json", "{\"x\": 1}\n{\"x\": 2}\n");
    write("b.sql", "SELECT x FROM t");
    write("compose.yaml", "services: {}");
    write("notes.md", "# Notes: [");
    write("w.yaml", "data: [{table: t, files: [a.json]}]");
    Engine engine = Engine.load(List.of(folder), Defaults.NONE);
    assertThat(describe(engine)).containsExactly("b every 1m, any time exact");
    assertThat(engine.warnings()).singleElement().asString().contains("compose.yaml: passed over");

    write("broken.yaml", "queries: [");
    assertThatThrownBy(() -> Engine.load(List.of(folder), Defaults.NONE))
        .hasMessageContaining("broken.yaml:1: invalid YAML");
  }

  @Test
  void readsJsonThatIsIndentedWithTabs() throws IOException {
    assertThat(
            describe(
                load("{\n\t\"queries\": [\n\t\t{\"name\":\"a\\/b\", \"promql\": \"m\"}\n\t]\n}")))
        .containsExactly("a/b every 1m exact");
  }

  @Test
  void profilesTheSkewOfEachColumn() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    write(
        "t.csv",
        Stream.generate(
                () -> (int) Math.pow(2000, random.nextDouble()) + "," + random.nextInt(2000))
            .limit(30_000)
            .collect(joining("\n", "zipf,even\n", "")));
    Map<String, Double> skew =
        load("data: [{table: t, files: [t.csv]}]").statistics().of("t").skew();
    assertThat(skew.get("zipf")).isBetween(0.85, 1.15);
    assertThat(skew.get("even")).isLessThan(0.2);
  }

  @Test
  void warnsOfStatisticsThatDescribeNothing() throws IOException {
    assertThat(load("queries: [{promql: latency}]\nstatistics: {latancy: {series: 5}}").warnings())
        .singleElement()
        .asString()
        .contains("w.yaml:2: 'latancy' is in no data and no query");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          querys: []                                             | 1: unknown key 'querys'; did you mean 'queries'?
          queries:~  - promql: m~    every: 1m~    every: 2m     | 4: 'every' is already given at
          queries:~  - promql: m~   every: 1m                    | 3: invalid YAML
          queries:~  - promql: {job="a"}                         | 2: 'promql' must be a single value; put it in quotes
          queries:~  - promql: m~    every: 10                   | 3: 'every': '10' is not a duration
          queries:~  - {promql: m, every: 0s}                    | 2: 'every': '0s' is too short
          queries:~  - {promql: m, every: 1m, at: 2024-01-01}    | 2: 'at' asks once
          queries:~  - {promql: m, sql: SELECT 1}                | 2: an entry of 'queries' needs exactly one of promql, sql
          queries:~  - {name: a, promql: m}~  - {name: a, promql: m} | 3: the query at
          queries:~  - promql: m~    accuracy: {rank: 1}         | 3: 'accuracy': rank error must be above 0 and below 1
          queries:~  - {promql: m, accuracy: 0.01}               | 2: 'accuracy': '0.01' is not a target
          queries: *q                                            | 1: no anchor &q
          deployment: {ingestion: no}                            | 1: 'ingestion' must be true or false
          deployment: {families: [kl]}                           | 1: an entry of 'families': unknown family 'kl'; did you mean 'kll'?
          deployment: {memory: 1GB}~---~deployment: {memory: 2GB} | 3: 'memory' has another value at
          statistics: {m: {series: 0}}                           | 1: 'series' must be at least 1
          statistics: {m: {series: 1e300}}                       | 1: 1e300 is too large
          statistics: {m: {rows_per_second: 1e300}}              | 1: 1e300 is too large
          evidence: {m: {min: 2, max: 1}}                        | 1: 'min' is above 'max'
          data: [{table: t, files: [x*.csv]}]                    | 1: an entry of 'files': no file matches
          data: [{tabel: t}]                                     | 1: unknown key 'tabel'; did you mean 'table'?
          data: [{metric: m, generate: {duration: 9y, interval: 1s, counter: {rate: 1}}}] | 1: 'generate': this makes more than
          ts,x~1,2                                               | 1: this is no workload, rule file
          """)
  void namesTheLineAndCauseOfAFault(String lines, String message) {
    assertThatThrownBy(() -> load(lines.replace('~', '\n')))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("w.yaml:" + message);
  }

  private Engine load(String workload) throws IOException {
    return Engine.load(List.of(write("w.yaml", workload)), Defaults.NONE);
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private static List<String> describe(Engine engine) {
    return engine.workload().queries().stream()
        .map(query -> query.name() + " " + query.schedule() + " " + query.target())
        .toList();
  }
}
