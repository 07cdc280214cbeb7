package io.asap.family;

import static io.asap.family.Fixture.SLOT;
import static org.apache.calcite.sql.type.SqlTypeName.BIGINT;
import static org.apache.calcite.sql.type.SqlTypeName.DECIMAL;
import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeName.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Quantile;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The exact families over values that are not doubles. */
class TypedFamiliesTest {
  private final Random random = new Random(4);

  @Test
  void countPassesTheRangeOfAnInt() {
    Family family = Families.exact(Plain.COUNT, null).orElseThrow();
    States one = build(family, Arrays.asList("a", null));
    States many = build(family, List.of("a"));
    for (int i = 0; i < 40; i++) {
      many.merge(SLOT, many, SLOT);
    }
    many.subtract(SLOT, one, SLOT);
    assertThat(Fixture.read(many, Plain.COUNT)).isEqualTo((1L << 40) - 1);
  }

  @ParameterizedTest
  @EnumSource(names = {"BIGINT", "DECIMAL"})
  void sumsAreExactAndSubtract(SqlTypeName type) {
    Family family = Fixture.exact(Plain.SUM, type);
    assertThat(family.subtracts()).isTrue();
    for (int trial = 0; trial < 300; trial++) {
      List<Object> values = numbers(type);
      BigDecimal sum =
          values.stream().map(TypedFamiliesTest::decimal).reduce(BigDecimal::add).orElseThrow();
      States states = build(family, values);
      States expired = build(family, numbers(type));
      states.merge(SLOT, expired, SLOT);
      states.subtract(SLOT, expired, SLOT);
      assertThat(decimal(Fixture.read(states, Plain.SUM))).isEqualByComparingTo(sum);
      BigDecimal average = decimal(Fixture.read(states, Plain.AVG));
      BigDecimal count = BigDecimal.valueOf(values.size());
      assertThat(average.toBigInteger()).isEqualTo(sum.divideToIntegralValue(count).toBigInteger());
      assertThat(average.setScale(25, RoundingMode.HALF_UP))
          .isEqualTo(sum.divide(count, 25, RoundingMode.HALF_UP));
      states.subtract(SLOT, build(family, values), SLOT);
      assertThat(Fixture.read(states, Plain.SUM)).isNull();
    }
  }

  @Test
  void varianceOfIntegersIsExact() {
    List<Long> values =
        LongStream.of(2, 4, 4, 4, 5, 5, 7, 9).map(v -> v + (1L << 62)).boxed().toList();
    assertThat(decimal(compute(Plain.VAR_POP, BIGINT, values))).isEqualByComparingTo("4");
    assertThat(decimal(compute(Plain.STDDEV_POP, BIGINT, values))).isEqualByComparingTo("2");
    assertThat(decimal(compute(Plain.VAR_SAMP, BIGINT, values)).doubleValue()).isEqualTo(32.0 / 7);
    assertThat(decimal(compute(Plain.STDDEV_SAMP, INTEGER, List.of(1, 3))).doubleValue())
        .isEqualTo(Math.sqrt(2));
    assertThat(compute(Plain.VAR_SAMP, INTEGER, List.of(1))).isNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"BIGINT", "DECIMAL", "VARCHAR"})
  void orderStatisticsAreValuesOfTheColumn(SqlTypeName type) {
    for (int trial = 0; trial < 200; trial++) {
      List<Object> values = numbers(type);
      List<Object> sorted = values.stream().sorted().toList();
      int last = sorted.size() - 1;
      assertThat(compute(Plain.MIN, type, values)).isEqualTo(sorted.get(0));
      assertThat(compute(Plain.MAX, type, values)).isEqualTo(sorted.get(last));
      assertThat(compute(new Quantile(0, false), type, values)).isEqualTo(sorted.get(0));
      assertThat(compute(new Quantile(0.5, false), type, values)).isEqualTo(sorted.get(last / 2));
      assertThat(compute(new Quantile(1, false), type, values)).isEqualTo(sorted.get(last));
    }
    assertThat(compute(Plain.MIN, type, List.of())).isNull();
    assertThat(compute(new Quantile(0.5, false), type, List.of())).isNull();
  }

  @Test
  void continuousQuantileOfIntegersInterpolates() {
    assertThat(compute(new Quantile(0.5, true), BIGINT, List.of(1L, 2L))).isEqualTo(1.5);
  }

  @Test
  void equalNumbersAreOneDistinctValue() {
    List<BigDecimal> decimals =
        Stream.of("10", "10.00", "1E+1", "0.0", "0").map(BigDecimal::new).toList();
    assertThat(compute(Plain.COUNT_DISTINCT, DECIMAL, decimals)).isEqualTo(2L);
    assertThat(compute(Plain.COUNT_DISTINCT, SqlTypeName.REAL, List.of(0f, -0f, 1f))).isEqualTo(2L);
    assertThat(compute(Plain.COUNT_DISTINCT, BIGINT, List.of(Long.MAX_VALUE, Long.MAX_VALUE - 1)))
        .isEqualTo(2L);
    List<Object[]> structs = List.of(new Object[] {"a", 0.0, null}, new Object[] {"a", -0.0, null});
    assertThat(compute(Plain.COUNT_DISTINCT, SqlTypeName.ANY, structs)).isEqualTo(1L);
  }

  @Test
  void collectKeepsOrderAndLeavesOutNullFirstArguments() {
    Statistic collect = new Statistic.Collect();
    List<List<?>> rows = List.of(List.of(2, "b"), Arrays.asList(null, "c"), Arrays.asList(1, null));
    assertThat(compute(collect, INTEGER, rows)).isEqualTo(List.of(rows.get(0), rows.get(2)));
    assertThat(compute(collect, VARCHAR, Arrays.asList("a", null)))
        .isEqualTo(List.of(List.of("a")));
    assertThat(compute(collect, VARCHAR, List.of())).isNull();
  }

  private Object compute(Statistic statistic, SqlTypeName type, List<?> values) {
    return Fixture.read(build(Fixture.exact(statistic, type), values), statistic);
  }

  private States build(Family family, List<?> values) {
    return Fixture.merged(
        family, Parameters.NONE, Fixture.rows(values), 1 + random.nextInt(6), random);
  }

  /** Returns small numbers and the ends of BIGINT's range, as values of a type. */
  private List<Object> numbers(SqlTypeName type) {
    long[] bases = {0, Long.MIN_VALUE, Long.MAX_VALUE};
    return random
        .ints(1 + random.nextInt(12), 0, bases.length)
        .mapToLong(i -> bases[i] + random.nextInt(3) - 1)
        .<Object>mapToObj(
            value ->
                switch (type) {
                  case DECIMAL -> BigDecimal.valueOf(value, 4);
                  case VARCHAR -> Long.toString(value);
                  default -> value;
                })
        .toList();
  }

  private static BigDecimal decimal(Object number) {
    return new BigDecimal(number.toString());
  }
}
