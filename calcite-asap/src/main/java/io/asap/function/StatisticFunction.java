package io.asap.function;

import static com.google.common.base.Preconditions.checkArgument;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Optionality;

/** The aggregate function of a statistic that SQL has no standard, executable operator for. */
public final class StatisticFunction extends SqlAggFunction {
  private final Statistic statistic;

  public StatisticFunction(Statistic statistic) {
    super(
        statistic.toString(),
        null,
        SqlKind.OTHER_FUNCTION,
        returnType(statistic),
        null,
        OperandTypes.VARIADIC,
        SqlFunctionCategory.USER_DEFINED_FUNCTION,
        false,
        false,
        Optionality.FORBIDDEN);
    checkArgument(
        !(statistic instanceof Statistic.Plain), "%s is one of Calcite's operators", statistic);
    this.statistic = statistic;
  }

  public Statistic statistic() {
    return statistic;
  }

  /** Unlike the inherited method, does not look the name up in an operator table. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    return validateOperands(validator, scope, call);
  }

  private static SqlReturnTypeInference returnType(Statistic statistic) {
    if (statistic == Statistic.Paired.REGR_COUNT) {
      return ReturnTypes.BIGINT;
    } else if (statistic == Statistic.Outermost.GREATEST) {
      return ReturnTypes.ARG0_NULLABLE_IF_EMPTY;
    } else if (statistic instanceof Statistic.Outermost
        || (statistic instanceof Statistic.Quantile quantile && !quantile.interpolated())) {
      return ReturnTypes.ARG0_FORCE_NULLABLE;
    }
    return ReturnTypes.explicit(
            statistic instanceof Statistic.Collect ? SqlTypeName.ANY : SqlTypeName.DOUBLE)
        .andThen(SqlTypeTransforms.FORCE_NULLABLE);
  }
}
