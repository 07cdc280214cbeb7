package io.asap.server.planning;

import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.promql.PromqlOptions;
import io.asap.workload.Workload;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The files that a server was started with, and the way to show a plan for them. */
public interface WorkloadFiles {
  /**
   * Reads them anew.
   *
   * @param promql changes what they say of the meaning of PromQL
   * @param measures false to leave out the statistics of another server
   * @throws io.asap.workload.InputException if they are faulty
   */
  Engine load(UnaryOperator<PromqlOptions> promql, boolean measures);

  /** Returns the HTML of a plan that has just been selected, made when it is first wanted. */
  Supplier<String> page(Planner planner, Planning planning, List<QueryStatus> statuses);

  /** Returns the same for a plan that was selected earlier. */
  Supplier<String> page(Planner planner, Workload workload, Plan plan, List<QueryStatus> statuses);
}
