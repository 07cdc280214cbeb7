package io.asap.plan;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.Evidence;
import io.asap.coverage.ChainIdentity;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.core.TableScan;
import org.apiguardian.api.API;

/**
 * A selected plan: all that a runtime needs.
 *
 * @param nodes every producer before its readers; a node's id is its position
 * @param queries in the workload's order
 * @param cost the value of the objective, in cores
 * @param gap the share of the cost by which it may exceed the optimum
 */
@API(status = API.Status.STABLE)
public record Plan(
    List<PlanNode> nodes,
    List<PlannedQuery> queries,
    @API(status = API.Status.INTERNAL) Deployment deployment,
    @API(status = API.Status.INTERNAL) Evidence evidence,
    double cost,
    double gap) {
  @API(status = API.Status.INTERNAL)
  public Plan {
    nodes = ImmutableList.copyOf(nodes);
    queries = ImmutableList.copyOf(queries);
  }

  /** Returns each query's cost, with that of a node split evenly among the queries it serves. */
  @API(status = API.Status.INTERNAL)
  public Map<String, Double> shares() {
    Map<String, Double> shares = new TreeMap<>();
    for (PlanNode node : nodes) {
      node.queries()
          .forEach(query -> shares.merge(query, node.cost() / node.queries().size(), Double::sum));
    }
    return shares;
  }

  /** Returns the chains of states by what they hold; of two alike, the one that is held longer. */
  @API(status = API.Status.INTERNAL)
  public Map<ChainIdentity, PlanNode> chains() {
    Map<ChainIdentity, PlanNode> chains = new LinkedHashMap<>();
    for (PlanNode node : nodes) {
      if (node.rel() instanceof SummaryTumblingWindowChain chain) {
        chains.merge(
            ChainIdentity.of(chain),
            node,
            (a, b) -> a.retainedMillis() >= b.retainedMillis() ? a : b);
      }
    }
    return chains;
  }

  /** Returns a scan of each event table and metric that it reads, by name. */
  @API(status = API.Status.INTERNAL)
  public Map<String, TableScan> eventScans() {
    Map<String, TableScan> scans = new LinkedHashMap<>();
    for (PlanNode node : nodes) {
      if (node.rel() instanceof TableScan scan) {
        EventTable.of(scan).ifPresent(table -> scans.put(table.name(), scan));
      }
    }
    return scans;
  }

  /**
   * Returns the plan as algebra in a cluster, with a materialization for each state that it keeps.
   */
  public MaterializedPlan materialize(RelOptCluster cluster) {
    return MaterializedPlan.of(this, cluster);
  }

  /** Returns the predicted memory held. */
  public double bytes() {
    return nodes.stream().mapToDouble(PlanNode::bytes).sum();
  }
}
