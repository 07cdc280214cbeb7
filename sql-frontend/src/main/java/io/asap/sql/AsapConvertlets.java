package io.asap.sql;

import static java.util.Objects.requireNonNull;

import io.asap.function.EvaluationException;
import io.asap.sql.macro.Macro;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.SourcePositions;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.sql.postgresql.PostgresAggregates;
import io.asap.sql.postgresql.PostgresComparisons;
import io.asap.sql.postgresql.PostgresZones;
import io.asap.workload.InputException;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's conversions of calls to expressions, with macros and with times as people write them.
 */
record AsapConvertlets(Dialect dialect) implements SqlRexConvertletTable {
  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    SqlOperator operator = call.getOperator();
    if (operator instanceof Macro macro) {
      return macro.getName().equals("::text") ? PostgresComparisons::castToText : macro::convert;
    } else if (operator.equals(PostgresAggregates.TYPED)) {
      return PostgresAggregates::convert;
    } else if (dialect == Dialect.CALCITE) {
      return StandardConvertletTable.INSTANCE.get(call);
    } else if (dialect == Dialect.POSTGRESQL && PostgresComparisons.isComparison(call)) {
      return PostgresComparisons::convert;
    } else if (call.isA(SqlKind.AVG_AGG_FUNCTIONS)) {
      // In a window, Calcite would expand a variance into sums of squares, which cancel.
      return (context, same) ->
          StandardConvertletTable.INSTANCE.convertAggregateFunction(
              context, (SqlAggFunction) operator, same);
    }
    return call.getKind() == SqlKind.CAST && call.operandCount() == 2
        ? this::cast
        : StandardConvertletTable.INSTANCE.get(call);
  }

  /** The validator also puts a cast on a text that is compared with a time. */
  private RexNode cast(SqlRexContext context, SqlCall call) {
    if (call.operand(1) instanceof SqlDataTypeSpec spec
        && !SqlUtil.isNullLiteral(call.operand(0), true)) {
      RelDataType type = spec.deriveType(context.getValidator());
      if (type.getSqlTypeName() == SqlTypeName.TIMESTAMP
          || type.getSqlTypeName() == SqlTypeName.DATE) {
        RexNode value = context.convertExpression(call.operand(0));
        if (SqlTypeUtil.isCharacter(value.getType())) {
          MacroCall text = new MacroCall("CAST", context.getRexBuilder(), List.of(value));
          try {
            return dialect == Dialect.POSTGRESQL
                ? PostgresZones.implicit(text, type)
                : TimeArithmetic.fromText(text, type);
          } catch (EvaluationException | InputException e) {
            throw SourcePositions.at(
                call.operand(0).getParserPosition(), String.valueOf(e.getMessage()));
          }
        }
      }
    }
    return requireNonNull(StandardConvertletTable.INSTANCE.get(call)).convertCall(context, call);
  }
}
