package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import io.asap.cli.Main;
import io.asap.tests.Programs;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command makes of data files that are large, or have an odd row. */
class DataFilesTest {
  private static final long START = Instant.parse("2025-01-01T00:00:00Z").getEpochSecond();
  private static final String TABLE =
      """
      data: [{table: t, files: [t.csv], time: ts}]
      queries:
        - name: q
          every: %s
          sql: >
            SELECT SUM(x) AS val FROM t
            WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
      """;
  private static final String METRIC =
      """
      data: [{metric: m, files: [t.csv], time: ts, value: x}]
      queries: [{name: q, every: %s, promql: 'sum(sum_over_time(m[1h]))'}]
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"true, 2100-01-01", "true, 1970-01-01", "false, 2100-01-01", "false, 1970-01-01"})
  void aStrayTimeLeavesThePlanAndTheAnswersAsTheyAre(boolean table, String day) throws IOException {
    Path workload = write("w.yaml", (table ? TABLE : METRIC).formatted("1m"));
    List<String> lines = new ArrayList<>(List.of("ts,k,x"));
    for (int i = 0; i < 20_000; i++) {
      lines.add(Instant.ofEpochSecond(START + i) + ",k" + i % 3 + "," + i % 10);
    }
    Files.write(folder.resolve("t.csv"), lines);
    List<JsonNode> plan = Asap.succeed("plan", workload, "--format", "json").json();
    String answers = Asap.succeed("run", workload).out();

    lines.add(776, day + ",k0,42");
    Files.write(folder.resolve("t.csv"), lines);
    JsonNode strayPlan = Asap.succeed("plan", workload, "--format", "json").json().get(0);
    for (String key : List.of("nodes", "statistics", "memory_bytes")) {
      assertThat(strayPlan.required(key)).isEqualTo(plan.get(0).required(key));
    }
    Asap run = Asap.succeed("run", workload);
    assertThat(run.out()).isEqualTo(answers);
    assertThat(run.err()).contains("t.csv:777: the time " + day + "T00:00:00Z is far from");
    Asap.succeed("verify", workload);
    Asap there = Asap.succeed("run", workload, "--from", day, "--to", day, "--format", "json");
    assertThat(there.json().get(0).at("/rows/0/val").asInt()).isEqualTo(42);
  }

  /** The rows are out of order, would fill the heap, and are mostly between two evaluations. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runsAFileThatIsLargerThanTheHeap(boolean table) throws Exception {
    int rows = 600_000;
    long[] sums = new long[rows / 86_400 + 1];
    try (Writer out = Files.newBufferedWriter(folder.resolve("t.csv"))) {
      out.write("ts,k,x\n");
      for (long i = 0; i < rows; i++) {
        int second = (int) (i * 7919 % rows);
        out.write((START + second) + "," + "k".repeat(100) + second % 5 + "," + i + "\n");
        int day = (second + 3599) / 86_400;
        if (second <= day * 86_400) {
          sums[day] += i;
        }
      }
    }
    Path workload = write("w.yaml", (table ? TABLE : METRIC).formatted("1d"));
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Asap run = launch(temporary, "run", workload, "--format", "json");
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.json().stream().mapToLong(line -> line.at("/rows/0/val").asLong()).toArray())
        .isEqualTo(sums);
    assertThat(temporary).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"5m, cannot load the solver", "3h, cannot keep the data's rows"})
  void namesATemporaryFolderThatCannotBeWritten(String duration, String cause) throws Exception {
    Path workload =
        write(
            "w.yaml",
            Files.readString(Path.of("../examples/quickstart.yaml"))
                .replaceAll("duration: \\w+", "duration: " + duration));
    Path missing = folder.resolve("missing");
    Asap plan = launch(missing, "plan", workload);
    assertThat(plan.err()).contains("asap: " + missing + ": " + cause, "set java.io.tmpdir");
    assertThat(plan.status()).isEqualTo(2);
  }

  @Test
  void aServerDoesNotStartWithoutATemporaryFolder() throws Exception {
    Path workload = write("w.yaml", "queries: [{promql: up}]");
    // Snappy would make a folder that is merely missing.
    Path blocked = workload.resolve("tmp");
    Asap serve = launch(blocked, "serve", workload, "--in-memory", "--listen", "127.0.0.1:0");
    assertThat(serve.err()).contains("asap: " + blocked + ": cannot load Snappy", "java.io.tmpdir");
    assertThat(serve.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          $1250.5 | SELECT SUM(x) FROM t
          '#DIV/0!' | SELECT k, AVG(y) FROM (SELECT k, x AS y FROM t) GROUP BY k
          12 kg | SELECT MAX(x) FROM t
          $1250.5 | SELECT k FROM t ORDER BY x LIMIT 1
          """)
  void namesTheCellThatIsNoNumber(String cell, String sql) throws IOException, SQLException {
    write("t.csv", "ts,k,x\n2025-01-01,a,9\n2025-01-01,a," + cell + "\n");
    String data = "data: [{table: t, files: [t.csv], time: ts}]\n";
    String message = "t.csv:3: column 'x' is read as text because '" + cell + "' is not a number,";
    Asap run = Asap.run("run", write("w.yaml", data + "queries: [{sql: '" + sql + "'}]"));
    assertThat(run.err()).contains(message);
    assertThat(run.status()).isEqualTo(2);

    try (Connection connection =
            DriverManager.getConnection("jdbc:asap:workload=" + write("w.yaml", data));
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.executeQuery(sql))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining(message);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          abc   | SELECT SUM(x) FROM t
          abc   | SELECT SUM(x) FROM t WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY
          #REF! | SELECT SUM(x) FROM t WHERE x <> 'other'
          abc   | SELECT k FROM d WHERE x > 3
          NA    | SELECT SUM(CAST(x AS DOUBLE)) FROM d
          """)
  void namesTheCellThatIsNoNumberInAColumnOfText(String cell, String sql)
      throws IOException, SQLException {
    write("t.csv", "ts,k,x\n2025-01-01,a,9\n2025-01-01,b," + cell + "\n2025-01-01,b,z\n");
    String data = "data: [{table: t, files: [t.csv], time: ts}, {table: d, files: [t.csv]}]\n";
    String message = "t.csv:3: column 'x': '" + cell + "' is not a number";
    Asap run = Asap.run("run", write("w.yaml", data + "queries: [{sql: \"" + sql + "\"}]"));
    assertThat(run.err()).contains(message);
    assertThat(run.status()).isEqualTo(1);

    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:asap:now=2025-01-01;workload=" + write("w.yaml", data));
        Statement statement = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement(sql)) {
      ResultSet numbers = statement.executeQuery("SELECT SUM(x) FROM t WHERE k = 'a'");
      assertThat(numbers.next() ? numbers.getInt(1) : 0).isEqualTo(9);
      assertThatThrownBy(() -> drain(statement.executeQuery(sql))).hasMessageContaining(message);
      assertThatThrownBy(() -> drain(prepared.executeQuery())).hasMessageContaining(message);
    }
  }

  private static void drain(ResultSet result) throws SQLException {
    while (result.next()) {
      result.getObject(1);
    }
  }

  @Test
  void readsTheRowsThatWereInsertedThroughJdbc() throws IOException, SQLException {
    write("t.csv", "ts,x\n2025-01-01 00:00,1\n2025-01-01 02:00,2\n");
    write("d.csv", "k\na\n");
    Path shared =
        write(
            "data.yaml",
            """
            data:
              - {table: t, files: [t.csv], time: ts}
              - {table: d, files: [d.csv]}
              - {metric: m, files: [t.csv], time: ts, value: x}
            statistics: {n: {series: 1}}
            """);
    Path workload =
        write(
            "w.yaml",
            """
            include: [data.yaml]
            defaults: {every: 1h}
            queries:
              - sql: >
                  SELECT SUM(x) * (SELECT COUNT(*) FROM d) AS val FROM t
                  WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY
              - promql: sum(m or n) or vector(0)
            """);
    try (Connection first = DriverManager.getConnection("jdbc:asap:workload=" + shared);
        Connection second = DriverManager.getConnection("jdbc:asap:workload=" + workload);
        Statement included = first.createStatement();
        Statement including = second.createStatement()) {
      included.execute("INSERT INTO t VALUES (TIMESTAMP '2025-01-01 01:00:00', 10)");
      including.execute("INSERT INTO t VALUES (TIMESTAMP '2025-01-01 03:00:00', 100)");
      including.execute("INSERT INTO d VALUES ('b')");
      including.execute(
          """
          INSERT INTO m VALUES (MAP['j', 'a'], TIMESTAMP '2025-01-01 00:59:00', 5),
            (MAP['j', 'a'], TIMESTAMP '2025-01-01 01:58:00', 7),
            (MAP['j', 'a'], TIMESTAMP '2025-01-01 01:59:00', NULL)
          """);
      including.execute("INSERT INTO n VALUES (MAP['j', 'b'], TIMESTAMP '2025-01-01 03:00:00', 9)");
      ResultSet sum = including.executeQuery("SELECT SUM(x) FROM t");
      assertThat(sum.next() ? sum.getInt(1) : 0).isEqualTo(113);
    }
    assertThat(Asap.succeed("run", workload, "--format", "json").json())
        .extracting(line -> line.at("/rows/0/val").asInt())
        .containsExactly(2, 1, 22, 5, 26, 2, 226, 9);
    Asap.succeed("verify", workload);
  }

  @Test
  void letsAQueryStepAroundTheCellThatIsNoNumber() throws IOException {
    write("t.csv", "ts,x\n2025-01-01,9\n2025-01-01,#REF!\n2025-01-01,3\n");
    Path workload =
        write("w.yaml", TABLE.formatted("1m").replace("WHERE", "WHERE x <> '#REF!' AND"));
    JsonNode answer = Asap.succeed("run", workload, "--format", "json").json().get(0);
    assertThat(answer.at("/rows/0/val").asInt()).isEqualTo(12);
  }

  @Test
  void writesNoFormulaForASpreadsheetThatSplitsOnSemicolons() throws IOException {
    write("t.csv", "ts,k,x\n2025-01-01,a;=1+1,-1\n2025-01-01,\"b\t@c; -2;\"\"+3\n=4\",2\n");
    Path workload =
        write(
            "w.yaml",
            """
            data:
              - {metric: m, files: [t.csv], time: ts, value: x}
              - {table: t, files: [t.csv], time: ts}
            queries: [{promql: m}, {sql: SELECT k FROM t}]
            """);
    String csv = Asap.succeed("run", workload, "--format", "csv").out();
    assertThat(csv).contains("a;'=1+1", ",-1");
    assertThat(Splitter.onPattern("[;\t\n]").split(csv))
        .noneMatch(cell -> cell.matches("[ \"]*[-+=@].*"));
  }

  private Asap launch(Path temporary, Object... args) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.JAVA.toString(),
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    Arrays.stream(args).map(Object::toString).forEach(command::add);
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    int status =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start()
            .waitFor();
    return new Asap(status, Files.readString(out), Files.readString(err));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
