package io.asap.tests.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.asap.cli.Main;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.Operators;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plan survives its file, and a file of format 1 stays readable. */
class PlanFileTest {
  private static String planFile(Path workload) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Main.run(List.of("plan", workload.toString(), "--format", "json"), out, err);
    assertThat(status).as(err.toString(UTF_8)).isZero();
    return out.toString(UTF_8);
  }

  private static String stored() throws IOException {
    return Resources.toString(Resources.getResource(PlanFileTest.class, "format-1.json"), UTF_8);
  }

  private static void assertSurvives(Path workload) {
    Engine engine = Engine.load(List.of(workload), Defaults.NONE);
    for (Plan plan :
        List.of(
            engine.planner().explore(engine.workload()).select(),
            engine.planner().baseline(engine.workload()))) {
      ObjectNode file = PlanFormat.write(plan, List.of());
      Plan read = PlanFormat.read(file.toString());
      assertThat(read.nodes().stream().map(PlanFileTest::describe).toList())
          .isEqualTo(plan.nodes().stream().map(PlanFileTest::describe).toList());
      assertThat(read.deployment()).isEqualTo(plan.deployment());
      assertThat(read.evidence()).isEqualTo(plan.evidence());
      // A deployment's sets have no order.
      ObjectNode again = PlanFormat.write(read, List.of()).without("deployment");
      file.remove("deployment");
      assertThat(again).isEqualTo(file);
    }
  }

  private static List<Object> describe(PlanNode node) {
    return List.of(
        Operators.describe(node.rel()),
        node.rel().getRowType().getFieldList().stream()
            .map(field -> field.getType().getFullTypeString())
            .toList(),
        node.traits(),
        node.inputs(),
        node.retainedMillis());
  }

  @Test
  void theExamplesSurvive() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(System.getProperty("asap.root"), "examples"))) {
      // The roll-ups' workload needs the database that its guide makes.
      assertThat(
              files.filter(
                  file ->
                      file.toString().endsWith(".yaml") && !file.getParent().endsWith("roll-ups")))
          .isNotEmpty()
          .allSatisfy(PlanFileTest::assertSurvives);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rules", "dashboards"})
  void aSampleOfTheCorpusSurvives(String folder) throws IOException {
    String corpus = System.getProperty("asap.corpus", "");
    assumeTrue(!corpus.isEmpty(), "set -Dasap.corpus to run this test");
    try (Stream<Path> files = Files.walk(Path.of(corpus, folder))) {
      List<Path> small =
          files
              .filter(
                  file ->
                      file.toString().matches(".*\\.(ya?ml|json)")
                          && file.toFile().length() < 40_000)
              .sorted()
              .toList();
      assertThat(small).isNotEmpty();
      for (int i = 0; i < small.size(); i += Math.max(1, small.size() / 4)) {
        assertSurvives(small.get(i));
      }
    }
  }

  @Test
  void theCommandPrintsAPlanFile() {
    Plan plan =
        PlanFormat.read(
            planFile(Path.of(System.getProperty("asap.root"), "examples", "shop", "shop.yaml")));
    assertThat(plan.queries().get(0).query().rel().getRowType().getFieldNames())
        .containsExactly("store", "sales");
  }

  @Test
  void aStoredFileOfFormatOneRuns() throws IOException {
    PlanRuntime runtime = new PlanRuntime(PlanFormat.read(stored()));
    for (long second = 1; second <= 120; second++) {
      runtime.addSample(Labels.of(Labels.NAME, "hits", "job", "api"), second * 1000, 3.0 * second);
      runtime.addSample(
          Labels.of(Labels.NAME, "hits", "job", "db"), second * 1000, (double) second);
      runtime.addRow("orders", new Object[] {second * 1000, 1 + second % 2, second % 6});
      runtime.advanceTo(second * 1000);
    }
    assertThat(runtime.evaluate("rate", 120_000).rows())
        .singleElement()
        .satisfies(row -> assertThat((Double) row[1]).isCloseTo(3, withinPercentage(1e-9)));
    assertThat((Double) runtime.evaluate("median", 120_000).rows().get(0)[1])
        .isCloseTo(90.5, withinPercentage(1));
    assertThat(runtime.evaluate("sales", 120_000).rows())
        .containsExactly(new Object[] {"Bern", 60L}, new Object[] {"Oslo", 20L});
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "version" : 1 | "version" : 2 | has version 2, and this ASAP reads version 1
          "version" : 1 | "edition" : 1 | this is no plan file
          "nodes" : [ | "nodes" : | no valid JSON at line
          "SummaryMerge" | "Merge" | the operator Merge is unknown
          "ddsketch" | "sketch" | the family sketch is unknown
          "KEEP_LABELS" | "KEEP" | the function KEEP is unknown
          "retained_millis" | "retained" | at node 0: 'retained_millis' is missing
          "column" : 0 | "column" : 70 | cannot be read at node
          "node" : | "node" : 99 , "was" : | cannot be read at query "rate"
          "stored" | "external" | the table stores, which a plan file cannot carry
          """)
  void aDamagedFileIsRefused(String part, String damage, String message) throws IOException {
    String damaged = stored().replace(part, damage);
    assertThatThrownBy(() -> PlanFormat.read(damaged))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aPlanThatReadsWhatItRecordsIsRefused(@TempDir Path folder) throws IOException {
    String file =
        planFile(
            Files.writeString(
                folder.resolve("rules.yaml"),
                """
                groups:
                  - name: g
                    rules:
                      - {record: total, expr: sum(x)}
                      - {alert: High, expr: total > 1}
                """));
    assertThatThrownBy(() -> PlanFormat.read(file))
        .hasMessageContaining("[\"total\"], which its own rules record");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT city, SUM(n) FROM orders JOIN stores USING (store) GROUP BY city         | [[Oslo, 5]]
          SELECT city, MEDIAN(n) FROM orders LEFT JOIN stores USING (store) GROUP BY city | [[Oslo, 5.0]]
          SELECT n FROM orders WHERE store IN (SELECT store FROM stores WHERE city < 'P') | [[5]]
          SELECT store FROM (SELECT * FROM stores ORDER BY city LIMIT 1)                  | [[1]]
          SELECT city, COUNT(DISTINCT store) FROM stores GROUP BY city                    | [[Oslo, 1]]
          SELECT store FROM stores QUALIFY ROW_NUMBER() OVER (ORDER BY city) <= 1         | [[1]]
          SELECT SUM(store) OVER (ORDER BY city) FROM stores                              | [[1]]
          SELECT city FROM (SELECT * FROM stores UNION ALL SELECT * FROM stores) WHERE store = 1 | [[Oslo], [Oslo]]
          SELECT (SELECT city FROM stores s WHERE s.store = o.store), n FROM orders o     | [[Oslo, 5]]
          SELECT * FROM UNNEST(ARRAY(SELECT city FROM stores)) WITH ORDINALITY            | [[Oslo, 1]]
          """)
  void aFileHoldsOnlyTheColumnsThatThePlanReads(String sql, String rows, @TempDir Path folder)
      throws IOException {
    Files.writeString(folder.resolve("orders.csv"), "ts,store,n\n2025-01-01T00:00:00Z,1,5\n");
    Files.writeString(folder.resolve("stores.csv"), "store,safe_code,city\n1,sesame,Oslo\n");
    String file =
        planFile(
            Files.writeString(
                folder.resolve("w.yaml"),
                """
                data: [{table: orders, files: [orders.csv], time: ts}, {table: stores, files: [stores.csv]}]
                queries: [{name: q, sql: "%s"}]
                """
                    .formatted(sql)));
    assertThat(new ObjectMapper().readTree(file).get("tables").findValuesAsText("rows"))
        .singleElement()
        .satisfies(
            stored ->
                assertThat(new String(Base64.getDecoder().decode(stored), UTF_8))
                    .contains("Oslo")
                    .doesNotContain("sesame"));
    PlanRuntime runtime = new PlanRuntime(PlanFormat.read(file));
    runtime.addRow("orders", new Object[] {1000L, 1L, 5L});
    runtime.advanceTo(60_000);
    assertThat(Arrays.deepToString(runtime.evaluate("q", 60_000).rows().toArray())).isEqualTo(rows);
  }
}
