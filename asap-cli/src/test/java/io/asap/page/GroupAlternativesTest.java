package io.asap.page;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.page.GroupAlternatives.Rival;
import io.asap.page.GroupAlternatives.Verdict;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the prices of rivals against the solver and the baseline, which know nothing of them. */
class GroupAlternativesTest {
  private static final String DENSE =
      "statistics: {m: {series: 4, scrape_interval: 50ms}, n: {series: 4, scrape_interval: 50ms}}\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "quickstart.yaml",
        "grouped-top-k.yaml",
        "metric-rule.yaml",
        "one-raw-chain.yaml",
        "one-state-group.yaml",
        "shop/shop.yaml"
      })
  void noRivalBeatsAnOptimalPlanAndEachRejectedOneHasAReason(String example) {
    Planning planning = explore(Path.of(System.getProperty("asap.root"), "examples", example));
    Plan plan = planning.select();
    GroupAlternatives rivals = new GroupAlternatives(planning, plan);

    assertThat(plan.gap()).isZero();
    for (PlanNode node : plan.nodes()) {
      List<Rival> all = rivals.of(node);
      assertThat(all.get(0).verdict()).isEqualTo(Verdict.CHOSEN);
      assertThat(all.get(0).candidate().traits()).isEqualTo(node.traits());
      assertThat(all)
          .hasSameSizeAs(all.get(0).candidate().group().physical())
          .noneMatch(rival -> rival.verdict() == Verdict.MISSED)
          .noneMatch(rival -> rival.reason().endsWith("cannot read it"))
          .allMatch(
              rival ->
                  rival.reason().isEmpty()
                      != List.of(Verdict.RULED_OUT, Verdict.REJECTED).contains(rival.verdict()));
    }
  }

  @Test
  void aQueryThatSharesNothingCostsItsShareOrFromRawRowsItsBaseline() throws IOException {
    Planning planning =
        explore(
            """
            deployment: {lateness: 0s, raw_windows: false}
            queries:
              - {name: a, sql: "SELECT SUM(val) FROM m WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR"}
              - {name: b, promql: "max_over_time(n[1h])"}
            """);
    Plan plan = planning.select();

    List<Rival> all =
        new GroupAlternatives(planning, plan).of(plan.nodes().get(plan.queries().get(0).node()));

    // Taking in its metric, one of two alike, costs the same whatever is chosen.
    double fixed = planning.problem().fixed().cost() / 2;
    assertThat(all.get(0).cost() + fixed).isCloseTo(plan.shares().get("a"), withinPercentage(1e-6));
    Rival raw =
        all.stream()
            .filter(r -> r.candidate().rel() instanceof Aggregate)
            .findFirst()
            .orElseThrow();
    assertThat(raw.verdict()).isEqualTo(Verdict.DEARER);
    assertThat(raw.cost() + fixed)
        .isCloseTo(planning.baseline().shares().get("a"), withinPercentage(1e-6));
  }

  @Test
  void aStateThatAnotherQueryNeedsIsNotCharged() throws IOException {
    Planning planning =
        explore(
            """
            deployment: {lateness: 0s}
            queries:
              - {name: short, promql: "max_over_time(m[10m])"}
              - {name: long, promql: "max_over_time(m[1h])"}
            """);
    Plan plan = planning.select();
    double own =
        plan.nodes().stream()
            .filter(node -> node.queries().equals(List.of("short")))
            .mapToDouble(PlanNode::cost)
            .sum();

    List<Rival> all =
        new GroupAlternatives(planning, plan).of(plan.nodes().get(plan.queries().get(0).node()));

    assertThat(own).isLessThan(plan.shares().get("short"));
    assertThat(all.get(0).cost()).isCloseTo(own, withinPercentage(1e-6));
  }

  @Test
  void aSketchOfAnotherSizeCostsWhatThePlanThatNeedsThatSizeDoes() throws IOException {
    String workload =
        """
        deployment: {lateness: 0s, families: [ddsketch], layouts: [tumbling], ingestion: false}
        defaults: {accuracy: {relative: %s}}
        queries:
          - {name: a, promql: "quantile_over_time(0.5, m[1h])"}
          - {name: b, promql: "quantile_over_time(0.9, m[30m])"}
        """;
    Planning planning = explore(workload.formatted(0.01));
    Plan plan = planning.select();
    Plan finer = explore(workload.formatted(0.005)).select();

    List<Rival> all =
        new GroupAlternatives(planning, plan).of(getOnlyElement(plan.chains().values()));

    Rival resized =
        all.stream()
            .filter(
                r ->
                    r.candidate().traits().equals(getOnlyElement(finer.chains().values()).traits()))
            .findFirst()
            .orElseThrow();
    assertThat(resized.verdict()).isEqualTo(Verdict.DEARER);
    assertThat(resized.cost() - all.get(0).cost())
        .isCloseTo(finer.cost() - plan.cost(), withinPercentage(1e-6));
  }

  @Test
  void aSizeThatOnlyOneReaderOfAChainCanUseIsRejectedInTheNameOfTheOther() throws IOException {
    Planning planning =
        explore(
            """
            deployment: {lateness: 0s}
            queries:
              - {name: a, promql: "quantile_over_time(0.5, m[1h])", accuracy: {relative: 0.05}}
              - {name: b, promql: "quantile_over_time(0.9, m[2h])", accuracy: {relative: 0.01}}
            """);
    Plan plan = planning.select();

    assertThat(new GroupAlternatives(planning, plan).of(getOnlyElement(plan.chains().values())))
        .filteredOn(rival -> rival.candidate().traits().toString().contains("alpha=0.05"))
        .isNotEmpty()
        .allMatch(
            rival -> rival.reason().matches("b shares the states .*target needs it within 1%.*"));
  }

  private Planning explore(String workload) throws IOException {
    return explore(Files.writeString(folder.resolve("workload.yaml"), DENSE + workload));
  }

  private static Planning explore(Path file) {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    return engine.planner().explore(engine.workload());
  }
}
