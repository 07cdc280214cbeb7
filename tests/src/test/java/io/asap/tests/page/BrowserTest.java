package io.asap.tests.page;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** Uses the page of a plan in Chromium, and holds what it shows against the other formats. */
class BrowserTest {
  private static final String WORKLOAD =
      """
      statistics: {latency: {series: 4, scrape_interval: 50ms}}
      deployment: {lateness: 0s}
      queries:
        - {name: p99, promql: "quantile_over_time(0.99, latency[1h])", accuracy: {relative: 0.01}}
        - {name: p50, promql: "quantile_over_time(0.5, latency[30m])", accuracy: {relative: 0.01}}
        - {name: peak, promql: "max_over_time(latency[1h])"}
      """;

  private static Browser browser;
  @TempDir Path folder;

  @BeforeEach
  void start() {
    if (browser == null) {
      browser = new Browser();
    }
  }

  @AfterEach
  void nothingFailedOrWasLoaded() {
    if (browser != null) {
      browser.assertQuiet();
    }
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
  }

  @Test
  void opensWithTheSavingTheMemoryAndEachGuarantee() throws IOException {
    String text = Asap.succeed("plan", open(WORKLOAD)).out();

    for (String line : List.of("cost", "memory")) {
      MatchResult row = first("(?m)^  " + line + " +(\\S+ \\S+) +(\\S+ \\S+) +(.*)", text);
      assertThat(browser.find("#summary").getText())
          .contains(row.group(1), "baseline " + row.group(2), row.group(3));
    }
    assertThat(browser.texts("#queries b")).containsExactly("p99", "p50", "peak");
    assertThat(browser.texts("#queries .guarantee"))
        .isEqualTo(
            Pattern.compile("; guarantee (.*)")
                .matcher(text)
                .results()
                .map(r -> r.group(1))
                .toList());
  }

  @Test
  void drawsIngestionApartMarksWhatIsSharedAndHighlightsAPath() throws IOException {
    String statesOnly =
        WORKLOAD.replace(
            "lateness", "max_raw_retention: 0s, raw_windows: false, keep_results: false, lateness");
    JsonNode plan = Asap.succeed("plan", open(statesOnly), "--format", "json").json().get(0);
    browser.all("#queries .row").get(1).click();

    assertThat(browser.find("#details").getText())
        .contains("quantile_over_time(0.5, latency[30m])");
    assertThat(browser.all(".node")).hasSize(plan.get("nodes").size());
    assertThat(browser.texts(".query.on-path b")).containsExactly("p50");
    int border = browser.find(".band:not(.ingestion)").getRect().y;
    for (JsonNode node : plan.get("nodes")) {
      String box = ".node[data-box='" + node.get("id") + "']";
      int served = node.get("queries").size();
      assertThat(browser.find(box + " b").getText()).isEqualTo(node.get("operator").asText());
      assertThat(browser.find(box).getRect().y < border)
          .isEqualTo(node.get("timing").asText().equals("IngestionTime"));
      assertThat(browser.texts(box + " .badge"))
          .isEqualTo(served > 1 ? List.of("×" + served) : List.of());
      assertThat(browser.all(box + ".on-path"))
          .hasSize(node.get("queries").toString().contains("p50") ? 1 : 0);
    }
    assertThat(browser.texts(".node.kept.on-path"))
        .singleElement()
        .asString()
        .contains("ddsketch", "×2");
  }

  @Test
  void aNodeShowsItsRivalsAndTheAddressKeepsTheChoice() throws IOException {
    open(WORKLOAD);
    browser.find("#queries .row").click();
    chooseOnThePath("SummaryEstimate");
    browser.reload();

    assertThat(browser.find("#details h2").getText()).matches("#\\d+ SummaryEstimate");
    assertThat(browser.texts(".query.on-path b")).containsExactly("p99");
    assertThat(browser.texts(".rival.chosen")).singleElement().asString().contains("microcores");
    assertThat(browser.texts(".rival.dearer"))
        .anyMatch(row -> row.matches("(?s)Aggregate.*cores.*Lost: the plan would cost .* more"));
    assertThat(browser.texts(".rival.rejected"))
        .anyMatch(row -> row.contains("reaches a query only if it is kept"));

    chooseOnThePath("SummaryMerge");
    assertThat(browser.texts(".rival.pruned")).anyMatch(row -> row.contains("alpha=0.05"));
  }

  @Test
  void aLargePlanIsSearchedAndDrawnAPartAtATime() throws IOException {
    open(
        IntStream.range(0, 60)
            .mapToObj(
                i ->
                    "  - {name: q%d, promql: 'max_over_time(m%d[1h]) > %d'}\n"
                        .formatted(i, i < 57 ? 0 : 1, i))
            .collect(joining("", "queries:\n", "")));
    WebElement search = browser.find("#search");

    search.sendKeys("M1[ exact");
    assertThat(browser.find("#found").getText()).isEqualTo("3 of 60 queries");
    browser.find("#queries .row:not([hidden])").click();
    assertThat(browser.texts(".query b")).containsExactlyInAnyOrder("q57", "q58", "q59");

    search.sendKeys(Keys.BACK_SPACE.toString().repeat(9), "q42");
    browser.find("#queries .row:not([hidden])").click();
    assertThat(browser.texts(".query b")).containsExactly("q42");
    browser.find(".node.kept").click();
    assertThat(browser.texts(".served .name")).endsWith("and 49 more");
    browser.find(".served .name:last-child").click();
    assertThat(browser.find("#found").getText()).isEqualTo("57 of 60 queries");
  }

  @Test
  void markupInNamesTextsAndReasonsStaysText() throws IOException {
    String name = "</script><i>${style}&amp;\"'<!--<script>";
    String text = "max_over_time(m{note=\"</script><i>&lt;\"}[1h])";
    List<?> rules =
        List.of(
            Map.of("alert", name, "expr", text), Map.of("alert", "bad", "expr", "m{a=~\"<i>(\"}"));
    open(
        new ObjectMapper()
            .writeValueAsString(Map.of("groups", List.of(Map.of("name", "g", "rules", rules)))));

    browser.find("#queries .row").click();
    assertThat(browser.find("#details h2").getText()).endsWith(name);
    assertThat(browser.find("#details pre").getText()).isEqualTo(text);
    for (WebElement box : browser.all(".node")) {
      box.click();
      assertThat(browser.all("i")).isEmpty();
    }
    browser.all("#queries .row").get(1).click();
    assertThat(browser.find("#details").getText()).contains("refused", "<i>(");
    assertThat(browser.all("i")).isEmpty();
  }

  @Test
  void aWorkloadWithoutQueriesHasAPage() throws IOException {
    open("queries: []");

    assertThat(browser.find("#scope").getText()).isEqualTo("No plan to draw");
  }

  private static void chooseOnThePath(String operator) {
    browser.all(".node.on-path").stream()
        .filter(box -> box.getText().contains(operator))
        .findFirst()
        .orElseThrow()
        .click();
  }

  private Path open(String workload) throws IOException {
    Path file = Files.writeString(folder.resolve("workload.yaml"), workload);
    String html = Asap.succeed("plan", file, "--format", "html").out();
    browser.open(Files.writeString(folder.resolve("plan.html"), html));
    return file;
  }

  private static MatchResult first(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow();
  }
}
