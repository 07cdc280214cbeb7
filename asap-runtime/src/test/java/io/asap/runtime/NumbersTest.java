package io.asap.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.runtime.expression.Numbers;
import java.math.RoundingMode;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

class NumbersTest {
  private final RelDataTypeFactory types = new JavaTypeFactoryImpl();

  @Test
  void aSketchsScoreKeepsItsFractionOnlyInADecimalOfScaleZero() {
    assertThat(score(112.5, types.createSqlType(SqlTypeName.DECIMAL, 19, 0))).isEqualTo("112.5");
    assertThat(score(112, types.createSqlType(SqlTypeName.DECIMAL, 19, 0))).isEqualTo("112");
    assertThat(score(1.125, types.createSqlType(SqlTypeName.DECIMAL, 19, 2))).isEqualTo("1.13");
    assertThat(score(112.5, types.createSqlType(SqlTypeName.BIGINT))).isEqualTo("113");
  }

  private static String score(double value, RelDataType type) {
    return String.valueOf(Numbers.convertKeepingFraction(value, type, RoundingMode.HALF_UP));
  }
}
