package io.asap.tests.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.base.CharMatcher;
import io.asap.load.Declarations;
import io.asap.load.Settings;
import io.asap.tests.cli.Asap;
import io.asap.tests.manual.Manual.Example;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the files and the code that the manual shows. {@code SqlLineTest} runs its SQL. */
class SnippetsTest {
  private static final List<String> WORKLOAD_KEYS =
      List.of("data", "statistics", "evidence", "deployment", "defaults", "queries");

  /** The data files that the manual's workloads may name. */
  private static final Map<String, String> DATA =
      Map.of(
          "latency.csv",
          "timestamp,value\n2025-01-01T00:00:00Z,0.25\n2025-01-01T00:00:15Z,0.5\n",
          "flights-1.csv.gz",
          "ts,origin,carrier,tailnum,dep_delay\n2013-01-01 05:15:00,EWR,UA,N14228,2\n");

  @TempDir Path folder;

  static Stream<Example> yaml() {
    return Manual.blocks("yaml");
  }

  static Stream<Example> json() {
    return Manual.blocks("json");
  }

  @ParameterizedTest
  @MethodSource("yaml")
  void yamlIsWellFormedAndAWorkloadIsPlanned(Example example) throws IOException {
    JsonNode document = new YAMLMapper().readTree(example.text());
    assertThat(document.isContainerNode()).isTrue();
    if (document.has("apiVersion") || WORKLOAD_KEYS.stream().noneMatch(document::has)) {
      return;
    }
    for (Map.Entry<String, String> file : DATA.entrySet()) {
      write(folder.resolve(file.getKey()), file.getValue());
    }
    // A password's variable has to be set, as this one always is.
    String text = example.text().replaceAll("password_env: \\w+", "password_env: PATH");
    Path workload = Files.writeString(folder.resolve("workload.yaml"), text);

    if (document.findValue("jdbc") == null) {
      Asap.succeed("plan", workload, "--strict");
    } else {
      // Planning would connect to the database.
      Declarations declared =
          Declarations.read(List.of(workload), List.of(), Settings.NONE, warning -> {});
      assertThat(declared.databases()).isNotEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("json")
  void jsonIsWellFormed(Example example) throws IOException {
    assertThat(new ObjectMapper().readerFor(JsonNode.class).readValues(example.text()).readAll())
        .isNotEmpty();
  }

  @Test
  void javaIsQuotedFromTheProductOrFromATestThatRunsIt() {
    String sources =
        Manual.sources()
            .map(Manual::read)
            .map(CharMatcher.whitespace()::removeFrom)
            .collect(joining());

    assertThat(Manual.blocks("java"))
        .isNotEmpty()
        .filteredOn(
            example -> !sources.contains(CharMatcher.whitespace().removeFrom(example.text())))
        .as("snippets that no source file has; add each to a test, as EmbeddingTest does")
        .isEmpty();
  }

  private static void write(Path file, String text) throws IOException {
    try (OutputStream plain = Files.newOutputStream(file);
        OutputStream out = file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
  }
}
