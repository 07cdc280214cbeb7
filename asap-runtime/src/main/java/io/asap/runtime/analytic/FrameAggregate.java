package io.asap.runtime.analytic;

import com.google.common.primitives.Ints;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.normalize.Percentile;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.Numbers;
import io.asap.runtime.operator.StatisticReader;
import io.asap.runtime.state.Feed;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableIntList;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate over each row's frame, from the same states as any other aggregate. A frame that
 * only grows extends one state. Any other is merged from a segment tree (Leis et al., 2015), so
 * nothing is ever subtracted, and a large value that has left the frame leaves no rounding behind.
 */
final class FrameAggregate implements WindowCall {
  private final RexOver over;
  private final Expression[] arguments;
  private final Frame frame;
  private final Family family;
  private final StatisticReader reader;
  private final Feed feed;
  private final int[] columns;

  private FrameAggregate(
      RexOver over, Expression[] arguments, Frame frame, Family family, Statistic statistic) {
    this.over = over;
    this.arguments = arguments;
    this.frame = frame;
    this.family = family;
    this.reader = StatisticReader.exact(statistic, over.getType());
    this.columns = IntStream.range(0, arguments.length).toArray();
    this.feed = new Feed(family, Ints.asList(columns));
  }

  /** Returns the aggregate, or nothing if it has no family. */
  static Optional<WindowCall> of(RexOver over, Expression[] arguments, Frame frame) {
    SqlAggFunction function =
        over.getAggOperator() instanceof Percentile percentile
            ? percentile.statistic()
            : over.isA(SqlKind.SUM0) ? SqlStdOperatorTable.SUM : over.getAggOperator();
    AggregateCall call =
        AggregateCall.create(
            function,
            false,
            false,
            false,
            List.of(),
            ImmutableIntList.range(0, arguments.length),
            -1,
            null,
            RelCollations.EMPTY,
            over.getType(),
            null);
    RelDataType argument = arguments.length == 0 ? null : over.getOperands().get(0).getType();
    return Statistic.of(call)
        .map(
            statistic ->
                statistic == Statistic.Plain.COUNT && over.isDistinct()
                    ? Statistic.Plain.COUNT_DISTINCT
                    : statistic)
        .flatMap(
            statistic ->
                Families.exact(statistic, argument)
                    .map(family -> new FrameAggregate(over, arguments, frame, family, statistic)));
  }

  @Override
  public IntFunction<@Nullable Object> over(Partition rows, ExecutionContext context) {
    return new Run(rows, context);
  }

  /** In the tree, slot i merges 2i and 2i + 1, and the rows are the last half. */
  private final class Run implements IntFunction<@Nullable Object> {
    private final Partition rows;
    private final ExecutionContext context;
    private final Object[][] values;
    private final States states = family.create(Parameters.NONE);
    private final @Nullable States tree;
    private final Set<@Nullable Object> seen = new HashSet<>();
    private @Nullable List<Frame.Stretch> held;
    private @Nullable Object result;

    Run(Partition rows, ExecutionContext context) {
      this.rows = rows;
      this.context = context;
      values = new Object[rows.size()][];
      Arrays.setAll(
          values, position -> Expression.evaluateAll(arguments, rows.row(position), context));
      states.ensureCapacity(1);
      tree = frame.onlyGrows() || over.isDistinct() || !family.isBounded() ? null : tree();
    }

    private States tree() {
      States nodes = family.create(Parameters.NONE);
      nodes.ensureCapacity(2 * values.length);
      for (int position = 0; position < values.length; position++) {
        feed.add(nodes, values.length + position, values[position]);
      }
      for (int node = 2 * values.length - 1; node > 1; node--) {
        nodes.merge(node / 2, nodes, node);
      }
      return nodes;
    }

    @Override
    public @Nullable Object apply(int position) {
      List<Frame.Stretch> wanted = frame.of(rows, position, context);
      if (!wanted.equals(held)) {
        context.checkAlive();
        if (frame.onlyGrows() && held != null && !held.isEmpty()) {
          add(held.get(0).to(), wanted.get(0).to());
        } else {
          states.clear(0);
          seen.clear();
          wanted.forEach(stretch -> add(stretch.from(), stretch.to()));
        }
        held = wanted;
        result = reader.of(states, 0, context);
      }
      return result == null && over.isA(SqlKind.SUM0)
          ? Numbers.convert(0, over.getType(), RoundingMode.DOWN)
          : result;
    }

    private void add(int from, int to) {
      if (tree == null) {
        for (int position = from; position < to; position++) {
          if (!over.isDistinct() || seen.add(KeyIndex.identity(values[position], columns))) {
            feed.add(states, 0, values[position]);
          }
        }
        return;
      }
      for (int low = from + values.length, high = to + values.length;
          low < high;
          low /= 2, high /= 2) {
        if (low % 2 == 1) {
          states.merge(0, tree, low++);
        }
        if (high % 2 == 1) {
          states.merge(0, tree, --high);
        }
      }
    }
  }
}
