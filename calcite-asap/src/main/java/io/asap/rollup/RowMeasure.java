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
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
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
  static Optional<RowMeasure> of(AggregateCall call, List<RexNode> columns, RollUpBuilder b) {
    boolean isKnown =
        call.getAggregation() instanceof Percentile
            || call.getAggregation().getKind() == SqlKind.SUM0
            || Statistic.of(call.withFilter(-1)).isPresent();
    if (!isKnown || call.getArgList().size() > 1) {
      return Optional.empty();
    }
    RexNode argument = call.getArgList().isEmpty() ? null : columns.get(call.getArgList().get(0));
    if (call.hasFilter()) {
      argument = b.when(columns.get(call.filterArg), argument == null ? b.literal(true) : argument);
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
  RexNode ofRow(RollUpBuilder b) {
    return switch (function.getKind()) {
      case COUNT ->
          argument == null
              ? b.literal(1)
              : b.choose(b.isNull(argument), b.literal(0), b.literal(1));
      case VAR_POP -> b.literal(0);
      default -> value();
    };
  }
}
