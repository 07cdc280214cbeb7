package io.asap.family.quantile;

import static io.asap.family.Fixture.SLOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Interners;
import com.google.common.collect.Iterables;
import io.asap.binary.Encoder;
import io.asap.family.Fixture;
import io.asap.family.Fixture.Evaluation;
import io.asap.family.Fixture.Row;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic.Quantile;
import io.asap.series.Labels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DdSketchTest {
  private static final SketchFamily DD = (SketchFamily) Families.named("ddsketch").orElseThrow();
  private static final Parameters SIZE = Parameters.of("alpha", 0.01);
  private static final Quantile MEDIAN = new Quantile(0.5, true);

  private final Random random = new Random(8);

  @Test
  void everyDoubleIsEstimatedWithinTheBoundAndInOrder() {
    assertThat(DD.sizes()).contains(SIZE, Parameters.of("alpha", 0.004));
    for (Parameters size : DD.sizes()) {
      double alpha = DD.bound(size, MEDIAN).error();
      BinMapping mapping = new BinMapping(alpha);
      int previous = 0;
      double worst = 0;
      double value = Double.MIN_VALUE;
      while (Double.isFinite(value)) {
        int bin = mapping.bin(value);
        double error = Math.abs(mapping.estimate(bin) - value) / value;
        worst = Math.max(worst, bin < previous || mapping.bin(-value) != -bin ? 1 : error);
        previous = bin;
        value = Math.nextUp(value * (1 + 0.01 * random.nextDouble()));
      }
      assertThat(worst).isBetween(0.99 * alpha, alpha);
    }
  }

  @Test
  void specialValuesKeepTheirRanksInLittleMemory() {
    double infinity = Double.POSITIVE_INFINITY;
    double[] kinds = {
      Double.NaN,
      -infinity,
      -1e300,
      -Double.MIN_VALUE,
      0,
      1e-310,
      1,
      1e300,
      Double.MAX_VALUE,
      infinity
    };
    for (int count : new int[] {10, 1000}) {
      List<Row> rows =
          Fixture.rows(IntStream.range(0, count).mapToObj(i -> kinds[i * 7 % 10]).toList());
      States states = Fixture.merged(DD, SIZE, rows, 5, random);
      for (int i = 0; i < kinds.length; i++) {
        double slack = Double.isFinite(kinds[i]) ? 0.01 * Math.abs(kinds[i]) : 0;
        assertThat(
                ((Double) Fixture.read(states, new Quantile((i + 1) / 10.0, false))).doubleValue())
            .isCloseTo(kinds[i], within(slack));
      }
      assertThat(states.bytes()).isLessThan(2000);
    }
  }

  @Test
  void estimateLiesWithinTheLeastAndTheGreatestValue() {
    for (int count : new int[] {1, 5, 1000}) {
      List<Row> ones = Fixture.rows(Collections.nCopies(count, 1.0));
      assertThat(Fixture.read(Fixture.direct(DD, SIZE, ones), MEDIAN)).isEqualTo(1.0);
      assertThat(Fixture.read(Fixture.merged(DD, SIZE, ones, 5, random), MEDIAN)).isEqualTo(1.0);
    }
    assertThat((Double) Fixture.read(of(List.of(1.0, 1.001, 1.002)), MEDIAN)).isBetween(1.0, 1.002);
  }

  @Test
  void quantileBetweenOppositeSignsKeepsItsBoundAsWindowsComeAndGo() {
    States running = of(List.of());
    Deque<List<Double>> held = new ArrayDeque<>();
    for (int step = 0; step < 300; step++) {
      List<Double> window = new ArrayList<>();
      for (int i = random.nextInt(60); i >= 0; i--) {
        window.add(100 + random.nextDouble());
        window.add(-100 - random.nextDouble());
      }
      held.add(window);
      running.merge(SLOT, of(window), SLOT);
      if (held.size() > 5) {
        running.subtract(SLOT, of(held.remove()), SLOT);
      }
      List<Double> sorted = held.stream().flatMap(List::stream).sorted().toList();
      double median = (sorted.get(sorted.size() / 2 - 1) + sorted.get(sorted.size() / 2)) / 2;
      Evaluation evaluation = new Evaluation(0);
      assertThat(running.read(SLOT, MEDIAN, evaluation)).isEqualTo(median);
      assertThat(evaluation.warnings()).isEmpty();
    }
  }

  @Test
  void stateOfTheFirstReleaseIsReadAndWarnsOnlyBetweenOppositeSigns() {
    BinMapping mapping = new BinMapping(0.01);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      out.writeBoolean(true);
      out.writeEach(List.of(-100.0, 101.0), value -> out.writeLong(mapping.bin(value)));
      out.writeBoolean(false);
    }
    States states = of(List.of());
    states.restore(
        SLOT,
        Labels.decoder(
            new ByteArrayInputStream(bytes.toByteArray()), Interners.newStrongInterner()));
    Evaluation evaluation = new Evaluation(0);
    assertThat((Double) states.read(SLOT, new Quantile(0, true), evaluation))
        .isCloseTo(-100, withinPercentage(1));
    assertThat(evaluation.warnings()).isEmpty();

    double estimate = (Double) states.read(SLOT, MEDIAN, evaluation);
    String warning = Iterables.getOnlyElement(evaluation.warnings());
    double bound = Double.parseDouble(warning.substring(warning.lastIndexOf(' ')));
    assertThat(bound).isBetween(1.005, 1.03);
    assertThat(estimate).isCloseTo(0.5, within(bound));
  }

  @Test
  void subtractingDriftingWindowsLosesNothingAndFreesTheirBins() {
    States running = of(List.of());
    Deque<List<Double>> held = new ArrayDeque<>();
    for (int step = 0; step < 600; step++) {
      double level = Math.pow(1.5, step);
      held.add(random.doubles(random.nextInt(150), level, 3 * level).boxed().toList());
      running.merge(SLOT, of(held.getLast()), SLOT);
      if (held.size() > 5) {
        running.subtract(SLOT, of(held.remove()), SLOT);
      }
      States rebuilt = of(held.stream().flatMap(List::stream).toList());
      for (double fraction : new double[] {0, 0.3, 0.9, 1}) {
        Quantile quantile = new Quantile(fraction, true);
        assertThat(Fixture.read(running, quantile)).isEqualTo(Fixture.read(rebuilt, quantile));
      }
      assertThat(running.bytes()).isLessThan(2000);
    }
    held.forEach(window -> running.subtract(SLOT, of(window), SLOT));
    assertThat(Fixture.read(running, MEDIAN)).isNull();
    assertThat(running.bytes()).isLessThan(500);
  }

  @Test
  void countsPassTheRangeOfAnInt() {
    States many = of(List.of(1.0, 100.0, 100.0, 1e4));
    for (int i = 0; i < 34; i++) {
      States copy = of(List.of());
      copy.merge(SLOT, many, SLOT);
      many.merge(SLOT, copy, SLOT);
    }
    States few = of(List.of(10.0));
    few.merge(SLOT, many, SLOT);
    Map.of(0.24, 1.0, 0.26, 100.0, 0.74, 100.0, 0.76, 1e4)
        .forEach(
            (fraction, value) ->
                assertThat((Double) Fixture.read(few, new Quantile(fraction, true)))
                    .isCloseTo(value, withinPercentage(1)));
    few.subtract(SLOT, many, SLOT);
    assertThat((Double) Fixture.read(few, MEDIAN)).isCloseTo(10, withinPercentage(1));
  }

  private static States of(List<Double> values) {
    return Fixture.direct(DD, SIZE, Fixture.rows(values));
  }
}
