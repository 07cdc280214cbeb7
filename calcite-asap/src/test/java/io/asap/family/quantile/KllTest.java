package io.asap.family.quantile;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.family.DataShape;
import io.asap.family.Fixture;
import io.asap.family.Fixture.Row;
import io.asap.family.Oracle;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic.Quantile;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KllTest {
  private static final SketchFamily KLL = (SketchFamily) Families.named("kll").orElseThrow();
  private static final Parameters SIZE = Parameters.of("k", 200);
  private static final Quantile MEDIAN = new Quantile(0.5, true);

  private final Random random = new Random(7);

  @Test
  void boundsAreTheLibrarys() {
    assertThat(KLL.sizes()).contains(SIZE, Parameters.of("k", 269), Parameters.of("k", 345));
    assertThat(KLL.bound(SIZE, MEDIAN)).hasToString("rank ε=0.0133 δ=0.01");
    Map.of(52, 0.05, 269, 0.01, 550, 0.005, 1410, 0.002, 2870, 0.001)
        .forEach(
            (k, target) ->
                assertThat(KLL.bound(Parameters.of("k", k), MEDIAN).error())
                    .isBetween(0.98 * target, target));
  }

  @Test
  void smallStateIsExact() {
    List<Row> rows = DataShape.LOG_NORMAL.draw(300, random);
    assertThat(Fixture.read(Fixture.merged(KLL, SIZE, rows, 100, random), MEDIAN))
        .isEqualTo(Oracle.compute(MEDIAN, rows, 0));
    assertThat(Fixture.read(Fixture.direct(KLL, SIZE, List.of()), MEDIAN)).isNull();
  }

  @Test
  void valuesThatAreNotFiniteKeepTheirRanks() {
    List<Double> kinds =
        List.of(Double.NaN, Double.NEGATIVE_INFINITY, 1.0, Double.POSITIVE_INFINITY);
    List<Row> rows =
        Fixture.rows(IntStream.range(0, 4000).mapToObj(i -> kinds.get(i % 4)).toList());
    for (int windows : new int[] {1, 3, 300}) {
      States states = Fixture.merged(KLL, SIZE, rows, windows, random);
      for (int i = 0; i < 4; i++) {
        assertThat(Fixture.read(states, new Quantile(i / 4.0 + 0.0001, false)))
            .isEqualTo(kinds.get(i));
        assertThat(Fixture.read(states, new Quantile((i + 1) / 4.0, false)))
            .isEqualTo(kinds.get(i));
      }
    }
  }

  @Test
  void readSeesWhatCameAfterAnEarlierRead() {
    States low = Fixture.direct(KLL, SIZE, Fixture.rows(Collections.nCopies(1000, 1.0)));
    States high = Fixture.direct(KLL, SIZE, Fixture.rows(Collections.nCopies(3000, 2.0)));
    assertThat(Fixture.read(low, MEDIAN)).isEqualTo(1.0);
    low.merge(Fixture.SLOT, high, Fixture.SLOT);
    assertThat(Fixture.read(low, MEDIAN)).isEqualTo(2.0);
    for (int i = 0; i < 9000; i++) {
      low.add(Fixture.SLOT, 0, 3);
    }
    assertThat(Fixture.read(low, MEDIAN)).isEqualTo(3.0);
    assertThat(Fixture.read(high, new Quantile(0, true))).isEqualTo(2.0);
  }
}
