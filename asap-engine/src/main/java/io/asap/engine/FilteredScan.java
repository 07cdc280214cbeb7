package io.asap.engine;

import static java.util.Objects.requireNonNull;

import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;

/** A scan of an event table, with the label matchers that are applied directly to it. */
record FilteredScan(String source, List<RexCall> matchers) {
  static Stream<FilteredScan> in(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return of(scan, List.of());
    } else if (rel instanceof Filter filter && filter.getInput() instanceof TableScan scan) {
      return of(scan, RelOptUtil.conjunctions(filter.getCondition()));
    }
    return rel.getInputs().stream().flatMap(FilteredScan::in);
  }

  private static Stream<FilteredScan> of(TableScan scan, List<RexNode> conjuncts) {
    List<RexCall> matchers =
        conjuncts.stream()
            .filter(RexCall.class::isInstance)
            .map(RexCall.class::cast)
            .filter(call -> call.getOperator().equals(LabelFunctions.MATCHES))
            .toList();
    return EventTable.of(scan).map(table -> new FilteredScan(table.name(), matchers)).stream();
  }

  /** Returns the matchers of some labels. */
  Stream<RexCall> matchersOf(Set<String> labels) {
    return matchers.stream().filter(call -> labels.contains(text(call, 1)));
  }

  /** Returns whether it may select series of a metric. */
  boolean reads(String metric) {
    if (!source.equals(MetricTable.ALL.name())) {
      return source.equals(metric);
    }
    Object[] arguments = {Labels.of(Labels.NAME, metric)};
    return matchersOf(Set.of(Labels.NAME))
        .map(
            call ->
                LabelFunctions.MATCHES.bind(
                    Arrays.asList(null, Labels.NAME, text(call, 2), text(call, 3))))
        .allMatch(matcher -> Boolean.TRUE.equals(matcher.apply(arguments)));
  }

  private static String text(RexCall matcher, int operand) {
    return requireNonNull(RexLiteral.stringValue(matcher.getOperands().get(operand)));
  }
}
