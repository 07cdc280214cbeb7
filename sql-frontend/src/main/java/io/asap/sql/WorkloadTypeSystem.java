package io.asap.sql;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's types without those that lose or change data: an average keeps its fraction, a sum of
 * integers is a BIGINT, the branches of a CASE are not padded to one length, and a DECIMAL has
 * room.
 *
 * <p>Where two exact numbers meet, Calcite casts both to one type, and cuts the fraction if that
 * type would have too many digits. Its limit of 19 is used up by a BIGINT alone. So the limit here
 * is high, and no type is given all of it.
 */
public final class WorkloadTypeSystem extends RelDataTypeSystemImpl {
  /** PostgreSQL's limit. */
  private static final int MAX_DIGITS = 1000;

  /** The digits before the point of a number whose size is not declared, such as a sum. */
  private static final int OPEN_WHOLE_DIGITS = 100;

  /** The digits after the point of a number whose scale is not declared, such as a quotient. */
  private static final int OPEN_SCALE = 40;

  private static final int DEFAULT_DIGITS = 38;

  /** A cast to TIMESTAMP keeps all that an event time has. */
  private static final int MILLISECONDS = 3;

  /** Returns the type of a database's decimal. A precision of 0 means that none was declared. */
  public static RelDataType declaredDecimal(RelDataTypeFactory types, int precision, int scale) {
    return precision == 0 || precision > MAX_DIGITS
        ? decimal(types, OPEN_WHOLE_DIGITS, OPEN_SCALE)
        : decimal(types, Math.max(0, precision - scale), Math.max(0, scale));
  }

  private static RelDataType decimal(RelDataTypeFactory types, int wholeDigits, int scale) {
    return types.createSqlType(
        SqlTypeName.DECIMAL, Math.min(MAX_DIGITS, wholeDigits + scale), scale);
  }

  private static int wholeDigits(RelDataType type) {
    return type.getPrecision() - type.getScale();
  }

  @Override
  public int getMaxPrecision(SqlTypeName type) {
    return type == SqlTypeName.DECIMAL ? MAX_DIGITS : super.getMaxPrecision(type);
  }

  @Override
  public int getMaxScale(SqlTypeName type) {
    return type == SqlTypeName.DECIMAL ? MAX_DIGITS : super.getMaxScale(type);
  }

  @Override
  public int getDefaultPrecision(SqlTypeName type) {
    return switch (type) {
      case DECIMAL -> DEFAULT_DIGITS;
      case TIMESTAMP -> MILLISECONDS;
      default -> super.getDefaultPrecision(type);
    };
  }

  /** Calcite computes a quotient to 16 digits, but types it with as few as 6 after the point. */
  @Override
  public @Nullable RelDataType deriveDecimalDivideType(
      RelDataTypeFactory types, RelDataType dividend, RelDataType divisor) {
    RelDataType stock = super.deriveDecimalDivideType(types, dividend, divisor);
    return stock == null ? null : decimal(types, OPEN_WHOLE_DIGITS, OPEN_SCALE);
  }

  /** Always nullable, because the sample variance of a single value is NULL. */
  @Override
  public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
    return SqlTypeUtil.isNumeric(argument)
        ? types.createTypeWithNullability(types.createSqlType(SqlTypeName.DOUBLE), true)
        : argument;
  }

  /** A sum of sums has the type of those sums. */
  @Override
  public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
    if (!SqlTypeUtil.isExactNumeric(argument)) {
      return super.deriveSumType(types, argument);
    }
    RelDataType sum = types.createSqlType(SqlTypeName.BIGINT);
    if (SqlTypeUtil.isDecimal(argument)) {
      RelDataType term = types.decimalOf(argument);
      sum = decimal(types, Math.max(OPEN_WHOLE_DIGITS, wholeDigits(term)), term.getScale());
    }
    return types.createTypeWithNullability(sum, argument.isNullable());
  }

  @Override
  public boolean shouldConvertRaggedUnionTypesToVarying() {
    return true;
  }
}
