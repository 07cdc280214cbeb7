package io.asap.calibration;

import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.selection.Problem;
import io.asap.workload.Deployment;
import io.asap.workload.Workload;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** The CPU and the memory of a plan, which has one source. */
public record Usage(double cores, double bytes) {
  public static Statistics statistics(Synthetic data) {
    return new Statistics(Map.of(data.table().name(), data.statistics()));
  }

  public static Usage predicted(Plan plan, Synthetic data, CostConstants constants) {
    CostModel.Prices prices =
        new StatisticsCostModel(statistics(data), constants.with(Constant.CORES_PER_GIB, 0))
            .prices(
                new Workload(
                    plan.queries().stream().map(PlannedQuery::query).toList(),
                    plan.deployment().withObjective(Deployment.Objective.COST),
                    plan.evidence()));
    Problem.Price total = prices.ofSource((TableScan) plan.nodes().get(0).rel());
    for (PlanNode node : plan.nodes()) {
      RelNode rel = node.rel();
      long heldMillis = prices.paidMillis(rel, node.retainedMillis());
      double held = heldMillis == 0 ? 0 : prices.perMilliHeld(rel).bytes() * heldMillis;
      double reading =
          rel.getInputs().stream().mapToDouble(input -> prices.ofReading(input, rel)).sum();
      total = total.plus(prices.of(rel)).plus(new Problem.Price(reading, held));
    }
    return new Usage(total.cost(), total.bytes());
  }
}
