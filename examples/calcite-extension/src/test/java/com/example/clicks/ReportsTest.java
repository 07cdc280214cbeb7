package com.example.clicks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asap.accuracy.Guarantee;
import io.asap.metadata.AsapMetadataQuery;
import io.asap.plan.MaterializedPlan;
import io.asap.plan.Plan;
import io.asap.rules.AsapRules;
import io.asap.rules.fixture.RuleFixture;
import io.asap.runtime.PlanRuntime;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

class ReportsTest {
  private static final long NOW = 3 * 3_600_000;

  private final Reports reports = new Reports();

  @Test
  void bothPercentilesReadOneHistogram() {
    Plan plan = reports.plan();

    RuleFixture.checkPlan("reports", plan);
    assertEquals(
        1,
        plan.nodes().stream()
            .filter(
                node ->
                    node.rel().explain().startsWith("SummaryTumblingWindowChain")
                        && node.queries().equals(List.of("median", "tail")))
            .count());
    assertEquals(
        1,
        plan.nodes().stream().filter(node -> node.rel().getRelTypeName().equals("Share")).count());
  }

  @Test
  void thePlanRuns() {
    PlanRuntime runtime = new PlanRuntime(reports.plan());
    // In each hour both pages take every time from 1 to 600 ms, and "search" three times as long.
    for (long second = 6; second * 1000 <= NOW; second += 6) {
      double millis = second / 6 % 600 + 1;
      runtime.addRow("clicks", new Object[] {second * 1000, "home", millis});
      runtime.addRow("clicks", new Object[] {second * 1000, "search", 3 * millis});
    }
    runtime.advanceTo(NOW);

    assertEquals(300.5, valueOf("home", runtime.evaluate("median", NOW).rows()), 10);
    assertEquals(3 * 594.01, valueOf("search", runtime.evaluate("tail", NOW).rows()), 10);
    assertEquals(0.75, valueOf("search", runtime.evaluate("load", NOW).rows()), 1e-12);
  }

  @Test
  void anotherExecutorGetsMaterializations() {
    RelOptCluster cluster = reports.load().getCluster();
    MaterializedPlan algebra = reports.plan().materialize(cluster);
    List<RelOptMaterialization> kept = algebra.materializations();
    RelNode median = algebra.queries().get("median");
    Guarantee error = new AsapMetadataQuery(ClickStatistics.PROVIDER).getError(median, 1);

    assertEquals(2, kept.size());
    assertTrue(median.explain().contains("kept_"));
    assertTrue(algebra.queries().get("load").getInput(0) instanceof Share);
    assertEquals(10, error.error());
  }

  @Test
  void asapsRulesFireInAHepPlanner() {
    HepProgram program =
        HepProgram.builder()
            .addRuleInstance(AsapRules.EXACT_ACCUMULATOR)
            .addRuleInstance(AsapRules.TUMBLING_WINDOW)
            .build();
    HepPlanner hep = new HepPlanner(program, AsapRules.context(reports.workload()));
    hep.setRoot(AsapRules.normalize(reports.load()));
    RelNode windowed = hep.findBestExp();

    assertTrue(windowed.explain().contains("SummaryTumblingWindowChain"));
  }

  private static double valueOf(String page, List<Object[]> rows) {
    return (Double) rows.stream().filter(row -> row[0].equals(page)).findAny().orElseThrow()[1];
  }
}
