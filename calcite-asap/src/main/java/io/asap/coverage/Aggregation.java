package io.asap.coverage;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A simple aggregate in terms of expressions, from which its one canonical form is built.
 *
 * @param rows the input, whose columns the keys and the calls refer to
 */
public record Aggregation(SelectProject rows, List<Integer> keys, List<AggregateCall> calls) {
  /** Returns whether an aggregate can be put in these terms. */
  public static boolean isPlain(Aggregate aggregate) {
    return Aggregate.isSimple(aggregate)
        && aggregate.getAggCallList().stream()
            .allMatch(call -> call.distinctKeys == null && call.rexList.isEmpty());
  }

  /** Returns a call that has the type which its function infers over an input. */
  public static AggregateCall call(
      SqlAggFunction function, List<Integer> arguments, int filter, RelNode input, int keyCount) {
    return AggregateCall.create(
        function,
        false,
        false,
        false,
        List.of(),
        arguments,
        filter,
        null,
        RelCollations.EMPTY,
        keyCount == 0,
        input,
        null,
        null);
  }

  /** Returns the aggregate: keys and then measures, in the order given. */
  public RelNode toRel() {
    Set<Integer> used = new TreeSet<>(keys);
    calls.forEach(call -> used.addAll(columnsRead(call)));
    SelectProject input =
        rows.withColumns(used.stream().map(rows.columns()::get).toList()).canonical();
    UnaryOperator<Integer> moved = column -> input.columns().indexOf(rows.columns().get(column));

    ImmutableBitSet groupSet = ImmutableBitSet.of(keys.stream().map(moved).toList());
    List<AggregateCall> movedCalls = calls.stream().map(call -> move(call, moved)).toList();
    List<AggregateCall> measures =
        movedCalls.stream()
            .distinct()
            .sorted(Comparator.comparing(AggregateCall::toString))
            .toList();
    RelNode aggregate = LogicalAggregate.create(input.toRel(), List.of(), groupSet, null, measures);

    List<RexNode> outputs = Expressions.columnsOf(aggregate);
    return Expressions.project(
        aggregate,
        Stream.concat(
                keys.stream().map(key -> groupSet.indexOf(moved.apply(key))),
                movedCalls.stream().map(call -> groupSet.cardinality() + measures.indexOf(call)))
            .map(outputs::get)
            .toList());
  }

  private static Set<Integer> columnsRead(AggregateCall call) {
    Set<Integer> columns = new HashSet<>(call.getArgList());
    columns.addAll(call.getCollation().getKeys());
    if (call.hasFilter()) {
      columns.add(call.filterArg);
    }
    return columns;
  }

  private static AggregateCall move(AggregateCall call, UnaryOperator<Integer> moved) {
    RelCollation order =
        RelCollations.of(
            call.getCollation().getFieldCollations().stream()
                .map(field -> field.withFieldIndex(moved.apply(field.getFieldIndex())))
                .toList());
    return call.withArgList(call.getArgList().stream().map(moved).toList())
        .withFilter(call.hasFilter() ? moved.apply(call.filterArg) : -1)
        .withCollation(order)
        .withName(null);
  }
}
