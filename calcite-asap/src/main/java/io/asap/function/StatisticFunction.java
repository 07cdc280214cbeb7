package io.asap.function;

import static com.google.common.base.Preconditions.checkArgument;

import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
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

  private static SqlReturnTypeInference returnType(Statistic statistic) {
    if (statistic instanceof Statistic.Quantile quantile && !quantile.interpolated()) {
      return ReturnTypes.ARG0_FORCE_NULLABLE;
    }
    return ReturnTypes.explicit(
            statistic instanceof Statistic.Collect ? SqlTypeName.ANY : SqlTypeName.DOUBLE)
        .andThen(SqlTypeTransforms.FORCE_NULLABLE);
  }
}
