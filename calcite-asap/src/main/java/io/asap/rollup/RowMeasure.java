package io.asap.rollup;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Expressions;
import io.asap.function.Statistic;
import io.asap.normalize.Percentile;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function of an expression over an event table.
 *
 * @param argument null for {@code COUNT(*)}
 */
record RowMeasure(SqlAggFunction function, boolean isDistinct, @Nullable RexNode argument) {
  static RowMeasure of(SqlAggFunction function, @Nullable RexNode argument) {
    return new RowMeasure(function, false, argument);
  }

  /** Returns a call over some columns, if it passes over NULL and takes at most one argument. */
  static Optional<RowMeasure> of(AggregateCall call, List<RexNode> columns, RexBuilder rex) {
    boolean isKnown =
        call.getAggregation() instanceof Percentile
            || call.getAggregation().getKind() == SqlKind.SUM0
            || Statistic.of(call.withFilter(-1)).isPresent();
    if (!isKnown || call.getArgList().size() > 1) {
      return Optional.empty();
    }
    RexNode argument = call.getArgList().isEmpty() ? null : columns.get(call.getArgList().get(0));
    if (call.hasFilter()) {
      RexNode value = argument == null ? rex.makeLiteral(true) : argument;
      argument =
          rex.makeCall(
              SqlStdOperatorTable.CASE,
              columns.get(call.filterArg),
              value,
              rex.makeNullLiteral(value.getType()));
    }
    return argument == null || Expressions.isStreamable(argument)
        ? Optional.of(new RowMeasure(call.getAggregation(), call.isDistinct(), argument))
        : Optional.empty();
  }

  RexNode value() {
    return requireNonNull(argument);
  }

  String digest(TableScan scan) {
    return function.getName() + "(" + (argument == null ? "" : Digests.of(argument, scan)) + ")";
  }

  RelDataType type(RelDataTypeFactory types) {
    RelDataType type =
        function.inferReturnType(types, argument == null ? List.of() : List.of(argument.getType()));
    return types.createTypeWithNullability(type, function.getKind() != SqlKind.COUNT);
  }

  /** Returns its value over one row. It must be a state. */
  RexNode ofRow(RelBuilder builder) {
    return switch (function.getKind()) {
      case COUNT ->
          argument == null
              ? builder.literal(1)
              : builder.call(
                  SqlStdOperatorTable.CASE,
                  builder.isNull(argument),
                  builder.literal(0),
                  builder.literal(1));
      case VAR_POP -> builder.literal(0);
      default -> value();
    };
  }
}
