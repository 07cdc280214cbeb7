package io.asap.plan;

import io.asap.accuracy.Guarantee;
import io.asap.memo.Demands;
import io.asap.rel.ResultKind;
import io.asap.selection.Problem;
import io.asap.trait.Traits;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;

/** Assembles physical operators into a plan, and works out what each holds and costs. */
final class PlanBuilder {
  private final Workload workload;
  private final CostModel.Prices prices;
  private final List<Node> nodes = new ArrayList<>();
  private final List<PlannedQuery> queries = new ArrayList<>();

  private static final class Node {
    /** The operator as it was priced, which may be over groups. */
    final RelNode priced;

    final RelNode linked;
    final List<Integer> inputs;
    final Set<String> queries = new LinkedHashSet<>();
    long retainedMillis;
    long paidMillis;

    Node(RelNode priced, RelNode linked, List<Integer> inputs) {
      this.priced = priced;
      this.linked = linked;
      this.inputs = inputs;
    }
  }

  PlanBuilder(Workload workload, CostModel.Prices prices) {
    this.workload = workload;
    this.prices = prices;
  }

  /** Adds an operator over nodes that were added before, and returns its id. */
  int add(RelNode rel, List<Integer> inputs) {
    List<RelNode> producers = inputs.stream().map(input -> nodes.get(input).linked).toList();
    nodes.add(new Node(rel, Traits.of(rel).applyTo(rel, producers), inputs));
    OptionalLong reach = Demands.reachMillis(rel, Traits.of(rel));
    if (reach.isPresent()) {
      Node holder = nodes.get(inputs.get(0));
      while (ResultKind.of(holder.linked) == ResultKind.STREAM && !holder.inputs.isEmpty()) {
        holder = nodes.get(holder.inputs.get(0));
      }
      holder.retainedMillis = Math.max(holder.retainedMillis, reach.getAsLong());
      holder.paidMillis =
          Math.max(holder.paidMillis, prices.paidMillis(holder.priced, reach.getAsLong()));
    }
    return nodes.size() - 1;
  }

  /** Lets a node answer the next query of the workload. */
  void answer(int node, Map<Integer, Guarantee> errors, Grounds grounds) {
    Query query = workload.queries().get(queries.size());
    List<Guarantee> columns =
        IntStream.range(0, query.rel().getRowType().getFieldCount())
            .mapToObj(column -> errors.getOrDefault(column, Guarantee.EXACT))
            .toList();
    queries.add(new PlannedQuery(query, node, columns, grounds.basis(), grounds.quantiles()));
    serve(node, query.name());
  }

  private void serve(int id, String query) {
    Node node = nodes.get(id);
    if (node.queries.add(query)) {
      node.inputs.forEach(input -> serve(input, query));
    }
  }

  Plan build(double gap) {
    SourcePrices sources = new SourcePrices(prices);
    List<PlanNode> planned =
        IntStream.range(0, nodes.size()).mapToObj(id -> finish(id, sources)).toList();
    double cost = planned.stream().mapToDouble(PlanNode::cost).sum();
    return new Plan(planned, queries, workload.deployment(), workload.evidence(), cost, gap);
  }

  private PlanNode finish(int id, SourcePrices sources) {
    Node node = nodes.get(id);
    Problem.Price own = prices.of(node.priced).plus(sources.charge(node.priced));
    Problem.Price held =
        node.paidMillis == 0 ? Problem.Price.FREE : prices.perMilliHeld(node.priced);
    double reading =
        node.inputs.stream()
            .mapToDouble(input -> prices.ofReading(nodes.get(input).priced, node.priced))
            .sum();
    return new PlanNode(
        id,
        node.linked,
        node.inputs,
        node.retainedMillis,
        List.copyOf(node.queries),
        own.cost() + reading + held.cost() * node.paidMillis,
        own.bytes() + held.bytes() * node.paidMillis);
  }
}
