package io.asap.tests.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.tests.Programs;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** What other programs make of the DOT and the CSV. */
class ExportsTest {
  @TempDir Path folder;

  @Test
  void graphvizDrawsThePlansGraphAndNamesAsTheyAre() throws Exception {
    String name = "a\"]; evil -> x; \\N \\l &lt; <b>{é|} \\";
    Path file = folder.resolve("workload.json");
    new ObjectMapper()
        .writeValue(
            file.toFile(),
            Map.of(
                "deployment",
                Map.of("max_raw_retention", "0s", "keep_results", false),
                "queries",
                List.of(
                    Map.of("name", name, "promql", "max_over_time(m{a=\"\\\"];\\n\"}[1h])"),
                    Map.of("name", "two", "promql", "max_over_time(m[1h]) / 2"))));
    JsonNode plan = Asap.succeed("plan", file, "--format", "json").json().get(0);
    List<String> expected = new ArrayList<>(List.of("plan", "cluster_ingestion", "cluster_query"));
    for (JsonNode node : plan.get("nodes")) {
      expected.add("n" + node.get("id"));
      node.get("inputs").forEach(input -> expected.add("n" + input + "->n" + node.get("id")));
    }
    for (int query = 0; query < 2; query++) {
      expected.add("q" + query);
      expected.add("n" + plan.get("queries").get(query).get("node") + "->q" + query);
    }

    Document picture = draw(Asap.succeed("plan", file, "--format", "dot").out());

    assertThat(contents(picture, "title")).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(contents(picture, "text"))
        .contains(name, "Ingestion time", "Query time", "shared by 2 queries");
  }

  @Test
  void noCellOfTheCsvIsAFormulaAndNumbersStayNumbers() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("workload.yaml"),
            """
            queries:
              - name: =1+1
                at: 2025-01-01T00:00:00Z
                sql: >
                  SELECT '=2*3' AS "@a", '+1+1' AS b, '-2+3' AS c, ' =A1' AS d, 'a=b,"c"' AS e,
                    -5 AS f, CAST(-1e-9 AS DOUBLE) AS g
            """);

    String csv = Asap.succeed("run", file, "--format", "csv").out();

    assertThat(CSVFormat.DEFAULT.parse(new StringReader(csv)).stream().map(CSVRecord::toList))
        .containsExactly(
            List.of("query", "time", "'@a", "b", "c", "d", "e", "f", "g"),
            List.of(
                "'=1+1",
                "2025-01-01T00:00:00Z",
                "'=2*3",
                "'+1+1",
                "'-2+3",
                "' =A1",
                "a=b,\"c\"",
                "-5",
                "-1.0E-9"));
  }

  @Test
  void aStageHasNoPicture() {
    Asap asap = Asap.run("plan", "unread.yaml", "--format", "html", "--stage", "memo");

    assertThat(asap.status()).isEqualTo(2);
    assertThat(asap.err()).contains("--stage has no picture");
  }

  private Document draw(String dot) throws Exception {
    Path file = Files.writeString(folder.resolve("plan.dot"), dot);
    Process graphviz =
        new ProcessBuilder(Programs.require("dot").toString(), "-Tsvg", file.toString()).start();
    DocumentBuilder parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
    parser.setEntityResolver((name, address) -> new InputSource(new StringReader("")));
    Document picture = parser.parse(graphviz.getInputStream());
    assertThat(graphviz.getErrorStream()).isEmpty();
    assertThat(graphviz.waitFor()).isZero();
    return picture;
  }

  private static List<String> contents(Document picture, String tag) {
    NodeList elements = picture.getElementsByTagName(tag);
    return IntStream.range(0, elements.getLength())
        .mapToObj(i -> elements.item(i).getTextContent())
        .toList();
  }
}
