package io.asap.server.planning;

import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.promql.PromqlOptions;
import java.util.function.Consumer;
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

  /** Returns the JSON from which the page shows a plan, at the prices of a planning. */
  String describe(ServedWorkload served, Planning planning, Plan plan, Consumer<String> progress);
}
