package io.asap.tests.optimizer;

import io.asap.accuracy.Target;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.promql.PromqlFrontend;
import io.asap.series.LabelMatcher;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/** Makes queries with parameters, and binds them in a plan. */
final class TemplateBindings {
  private TemplateBindings() {}

  /** Returns a query whose matchers of some labels are parameters. */
  static Query promql(
      String name, String text, Schedule schedule, Target target, String... labels) {
    RelNode rel = new PromqlFrontend().lower(text);
    Set<RexNode> varying = new HashSet<>();
    collect(rel, Set.of(labels), varying);
    return new Query(name, text, rel, schedule, target, varying);
  }

  private static void collect(RelNode rel, Set<String> labels, Set<RexNode> varying) {
    if (rel instanceof Filter filter) {
      RelOptUtil.conjunctions(filter.getCondition()).stream()
          .filter(
              test -> LabelMatcher.of(test).filter(it -> labels.contains(it.name())).isPresent())
          .forEach(varying::add);
    }
    rel.getInputs().forEach(input -> collect(input, labels, varying));
  }

  /** Returns a plan in which every matcher of a label has another operator and text. */
  static Plan bind(Plan plan, String label, String operator, String text) {
    RexBuilder rex = plan.nodes().get(0).rel().getCluster().getRexBuilder();
    LabelMatcher bound = new LabelMatcher(label, operator, text);
    RexShuttle binder =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return LabelMatcher.of(call).filter(it -> it.name().equals(label)).isPresent()
                ? bound.over(rex, call.getOperands().get(0))
                : super.visitCall(call);
          }
        };
    List<PlanNode> nodes = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      List<RelNode> inputs = node.inputs().stream().map(id -> nodes.get(id).rel()).toList();
      RelNode rel = node.traits().applyTo(node.rel(), inputs);
      nodes.add(
          new PlanNode(
              node.id(),
              rel instanceof Filter ? rel.accept(binder) : rel,
              node.inputs(),
              node.retainedMillis(),
              node.queries(),
              node.cost(),
              node.bytes()));
    }
    return new Plan(nodes, plan.queries(), plan.deployment(), plan.evidence(), plan.cost(), 0);
  }
}
