package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          2 | queries:~  - promql: m~    evry: 1m                  | w.yaml:3: unknown key 'evry'; did you mean 'every'?
          2 | queries:~  - promql: [m                              | w.yaml:2: invalid YAML
          2 | queries:~  - {name: a, promql: 'sum(m'}              | w.yaml:2: query 'a': line 1, column 6
          2 | queries:~  - {name: a, sql: SELECT FROM}             | w.yaml:2: query 'a': line 1, column
          2 | data:~  - table: t~    files: [gone.csv]             | w.yaml:3: an entry of 'files': there is no file
          2 | data: [{table: t, files: [bad.csv], time: ts}]       | bad.csv:3: the row has 3 cells but the header has 2
          2 | queries: [{promql: m, accuracy: {relative: 0}}]      | w.yaml:1: 'accuracy': relative error must be above 0
          1 | deployment: {max_raw_retention: 1m, raw_windows: false}~queries: [{name: a, promql: 'quantile_over_time(0.5, m[1h])', accuracy: {rank: 1e-9}}] | query a has no plan
          1 | deployment: {memory: 1KiB}~queries: [{name: a, promql: 'quantile_over_time(0.5, m[1h])'}] | memory
          """)
  void givesOneMessageAndItsStatus(int status, String workload, String message) throws IOException {
    Files.writeString(folder.resolve("bad.csv"), "ts,x\n2024-01-01,1\n2024-01-02,1,2\n");
    assertFails(Asap.run("plan", write("w.yaml", workload.replace('~', '\n'))), status, message);
  }

  @Test
  void showsAStackTraceOnlyWhenVerbose() {
    Path gone = folder.resolve("gone.yaml");
    assertFails(Asap.run("verify", gone), 2, "gone.yaml: no such file");
    assertThat(Asap.run("verify", gone, "--verbose").err()).contains("\tat io.asap");
  }

  @Test
  void namesTheOptionThatIsWrong() throws IOException {
    Path file = write("w.yaml", "queries: [{promql: m}]");
    assertFails(Asap.run("plan", file, "--every", "soon"), 2, "--every: 'soon' is not a duration");
    assertFails(Asap.run("plan", file, "--accuracy", "relatve=0.1"), 2, "did you mean 'relative'?");
    assertFails(
        Asap.run("run", file, "--from", "2024-02-01", "--to", "2024-01-01"), 2, "is after --to");
    assertFails(Asap.run("run", file, "--from", "20250101"), 2, "could be a date or a count");
    assertFails(Asap.run("run", file, "--to", "202501011230"), 2, "could be a date or a count");
    assertFails(Asap.run("run", file, "--from", "2025"), 2, "could be a date or a count");
    assertFails(Asap.run("run", file), 2, "there are no rows with a time to replay");
    assertFails(Asap.run("run", file, "--from", "61", "--to", "62"), 2, "no query is due");
    assertThat(Asap.run("plan", file, "--format", "pdf").status()).isEqualTo(2);
    assertThat(Asap.run().status()).isEqualTo(2);
  }

  @Test
  void warnsOnceOfEachCauseOfRefusal() throws IOException {
    Path file =
        write(
            "rules.yml",
            """
            groups:
            - rules:
              - {alert: a, expr: f(x)}
              - {alert: b, expr: g(x)}
              - {alert: c, expr: 1 + f(x)}
            """);
    assertThat(Asap.succeed("plan", file).err().lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("'a' is refused", "'f' (and 1 more like it"),
            line -> assertThat(line).contains("'b' is refused").endsWith("'g'"));
    assertThat(Asap.run("plan", file, "--strict").err()).hasLineCount(3).contains("query 'c'");
  }

  @Test
  void goesOnPastAnImportedQueryUnlessStrict() throws IOException {
    Path file = write("q.sql", "SELECT 1 AS n;\nSELECT x FROM nowhere;");
    Asap lenient = Asap.succeed("plan", file, "--format", "json");
    assertThat(lenient.json().get(0).get("queries").findValuesAsText("status"))
        .containsExactly("planned", "refused");
    assertThat(lenient.err()).contains("q.sql:2: query 'q_2' is refused", "nowhere");
    assertFails(Asap.run("plan", file, "--strict"), 2, "q.sql:2: query 'q_2' is refused");
  }

  @ParameterizedTest
  @CsvSource({
    "Broken pipe, 0, ''",
    "No space left, 1, asap: cannot write the results: No space left"
  })
  void endsWhenResultsCannotBeWritten(String cause, int status, String message) throws IOException {
    OutputStream failing =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException(cause);
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String file = write("w.yaml", "queries: [{promql: vector(1), every: 1s}]").toString();
    assertThat(
            Main.run(
                List.of("run", file, "--format", "json", "--from", "0", "--to", "99999"),
                failing,
                err))
        .isEqualTo(status);
    assertThat(err.toString(StandardCharsets.UTF_8).strip()).isEqualTo(message);
  }

  private static void assertFails(Asap asap, int status, String message) {
    assertThat(asap.err()).startsWith("asap: ").contains(message).hasLineCount(1);
    assertThat(asap.out()).isEmpty();
    assertThat(asap.status()).isEqualTo(status);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          keep_results: false, ingestion: false | rate(m[1h] @ 100)                    | ''
          layouts: []                           | rate(m[1h])                          | ; every layout is switched off in this deployment
          raw_windows: false, families: []      | quantile_over_time(0.5, m[1h])       | ; the deployment keeps no raw windows; the family is switched off in this deployment
          families: [], layouts: [tumbling]     | quantile_over_time(0.5, n[5m]) + rate(m[1h] @ 100) | ''
          """)
  void namesOnlyWhatStandsInTheWayOfAPlan(String deployment, String query, String further)
      throws IOException {
    String workload =
        "deployment: {max_raw_retention: 10m, %s}\nqueries: [{promql: '%s', accuracy: {rank: 0.01}}]"
            .formatted(deployment, query);
    String reason = "limits: raw rows are retained for at most 10m (max_raw_retention)" + further;
    Path file = write("w.yaml", workload);
    assertThat(Asap.run("plan", file).err().strip()).endsWith(reason);
    assertThat(Asap.run("plan", file, "--stage", "milp").err().strip()).endsWith(reason);
  }
}
