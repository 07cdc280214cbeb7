package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import com.google.common.hash.Hashing;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.Operators;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts together a plan from parts of others. Nodes that do the same to the same inputs become one,
 * which is held for as long as any of them was.
 */
final class PlanUnion {
  private final Plan base;
  private final List<PlanNode> nodes = new ArrayList<>();
  private final List<PlannedQuery> queries = new ArrayList<>();
  private final Map<String, Integer> bySignature = new HashMap<>();
  private final IdentityHashMap<PlanNode, String> signatures = new IdentityHashMap<>();

  private PlanUnion(Plan base) {
    this.base = base;
  }

  /** Starts with nothing but the evidence of a plan. */
  static PlanUnion like(Plan plan) {
    return new PlanUnion(plan);
  }

  /** Starts with a whole plan, whose nodes keep their ids. */
  static PlanUnion of(Plan plan) {
    PlanUnion union = new PlanUnion(plan);
    union.nodes.addAll(plan.nodes());
    union.queries.addAll(plan.queries());
    plan.nodes()
        .forEach(node -> union.bySignature.put(union.signature(plan, node.id()), node.id()));
    return union;
  }

  /** Returns a text that is the same for two nodes, of any plans, only if they do the same. */
  String signature(Plan plan, int id) {
    PlanNode node = plan.nodes().get(id);
    String signature = signatures.get(node);
    if (signature == null) {
      String terms =
          Operators.describe(node.rel())
              + node.rel().getRowType().getFullTypeString()
              + node.inputs().stream().map(input -> signature(plan, input)).toList();
      signature = Hashing.sha256().hashString(terms, UTF_8).toString();
      signatures.put(node, signature);
    }
    return signature;
  }

  /** Adds a node of a plan and all below it, to serve a query, and returns its id here. */
  int addNodes(Plan plan, int root, String query) {
    return add(plan, root, query, new HashMap<>());
  }

  private int add(Plan plan, int id, String query, Map<Integer, Integer> added) {
    Integer done = added.get(id);
    if (done != null) {
      return done;
    }
    PlanNode node = plan.nodes().get(id);
    List<Integer> inputs =
        node.inputs().stream().map(input -> add(plan, input, query, added)).toList();
    int place = bySignature.computeIfAbsent(signature(plan, id), key -> nodes.size());
    if (place == nodes.size()) {
      nodes.add(new PlanNode(place, node.rel(), inputs, 0, List.of(), node.cost(), node.bytes()));
    }
    PlanNode held = nodes.get(place);
    nodes.set(
        place,
        new PlanNode(
            place,
            held.rel(),
            held.inputs(),
            Math.max(held.retainedMillis(), node.retainedMillis()),
            ImmutableSet.<String>builder().addAll(held.queries()).add(query).build().asList(),
            held.cost(),
            held.bytes()));
    added.put(id, place);
    return place;
  }

  /** Adds a query of a plan, with its nodes, to be asked as another. */
  void addQuery(Plan plan, PlannedQuery planned, Query as) {
    queries.add(
        new PlannedQuery(
            as,
            addNodes(plan, planned.node(), as.name()),
            planned.columns(),
            planned.basis(),
            planned.quantiles()));
  }

  Plan build(Deployment deployment) {
    return new Plan(nodes, queries, deployment, base.evidence(), base.cost(), base.gap());
  }
}
