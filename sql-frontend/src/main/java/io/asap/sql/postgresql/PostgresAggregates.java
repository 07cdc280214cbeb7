package io.asap.sql.postgresql;

import com.google.common.collect.Lists;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.normalize.Rewrites;
import io.asap.sql.macro.MacroCall;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;

/**
 * Where PostgreSQL's aggregates differ: a sum of bigints and an average of exact numbers are a
 * {@code numeric}, and NaN is the greatest value.
 */
public final class PostgresAggregates {
  private static final Set<SqlKind> CLAUSES =
      EnumSet.of(
          SqlKind.FILTER,
          SqlKind.OVER,
          SqlKind.WITHIN_GROUP,
          SqlKind.IGNORE_NULLS,
          SqlKind.RESPECT_NULLS);

  private static final Set<String> WIDENED =
      Set.of(
          "sum", "avg", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp");

  /** Casts an aggregate, with its clauses, if the type of its argument asks for that. */
  public static final SqlOperator TYPED =
      new SqlFunction(
          "",
          SqlKind.OTHER_FUNCTION,
          null,
          null,
          OperandTypes.VARIADIC,
          SqlFunctionCategory.SYSTEM) {
        @Override
        public RelDataType deriveType(
            SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
          RelDataType own = validator.deriveType(scope, call.operand(0));
          SqlCall aggregate = withoutClauses(call.operand(0));
          RelDataType argument = validator.deriveType(scope, aggregate.operand(0));
          RelDataTypeFactory types = validator.getTypeFactory();
          RelDataType type = own;
          if (!nameOf(aggregate).equals("sum") && SqlTypeUtil.isExactNumeric(argument)) {
            type = new MacroCall("", new RexBuilder(types), List.of()).type(SqlTypeName.DECIMAL);
          } else if (argument.getSqlTypeName() == SqlTypeName.BIGINT) {
            type = types.decimalOf(argument);
          }
          return types.createTypeWithNullability(type, own.isNullable());
        }
      };

  private static final SqlAggFunction GREATEST =
      new StatisticFunction(Statistic.Outermost.GREATEST);

  private PostgresAggregates() {}

  static boolean isClause(SqlCall call) {
    return call.isA(CLAUSES);
  }

  static SqlNode typed(SqlNode node) {
    return node instanceof SqlCall call
            && withoutClauses(call).operandCount() == 1
            && WIDENED.contains(nameOf(withoutClauses(call)))
        ? TYPED.createCall(node.getParserPosition(), node)
        : node;
  }

  /** Converts a call of {@link #TYPED}. */
  public static RexNode convert(SqlRexContext context, SqlCall call) {
    RelDataType type = context.getValidator().getValidatedNodeType(call);
    return context
        .getRexBuilder()
        .ensureType(type, context.convertExpression(call.operand(0)), false);
  }

  /** Replaces each {@code MAX} of floating-point numbers, since Calcite's passes NaN over. */
  public static RelNode withNanGreatest(RelNode statement) {
    RexShuttle inExpressions =
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            return ((RexSubQuery) super.visitSubQuery(subquery))
                .clone(withNanGreatest(subquery.rel));
          }

          @Override
          public SqlAggFunction visitOverAggFunction(SqlAggFunction function) {
            return function.getKind() == SqlKind.MAX ? GREATEST : function;
          }
        };
    return Rewrites.bottomUp(
        statement,
        node ->
            node instanceof Aggregate aggregate
                ? aggregate.copy(
                    aggregate.getTraitSet(),
                    aggregate.getInput(),
                    aggregate.getGroupSet(),
                    aggregate.getGroupSets(),
                    Lists.transform(
                        aggregate.getAggCallList(), PostgresAggregates::withNanGreatest))
                : node.accept(inExpressions));
  }

  private static AggregateCall withNanGreatest(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.MAX
            && SqlTypeUtil.isApproximateNumeric(call.getType())
        ? AggregateCall.create(
            GREATEST,
            false,
            false,
            false,
            List.of(),
            call.getArgList(),
            call.filterArg,
            null,
            RelCollations.EMPTY,
            call.getType(),
            call.getName())
        : call;
  }

  private static SqlCall withoutClauses(SqlCall call) {
    return isClause(call) && call.operand(0) instanceof SqlCall inner
        ? withoutClauses(inner)
        : call;
  }

  private static String nameOf(SqlCall call) {
    return call.getOperator().getName().toLowerCase(Locale.ROOT);
  }
}
