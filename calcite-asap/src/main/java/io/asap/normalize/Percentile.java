package io.asap.normalize;

import static java.util.Objects.requireNonNull;

import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Optionality;

/**
 * A percentile of its only operand. Calcite's own operators take the fraction as their operand,
 * give PERCENTILE_CONT the ordered column's type, and cannot be executed. This one can, where
 * {@link Measures} leaves it in place.
 */
public final class Percentile extends SqlUserDefinedAggFunction {
  private final StatisticFunction statistic;
  private final boolean mirrored;
  private final boolean isApproximate;

  private Percentile(
      Statistic.Quantile quantile,
      StatisticFunction statistic,
      boolean mirrored,
      boolean isApproximate) {
    super(
        new SqlIdentifier(
            (isApproximate ? "APPROX_" : "") + quantile + (mirrored ? "_DESC" : ""),
            SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        requireNonNull(statistic.getReturnTypeInference()),
        InferTypes.ANY_NULLABLE,
        OperandTypes.operandMetadata(
            List.of(SqlTypeFamily.ANY),
            types -> List.of(types.createSqlType(SqlTypeName.ANY)),
            i -> "value",
            i -> false),
        new PercentileImplementor(quantile),
        false,
        false,
        Optionality.FORBIDDEN);
    this.statistic = statistic;
    this.mirrored = mirrored;
    this.isApproximate = isApproximate;
  }

  private Percentile(Statistic.Quantile quantile, boolean mirrored) {
    this(quantile, new StatisticFunction(quantile), mirrored, false);
  }

  /** Creates a percentile that interpolates, and that its query would take an estimate of. */
  public static Percentile approximate(BigDecimal fraction) {
    Statistic.Quantile quantile = new Statistic.Quantile(fraction.doubleValue(), true, true);
    return new Percentile(quantile, new StatisticFunction(quantile), false, true);
  }

  public boolean isApproximate() {
    return isApproximate;
  }

  /**
   * Creates a percentile. A descending one that interpolates is the ascending one at the opposite
   * fraction. One that does not interpolate would then pick the other of two neighbours.
   */
  public static Percentile of(BigDecimal fraction, boolean interpolated, boolean descending) {
    BigDecimal ascending =
        descending && interpolated ? BigDecimal.ONE.subtract(fraction) : fraction;
    return new Percentile(
        new Statistic.Quantile(ascending.doubleValue(), interpolated, interpolated),
        descending && !interpolated);
  }

  /** Returns the {@link #statistic} as a function that Calcite can execute. */
  Percentile ascending() {
    return new Percentile(quantile(), false);
  }

  public Statistic.Quantile quantile() {
    return (Statistic.Quantile) statistic.statistic();
  }

  /** Returns whether the {@link #quantile} is that of the values in descending order. */
  public boolean isMirrored() {
    return mirrored;
  }

  public StatisticFunction statistic() {
    return statistic;
  }

  /** Returns what the statistic is taken of: the operand, negated if the order is mirrored. */
  RexNode argument(RexNode operand, RexBuilder rex) {
    if (!mirrored) {
      return operand;
    }
    // The least INTEGER has no negative of its own type.
    RelDataType wide =
        SqlTypeUtil.isIntType(operand.getType())
            ? rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT)
            : operand.getType();
    return rex.makeCall(SqlStdOperatorTable.UNARY_MINUS, rex.ensureType(wide, operand, true));
  }

  /** Returns the type of the statistic of an {@link #argument}. */
  RelDataType statisticType(RexNode argument, RexBuilder rex) {
    return statistic.inferReturnType(rex.getTypeFactory(), List.of(argument.getType()));
  }

  /** Returns the percentile, given the statistic of its {@link #argument}. */
  RexNode result(RexNode value, RelDataType type, RexBuilder rex) {
    return rex.ensureType(
        type, mirrored ? rex.makeCall(SqlStdOperatorTable.UNARY_MINUS, value) : value, false);
  }

  /** Unlike the inherited method, does not look the name up in an operator table. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    RelDataType type = validator.deriveType(scope, call.operand(0));
    if (!SqlTypeUtil.isNumeric(type)) {
      SqlParserPos pos = call.getParserPosition();
      throw new InputException(
              "a percentile needs numbers, but this is a %s; cast it to a number".formatted(type))
          .at("line " + pos.getLineNum() + ", column " + pos.getColumnNum());
    }
    return validateOperands(validator, scope, call);
  }
}
