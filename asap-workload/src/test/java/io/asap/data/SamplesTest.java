package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.cost.SourceStatistics;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplesTest {
  private static final Labels M = Labels.of(Labels.NAME, "m");

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();
  private final SampleCollector samples = new SampleCollector();

  @Test
  void sortsSamplesAndKeepsTheFirstOfAConflict() throws IOException {
    readCsv(
        "TIME,VALUE,JOB\n1700000002,5,a\n1700000001,NaN,a\n1700000002,6,a\n1700000001,NaN,a\n1700000003,,a\n1700000001,1,\n");
    assertThat(finish())
        .containsExactly(
            "{__name__=\"m\", job=\"a\"} [1700000001000, 1700000002000] [NaN, 5.0]",
            "{__name__=\"m\"} [1700000001000] [1.0]");
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("m.txt:4: ", "both 5.0 and 6.0")
        .endsWith("of m: 1)");
  }

  @Test
  void refusesAValueThatIsNoNumber() {
    assertThatThrownBy(() -> readCsv("time,value\n1700000001,1\n1700000002,12%\n"))
        .hasMessageContaining("m.txt:3: column 'value': '12%' is not a number");
  }

  @Test
  void readsPrometheusText() throws IOException {
    readText(
        """
        # HELP a Help.
        a{path="C:\\\\x # }",quote="\\"\\n",} +Inf 1500
        {"my.metric", "my.label" = "v", env="own"} -1e3
        """);
    assertThat(finish())
        .containsExactly(
            "{__name__=\"a\", env=\"prod\", path=\"C:\\\\x # }\", quote=\"\\\"\\n\"} [1500] [Infinity]",
            "{__name__=\"my.metric\", env=\"own\", my.label=\"v\"} [42] [-1000.0]");
  }

  @Test
  void readsOpenMetricsInSecondsAndIgnoresExemplars() throws IOException {
    readText("a 1 1.5 # {trace=\"x\"} 9 3\na 2 1700000000.1239\n# EOF\n");
    assertThat(finish())
        .containsExactly("{__name__=\"a\", env=\"prod\"} [1500, 1700000000123] [1.0, 2.0]");
  }

  @Test
  void keepsOneUnitInAFileThatCountsFromZero() throws IOException {
    readText("a 1 0\na 2 86400000\na 3 172800000\n");
    assertThat(finish()).singleElement().asString().contains("[0, 86400000, 172800000]");
    assertThatThrownBy(() -> readText("a 3 172800000\nb 1 0\n"))
        .hasMessageContaining("m.txt:2: the time 0 cannot be in the unit of the earlier ones");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a",
        "a{b=c} 1",
        "a{b=\"c} 1",
        "a 1,5",
        "a 1 2 3",
        "a 1 noon",
        "{b=\"c\"} 1",
        "a{b=\"1\",b=\"2\"} 1",
        "a-1",
        "12"
      })
  void namesAMalformedLine(String line) {
    assertThatThrownBy(() -> readText("ok 1\n" + line))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("m.txt:2: ");
  }

  @Test
  void generatesTheSameCounterForASeed() {
    SeriesSamples first = counter(7);
    assertThat(first.values())
        .hasSize(3601)
        .isEqualTo(counter(7).values())
        .isNotEqualTo(counter(8).values())
        .isSorted();
    assertThat(first.values()[3600]).isCloseTo(36_000, withinPercentage(5));
  }

  @Test
  void profilesTheSeriesThatAreAliveAtOnce() {
    for (int pod = 0; pod < 6; pod++) {
      for (int second = 0; second < 100; second += 10) {
        samples.add(M.with("pod", "p" + pod), (pod / 2 * 100 + second) * 1000L, 0, 0);
      }
    }
    SourceStatistics profile =
        new Dataset(List.of(), samples.finish(warnings::add)).profile().get("m");
    assertThat(profile.series()).isEqualTo(2);
    assertThat(profile.rowsPerSecond()).isEqualTo(0.2);
    assertThat(profile.distinct()).containsEntry("pod", 6.0);
  }

  @Test
  void leavesALongPauseOutOfTheRate() {
    for (long day : List.of(0, 200)) {
      for (int second = 0; second < 1000; second += 10) {
        samples.add(M, day * 86_400_000 + second * 1000L, 0, 0);
      }
    }
    assertThat(samples.finish(warnings::add).profile().get("m").rowsPerSecond()).isEqualTo(0.1);
    assertThat(warnings).isEmpty();
  }

  private SeriesSamples counter(long seed) {
    SampleCollector generated = new SampleCollector();
    new GeneratedMetric(M, Map.of(), seed, 0, 3_600_000, 1000, new Distribution.Counter(10, 0))
        .generate(generated);
    return generated.finish(warnings::add).series().get(0);
  }

  private void readCsv(String text) throws IOException {
    new MetricFiles(
            M,
            List.of(write(text)),
            "time",
            "value",
            new Notation(ZoneOffset.UTC, null, null, null))
        .read(samples, warnings::add);
  }

  private void readText(String text) throws IOException {
    new ExpositionFile(write(text), Labels.of("env", "prod"), 42L).read(samples, warnings::add);
  }

  private Path write(String text) throws IOException {
    return Files.writeString(folder.resolve("m.txt"), text);
  }

  private List<String> finish() {
    return samples.finish(warnings::add).series().stream()
        .map(
            series ->
                series.labels()
                    + " "
                    + Arrays.toString(series.times())
                    + " "
                    + Arrays.toString(series.values()))
        .toList();
  }
}
