package io.asap.family;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.family.Fixture.Evaluation;
import io.asap.family.Fixture.Row;
import io.asap.family.distinct.Hll;
import io.asap.family.distinct.Theta;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Quantile;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds every listed sketch of values to its bound. A new family joins by being listed, once {@link
 * #PROBES} has a statistic that it answers and {@link #error} can measure it.
 */
class SketchBoundsTest {
  private static final ImmutableList<Statistic> PROBES =
      Stream.concat(
              Stream.of(0.0, 0.01, 0.25, 0.5, 0.9, 0.99, 1.0)
                  .<Statistic>flatMap(
                      q -> Stream.of(new Quantile(q, true), new Quantile(q, false))),
              Stream.of(Statistic.Plain.COUNT_DISTINCT))
          .collect(toImmutableList());

  private static final int ROWS = 12_000;

  static Stream<Arguments> sizes() {
    return Fixture.valueSketches()
        .flatMap(family -> family.sizes().stream().map(size -> Arguments.of(family, size)));
  }

  @ParameterizedTest
  @MethodSource("sizes")
  void boundHolds(SketchFamily family, Parameters size) {
    assertThat(keepsBound(family, size, size, 1)).isTrue();
    assertThat(keepsBound(family, size, size, 300)).isTrue();
  }

  @ParameterizedTest
  @MethodSource("io.asap.family.Fixture#valueSketches")
  void sketchThatIsTooSmallIsCaught(SketchFamily family) {
    Parameters built = family.sizes().get(0);
    Parameters claimed =
        family.sizes().get(family instanceof Hll || family instanceof Theta ? 7 : 5);
    assertThat(keepsBound(family, built, claimed, 1)).isFalse();
    assertThat(keepsBound(family, built, claimed, 300)).isFalse();
  }

  @ParameterizedTest
  @MethodSource("io.asap.family.Fixture#valueSketches")
  void neighbouringSizesAreClose(SketchFamily family) {
    Statistic probe = probes(family).get(0);
    List<Guarantee> bounds =
        family.sizes().stream().map(size -> family.bound(size, probe)).toList();
    for (int i = 1; i < bounds.size(); i++) {
      assertThat(bounds.get(i - 1).error() / bounds.get(i).error()).isStrictlyBetween(1.0, 2.05);
    }
  }

  private static List<Statistic> probes(SketchFamily family) {
    RelDataType type = Fixture.type(SqlTypeName.DOUBLE);
    return PROBES.stream()
        .filter(probe -> family.answers(probe, type))
        .flatMap(probe -> family.readouts(probe).stream())
        .toList();
  }

  /**
   * Returns whether no more reads miss than the failure probability explains. Some libraries cannot
   * be seeded, so the allowance is five standard deviations; it is none for a bound that is
   * certain.
   */
  private static boolean keepsBound(
      SketchFamily family, Parameters built, Parameters claimed, int windows) {
    Random random = new Random(6);
    int misses = 0;
    double expected = 0;
    for (DataShape distribution : DataShape.values()) {
      for (int trial = 0; trial < 3; trial++) {
        List<Row> rows = distribution.draw(ROWS, random);
        double[] sorted = Oracle.sorted(rows);
        States states = Fixture.merged(family, built, rows, windows, random);
        for (Statistic probe : probes(family)) {
          Guarantee bound = family.bound(claimed, probe);
          Evaluation evaluation = new Evaluation(0);
          Object answer = states.read(Fixture.SLOT, probe, evaluation);
          boolean kept = error(bound.metric(), probe, answer, sorted) <= bound.error();
          misses += kept ? 0 : 1;
          expected += bound.failureProbability();
        }
      }
    }
    return misses <= expected + 5 * Math.sqrt(expected);
  }

  private static double error(ErrorMetric metric, Statistic probe, Object answer, double[] sorted) {
    double estimate = ((Number) answer).doubleValue();
    if (!(probe instanceof Quantile quantile)) {
      long steps = IntStream.range(1, sorted.length).filter(i -> sorted[i] > sorted[i - 1]).count();
      return Math.abs(estimate / (steps + 1) - 1);
    }
    if (metric == ErrorMetric.RANK) {
      double below = Arrays.stream(sorted).filter(value -> value < estimate).count();
      double upTo = Arrays.stream(sorted).filter(value -> value <= estimate).count();
      return Math.max(
          below / sorted.length - quantile.fraction(), quantile.fraction() - upTo / sorted.length);
    }
    double truth = Oracle.quantile(quantile, sorted);
    return estimate == truth ? 0 : Math.abs((estimate - truth) / truth);
  }
}
