package io.asap.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.graph.Traverser;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.TableRead;
import io.asap.rules.AsapRules;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/**
 * Lets a query that is not in the workload read the windows that the plan keeps, such as another
 * quantile of the same sketches. Its error must be bounded anew, which takes the planner. So this
 * is tried only for a small query with a range that some chain could help.
 */
final class KeptWindows {
  /** An unplanned query may be asked at any time. How often does not change its best plan. */
  private static final Schedule ANY_TIME = Schedule.every(60_000).withAnyTime(true);

  private static final Deployment BORROWING =
      Deployment.DEFAULT.withLayouts(Set.of(Layout.TUMBLING, Layout.LEVELS));

  /**
   * The planner cannot be stopped at a deadline, and takes a fraction of a second for this many.
   */
  private static final int MOST_RANGES = 24;

  private final Planner planner;
  private final Map<String, Long> narrowestMillis = new HashMap<>();

  KeptWindows(Plan plan, CostModel costs) {
    // With no time the selector is greedy, which suits one query and loads no solver.
    planner =
        new Planner(
            AsapRules.reusing(plan), new BorrowingCosts(costs), new MilpSelector(Duration.ZERO));
    plan.chains()
        .keySet()
        .forEach(
            chain -> narrowestMillis.merge(chain.table(), chain.grid().widthMillis(), Math::min));
  }

  /** Returns whether the planner is worth asking. A query's matchers do not change that. */
  boolean mayHelp(RelNode rel) {
    if (narrowestMillis.isEmpty()) {
      return false;
    }
    List<RelNode> operators =
        ImmutableList.copyOf(Traverser.<RelNode>forGraph(RelNode::getInputs).breadthFirst(rel));
    return operators.stream().filter(TableScan.class::isInstance).count() <= MOST_RANGES
        && TableRead.of(rel, 0, 0).stream().anyMatch(this::spansWindow);
  }

  /** Returns a plan for a query that reads some kept windows, if there is one. */
  Optional<Plan> planFor(RelNode rel, Target target) {
    return Optional.of(planner.explore(alone(rel, target)).select())
        .filter(reuse -> reuse.nodes().stream().anyMatch(node -> node.kind().isChain()));
  }

  private boolean spansWindow(TableRead read) {
    return read.times().end() - read.times().start()
        >= narrowestMillis.getOrDefault(read.table().name(), Long.MAX_VALUE);
  }

  /** Returns the plan that computes a query from raw rows. */
  Plan baselineOf(RelNode rel, Target target) {
    return planner.baseline(alone(rel, target));
  }

  /** The runtime checks evidence only for planned queries, so no other may rest on it. */
  private static Workload alone(RelNode rel, Target target) {
    return new Workload(
        List.of(new Query("query", "", rel, ANY_TIME, target)), BORROWING, Evidence.NONE);
  }
}
