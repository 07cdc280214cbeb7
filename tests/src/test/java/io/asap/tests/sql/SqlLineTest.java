package io.asap.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlline.SqlLine;

/** SQLLine, as published, runs the statements of the manual and prints the results shown there. */
class SqlLineTest {
  private static final Path ROOT = Path.of(System.getProperty("asap.root"));
  private static final Pattern EXAMPLE =
      Pattern.compile("(?s)```sql\n(.*?)```(?:\\s*```csv\n(.*?)```)?");

  @Test
  void listsTheTablesAndRunsTheManualsStatements(@TempDir Path folder) throws IOException {
    String manual = Files.readString(ROOT.resolve("docs/sql.md"));
    List<MatchResult> examples = EXAMPLE.matcher(manual).results().toList();
    String statements = examples.stream().map(example -> example.group(1)).collect(joining());
    Path script = Files.writeString(folder.resolve("manual.sql"), "!tables\n" + statements);
    String url =
        Pattern.compile("-u '(.*?)'").matcher(manual).results().findFirst().orElseThrow().group(1);

    // The manual inserts rows, which are stored beside the workload.
    for (String name : List.of("shop.yaml", "orders.csv", "stores.csv")) {
      Files.copy(ROOT.resolve("examples/shop").resolve(name), folder.resolve(name));
    }

    ByteArrayOutputStream output = new ByteArrayOutputStream();
    SqlLine client = new SqlLine();
    client.setOutputStream(output);
    client.setErrorStream(output);
    String[] arguments = {
      "-u",
      url.replace("examples/shop", folder.toString()),
      "-n",
      "",
      "-p",
      "",
      "--outputFormat=csv",
      "--silent=true",
      "--historyFile=" + folder.resolve("history"),
      "--run=" + script
    };
    SqlLine.Status status = client.begin(arguments, InputStream.nullInputStream(), false);

    String printed = output.toString(UTF_8).replace("'", "");
    assertThat(status).as(printed).isEqualTo(SqlLine.Status.OK);
    assertThat(examples).hasSizeGreaterThan(5);
    assertThat(printed)
        .doesNotContain("Error")
        .contains(
            "workload,orders,TABLE",
            "workload,stores,TABLE",
            "workload,latency,TABLE",
            "Source: plan")
        .containsSubsequence(
            examples.stream().map(example -> example.group(2)).filter(Objects::nonNull).toList());
  }
}
