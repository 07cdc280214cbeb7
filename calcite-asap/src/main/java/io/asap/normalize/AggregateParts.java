package io.asap.normalize;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Aggregation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;

/** Puts an aggregate together from others that each have its keys and some of its measures. */
final class AggregateParts {
  private final Aggregate whole;
  private final RelBuilder builder;

  /** The column of the joined parts that has each measure. */
  private final Map<AggregateCall, Integer> columns = new HashMap<>();

  private int width;

  AggregateParts(Aggregate whole, RelBuilder builder) {
    this.whole = whole;
    this.builder = builder;
  }

  /** Returns whether an operator is an aggregate whose input has the same rows for each part. */
  static boolean canSplit(RelNode node) {
    return node instanceof Aggregate aggregate
        && Aggregation.isPlain(aggregate)
        && isRepeatable(aggregate);
  }

  private static boolean isRepeatable(RelNode rel) {
    boolean isDeterministic =
        rel instanceof Project project
            ? project.getProjects().stream().allMatch(RexUtil::isDeterministic)
            : !(rel instanceof Filter filter) || RexUtil.isDeterministic(filter.getCondition());
    return isDeterministic && rel.getInputs().stream().allMatch(AggregateParts::isRepeatable);
  }

  static AggregateCall countOfRows(RelNode input) {
    return Aggregation.call(SqlStdOperatorTable.COUNT, List.of(), -1, input, 0);
  }

  /** Returns an aggregate with the whole's keys over another input. */
  RelNode over(RelNode input, List<AggregateCall> calls) {
    return LogicalAggregate.create(input, List.of(), whole.getGroupSet(), null, calls);
  }

  /**
   * Adds a part. The first has every group.
   *
   * @param measures those that its columns after the keys stand for
   */
  void add(RelNode part, List<AggregateCall> measures, boolean hasEveryGroup) {
    int keys = whole.getGroupCount();
    builder.push(part);
    if (width > 0) {
      builder.join(
          hasEveryGroup || keys == 0 ? JoinRelType.INNER : JoinRelType.LEFT,
          IntStream.range(0, keys)
              .mapToObj(
                  key ->
                      builder
                          .getRexBuilder()
                          .makeCall(
                              SqlStdOperatorTable.IS_NOT_DISTINCT_FROM,
                              builder.field(2, 0, key),
                              builder.field(2, 1, key)))
              .toList());
    }
    for (int i = 0; i < measures.size(); i++) {
      columns.put(measures.get(i), width + keys + i);
    }
    width += part.getRowType().getFieldCount();
  }

  /** Returns a measure of the parts. A group that its part lacks has a count of 0. */
  RexNode column(AggregateCall measure) {
    RexNode column = builder.field(requireNonNull(columns.get(measure)));
    boolean counts = measure.getAggregation().getKind() == SqlKind.COUNT;
    return counts && column.getType().isNullable()
        ? builder.call(SqlStdOperatorTable.COALESCE, column, builder.literal(0L))
        : column;
  }

  /** Returns the whole, given how each of its measures follows from those of the parts. */
  RelNode finish(Function<AggregateCall, RexNode> result) {
    List<RexNode> results = new ArrayList<>(builder.fields().subList(0, whole.getGroupCount()));
    whole.getAggCallList().forEach(call -> results.add(result.apply(call)));
    return builder.project(results).convert(whole.getRowType(), true).build();
  }
}
