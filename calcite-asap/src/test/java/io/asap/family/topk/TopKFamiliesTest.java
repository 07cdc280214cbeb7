package io.asap.family.topk;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Guarantee;
import io.asap.family.DataShape;
import io.asap.family.Family;
import io.asap.family.Fixture;
import io.asap.family.Fixture.Evaluation;
import io.asap.family.Fixture.Row;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.family.topk.TopItems.Scored;
import io.asap.function.Statistic.TopK;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the top-k sketches to the promises of {@link TopK}. */
class TopKFamiliesTest {
  private static final int ROWS = 6_000;
  private static final int K = 10;

  /** The share of the total by which two orders of adding doubles may differ. */
  private static final double ROUNDING = 1e-12;

  static Stream<TopKFamily> families() {
    return Stream.of(new CountMin(), new FrequentItems());
  }

  static Stream<Arguments> sizes() {
    return families()
        .flatMap(family -> family.sizes().stream().map(size -> Arguments.of(family, size)));
  }

  @ParameterizedTest
  @MethodSource("sizes")
  void boundHolds(TopKFamily family, Parameters size) {
    windows(family).forEach(count -> assertThat(keepsBound(family, size, size, count)).isTrue());
  }

  @ParameterizedTest
  @MethodSource("families")
  void sketchThatIsTooSmallIsCaught(TopKFamily family) {
    Parameters built = family.sizes().get(0);
    Parameters claimed = family.sizes().get(family.sizes().size() / 2);
    windows(family)
        .forEach(count -> assertThat(keepsBound(family, built, claimed, count)).isFalse());
  }

  @ParameterizedTest
  @MethodSource("families")
  void neighbouringErrorsAreClose(TopKFamily family) {
    double[] errors = family.sizes().stream().mapToDouble(family::error).distinct().toArray();
    for (int i = 1; i < errors.length; i++) {
      assertThat(errors[i - 1] / errors[i]).isStrictlyBetween(1.0, 2.05);
    }
  }

  @ParameterizedTest
  @MethodSource("sizes")
  void memoryIsEstimated(TopKFamily family, Parameters size) {
    for (int count : new int[] {1, 10, 1000, 30_000}) {
      States states = Fixture.direct(family, size, singles(count));
      assertThat(states.bytes() / family.bytes(size, count)).isBetween(0.4, 2.0);
    }
  }

  @ParameterizedTest
  @MethodSource("families")
  void sizeThatCannotHoldKItemsHasNoBound(TopKFamily family) {
    Parameters size = family.sizes().get(0);
    int capacity = family.capacity(size);
    assertThat(family.bound(size, new TopK(capacity, true, false)).error())
        .isBetween(1.0 / capacity, 0.06);
    assertThat(family.bound(size, new TopK(capacity + 1, true, false)).error()).isInfinite();
  }

  @ParameterizedTest
  @MethodSource("families")
  void countsBeyondAnIntAreRight(TopKFamily family) {
    long many = 3_000_000_000L;
    assertThat(
            top(family, 2, row("a", many), row(null, many), row("a", many + 1), row("c", 1))
                .items())
        .containsExactly(scored("a", 6_000_000_001.0), scored(null, 3e9));
  }

  @Test
  void countsBeyondAnIntSurviveMerging() {
    Parameters size = new FrequentItems().sizes().get(0);
    States states = Fixture.direct(new FrequentItems(), size, List.of(row("a", 3), row("b", 1)));
    for (int i = 0; i < 31; i++) {
      states.clear(0);
      states.merge(0, states, Fixture.SLOT);
      states.merge(Fixture.SLOT, states, 0);
    }
    assertThat(read(states, 1).items()).containsExactly(scored("a", 3.0 * (1L << 31)));
  }

  @Test
  void fractionalWeightsAreKept() {
    assertThat(
            top(new CountMin(), 2, row("a", 0.25), row("b", 0.375), row("a", 0.25), row("c", 0.125))
                .items())
        .containsExactly(scored("a", 0.5), scored("b", 0.375));
  }

