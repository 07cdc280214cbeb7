package io.asap.runtime.dataflow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.series.LabelMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Which series of a state its readers use. Readers that share a chain each filter its states by
 * label, and the raw edges beside the chain need only the series that some reader keeps.
 */
final class KeyDemand {
  private final Multimap<Integer, PlanNode> readers = ArrayListMultimap.create();
  private final Set<LabelMatcher> parameters;

  KeyDemand(Plan plan) {
    plan.nodes().forEach(node -> node.inputs().forEach(input -> readers.put(input, node)));
    parameters =
        plan.queries().stream()
            .flatMap(planned -> planned.query().varying().stream())
            .flatMap(condition -> LabelMatcher.of(condition).stream())
            .collect(Collectors.toSet());
  }

  /** Returns the condition that a row must pass if any reader is to use its state. */
  RexNode ofRows(PlanNode node, SummaryAgg build) {
    return of(node, build.summary().keys(), build.getCluster().getRexBuilder());
  }

  private RexNode of(PlanNode node, ImmutableBitSet keys, RexBuilder rex) {
    // A kept state may pass to a later plan, which has other readers.
    if (node.isKept() || !readers.containsKey(node.id())) {
      return rex.makeLiteral(true);
    }
    List<RexNode> uses = new ArrayList<>();
    for (PlanNode reader : readers.get(node.id())) {
      if (reader.rel() instanceof Filter filter) {
        uses.add(fixedMatchers(filter, keys, rex));
      } else if (reader.rel() instanceof SummaryMerge merge && merge.droppedKeys().isEmpty()) {
        uses.add(of(reader, keys, rex));
      } else {
        uses.add(rex.makeLiteral(true));
      }
    }
    return RexUtil.composeDisjunction(rex, uses);
  }

  private RexNode fixedMatchers(Filter filter, ImmutableBitSet keys, RexBuilder rex) {
    List<RexNode> matchers = new ArrayList<>();
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      LabelMatcher matcher = LabelMatcher.of(conjunct).orElse(null);
      if (matcher != null
          && !parameters.contains(matcher)
          && ((RexCall) conjunct).getOperands().get(0) instanceof RexInputRef key) {
        matchers.add(matcher.over(rex, rex.makeInputRef(key.getType(), keys.nth(key.getIndex()))));
      }
    }
    return RexUtil.composeConjunction(rex, matchers);
  }
}
