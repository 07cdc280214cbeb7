package io.asap.runtime.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.asap.function.EvaluationException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexExecutable;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.joou.ULong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the runtime's own comparisons to Calcite's generated code. */
class ComparisonTest {
  private static final List<SqlOperator> OPERATORS =
      List.of(
          SqlStdOperatorTable.EQUALS,
          SqlStdOperatorTable.NOT_EQUALS,
          SqlStdOperatorTable.LESS_THAN,
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
          SqlStdOperatorTable.GREATER_THAN,
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL);

  private static final Map<SqlTypeName, List<?>> VALUES =
      Map.of(
          SqlTypeName.DOUBLE,
          List.of(0.0, -0.0, 1.0, 0.5, 0x1p63, 0x1p53, Double.NEGATIVE_INFINITY),
          SqlTypeName.BIGINT,
          List.of(0L, 1L, -1L, (1L << 53) + 1, Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MIN_VALUE),
          SqlTypeName.INTEGER,
          List.of(0, 1, -1, 1000, Integer.MIN_VALUE),
          SqlTypeName.TINYINT,
          List.of((byte) 0, (byte) -1, Byte.MAX_VALUE),
          SqlTypeName.TIMESTAMP,
          List.of(0L, 1L, -1L, 1_700_000_000_000L),
          SqlTypeName.VARCHAR,
          List.of("", " ", "a", "a ", "A", "ab"));

  private final RelDataTypeFactory types = new JavaTypeFactoryImpl();
  private final RexBuilder rex = new RexBuilder(types);

  @ParameterizedTest
  @CsvSource({
    "DOUBLE,DOUBLE",
    "DOUBLE,BIGINT",
    "DOUBLE,INTEGER",
    "BIGINT,BIGINT",
    "INTEGER,BIGINT",
    "TINYINT,INTEGER",
    "TIMESTAMP,TIMESTAMP",
    "VARCHAR,VARCHAR"
  })
  void agreeWithCalcite(SqlTypeName first, SqlTypeName second) {
    for (boolean nullable : new boolean[] {false, true}) {
      RexNode left = rex.makeInputRef(type(first, nullable), 0);
      RexNode right = rex.makeInputRef(type(second, nullable), 1);
      RelDataType rowType = RexUtil.createStructType(types, List.of(left, right));
      List<RexNode> calls =
          Stream.concat(Stream.of(right), literals(second))
              .flatMap(other -> OPERATORS.stream().map(op -> rex.makeCall(op, left, other)))
              .filter(call -> Comparison.of((RexCall) call, compiler()).isPresent())
              .toList();
      assertThat(calls).isNotEmpty();
      RexExecutable calcite = RexExecutorImpl.getExecutable(rex, calls, rowType);
      Expression[] own = compiler().compile(calls);
      for (Object a : values(first, nullable)) {
        for (Object b : values(second, nullable)) {
          Object[] row = {a, b};
          calcite.setDataContext(DataContexts.of(Map.of("inputRecord", row)));
          Object[] expected = calcite.execute();
          assertThat(Expression.evaluateAll(own, row, null))
              .as("%s on %s", calls, Arrays.toString(row))
              .isEqualTo(expected);
          for (int i = 0; i < own.length; i++) {
            assertThat(own[i].keep(new Object[][] {row}, 1, null))
                .isEqualTo(Objects.equals(expected[i], true) ? 1 : 0);
          }
        }
      }
    }
  }

  @Test
  void nanEqualsItselfAndIsGreaterThanInfinity() {
    RexNode left = rex.makeInputRef(type(SqlTypeName.DOUBLE, false), 0);
    RexNode right = rex.makeInputRef(type(SqlTypeName.DOUBLE, false), 1);
    Expression[] all =
        compiler().compile(OPERATORS.stream().map(op -> rex.makeCall(op, left, right)).toList());
    assertThat(Expression.evaluateAll(all, new Object[] {Double.NaN, Double.NaN}, null))
        .containsExactly(true, false, false, true, false, true);
    assertThat(
            Expression.evaluateAll(all, new Object[] {Double.NaN, Double.POSITIVE_INFINITY}, null))
        .containsExactly(false, true, false, false, true, true);
  }

  @Test
  void anUnsignedNumberBeyondALongIsRefusedRatherThanTakenForNegative() {
    RexNode large = rex.makeInputRef(type(SqlTypeName.UBIGINT, false), 0);
    RexNode small = rex.makeInputRef(type(SqlTypeName.UBIGINT, false), 1);
    Object[] row = {ULong.valueOf("18000000000000000000"), ULong.valueOf(4)};
    Context empty = Reflection.newProxy(Context.class, (proxy, method, arguments) -> null);

    Expression greater =
        compiler().compile(rex.makeCall(SqlStdOperatorTable.GREATER_THAN, large, small));
    assertThatThrownBy(() -> greater.evaluate(row, empty))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("ULong");
    Expression signed = compiler().compile(rex.makeCast(type(SqlTypeName.BIGINT, false), large));
    assertThatThrownBy(() -> signed.evaluate(row, empty))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("out of range");
  }

  private ExpressionCompiler compiler() {
    return new ExpressionCompiler(rex);
  }

  private RelDataType type(SqlTypeName name, boolean nullable) {
    return types.createTypeWithNullability(types.createSqlType(name), nullable);
  }

  private Stream<RexNode> literals(SqlTypeName name) {
    return name == SqlTypeName.VARCHAR
        ? Stream.of("", "a", "a ").map(rex::makeLiteral)
        : Stream.of(rex.makeZeroLiteral(type(name, false)));
  }

  private static List<?> values(SqlTypeName name, boolean nullable) {
    return Stream.concat(VALUES.get(name).stream(), Stream.of((Object) null))
        .filter(value -> nullable || value != null)
        .toList();
  }
}
