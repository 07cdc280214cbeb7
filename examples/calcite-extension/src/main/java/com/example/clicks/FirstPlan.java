package com.example.clicks;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planner;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;

/** Plans two percentiles together, and runs the plan. Its guide is docs/guides/embed.md. */
public final class FirstPlan {
  private FirstPlan() {}

  public static void main(String[] args) {
    Reports reports = new Reports();
    Schedule minutely = Schedule.every(60_000);
    Target within1Percent = Target.of(ErrorMetric.RELATIVE, 0.01);
    Workload workload =
        Workload.of(
            new Query("median", "", reports.latency(0.5, 1), minutely, within1Percent),
            new Query("tail", "", reports.latency(0.99, 2), minutely, within1Percent));

    Planner planner =
        new Planner(AsapRules.ALL, new StatisticsCostModel(Statistics.NONE), new MilpSelector());
    Plan plan = planner.explore(workload).select();
    for (PlanNode node : plan.nodes()) {
      System.out.println(node.rel().getRelTypeName() + " for " + node.queries());
    }

    // Ten clicks a second for two hours, which take 1 to 1,000 ms in turn.
    long now = 2 * 3_600_000;
    PlanRuntime runtime = new PlanRuntime(plan);
    for (long time = 100; time <= now; time += 100) {
      runtime.addRow("clicks", new Object[] {time, "home", time / 100 % 1000 + 1.0});
    }
    runtime.advanceTo(now);
    for (PlannedQuery planned : plan.queries()) {
      String name = planned.query().name();
      for (Object[] row : runtime.evaluate(name, now).rows()) {
        System.out.printf("%s of %s: %.0f ms%n", name, row[0], row[1]);
      }
    }
  }
}
