package io.asap.family;

import static io.asap.family.Fixture.SLOT;
import static java.lang.Double.MAX_VALUE;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.family.Fixture.Evaluation;
import io.asap.family.Fixture.Row;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Change;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Quantile;
import io.asap.function.Statistic.Sequential;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The exact families over doubles. */
class DoubleFamiliesTest {
  private static final long NOW = 1_790_000_000_000L;
  private static final Span SPAN = Span.of(600_000, 60_000);
  private static final double[] AWKWARD = {NaN, POSITIVE_INFINITY, -POSITIVE_INFINITY, 0.0, -0.0};

  static Stream<Statistic> statistics() {
    return Stream.<Stream<? extends Statistic>>of(
            Stream.of(Plain.values()),
            Stream.of(Sequential.values()),
            Stream.of(Change.Kind.values()).map(kind -> new Change(kind, SPAN)),
            Stream.of(-1.0, 0.0, 0.28, 0.5, 0.99, 1.0, 2.0)
                .flatMap(q -> Stream.of(new Quantile(q, true), new Quantile(q, false))),
            Stream.of(new Statistic.Intercept()))
        .flatMap(stream -> stream);
  }

  @ParameterizedTest
  @MethodSource("statistics")
  void agreesWithTheDefinitionDirectlyAndMerged(Statistic statistic) {
    Family family = Fixture.exact(statistic, SqlTypeName.DOUBLE);
    Random random = new Random(1);
    for (int trial = 0; trial < 400; trial++) {
      List<Row> rows = series(random);
      Double expected = Oracle.compute(statistic, rows, NOW);
      for (States states :
          List.of(
              Fixture.direct(family, Parameters.NONE, rows),
              Fixture.merged(family, Parameters.NONE, rows, 1 + random.nextInt(30), random))) {
        Object actual = states.read(SLOT, statistic, new Evaluation(NOW));
        if (expected == null) {
          assertThat(actual).as("%s", rows).isNull();
        } else {
          double slack = Double.isFinite(expected) ? 1e-11 * (1 + Math.abs(expected)) : 0;
          assertThat(((Number) actual).doubleValue())
              .as("%s", rows)
              .isCloseTo(expected, within(slack));
        }
        Double empty = Oracle.compute(statistic, List.of(), NOW);
        states.clear(SLOT);
        for (int slot = 0; slot <= SLOT + 1; slot++) {
          assertThat(states.read(slot, statistic, new Evaluation(NOW)))
              .isEqualTo(empty == null ? null : 0L);
        }
      }
    }
  }

  @Test
  void rateDoesNotDependOnTheWindows() {
    Statistic rate = new Change(Change.Kind.RATE, SPAN);
    Family family = Fixture.exact(rate, SqlTypeName.DOUBLE);
    Random random = new Random(2);
    Evaluation now = new Evaluation(NOW);
    for (int trial = 0; trial < 2000; trial++) {
      List<Row> rows = series(random);
      assertThat(Fixture.merged(family, Parameters.NONE, rows, 12, random).read(SLOT, rate, now))
          .isEqualTo(Fixture.direct(family, Parameters.NONE, rows).read(SLOT, rate, now));
    }
  }

  @Test
  void extrapolationStopsAtZeroAndHalfAStepPastTheEnds() {
    Span near = new Span(-1000, 3000, 0L);
    Span wide = new Span(-10_000, 10_000, 0L);
    check(new Change(Change.Kind.INCREASE, near), 32.0, 2, 12, 22);
    check(new Change(Change.Kind.DELTA, near), 40.0, 2, 12, 22);
    check(new Change(Change.Kind.INCREASE, wide), 30.0, 100, 110, 120);
    check(new Change(Change.Kind.RATE, near), 10.0, 100, 110, 10);
    // The gap is cut to half a step first, and only then compared with the time since zero.
    check(new Change(Change.Kind.INCREASE, wide), 30.0, 8, 18, 28);
  }

  @Test
  void sumKeepsSmallValuesBesideHugeOnes() {
    check(Plain.SUM, 2.0, 1, 1e300, 1, -1e300);
    check(Plain.AVG, 0.5, 1, 1e300, 1, -1e300);
    check(Plain.SUM, 10.0, 2, 8, 1e100, -1e100);
  }

  @Test
  void averageSurvivesAnOverflowingSum() {
    check(Plain.SUM, POSITIVE_INFINITY, MAX_VALUE, MAX_VALUE);
    check(Plain.AVG, MAX_VALUE, MAX_VALUE, MAX_VALUE, MAX_VALUE, MAX_VALUE);
    check(Plain.AVG, 1.0, MAX_VALUE, MAX_VALUE, 5, -MAX_VALUE, -MAX_VALUE);
    check(Plain.AVG, -POSITIVE_INFINITY, MAX_VALUE, MAX_VALUE, -POSITIVE_INFINITY);
  }

  @Test
  void constantSeriesIsExactlyFlat() {
    double[] constant = DoubleStream.generate(() -> 1.5990505637277868).limit(7).toArray();
    check(Sequential.DERIV, 0.0, constant);
    check(Plain.VAR_POP, 0.0, constant);
    check(new Statistic.Intercept(), constant[0], constant);
    check(new Quantile(0.37, true), constant[0], constant);
    check(Sequential.DERIV, NaN, POSITIVE_INFINITY, POSITIVE_INFINITY);
  }

  @Test
  void quantileOfNoFractionIsNaN() {
    check(new Quantile(NaN, true), NaN, 1, 2);
  }

  @Test
  void discreteRankIsFoundInDecimal() {
    check(new Quantile(0.07, false), 7.0, IntStream.rangeClosed(1, 100).asDoubleStream().toArray());
  }

  private static void check(Statistic statistic, Double expected, double... values) {
    Family family = Fixture.exact(statistic, SqlTypeName.DOUBLE);
    List<Row> rows = Fixture.rows(Arrays.stream(values).boxed().toList());
    Random random = new Random(3);
    for (int windows = 1; windows < 20; windows++) {
      States states = Fixture.merged(family, Parameters.NONE, rows, windows, random);
      assertThat(Fixture.read(states, statistic)).isEqualTo(expected);
    }
  }

  /** Returns a counter, a gauge far from zero or a few levels, with NULLs and awkward values. */
  private static List<Row> series(Random random) {
    int shape = random.nextInt(3);
    boolean awkward = random.nextInt(3) == 0;
    int length = random.nextInt(random.nextBoolean() ? 4 : 40);
    long time = NOW + SPAN.startMillis() + (random.nextBoolean() ? 0 : random.nextInt(30_000));
    double counter = random.nextInt(20);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      time += 13_000 + random.nextInt(1500);
      counter = (random.nextInt(6) == 0 ? 0 : counter) + 10 * random.nextDouble();
      double value =
          switch (shape) {
            case 0 -> counter;
            case 1 -> 1e12 + random.nextGaussian();
            default -> random.nextInt(4) - 1;
          };
      if (awkward && random.nextInt(4) == 0) {
        value = AWKWARD[random.nextInt(AWKWARD.length)];
      }
      rows.add(new Row(time, random.nextInt(8) == 0 ? null : value));
    }
    return rows;
  }
}
