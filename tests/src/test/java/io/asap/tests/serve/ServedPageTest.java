package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.asap.tests.cli.Asap;
import io.asap.tests.page.Browser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Uses a server's page in Chromium. */
@ExtendWith(Browser.Shared.class)
class ServedPageTest {
  private static final long END = 1_700_000_040_000L;
  private static final String QUERY = "sum_over_time(x[1h])";
  private static final String WORKLOAD =
      """
      statistics: {x: {series: 10, scrape_interval: 100ms}}
      deployment: {lateness: 0s}
      queries: [{name: total, promql: 'sum_over_time(x[1h])', every: 1m}]
      """;

  @TempDir Path folder;
  private final Browser browser;

  ServedPageTest(Browser browser) {
    this.browser = browser;
  }

  private static Samples anHour() {
    Samples samples = new Samples();
    for (long time = END - 3_900_000; time <= END; time += 15_000) {
      samples.add(time, 1, "x").add(time, 2, "y", "job", "a").add(time, 3, "y", "job", "b");
    }
    return samples;
  }

  @Test
  void showsProgressAtFirstAndThenWhatWasMeasured() throws Exception {
    try (Served asap = new Served(folder, WORKLOAD, "--no-learn")) {
      asap.write(anHour());
      for (int i = 0; i < 5; i++) {
        assertThat(asap.query(QUERY, END).path()).isEqualTo("plan");
      }
      assertThat(asap.query("y{job=\"a\"}", END).path()).isEqualTo("raw");
      Api.Result raw = asap.query("y{job=\"<i>\"}", END);
      Api.Result failed = asap.query("nonesuch(x)", END);

      browser.openWith(
          """
          window.steps = new Set();
          new MutationObserver(() => document.querySelector('progress')?.checkVisibility()
              && steps.add(document.getElementById('step')?.textContent))
            .observe(document, {subtree: true, childList: true});
          """,
          asap.url());
      browser.await("#queries", "total");

      assertThat((List<?>) browser.evaluate("[...steps]"))
          .anyMatch("Finding the alternatives to the plan"::equals);
      assertThat(browser.texts("#progress")).isEmpty();
      assertThat(browser.texts("#paths b"))
          .containsExactly("plan", "states", "raw", "upstream", "failed");
      assertThat(browser.texts("#paths td:nth-child(2)"))
          .containsExactly("62.5%", "0%", "25%", "0%", "12.5%");
      assertThat(browser.texts(".template"))
          .satisfiesExactlyInAnyOrder(
              row -> assertThat(row).contains(QUERY, "5 instant queries", "from windows of states"),
              row -> assertThat(row).contains("y{job=\"<i>\"}", "2 instant queries", raw.reason()),
              row -> assertThat(row).contains("Failed", failed.json().get("error").asText()));
      assertThat(browser.texts(".template .pair b").stream().map(ServedPageTest::millis))
          .isSortedAccordingTo((a, b) -> Double.compare(b, a));
      assertThat(browser.find(".audit").getText()).contains("no upstream");
      assertThat(browser.all("i")).isEmpty();
      assertThat(List.of("nav", "#measured", "#details"))
          .map(pane -> browser.find(pane).getRect().x)
          .isSorted()
          .doesNotHaveDuplicates();

      asap.reload(WORKLOAD.replace("total", "renamed").replace("1h", "30m"));
      browser.await("#changed", "newer plan");
      browser.find("#renew").click();
      browser.await("#queries", "renamed");

      browser.usePhone();
      assertThat(browser.texts("#paths, nav")).hasSize(1);
      browser.assertFitsThePhone();
      assertThat(browser.log()).isEmpty();
    }
  }

  private static double millis(String time) {
    return Double.parseDouble(time.replaceAll("[^\\d.]", "")) * (time.endsWith(" s") ? 1000 : 1);
  }

