package io.asap.coverage;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Ordering;
import com.google.common.collect.Sets;
import io.asap.family.Family;
import io.asap.rel.Bucketing;
import io.asap.rel.Members;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * What a state holds. Its <em>definition</em> is the base, the family, the keys and the arguments;
 * its <em>selection</em> is the conditions and the slice of time. Expressions are over the base.
 */
public record Coverage(
    RelNode base,
    Family family,
    List<RexNode> keys,
    List<RexNode> arguments,
    Set<RexNode> conditions,
    @Nullable Slice slice) {

  public Coverage {
    keys = ImmutableList.copyOf(keys);
    arguments = ImmutableList.copyOf(arguments);
    conditions = ImmutableSet.copyOf(conditions);
  }

  /**
   * Derives the coverage of an operator that yields states. All members of a group have the same.
   *
   * @throws IllegalArgumentException if it is a merge that would give a wrong state
   */
  public static Coverage of(RelNode states) {
    RelNode rel =
        Members.find(states, SummaryAgg.class)
            .map(RelNode.class::cast)
            .orElseGet(() -> Members.definition(states));
    if (rel instanceof SummaryAgg build) {
      return of(SelectProject.of(build.getInput()), build.summary());
    } else if (rel instanceof SummaryTumblingWindowChain chain) {
      return of(SelectProject.of(chain.getInput()), chain.summary());
    } else if (rel instanceof Filter filter) {
      Coverage input = of(filter.getInput());
      List<RexNode> conjuncts = RelOptUtil.conjunctions(filter.getCondition());
      return input.withConditions(
          input.rows().withColumns(input.keys).where(conjuncts).conditions());
    } else if (rel instanceof SummaryMerge merge) {
      List<Coverage> inputs = merge.getInputs().stream().map(Coverage::of).toList();
      Bucketing buckets = merge.buckets();
      if (buckets != null) {
        return BucketedState.ofChain(inputs.get(0), buckets).during(merge.slice());
      }
      return merge.slice() != null
          ? inputs.get(0).during(merge.slice())
          : Merges.union(inputs).without(merge.droppedKeys());
    }
    throw new IllegalArgumentException(rel.getRelTypeName() + " yields no states");
  }

  /** Returns the coverage of a summary of some rows. */
  public static Coverage of(SelectProject rows, Summary summary) {
    return new Coverage(
        rows.base(),
        summary.family(),
        summary.keys().asList().stream().map(rows.columns()::get).toList(),
        summary.arguments().stream().map(rows.columns()::get).toList(),
        rows.conditions(),
        rows.slice());
  }

  /** Returns the event table that is the base, if it is one. */
  public Optional<EventTable> table() {
    return Members.find(base, TableScan.class).flatMap(EventTable::of);
  }

  public Conditions conditionLogic() {
    return new Conditions(base.getCluster().getRexBuilder());
  }

  /** Returns whether another holds the same, however their conditions are written. */
  public boolean isEquivalent(Coverage other) {
    return equals(other)
        || (withConditions(other.conditions).equals(other)
            && conditionLogic().areEquivalent(conditions, other.conditions));
  }

  public Coverage during(@Nullable Slice slice) {
    return new Coverage(base, family, keys, arguments, conditions, slice);
  }

  public Coverage withConditions(Set<RexNode> conditions) {
    return new Coverage(base, family, keys, arguments, conditions, slice);
  }

  public Coverage withKeys(List<RexNode> keys) {
    return new Coverage(base, family, keys, arguments, conditions, slice);
  }

  private Coverage without(ImmutableBitSet droppedKeys) {
    checkArgument(
        droppedKeys.isEmpty() || family.merging() != Family.Merging.ORDERED,
        "%s states of different series do not merge",
        family.name());
    return withKeys(
        ImmutableBitSet.range(keys.size()).except(droppedKeys).asList().stream()
            .map(keys::get)
            .toList());
  }

  /** Returns the span, if this state can be put together from the states of shorter windows. */
  public Optional<Span> slidingSpan() {
    return mergeableSpan().filter(Span::slides);
  }

  /** Returns the span, if this state can be put together from some windows and two edges. */
  public Optional<Span> boundedSpan() {
    return mergeableSpan().filter(span -> span.closed().isBounded());
  }

  private Optional<Span> mergeableSpan() {
    return slice != null && slice.part() == Slice.Part.ALL && mergesOverTime()
        ? Optional.of(slice.span())
        : Optional.empty();
  }

  /** An ordered state is rebuilt from its series' samples, so it must take all of one series. */
  private boolean mergesOverTime() {
    if (family.merging() != Family.Merging.ORDERED) {
      return family.merging() != Family.Merging.NEVER;
    }
    List<RexNode> columns = Expressions.columnsOf(base);
    return table().orElse(null) instanceof MetricTable
        && keys.equals(List.of(columns.get(MetricTable.LABELS)))
        && arguments.equals(List.of(columns.get(MetricTable.VALUE), columns.get(MetricTable.TIME)))
        && conditions.stream().allMatch(condition -> overKeys(condition).isPresent());
  }

  /** Rewrites a condition on the base as one on the states' keys, if it reads nothing else. */
  public Optional<RexNode> overKeys(RexNode condition) {
    int key = keys.indexOf(condition);
    if (key >= 0) {
      return Optional.of(new RexInputRef(key, condition.getType()));
    } else if (condition instanceof RexCall call) {
      List<RexNode> operands =
          call.getOperands().stream().flatMap(operand -> overKeys(operand).stream()).toList();
      return operands.size() == call.getOperands().size()
          ? Optional.of(call.clone(call.getType(), operands))
          : Optional.empty();
    }
    return condition instanceof RexLiteral ? Optional.of(condition) : Optional.empty();
  }

  /**
   * Returns whether some row may make a build of this state fail. It must then take no row that its
   * reader does not ask for.
   */
  public boolean canFail() {
    // A bucket reads only the time, which no condition on another column guards.
    List<RexNode> plainKeys = BucketedState.of(this).map(BucketedState::otherKeys).orElse(keys);
    return Stream.of(plainKeys, arguments, conditions)
        .flatMap(Collection::stream)
        .anyMatch(Expressions::canFail);
  }

  /** Returns these states filtered down to more conditions, if the added ones read only keys. */
  public Optional<RelNode> narrow(RelNode states, Set<RexNode> narrower) {
    Set<RexNode> added = Sets.difference(narrower, conditions);
    List<RexNode> onKeys =
        added.stream().flatMap(condition -> overKeys(condition).stream()).toList();
    return onKeys.size() == added.size()
        ? Optional.of(Expressions.filter(states, onKeys))
        : Optional.empty();
  }

  /** Returns these states merged down to some of their keys. */
  public RelNode rollUp(RelNode states, List<RexNode> coarser) {
    ImmutableBitSet dropped =
        ImmutableBitSet.range(keys.size())
            .except(ImmutableBitSet.of(coarser.stream().map(keys::indexOf).toList()));
    return dropped.isEmpty() ? states : SummaryMerge.rollUp(states, dropped);
  }

  /** Returns the direct build of this state from rows. */
  public SummaryAgg build() {
    SelectProject rows = rows();
    return SummaryAgg.create(rows.toRel(), summaryOver(rows));
  }

  /** Returns the chain that keeps this state's definition and conditions by window. */
  public SummaryTumblingWindowChain chain(Grid grid, boolean boundariesOnly) {
    SelectProject rows = rows().during(null);
    return SummaryTumblingWindowChain.create(
        rows.toRel(), rows.timeColumn(), grid, summaryOver(rows), boundariesOnly);
  }

  private SelectProject rows() {
    return new SelectProject(base, conditions, slice, Expressions.concat(keys, arguments))
        .canonical();
  }

  private Summary summaryOver(SelectProject rows) {
    List<Integer> keyColumns = keys.stream().map(rows.columns()::indexOf).toList();
    checkState(Ordering.natural().isStrictlyOrdered(keyColumns), "keys are not in canonical order");
    return new Summary(
        family,
        ImmutableBitSet.of(keyColumns),
        arguments.stream().map(rows.columns()::indexOf).toList());
  }

  @Override
  public String toString() {
    List<RexNode> named =
        base.getRowType().getFieldList().stream()
            .map(
                field ->
                    Expressions.named(
                        RexInputRef.of(field.getIndex(), base.getRowType()), field.getName()))
            .toList();
    Function<Collection<RexNode>, String> text =
        nodes ->
            nodes.stream()
                .map(node -> Expressions.inline(node, named).toString())
                .collect(joining(", "));
    return family.name()
        + "("
        + text.apply(arguments)
        + ")"
        + table().map(table -> " of " + table.name()).orElse("")
        + (keys.isEmpty() ? "" : " by " + text.apply(keys))
        + (conditions.isEmpty() ? "" : " where " + text.apply(conditions))
        + (slice == null ? "" : " over " + slice);
  }
}
