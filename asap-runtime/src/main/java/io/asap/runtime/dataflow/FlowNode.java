package io.asap.runtime.dataflow;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.graph.Traverser;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.operator.Blocks;
import io.asap.runtime.operator.EnumerableOperator;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.StateOperator;
import io.asap.runtime.storage.Source;
import io.asap.series.LabelMatcher;
import io.asap.workload.EventTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.jspecify.annotations.Nullable;

/**
 * An operator of a query, ready to run.
 *
 * @param operator a {@link RowOperator}, {@link StateOperator}, {@link Chain} or {@link
 *     EventStream}; null for a stream that is only read at query time
 * @param executions how often it was computed, or how many rows went into a stream or a chain
 */
record FlowNode(
    RelNode rel,
    List<FlowNode> inputs,
    @Nullable Object operator,
    SourceDependencies dependencies,
    Counter executions)
    implements EnumerableOperator.Operand {

  FlowNode with(Object other) {
    return new FlowNode(rel, inputs, other, dependencies, executions);
  }

  FlowNode with(SourceDependencies other) {
    return new FlowNode(rel, inputs, operator, other, executions);
  }

  <T> T as(Class<T> kind) {
    checkArgument(
        kind.isInstance(operator),
        "a %s cannot be read as a %s",
        rel.getRelTypeName(),
        kind.getSimpleName());
    return kind.cast(requireNonNull(operator));
  }

  @Override
  public RowOperator rows() {
    return as(RowOperator.class);
  }

  StateOperator states() {
    return as(StateOperator.class);
  }

  /** Returns its operator, read in blocks of steps. */
  Blocks inBlocks() {
    return new Blocks(rows(), dependencies::series);
  }

  /** Returns the source of a stream of the plan. */
  Source source() {
    return dependencies.sources().iterator().next();
  }

  /** Returns the scan at the bottom of a stream. */
  FlowNode scan() {
    return inputs.isEmpty() ? this : inputs.get(0).scan();
  }

  /** Returns the names of the event tables and metrics that lie below it. */
  Set<String> tables() {
    Set<String> names = new HashSet<>();
    for (FlowNode node : Traverser.forGraph(FlowNode::inputs).breadthFirst(this)) {
      if (node.rel instanceof TableScan scan) {
        EventTable.of(scan).ifPresent(table -> names.add(table.name()));
      }
    }
    return names;
  }

  /** Returns the matchers that a stream applies directly to the series of its scan. */
  List<LabelMatcher> matchers() {
    if (rel instanceof Filter filter && inputs.get(0).inputs.isEmpty()) {
      return RelOptUtil.conjunctions(filter.getCondition()).stream()
          .filter(
              part ->
                  part instanceof RexCall call
                      && !call.getOperands().isEmpty()
                      && call.getOperands().get(0) instanceof RexInputRef)
          .flatMap(part -> LabelMatcher.of(part).stream())
          .toList();
    }
    return inputs.isEmpty() ? List.of() : inputs.get(0).matchers();
  }

  /** Its inputs may be many, and shared. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