  /** The oracle is the command, with a limit that leaves it only the operators that were kept. */
  @Test
  void aKeptPlanAndItsBaselineArePricedAlike() throws Exception {
    Path data = folder.resolve("data");
    String dense = WORKLOAD.replace("lateness", "ingestion: false, layouts: [tumbling], lateness");
    String sparse = dense.replace("100ms", "5m");
    Path forced =
        Files.writeString(
            folder.resolve("forced.yaml"),
            sparse.replace("lateness", "max_raw_retention: 1m, raw_windows: false, lateness"));
    JsonNode cost = Asap.succeed("plan", forced, "--format", "json").json().get(0).get("cost");
    new Served(folder, dense, "--data-dir", data).close();

    try (Served asap = new Served(folder, sparse, "--data-dir", data)) {
      browser.open(asap.url());
      browser.await("#summary", "kept from earlier");

      String saving = browser.texts("#summary b").get(0);
      assertThat(saving).endsWith("× more");
      assertThat(Double.parseDouble(saving.replace("× more", "")))
          .isCloseTo(
              cost.get("selected").asDouble() / cost.get("baseline").asDouble(),
              withinPercentage(1));
      assertThat(browser.find("#summary").getText())
          .containsPattern("--replan would cost .*× less");
    }
  }

  @Test
  void signingInLeavesTheTokenNowhereAndGivesTheBrowserNoRights() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "sesame\n");
    try (Served asap = new Served(folder, WORKLOAD, "--token-file", token)) {
      for (String route : List.of("/", "/page/plan", "/page/measured")) {
        Api.Result refused = asap.get(route);
        assertThat(refused.status()).isEqualTo(401);
        assertThat(refused.body()).doesNotContain(QUERY);
      }
      browser.open(asap.url());
      browser.await("#sign-in", "--token-file");
      assertThat(browser.texts("#denied, #progress")).isEmpty();

      browser.find("#token").sendKeys("wrong", Keys.ENTER);
      browser.await("#denied", "does not accept");
      browser.find("#token").sendKeys("sesame", Keys.ENTER);
      browser.await("#queries", "total");

      assertThat(browser.texts("#sign-in")).isEmpty();
      assertThat(browser.cookies()).isEmpty();
      assertThat(browser.evaluate("localStorage.length + sessionStorage.length")).isEqualTo(0L);
      assertThat(
              List.of(
                  browser.address(),
                  browser.evaluate("performance.getEntries().map(each => each.name).join()"),
                  browser.evaluate("document.getElementById('token').value"),
                  browser.log(),
                  asap.messages()))
          .asString()
          .contains("page/plan")
          .doesNotContain("sesame");
      // Another site's request can carry no more than this one does.
      for (String route : List.of("/-/reload", "/api/v1/write")) {
        assertThat(
                browser.evaluate(
                    "fetch('%s', {method: 'POST', credentials: 'include'}).then(reply => reply.status)"
                        .formatted(route)))
            .isEqualTo(401L);
      }

      browser.reload();
      browser.await("#sign-in", "--token-file");
    }
  }

  @Test
  void showsLearnedQueriesAndTheAudit() throws Exception {
    try (Peer prometheus = Peer.prometheus(folder, "")) {
      prometheus.write(anHour());
      learnAndAudit(prometheus);
    }
  }

  private void learnAndAudit(Peer prometheus) throws Exception {
    String query = "count_over_time(x[30m])";
    try (Served asap = new Served(folder, "", "--upstream", prometheus.url(), "--audit", 1)) {
      browser.open(asap.url());
      browser.await("#details", "No query is planned");
      asap.awaitLogged("the plan", () -> asap.query(query, END).path().equals("plan"));
      asap.awaitLogged(
          "an audit",
          () ->
              asap.query(query, END) != null
                  && asap.metric("asap_audits_total{outcome=\"equal\"}") > 0);

      prometheus.post(
          "/api/v1/admin/tsdb/delete_series",
          "match[]",
          "x",
          "start",
          Api.seconds(END - 600_000),
          "end",
          Api.seconds(END - 450_001));
      asap.awaitLogged(
          "the mending",
          () -> asap.query(query, END) != null && asap.messages().contains("read again, and"));

      browser.await(".audit .different", "answered here again");
      assertThat(browser.find(".audit").getText())
          .contains("Differed\n1\n", query)
          .containsPattern("is 12[01].0 here, and 11[01].0 upstream")
          .containsPattern("Mean time here\n[\\d.]+ m?s\nMean time upstream\n[\\d.]+ m?s");
      assertThat(browser.texts(".template .why")).anyMatch(why -> why.startsWith("Passed on"));
      browser.await("#queries", query);
      browser.find("#queries .row").click();
      assertThat(browser.find("#details").getText()).contains("Learned from the requests");
      assertThat(browser.find("body").getText()).doesNotContain("asked_");
      assertThat(browser.find("#details").getText()).contains("holds 30m, for " + query);
      assertThat(browser.log()).isEmpty();
    }
  }
}
