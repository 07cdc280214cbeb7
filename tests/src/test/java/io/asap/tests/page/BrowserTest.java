package io.asap.tests.page;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** Uses the page of a plan in Chromium, and holds what it shows against the other formats. */
@ExtendWith(Browser.Shared.class)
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

  /** Of 120 rules, the 40th and the 80th are refused. */
  private static final String RULES =
      IntStream.rangeClosed(1, 120)
          .mapToObj(
              i ->
                  "  - {alert: a%d, expr: '%s(m%d[5m]) > %d'}\n"
                      .formatted(i, i == 40 || i == 80 ? "nonesuch" : "rate", i % 5, i))
          .collect(joining("", "groups:\n- name: g\n  rules:\n", ""));

  private static final Map<List<Object>, Path> pages = new HashMap<>();
  @TempDir static Path folder;
  private final Browser browser;

  BrowserTest(Browser browser) {
    this.browser = browser;
  }

  @AfterEach
  void nothingFailedOrWasLoaded() {
    browser.assertQuiet();
  }

  @Test
  void opensWithTheFiguresAndTheGuaranteesOfTheText() throws IOException {
    String text = Asap.succeed("plan", open(WORKLOAD), "--full").out();

    for (String line : List.of("cost", "CPU", "memory")) {
      MatchResult row = first("(?m)^  " + line + " +(\\S+ \\S+) +(\\S+ \\S+) +(.*)", text);
      assertThat(browser.find("#summary").getText())
          .containsIgnoringCase(
              "Predicted %s\n%s\n%s; baseline %s"
                  .formatted(line, row.group(3), row.group(1), row.group(2)));
    }
    assertThat(browser.texts("#queries b")).containsExactly("p99", "p50", "peak");
    assertThat(browser.texts("#queries .guarantee"))
        .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
        .isEqualTo(
            Pattern.compile("; guarantee (.*)")
                .matcher(text)
                .results()
                .map(r -> r.group(1))
                .toList());
    assertThat(browser.find("#notes").getText()).contains("The baseline is");
    assertThat(browser.texts(".notice, #progress")).isEmpty();
  }

  /** A ratio of two values within 1% is within 2.02%, and tail_ratio asks for 2%. */
  @Test
  void aSmallerSketchLostByMissingATargetAndALargerOneByItsCost() throws IOException {
    open(Path.of(System.getProperty("asap.root"), "examples", "quickstart.yaml"));
    browser.find("#details .state").click();

    assertThat(browser.find(".rival.chosen").getText()).contains("alpha=0.005");
    assertThat(browser.texts(".rival:not(.chosen, .pruned)"))
        .hasSizeGreaterThan(20)
        .allSatisfy(
            row -> {
              if (row.contains("alpha=0.01;")) {
                assertThat(row)
                    .contains("−", "tail_ratio would miss its target (within 2%, 99 times in 100)");
              } else {
                assertThat(row).contains("+", "Lost: the plan would cost more");
              }
            })
        .first()
        .asString()
        .contains("tail_ratio");
    browser.all(".node").get(2).click();
    assertThat(browser.texts(".rival.pruned")).isNotEmpty().allMatch(row -> row.contains("target"));
    assertThat(browser.find("body").getText()).doesNotContain("ε", "δ");
  }

  @Test
  void saysThatTheFiguresOfRuleFilesRestOnGuesses() throws IOException {
    open(RULES);

    assertThat(browser.texts(".notice"))
        .singleElement()
        .asString()
        .contains("guessed for 5 of the 5 metrics", "A metric is taken to have 100 series");
  }

  @Test
  void theObjectiveLatencyHasANamedScoreAndNoCores() throws IOException {
    open(WORKLOAD, "--objective", "latency");
    assertThat(browser.find("header").getText())
        .contains("PREDICTED LATENCY SCORE", "The latency score is the milliseconds");

    for (String next : List.of("#queries .row", "#details .state", "#queries .row")) {
      assertThat(browser.find("body").getText()).doesNotContain("cores");
      browser.find(next).click();
      assertThat(browser.find("#details").getText()).contains("latency score");
    }
  }

  @Test
  void aGuaranteeAndItsTargetAreInWordsAndInOneUnit() throws IOException {
    open(WORKLOAD);
    browser.find("#queries .row").click();

    assertThat(browser.find("#details").getText())
        .contains("Guarantee\nWithin 1%, always", "Target\nWithin 1%, 99 times in 100")
        .containsPattern("Plan\n\\S+ (\\w+cores), .*\nBaseline\n\\S+ \\1");
  }

  @Test
  void oneClickListsTheRefusedQueriesWithTheirReasons() throws IOException {
    for (String control : List.of("#summary .unplanned", "#kinds [data-kind=refused]")) {
      open(RULES);
      browser.find(control).click();

      assertThat(browser.texts("#queries b")).containsExactly("a40", "a80");
      assertThat(browser.texts("#queries .unplanned")).allMatch(row -> row.contains("nonesuch"));
    }
  }

  @Test
  void statesThatDifferInTheirFilterShowIt() throws IOException {
    String common = "app=\"a-rather-long-name\", env=\"production\", job=\"checkout\", zone=";
    open(
        """
        data:
          - {table: trips, columns: {ts: timestamp, km: bigint, fare: double}, time: ts}
        statistics: {m: {series: 40, scrape_interval: 50ms}, trips: {rows_per_second: 1000}}
        deployment: {lateness: 0s, max_raw_retention: 0s, keep_results: false}
        queries:
          - {name: a, promql: 'max_over_time(m{MATCHERS"eu"}[1h])'}
          - {name: b, promql: 'sum_over_time(m{MATCHERS"us"}[1h])'}
          - {name: c, sql: "SELECT MAX(fare) FROM trips WHERE km < 5 AND RECENT"}
          - {name: d, sql: "SELECT MAX(fare) FROM trips WHERE km IN (7, 9) AND RECENT"}
        """
            .replace("MATCHERS", common)
            .replace(
                "RECENT",
                "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP"));

    assertThat(browser.texts("#details .state code"))
        .containsExactlyInAnyOrder(
            "m{" + common + "\"eu\"}",
            "m{" + common + "\"us\"}",
            "trips where km < 5",
            "trips where (km = 7 OR km = 9)");
    assertThat(browser.texts(".box.filter")).anyMatch(box -> box.endsWith("zone=\"eu\""));
    assertThat(
            browser.evaluate(
                "[...document.querySelectorAll('.filter .caption, .filter .caption > *')]"
                    + ".filter(text => text.scrollHeight > text.clientHeight).length"))
        .isEqualTo(0L);
  }

  @Test
  void theGraphEndsAtTheWindowsEdgeWhetherItIsTallOrShort() throws IOException {
    for (String workload : List.of(WORKLOAD, RULES)) {
      open(workload);

      assertThat(
              browser.evaluate(
                  "Math.round(document.querySelector('main').getBoundingClientRect().bottom)"))
          .isEqualTo(browser.evaluate("innerHeight"));
    }
  }

  @Test
  void backReturnsToTheEarlierSelection() throws Exception {
    open(WORKLOAD);
    browser.find("#queries .row").click();
    chooseOnThePath("SummaryEstimate");
    chooseOnThePath("SummaryMerge");

    browser.back();
    browser.await("#details h2", "SummaryEstimate");
    browser.back();
    browser.await("#details h2", "p99");
    browser.back();
    browser.await("#details", "The costliest queries");
    assertThat(browser.texts(".on-path")).isEmpty();
  }

  @Test
  void aPhoneShowsOneViewAtATimeAndWhatIsChosenComesIntoView() throws Exception {
    browser.usePhone();
    open(RULES);
    browser.assertFitsThePhone();

    browser.all("#queries .row").get(100).click();
    assertThat(browser.texts("nav, main")).isEmpty();
    assertThat(browser.find("#details h2").getText()).isEqualTo("a101");
    assertOnScreen("#details h2");
    browser.assertFitsThePhone();

    browser.find("#tabs [data-view=graph]").click();
    assertOnScreen(".query.on-path");
    browser.assertFitsThePhone();

    browser.back();
    browser.await("#details h2", "a101");
    browser.find("#tabs [data-view=queries]").click();
    assertOnScreen("#queries [aria-pressed=true]");
  }

  private void assertOnScreen(String selector) {
    Number top =
        (Number)
            browser.evaluate(
                "document.querySelector('%s').getBoundingClientRect().top".formatted(selector));
    assertThat(top.doubleValue()).isBetween(1.0, 650.0);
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
        .anyMatch(
            row ->
                row.matches("(?s)Aggregate\\s+\\+\\S+ \\w+cores.*Lost: the plan would cost more"));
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

  private void chooseOnThePath(String operator) {
    browser.all(".node.on-path").stream()
        .filter(box -> box.getText().contains(operator))
        .findFirst()
        .orElseThrow()
        .click();
  }

  /** Opens the page of a workload, and returns the workload's file. */
  private Path open(String workload, String... options) throws IOException {
    Path file = Files.writeString(folder.resolve(workload.hashCode() + ".yaml"), workload);
    open(file, options);
    return file;
  }

  /** Each plan is made once. */
  private void open(Path file, String... options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("plan", file, "--format", "html"));
    arguments.addAll(List.of(options));
    if (!pages.containsKey(arguments)) {
      String html = Asap.succeed(arguments.toArray()).out();
      pages.put(arguments, Files.writeString(folder.resolve(pages.size() + ".html"), html));
    }
    browser.open(pages.get(arguments));
  }

  private static MatchResult first(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow();
  }
}
