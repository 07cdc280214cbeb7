package io.asap.family;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The values of an argument's type, as far as the choice of a family depends on them. */
public enum Domain {
  /** Floating-point numbers. */
  FLOATING,
  /** Integers that a double holds exactly. */
  INTEGER,
  BIGINT,
  DECIMAL,
  /** Other values that are ordered, such as strings and times. */
  COMPARABLE,
  OTHER;

  public static Domain of(@Nullable RelDataType type) {
    if (type == null) {
      return OTHER;
    }
    return switch (type.getSqlTypeName()) {
      case REAL, FLOAT, DOUBLE -> FLOATING;
      case TINYINT, SMALLINT, INTEGER -> INTEGER;
      case BIGINT -> BIGINT;
      case DECIMAL -> DECIMAL;
      default -> SqlTypeUtil.isAtomic(type) || SqlTypeUtil.isInterval(type) ? COMPARABLE : OTHER;
    };
  }

  public boolean isNumeric() {
    return this != COMPARABLE && this != OTHER;
  }

  public boolean isOrdered() {
    return this != OTHER;
  }

  public boolean fitsDouble() {
    return this == FLOATING || this == INTEGER;
  }
}
