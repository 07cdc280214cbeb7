package io.asap.runtime.analytic;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.asap.function.EvaluationException;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.expression.Numbers;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** The meaning of each window function. */
final class WindowCalls {
  private final RexOver over;
  private final Expression[] arguments;
  private final Frame frame;

  private WindowCalls(RexOver over, ExpressionCompiler compiler) {
    this.over = over;
    this.arguments = compiler.compile(over.getOperands());
    this.frame = new Frame(over.getWindow(), compiler);
    if (over.isA(EnumSet.of(SqlKind.LAG, SqlKind.LEAD)) && arguments.length == 3) {
      arguments[2] = compiler.compile(over.getOperands().get(2), over.getType());
    }
  }

  /** Returns a call, or nothing if it is of an aggregate that only Calcite can compute. */
  static Optional<WindowCall> of(RexOver over, ExpressionCompiler compiler) {
    return new WindowCalls(over, compiler).compile();
  }

  private Optional<WindowCall> compile() {
    WindowCall call =
        switch (over.getKind()) {
          case ROW_NUMBER -> (rows, context) -> position -> typed(position + 1);
          case RANK -> (rows, context) -> position -> typed(rows.firstPeer(position) + 1);
          case DENSE_RANK -> (rows, context) -> position -> typed(rows.groupsBefore(position) + 1);
          case PERCENT_RANK ->
              (rows, context) ->
                  position -> typed(rows.firstPeer(position) / Math.max(1.0, rows.size() - 1));
          case CUME_DIST ->
              (rows, context) ->
                  position -> typed((double) rows.afterPeers(position) / rows.size());
          case NTILE -> (rows, context) -> position -> tile(rows, position, context);
          case LAG, LEAD -> this::neighbour;
          case FIRST_VALUE, LAST_VALUE, NTH_VALUE -> this::ofFrame;
          default -> null;
        };
    return Optional.ofNullable(call).or(() -> FrameAggregate.of(over, arguments, frame));
  }

  private @Nullable Object typed(Number value) {
    return Numbers.convert(value, over.getType(), RoundingMode.DOWN);
  }

  /** The first tiles have one row more than the others. */
  private @Nullable Object tile(Partition rows, int position, Context context) {
    if (!(arguments[0].evaluate(rows.row(0), context) instanceof Number count)) {
      return null;
    }
    long small = rows.size() / positive(count);
    long larger = rows.size() % count.longValue();
    long inLarger = larger * (small + 1);
    return typed(
        1
            + (position < inLarger
                ? position / (small + 1)
                : larger + (position - inLarger) / small));
  }

  private long positive(Number count) {
    if (count.longValue() < 1) {
      throw new EvaluationException(
          "the number in %s must be at least 1".formatted(over.getOperator()));
    }
    return count.longValue();
  }

  private IntFunction<@Nullable Object> neighbour(Partition rows, ExecutionContext context) {
    Candidates values = new Candidates(rows, context);
    return position -> {
      Object given =
          arguments.length < 2 ? (Object) 1 : arguments[1].evaluate(rows.row(position), context);
      if (!(given instanceof Number count)) {
        return null;
      }
      long offset = (over.isA(SqlKind.LAG) ? -1L : 1L) * Ints.saturatedCast(count.longValue());
      long index =
          offset < 0 ? values.before(position) + offset : values.before(position + 1) + offset - 1;
      if (offset == 0) {
        return arguments[0].evaluate(rows.row(position), context);
      } else if (index >= 0 && index < values.before(rows.size())) {
        return values.get((int) index);
      }
      return arguments.length < 3 ? null : arguments[2].evaluate(rows.row(position), context);
    };
  }

  private IntFunction<@Nullable Object> ofFrame(Partition rows, ExecutionContext context) {
    Candidates values = new Candidates(rows, context);
    boolean fromLast = over.isA(SqlKind.LAST_VALUE);
    return position -> {
      Object given =
          arguments.length < 2 ? (Object) 1 : arguments[1].evaluate(rows.row(position), context);
      if (!(given instanceof Number count)) {
        return null;
      }
      long skipped = positive(count) - 1;
      List<Frame.Stretch> stretches = frame.of(rows, position, context);
      for (Frame.Stretch stretch : fromLast ? Lists.reverse(stretches) : stretches) {
        int from = values.before(stretch.from());
        int to = values.before(stretch.to());
        if (skipped < to - from) {
          return values.get(fromLast ? to - 1 : from + (int) skipped);
        }
        skipped -= to - from;
      }
      return null;
    };
  }

  /**
   * The values of the first argument that count: all, or with IGNORE NULLS those that are not NULL.
   */
  private final class Candidates {
    private final List<@Nullable Object> values = new ArrayList<>();
    private final int[] counts;

    Candidates(Partition rows, Context context) {
      counts = new int[rows.size() + 1];
      for (int position = 0; position < rows.size(); position++) {
        Object value = arguments[0].evaluate(rows.row(position), context);
        if (value != null || !over.ignoreNulls()) {
          values.add(value);
        }
        counts[position + 1] = values.size();
      }
    }

    /** Returns how many lie before a position. */
    int before(int position) {
      return counts[position];
    }

    @Nullable Object get(int index) {
      return values.get(index);
    }
  }
}
