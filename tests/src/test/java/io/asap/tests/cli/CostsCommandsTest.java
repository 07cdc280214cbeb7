package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostsCommandsTest {
  @TempDir Path folder;
  private Path workload;

  @BeforeEach
  void writeWorkload() throws IOException {
    workload = Files.writeString(folder.resolve("w.yaml"), "queries: [{promql: 'rate(m[1h])'}]");
  }

  private Path costs(String text) throws IOException {
    return Files.writeString(folder.resolve("costs.yaml"), text.replace('~', '\n'));
  }

  private List<String> operators(String costs) throws IOException {
    return Asap.succeed("plan", workload, "--format", "json", "--costs", costs(costs))
        .json()
        .get(0)
        .findValuesAsText("operator");
  }

  @Test
  void theConstantsOfAFileChooseThePlan() throws IOException {
    assertThat(operators("version: 1~sample_nanos: 1e6")).contains("SummaryTumblingWindowChain");
    assertThat(operators("version: 1~rate.merge_nanos: 1e6"))
        .doesNotContain("SummaryTumblingWindowChain");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                   | costs.yaml: this is no costs file
          [1, 2]                               | costs.yaml: this is no costs file
          row_nanos: 5                         | start it with 'version: 1'
          version: 2                           | costs.yaml:1: this is version 2 of the costs file
          version: 1~row_nano: 5               | costs.yaml:2: unknown key 'row_nano'; did you mean 'row_nanos'?
          version: 1~cold_seek_nano: 5         | unknown key 'cold_seek_nano'; did you mean 'cold_series_nanos'?
          version: 1~row_nanos: -5             | costs.yaml:2: 'row_nanos' must be at least 0
          version: 1~row_nanos: fast           | costs.yaml:2: 'row_nanos': 'fast' is not a number
          version: 1~row_nanos: NaN            | costs.yaml:2: 'row_nanos'
          version: 1~row_nanos:                | costs.yaml:2: 'row_nanos' has no value
          version: 1~row_nanos: 1e300          | costs.yaml:2: 1e300 is too large
          version: 1~row_nanos: [              | invalid YAML
          version: 1~---~row_nanos: 5          | a costs file is one document
          """)
  void aBadFileGetsOneMessage(String text, String message) throws IOException {
    assertRefused(Asap.run("plan", workload, "--costs", costs(text)), message);
  }

  @Test
  void aBadPathIsRefusedBeforeAnyWork() {
    Path gone = folder.resolve("gone").resolve("costs.yaml");
    assertRefused(Asap.run("plan", workload, "--costs", gone), "costs.yaml: no such file");
    assertRefused(Asap.run("calibrate", "--output", gone), "costs.yaml cannot be written");
    assertRefused(Asap.run("calibrate", "--output", folder), "cannot be written");
  }

  private static void assertRefused(Asap asap, String message) {
    assertThat(asap.err()).startsWith("asap: ").contains(message).hasLineCount(1);
    assertThat(asap.status()).isEqualTo(2);
  }
}
