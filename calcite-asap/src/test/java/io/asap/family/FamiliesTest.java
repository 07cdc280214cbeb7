package io.asap.family;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.family.catalog.Families;
import io.asap.family.distinct.Hll;
import io.asap.family.distinct.Theta;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Quantile;
import io.asap.function.Statistic.Sequential;
import java.util.List;
import java.util.Random;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FamiliesTest {
  @ParameterizedTest
  @MethodSource("io.asap.family.DoubleFamiliesTest#statistics")
  void everyStatisticHasAFamilyThatDescribesItself(Statistic statistic) {
    for (SqlTypeName type : List.of(SqlTypeName.DOUBLE, SqlTypeName.BIGINT, SqlTypeName.DECIMAL)) {
      Family family = Fixture.exact(statistic, type);
      assertThat(Families.named(family.toString())).containsSame(family);
      assertThat(family.merging() == Family.Merging.ORDERED).isEqualTo(statistic.isOrdered());
      assertThat(family.isBounded())
          .isEqualTo(!(statistic instanceof Quantile) && statistic != Plain.COUNT_DISTINCT);
      assertEstimateIsClose(family, Parameters.NONE, 100);
    }
  }

  @Test
  void statisticsOfOneStateShareAFamily() {
    assertThat(Fixture.exact(Plain.SUM, SqlTypeName.DOUBLE))
        .isSameAs(Fixture.exact(Plain.AVG, SqlTypeName.DOUBLE));
    assertThat(Fixture.exact(Sequential.DERIV, SqlTypeName.DOUBLE))
        .isSameAs(Fixture.exact(new Statistic.Intercept(), SqlTypeName.DOUBLE));
  }

  @Test
  void whatNoFamilyComputesIsLeftToCalcite() {
    RelDataType array = Fixture.TYPES.createArrayType(Fixture.type(SqlTypeName.INTEGER), -1);
    assertThat(Families.exact(Plain.MIN, array)).isEmpty();
    assertThat(Families.exact(Plain.SUM, Fixture.type(SqlTypeName.ANY))).isEmpty();
    assertThat(Families.exact(new Quantile(0.5, true), Fixture.type(SqlTypeName.VARCHAR)))
        .isEmpty();
    assertThat(Families.named("t-digest")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "DOUBLE, 0.5, false, kll ddsketch",
    "BIGINT, 1, true, kll ddsketch",
    "INTEGER, 0.5, false, kll",
    "REAL, 0.5, false, kll",
    "BIGINT, 0.5, false, ''",
    "DECIMAL, 0.5, false, ''",
    "VARCHAR, 0.5, false, ''",
    "DOUBLE, 1.5, true, ''",
    "DOUBLE, NaN, true, ''"
  })
  void sketchesAnswerOnlyWhatStaysInsideTheirBound(
      SqlTypeName type, double fraction, boolean interpolated, String names) {
    Statistic quantile = new Quantile(fraction, interpolated);
    assertThat(
            Families.sketches().stream()
                .filter(family -> family.answers(quantile, Fixture.type(type)))
                .map(Family::name)
                .collect(joining(" ")))
        .isEqualTo(names);
  }

  @ParameterizedTest
  @MethodSource("io.asap.family.Fixture#valueSketches")
  void sketchMemoryIsEstimatedAtEverySize(SketchFamily family) {
    for (Parameters size : family.sizes()) {
      for (int rows : new int[] {1, 10, 100, 1000, 20_000}) {
        assertEstimateIsClose(family, size, rows);
      }
      assertThat(family.bytes(size, 4)).isLessThan(200);
      assertThat(family.bytes(size, Double.MAX_VALUE)).isLessThan(1e6);
    }
  }

  private static void assertEstimateIsClose(Family family, Parameters size, int rows) {
    int slots = 20;
    Random random = new Random(5);
    States states = family.create(size);
    states.ensureCapacity(slots);
    for (int i = 0; i < slots * rows; i++) {
      // Three decimal places, so that the values suit a DECIMAL column too.
      double value = Math.rint(1000 * Math.exp(random.nextGaussian())) / 1000;
      if (family.equals(Families.DISTINCT_VALUES)) {
        // Its estimate is for whole numbers.
        states.addObject(i % slots, i, (long) i);
      } else {
        states.add(i % slots, i, family instanceof Hll || family instanceof Theta ? i : value);
      }
    }
    assertThat(states.bytes() / (slots * family.bytes(size, rows)))
        .as("%s %s with %d rows", family, size, rows)
        .isBetween(0.5, 2.0);
  }
}