  @Test
  void infiniteWeightRanksFirstAndLeavesOtherScoresAlone() {
    States states =
        Fixture.direct(new CountMin(), new CountMin().sizes().get(0), List.of(row("a", 9000)));
    for (int i = 0; i < 1000; i++) {
      states.addObject(
          Fixture.SLOT, i, List.of("light" + i, i == 500 ? Double.POSITIVE_INFINITY : 1));
    }
    TopItems top = (TopItems) Fixture.read(states, new TopK(2, false, false));
    assertThat(top.items())
        .containsExactly(scored("light500", Double.POSITIVE_INFINITY), scored("a", 9000.0));
    assertThat(top.certified()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1e-9, Double.NaN, Double.NEGATIVE_INFINITY})
  void badWeightIsLeftOutWithAWarning(double weight) {
    States states =
        Fixture.direct(
            new CountMin(), new CountMin().sizes().get(0), List.of(row("a", 5), row("a", weight)));
    Evaluation evaluation = new Evaluation(0);
    assertThat(states.read(Fixture.SLOT, new TopK(1, false, false), evaluation))
        .isEqualTo(new TopItems(List.of(scored("a", 5.0)), Double.POSITIVE_INFINITY, false));
    assertThat(evaluation.warnings()).singleElement().asString().contains("negative or NaN");
  }

  @Test
  void itemWithOnlyNullWeightsRanksLast() {
    assertThat(
            top(
                    new CountMin(),
                    3,
                    row("a", null),
                    row("b", null),
                    row("c", 0),
                    row("b", 2),
                    row("b", null))
                .items())
        .containsExactly(scored("b", 2.0), scored("c", 0.0), scored("a", null));
  }

  @ParameterizedTest
  @MethodSource("families")
  void onlyAClearGapIsCertified(TopKFamily family) {
    assertThat(top(family, 1, row("a", 600), row("b", 400)).certified()).isTrue();
    assertThat(top(family, 1, row("a", 501), row("b", 499)).certified()).isFalse();
    assertThat(top(family, 1, row("a", 500), row("b", 500)))
        .isEqualTo(
            new TopItems(
                List.of(scored("a", 500.0), scored("b", 500.0)),
                1000 * family.error(family.sizes().get(0)),
                false));
    assertThat(top(family, 2, row("a", 500), row("b", 500)).certified()).isTrue();
    assertThat(top(family, 2)).isEqualTo(new TopItems(List.of(), 0, true));
  }

  @ParameterizedTest
  @MethodSource("families")
  void equalNumbersAreOneItem(TopKFamily family) {
    assertThat(top(family, 2, row(0.0, 1), row(-0.0, 1)).items()).containsExactly(scored(0.0, 2.0));
    assertThat(
            top(family, 2, row(new BigDecimal("1.50"), 1), row(new BigDecimal("1.5"), 1)).items())
        .containsExactly(scored(new BigDecimal("1.50"), 2.0));
  }

  @Test
  void itemsWithOneJavaHashCodeDoNotCollide() {
    List<Row> rows = new ArrayList<>(singles(100));
    rows.addAll(List.of(row("Aa", 50), row("BB", 50)));
    assertThat(top(new CountMin(), 2, rows.toArray(Row[]::new)).items())
        .hasSize(2)
        .allMatch(item -> item.score() < 58);
  }

  /** Weights of many bytes, ties at the cut, and windows that were compacted. */
  @Test
  void weightedWindowsKeepThePromises() {
    Random random = new Random(11);
    FrequentItems family = new FrequentItems();
    Parameters size = family.sizes().get(0);
    for (int trial = 0; trial < 200; trial++) {
      int bits = 1 + trial % 40;
      Map<List<?>, Double> truth = new HashMap<>();
      States merged = Fixture.direct(family, size, List.of());
      for (int window = 0; window < 10; window++) {
        List<Row> rows = new ArrayList<>();
        for (int i = random.nextInt(100); i >= 0; i--) {
          String item = "item" + random.nextInt(1 + random.nextInt(200));
          long weight = random.nextLong(1L << random.nextInt(1, bits + 1));
          rows.add(row(item, weight));
          truth.merge(List.of(item), (double) weight, Double::sum);
        }
        States states = Fixture.direct(family, size, rows);
        if (random.nextBoolean()) {
          states.compact(String::new);
        }
        merged.merge(Fixture.SLOT, states, Fixture.SLOT);
      }
      assertThat(keepsPromises(read(merged, K), truth, family.error(size))).isTrue();
    }
  }

