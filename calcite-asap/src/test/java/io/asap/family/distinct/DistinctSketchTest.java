package io.asap.family.distinct;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.family.Fixture;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.function.Statistic;
import io.asap.function.Statistic.DistinctEstimate;
import io.asap.series.Labels;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DistinctSketchTest {
  private static final Statistic COUNT = new DistinctEstimate(0.01);

  static Stream<SketchFamily> families() {
    return Stream.of(new Hll(), new Theta());
  }

  /** The hashes are fixed, so the rates are too. They are held to δ itself, with no margin. */
  @ParameterizedTest
  @MethodSource("families")
  void missesLessOftenThanItMayAtEveryScale(SketchFamily family) {
    Parameters size = family.sizes().get(0);
    List<Statistic> readouts = family.readouts(Statistic.Plain.COUNT_DISTINCT);
    Set<Integer> counts = Set.of(25, 30, 60, 150, 257, 400, 700, 1300, 4000);
    int trials = 2000;
    Multiset<List<Object>> misses = HashMultiset.create();
    long item = 0;
    for (int trial = 0; trial < trials; trial++) {
      States states = Fixture.direct(family, size, List.of());
      for (int count = 1; count <= 4000; count++) {
        states.addObject(Fixture.SLOT, 0, item++);
        if (counts.contains(count)) {
          double error = Math.abs(count(states) / (double) count - 1);
          for (Statistic readout : readouts) {
            misses.add(
                List.of(count, readout), error > family.bound(size, readout).error() ? 1 : 0);
          }
        }
      }
    }
    for (List<Object> key : misses.elementSet()) {
      double allowed = family.bound(size, (Statistic) key.get(1)).failureProbability();
      assertThat(misses.count(key))
          .as("%s", key)
          .isLessThanOrEqualTo((int) Math.ceil(allowed * trials));
    }
    assertThat(misses.size()).as("a bound that never fails is too wide").isPositive();
  }

  @ParameterizedTest
  @MethodSource("families")
  void overlappingWindowsGiveTheCountOfTheirUnion(SketchFamily family) {
    Random random = new Random(3);
    for (Parameters size : List.of(family.sizes().get(0), family.sizes().get(4))) {
      List<Fixture.Row> rows =
          Fixture.rows(random.ints(200_000, 0, 50_000).mapToObj(user -> "user" + user).toList());
      long direct = count(Fixture.direct(family, size, rows));
      double truth = rows.stream().map(Fixture.Row::value).distinct().count();
      assertThat(Math.abs(direct / truth - 1)).isLessThan(family.bound(size, COUNT).error());
      assertThat(count(Fixture.merged(family, size, rows, 400, random))).isEqualTo(direct);
    }
  }

  /** Consecutive numbers are the hardest for a weak hash. */
  @Test
  void everySizeOfHllIsWithinItsBoundFromFewValuesToMany() {
    for (Parameters size : new Hll().sizes()) {
      double error = new Hll().bound(size, new DistinctEstimate(1e-4)).error();
      States states = Fixture.direct(new Hll(), size, List.of());
      for (long count = 1; count <= 1 << 22; count++) {
        states.addObject(Fixture.SLOT, 0, count);
        if (Long.bitCount(count) == 1) {
          assertThat(Math.abs(count(states) / (double) count - 1))
              .as("%s of %s", count, size)
              .isLessThanOrEqualTo(error);
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("families")
  void countsFewValuesOfAnyTypeExactly(SketchFamily family) {
    Map<List<?>, Integer> counts =
        Map.of(
            List.of(), 0,
            Arrays.asList("", "", null, "a", "é", "Aa", "BB"), 5,
            List.of(0.0, -0.0, Double.NaN, 0 / 0.0, 1.0), 3,
            List.of(0f, -0f, 1f), 2,
            List.of(0L, Long.MAX_VALUE, Long.MAX_VALUE - 1, 1L << 32), 4,
            List.of(new BigDecimal("10.0"), new BigDecimal("10.00"), BigDecimal.ONE), 2,
            List.of(true, false, true), 2,
            List.of(ByteString.of("00", 16), ByteString.of("0000", 16), ByteString.EMPTY), 3,
            List.of(List.of("a", "b"), List.of("ab"), List.of("b", "a"), List.of("ab")), 3,
            List.of(Labels.of("a", "b"), Labels.of("b", "a"), Labels.EMPTY, Labels.of("a", "b")),
                3);
    counts.forEach(
        (values, expected) ->
            assertThat(count(Fixture.direct(family, family.sizes().get(0), Fixture.rows(values))))
                .as("%s", values)
                .isEqualTo((long) expected));
  }

  private static long count(States states) {
    return ((Number) Fixture.read(states, COUNT)).longValue();
  }
}
