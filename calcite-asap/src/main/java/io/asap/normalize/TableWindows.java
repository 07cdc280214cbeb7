package io.asap.normalize;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import io.asap.function.TimeBuckets;
import io.asap.time.CalendarShift;
import io.asap.workload.InputException;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@code TUMBLE}, {@code HOP} and {@code SESSION} into plain operators, which filters pass
 * and states can serve. A row without a time is in no window.
 *
 * <pre>
 *   TUMBLE(1m)    =&gt;  Project(*, start of the minute, its end)
 *
 *   HOP(1m, 5m)   =&gt;  Project(*, start of the minute - k 1m, 5m later)
 *                       Join
 *                         Project(*, start of the minute)
 *                         Values(k = 0 to 4)
 * </pre>
 */
final class TableWindows {
  /** A row in more windows than this is left to Calcite, which needs no literal for each. */
  private static final int MAX_HOPS = 10_000;

  private final TableFunctionScan scan;
  private final RelBuilder builder;
  private final RexBuilder rex;
  private final RexNode time;
  private final int width;

  private TableWindows(TableFunctionScan scan, RexInputRef column, RelBuilder builder) {
    this.scan = scan;
    this.builder = builder;
    this.rex = builder.getRexBuilder();
    this.width = scan.getInput(0).getRowType().getFieldCount();
    this.time = builder.push(scan.getInput(0)).field(column.getIndex());
    if (time.getType().isNullable()) {
      builder.filter(builder.isNotNull(time));
    }
  }

  static RelNode rewrite(RelNode node, RelBuilder builder) {
    if (!(node instanceof TableFunctionScan scan
        && scan.getCall() instanceof RexCall call
        && call.op instanceof SqlWindowTableFunction)) {
      return node instanceof Project ? node.accept(new Grouped(builder.getRexBuilder())) : node;
    }
    List<RexNode> intervals =
        call.operands.stream()
            .filter(operand -> SqlTypeUtil.isInterval(operand.getType()))
            .toList();
    if (!intervals.stream().allMatch(RexLiteral.class::isInstance)
        || !RelOptUtil.getVariablesUsed(scan).isEmpty()
        || !(described(call, 0).get(0) instanceof RexInputRef column)
        || RexInputRef.of(column.getIndex(), scan.getInput(0).getRowType())
                .getType()
                .getSqlTypeName()
            != SqlTypeName.TIMESTAMP) {
      return node;
    }
    int sizeAt = call.op.equals(SqlStdOperatorTable.HOP) ? 1 : 0;
    RexNode size = positive(intervals.get(sizeAt), call);
    if (call.op.equals(SqlStdOperatorTable.SESSION)) {
      return new TableWindows(scan, column, builder).sessions(described(call, 1), size);
    }
    RexNode slide = positive(intervals.get(0), call);
    boolean isAlike = isMonths(size) == isMonths(slide);
    long hops =
        isAlike
            ? LongMath.divide(amount(size), amount(slide), RoundingMode.CEILING)
            : LongMath.divide(
                    shift(size).mostMillis(), shift(slide).leastMillis(), RoundingMode.CEILING)
                + 1;
    return hops > MAX_HOPS && !isMonths(size)
        ? node
        : new TableWindows(scan, column, builder)
            .hops(
                slide,
                size,
                Iterables.get(intervals, sizeAt + 1, null),
                hops,
                isAlike && amount(size) % amount(slide) == 0);
  }

  private static List<RexNode> described(RexCall call, int position) {
    return call.operands.get(position).isA(SqlKind.DESCRIPTOR)
        ? ((RexCall) call.operands.get(position)).operands
        : List.of();
  }

  private RelNode hops(
      RexNode slide, RexNode size, @Nullable RexNode offset, long hops, boolean fillsWindows) {
    if (hops > MAX_HOPS) {
      throw new InputException(
          "HOP would put each row in over %d windows; hop further".formatted(MAX_HOPS));
    }
    builder.projectPlus(start(rex, time, slide, offset));
    RexNode start = builder.field(width);
    if (hops > 1) {
      builder
          .values(new String[] {"hop"}, IntStream.range(0, (int) hops).boxed().toArray())
          .join(JoinRelType.INNER, builder.literal(true));
      RexNode back = builder.call(SqlStdOperatorTable.MULTIPLY, slide, builder.field(width + 1));
      start = rex.makeCall(time.getType(), SqlStdOperatorTable.MINUS_DATE, List.of(start, back));
    }
    RexNode end = builder.call(SqlStdOperatorTable.DATETIME_PLUS, start, size);
    if (!fillsWindows) {
      builder.filter(builder.lessThan(time, end));
    }
    return finish(start, end);
  }