  /** Each window's purge leaves no count, and takes one occurrence of "a". */
  @Test
  void windowsThatForgotEveryItemStillCount() {
    Parameters size = new FrequentItems().sizes().get(0);
    List<Row> window = new ArrayList<>(List.of(row("a", 1)));
    window.addAll(singles(48));
    States purged = Fixture.direct(new FrequentItems(), size, window);
    States states = Fixture.direct(new FrequentItems(), size, List.of(row("a", 100)));
    for (int i = 0; i < 20; i++) {
      states.merge(Fixture.SLOT, purged, Fixture.SLOT);
    }
    assertThat(read(states, 1).items()).containsExactly(scored("a", 120.0));
    assertThat(read(purged, K).items()).hasSizeGreaterThanOrEqualTo(K);
  }

  private static IntStream windows(Family family) {
    return family.merging() == Family.Merging.NEVER ? IntStream.of(1) : IntStream.of(1, 300);
  }

  /** A read may miss with the probability of one item times the items there are. */
  private static boolean keepsBound(
      TopKFamily family, Parameters built, Parameters claimed, int windows) {
    Random random = new Random(7);
    Guarantee bound = family.bound(claimed, new TopK(K, true, false));
    int misses = 0;
    double expected = 0;
    for (DataShape distribution : DataShape.values()) {
      for (int trial = 0; trial < 3; trial++) {
        List<Row> rows = weighted(distribution.draw(ROWS, random), family, random);
        Map<List<?>, Double> truth = new HashMap<>();
        for (Row row : rows) {
          List<?> arguments = (List<?>) row.value();
          double weight = arguments.get(1) instanceof Number number ? number.doubleValue() : 0;
          truth.merge(arguments.subList(0, 1), weight, Double::sum);
        }
        States states =
            windows == 1
                ? Fixture.direct(family, built, rows)
                : Fixture.merged(family, built, rows, windows, random);
        misses += keepsPromises(read(states, K), truth, bound.error()) ? 0 : 1;
        expected += truth.size() * bound.failureProbability();
      }
    }
    return misses <= expected + 5 * Math.sqrt(expected);
  }

  /** Asserts the promises that never fail, and returns whether the scores are close enough too. */
  private static boolean keepsPromises(TopItems top, Map<List<?>, Double> truth, double error) {
    double total = truth.values().stream().mapToDouble(Double::doubleValue).sum();
    Map<List<?>, Double> scores =
        top.items().stream()
            .limit(K)
            .collect(
                Collectors.toMap(
                    Scored::columns, item -> Objects.requireNonNullElse(item.score(), 0.0)));
    assertThat(scores).hasSize(Math.min(K, truth.size()));
    scores.forEach(
        (item, score) ->
            assertThat(score).isGreaterThanOrEqualTo(truth.get(item) - ROUNDING * total));
    double heaviestLeftOut =
        truth.keySet().stream()
            .filter(item -> !scores.containsKey(item))
            .mapToDouble(truth::get)
            .max()
            .orElse(-1);
    assertThat(heaviestLeftOut)
        .isLessThanOrEqualTo(Collections.min(scores.values()) + ROUNDING * total);
    if (top.certified()) {
      assertThat(scores.keySet()).allMatch(item -> truth.get(item) > heaviestLeftOut);
    }
    return scores.keySet().stream()
        .allMatch(item -> scores.get(item) - truth.get(item) <= error * total);
  }

  /** Makes items of the values, with weights among which are zeros and, if allowed, NULLs. */
  private static List<Row> weighted(List<Row> values, Family family, Random random) {
    List<Row> rows = new ArrayList<>();
    for (Row value : values) {
      Long item = value.value() == null ? null : (Long) Math.round(value.number());
      int lot = random.nextInt(20);
      if (lot == 0 || family instanceof FrequentItems) {
        rows.add(row(item, Math.min(lot, 1)));
      } else {
        rows.add(row(item, lot == 1 ? null : (Double) Math.exp(random.nextGaussian())));
      }
    }
    return rows;
  }

  private static List<Row> singles(int count) {
    return IntStream.range(0, count).mapToObj(i -> row("item" + i, 1)).toList();
  }

  private static Row row(Object item, Number weight) {
    return new Row(0, Arrays.asList(item, weight));
  }

  private static Scored scored(Object item, Double score) {
    return new Scored(Collections.singletonList(item), score);
  }

  private static TopItems top(TopKFamily family, int k, Row... rows) {
    return read(Fixture.direct(family, family.sizes().get(0), List.of(rows)), k);
  }

  private static TopItems read(States states, int k) {
    Evaluation evaluation = new Evaluation(0);
    TopItems top = (TopItems) states.read(Fixture.SLOT, new TopK(k, true, false), evaluation);
    assertThat(evaluation.warnings()).isEmpty();
    return top;
  }
}
