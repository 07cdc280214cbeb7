package io.asap.tests.accuracy;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cost.Statistics;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rules.AsapRules;
import io.asap.tests.Surcharge;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;

/** Plans with a sketch wherever one is allowed, however little data there is. */
final class Sketched {
  private Sketched() {}

  static Plan plan(Workload workload, Statistics statistics) {
    CostModel costs = new Surcharge(statistics, Sketched::penalty);
    Plan plan = new Planner(AsapRules.ALL, costs, new MilpSelector()).explore(workload).select();
    assertThat(plan.queries())
        .allSatisfy(
            query -> assertThat(query.guarantee().isExact()).as(query.query().text()).isFalse());
    return plan;
  }

  private static double penalty(RelNode rel) {
    if (rel instanceof Aggregate && Traits.of(rel).metrics().isExact()) {
      return 100;
    }
    return rel instanceof FinalizeExactAccumulator ? 10 : 0;
  }
}
