package io.asap.normalize;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.asap.function.TimeBuckets;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Util;

/**
 * Turns {@code TUMBLE} and {@code HOP} over an event table into operators that filters pass and
 * states can serve.
 *
 * <pre>
 *   TUMBLE(1m)    =&gt;  Project(*, start of the minute, its end)
 *
 *   HOP(1m, 5m)   =&gt;  Project(*, start of the minute - k * 1m, 5m later)
 *                       Join
 *                         Project(*, start of the minute)
 *                         Values(k = 0 to 4)
 * </pre>
 */
final class WindowFunctions {
  /** A row in more windows than this is left to Calcite, which needs no literal for each. */
  private static final int MAX_HOPS = 10_000;

  private WindowFunctions() {}

  static RelNode rewrite(RelNode node, RelBuilder builder) {
    if (!(node instanceof TableFunctionScan scan && scan.getCall() instanceof RexCall call)) {
      return node;
    }
    boolean hops = call.getOperator().equals(SqlStdOperatorTable.HOP);
    if (!(hops || call.getOperator().equals(SqlStdOperatorTable.TUMBLE))
        || !isEvents(scan.getInput(0))) {
      return node;
    }
    List<RexNode> intervals = Util.skip(call.getOperands());
    if (!intervals.stream().allMatch(WindowFunctions::isFixed)
        || !(((RexCall) call.getOperands().get(0)).getOperands().get(0)
            instanceof RexInputRef column)) {
      return node;
    }
    int sizeAt = hops ? 1 : 0;
    long slide = millis(intervals.get(0));
    long size = millis(intervals.get(sizeAt));
    long offset = intervals.size() > sizeAt + 1 ? millis(intervals.get(sizeAt + 1)) : 0;
    if (slide <= 0 || size <= 0) {
      throw new InputException(
          "a window of " + call.getOperator() + " must be longer than 0; correct its interval");
    }
    RexNode time = builder.push(scan.getInput(0)).field(column.getIndex());
    if (size / slide > MAX_HOPS
        || time.getType().isNullable()
        || time.getType().getSqlTypeName() != SqlTypeName.TIMESTAMP) {
      builder.clear();
      return node;
    }
    RexBuilder rex = builder.getRexBuilder();
    int width = builder.fields().size();
    builder.projectPlus(
        rex.makeCall(
            TimeBuckets.WINDOW_START,
            time,
            rex.makeBigintLiteral(BigDecimal.valueOf(slide)),
            rex.makeBigintLiteral(BigDecimal.valueOf(offset))));
    RexNode start = builder.field(width);
    if (size > slide) {
      Object[] steps = IntStream.range(0, (int) ((size + slide - 1) / slide)).boxed().toArray();
      builder.values(new String[] {"hop"}, steps).join(JoinRelType.INNER, builder.literal(true));
      RexNode back =
          builder.call(SqlStdOperatorTable.MULTIPLY, intervals.get(0), builder.field(width + 1));
      start = rex.makeCall(time.getType(), SqlStdOperatorTable.MINUS_DATE, List.of(start, back));
    }
    RexNode end = builder.call(SqlStdOperatorTable.DATETIME_PLUS, start, intervals.get(sizeAt));
    if (size % slide != 0) {
      builder.filter(builder.lessThan(time, end));
    }
    return builder
        .project(Iterables.concat(builder.fields().subList(0, width), List.of(start, end)))
        .convert(scan.getRowType(), true)
        .build();
  }

  private static boolean isEvents(RelNode rel) {
    return rel instanceof TableScan scan
        ? EventTable.of(scan).isPresent()
        : (rel instanceof Project || rel instanceof Filter)
            && RelOptUtil.getVariablesUsed(rel).isEmpty()
            && isEvents(rel.getInput(0));
  }

  private static boolean isFixed(RexNode interval) {
    return interval instanceof RexLiteral literal
        && !literal.isNull()
        && SqlTypeName.DAY_INTERVAL_TYPES.contains(literal.getType().getSqlTypeName());
  }

  private static long millis(RexNode interval) {
    return requireNonNull(((RexLiteral) interval).getValueAs(Long.class));
  }
}
