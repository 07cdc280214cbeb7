package io.asap.plan;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Guarantee;
import io.asap.memo.Demands;
import io.asap.rel.ResultKind;
import io.asap.selection.Problem;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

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

    /** What it pays for, by the condition of the filter that holds it; null for all of its rows. */
    final Map<@Nullable RexNode, Held> held = new LinkedHashMap<>();

    Node(RelNode priced, RelNode linked, List<Integer> inputs) {
      this.priced = priced;
      this.linked = linked;
      this.inputs = inputs;
    }
  }

  private record Held(RelNode holder, long paidMillis) {}

  PlanBuilder(Workload workload, CostModel.Prices prices) {
    this.workload = workload;
    this.prices = prices;
  }

  /** Adds an operator over nodes that were added before, and returns its id. */
  int add(RelNode rel, List<Integer> inputs) {
    List<RelNode> producers = inputs.stream().map(input -> nodes.get(input).linked).toList();
    nodes.add(new Node(rel, withoutRequester(Traits.of(rel)).applyTo(rel, producers), inputs));
    Demands.heldMillis(rel, Traits.of(rel))
        .ifPresent(millis -> hold(nodes.get(inputs.get(0)), millis));
    return nodes.size() - 1;
  }

  /** Only selection needs to know whose requests a node serves. */
  private static Traits withoutRequester(Traits traits) {
    Schedule schedule = traits.schedule();
    return schedule == null
        ? traits
        : traits.with(
            requireNonNull(traits.timing()),
            requireNonNull(traits.lifetime()),
            schedule.withRequester(0));
  }

  /** A scan's node shows all that is held of its table, also what a filter on it pays for. */
  private void hold(Node producer, long reachMillis) {
    Node node = producer;
    Filter apart = null;
    while (ResultKind.of(node.linked) == ResultKind.STREAM && !node.inputs.isEmpty()) {
      if (node.priced instanceof Filter filter && prices.holdsApart(filter, reachMillis)) {
        apart = filter;
      }
      node = nodes.get(node.inputs.get(0));
    }
    node.retainedMillis = Math.max(node.retainedMillis, reachMillis);
    RelNode holder = apart == null ? node.priced : apart;
    node.held.merge(
        apart == null ? null : apart.getCondition(),
        new Held(holder, prices.paidMillis(holder, reachMillis)),
        BinaryOperator.maxBy(Comparator.comparingLong(Held::paidMillis)));
  }

  /** Lets a node answer the next query of the workload. */
  void answer(int node, Map<Integer, Guarantee> errors, GuaranteeProvenance provenance) {
    Query query = workload.queries().get(queries.size());
    List<Guarantee> columns =
        IntStream.range(0, query.rel().getRowType().getFieldCount())
            .mapToObj(column -> errors.getOrDefault(column, Guarantee.EXACT))
            .toList();
    queries.add(new PlannedQuery(query, node, columns, provenance.basis(), provenance.quantiles()));
    serve(node, query.name());
  }

  /** Lets a node answer a query as it does in a plan that has the same nodes. */
  void answerAs(PlannedQuery planned) {
    queries.add(planned);
    serve(planned.node(), planned.query().name());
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
    for (Held held : node.held.values()) {
      Problem.Price each = prices.perMilliHeld(held.holder);
      own =
          own.plus(
              new Problem.Price(each.cost() * held.paidMillis, each.bytes() * held.paidMillis));
    }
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
        own.cost() + reading,
        own.bytes());
  }
}