  /** A row starts a session unless it follows the one before within the gap. */
  private RelNode sessions(List<RexNode> described, RexNode gap) {
    List<RexNode> keys =
        described.stream()
            .<RexNode>map(key -> builder.field(((RexInputRef) key).getIndex()))
            .toList();
    RexNode before =
        builder
            .aggregateCall(SqlStdOperatorTable.LAG, time)
            .over()
            .partitionBy(keys)
            .orderBy(time)
            .toRex();
    RexNode follows =
        builder.lessThan(time, builder.call(SqlStdOperatorTable.DATETIME_PLUS, before, gap));
    builder.projectPlus(
        builder.call(SqlStdOperatorTable.CASE, follows, rex.makeNullLiteral(time.getType()), time));
    builder.projectPlus(
        builder
            .aggregateCall(SqlStdOperatorTable.MAX, builder.field(width))
            .over()
            .partitionBy(keys)
            .orderBy(time)
            .rangeTo(RexWindowBounds.CURRENT_ROW)
            .toRex());
    RexNode start = builder.field(width + 1);
    RexNode last =
        builder
            .aggregateCall(SqlStdOperatorTable.MAX, time)
            .over()
            .partitionBy(Iterables.concat(keys, List.of(start)))
            .toRex();
    return finish(start, builder.call(SqlStdOperatorTable.DATETIME_PLUS, last, gap));
  }

  private RelNode finish(RexNode start, RexNode end) {
    return builder
        .project(Iterables.concat(builder.fields().subList(0, width), List.of(start, end)))
        .convert(scan.getRowType(), true)
        .build();
  }

  private static RexNode start(
      RexBuilder rex, RexNode time, RexNode slide, @Nullable RexNode offset) {
    if (!isMonths(slide) && (offset == null || !isMonths(offset))) {
      return TimeBuckets.windowStart(rex, time, amount(slide), offset == null ? 0 : amount(offset));
    } else if (offset == null) {
      return TimeBuckets.monthStart(rex, time, amount(slide));
    }
    RexNode earlier =
        rex.makeCall(time.getType(), SqlStdOperatorTable.MINUS_DATE, List.of(time, offset));
    return rex.makeCall(
        SqlStdOperatorTable.DATETIME_PLUS, start(rex, earlier, slide, null), offset);
  }

  private static RexNode positive(RexNode interval, RexCall call) {
    if (RexUtil.isNullLiteral(interval, false) || amount(interval) <= 0) {
      throw new InputException(
          "a window of " + call.getOperator() + " must be longer than 0; correct its interval");
    }
    return interval;
  }

  private static boolean isMonths(RexNode interval) {
    return SqlTypeName.YEAR_INTERVAL_TYPES.contains(interval.getType().getSqlTypeName());
  }

  /** Returns the months or the milliseconds of a literal. */
  private static long amount(RexNode interval) {
    return requireNonNull(((RexLiteral) interval).getValueAs(Long.class));
  }

  private static CalendarShift shift(RexNode interval) {
    return CalendarShift.NONE.then(
        isMonths(interval) ? CalendarShift.Kind.PLUS_MONTHS : CalendarShift.Kind.PLUS_MILLIS,
        amount(interval));
  }

  /** Rewrites the older form, {@code GROUP BY TUMBLE(ts, width)}. */
  private static final class Grouped extends RexShuttle {
    private final RexBuilder rex;

    Grouped(RexBuilder rex) {
      this.rex = rex;
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (!call.op.isGroup()) {
        return super.visitCall(call);
      } else if (call.isA(SqlKind.TUMBLE)
          && call.operands.size() == 2
          && call.operands.get(1) instanceof RexLiteral size) {
        return rex.ensureType(
            call.getType(), start(rex, call.operands.get(0), positive(size, call), null), false);
      }
      throw new InputException(
          "this GROUP BY %1$s(...) is not supported; write FROM TABLE(%1$s(TABLE t, DESCRIPTOR(ts), ...))"
              .formatted(call.getKind()));
    }
  }
}
