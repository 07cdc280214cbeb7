package io.asap.family;

import static io.asap.family.Fixture.SLOT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Interners;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.quantile.DdSketch;
import io.asap.family.quantile.Kll;
import io.asap.family.topk.CountMin;
import io.asap.family.topk.FrequentItems;
import io.asap.family.topk.TopItems;
import io.asap.function.Statistic;
import io.asap.series.Labels;
import io.asap.time.Span;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every registered family's states read the same after they are written and restored. */
class StoredStatesTest {
  private static final List<Statistic> STATISTICS =
      ImmutableList.<Statistic>builder()
          .add(Statistic.Plain.values())
          .add(Statistic.Sequential.values())
          .add(
              new Statistic.Quantile(0.02, false),
              new Statistic.Quantile(0.5, false),
              new Statistic.Quantile(0.9, true))
          .add(new Statistic.Change(Statistic.Change.Kind.RATE, Span.ALL))
          .add(
              new Statistic.TopK(5, true, false),
              new Statistic.Collect(),
              new Statistic.DistinctEstimate(0.01))
          .build();

  @ParameterizedTest
  @MethodSource("io.asap.family.catalog.Families#all")
  void aRestoredStateIsTheSame(Family family) {
    Parameters size =
        family instanceof SketchFamily sketch ? sketch.sizes().get(0) : Parameters.NONE;
    for (int count : new int[] {0, 1, 20, 3000}) {
      Random random = new Random(count);
      List<Fixture.Row> rows =
          Fixture.rows(Stream.generate(() -> argument(family, random)).limit(count + 200).toList());
      States original = Fixture.direct(family, size, rows.subList(0, count));
      States restored = Fixture.direct(family, size, List.of());
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (Encoder out = new Encoder(bytes)) {
        original.write(SLOT, out);
        out.writeString("end");
      }
      Decoder in =
          Labels.decoder(
              new ByteArrayInputStream(bytes.toByteArray()), Interners.newStrongInterner());
      restored.restore(SLOT, in);
      assertThat(in.readString()).isEqualTo("end");
      assertThat(readings(restored)).isNotEmpty().isEqualTo(readings(original));

      // KLL compacts at random, so two equal sketches part ways at their next rows.
      if (!(family instanceof Kll)) {
        for (Fixture.Row row : rows.subList(count, rows.size())) {
          original.addObject(SLOT, row.time(), row.value());
          restored.addObject(SLOT, row.time(), row.value());
        }
        assertThat(readings(restored)).isEqualTo(readings(original));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.asap.family.catalog.Families#all")
  void compactingChangesNoAnswer(Family family) {
    Parameters size =
        family instanceof SketchFamily sketch ? sketch.sizes().get(0) : Parameters.NONE;
    Random random = new Random(1);
    States plain = Fixture.direct(family, size, List.of());
    States compacted = Fixture.direct(family, size, List.of());
    // KLL is random once it has more rows than its size.
    for (int row = 0; row < (family instanceof Kll ? 8 : 300); row++) {
      Object argument = argument(family, random);
      plain.addObject(SLOT, row, argument);
      compacted.addObject(SLOT, row, argument);
      if (random.nextBoolean()) {
        compacted.compact(String::new);
      }
      assertThat(readings(compacted)).isNotEmpty().isEqualTo(readings(plain));
    }
  }

  private static Object argument(Family family, Random random) {
    long number =
        random.nextBoolean() ? random.nextLong(-2000, 2000) : (long) Math.sqrt(random.nextInt(25));
    if (family instanceof CountMin
        || family instanceof FrequentItems
        || family.name().equals("all-rows")) {
      return Arrays.asList("item" + number, null, 1L + random.nextInt(50));
    } else if (family instanceof Kll
        || family instanceof DdSketch
        || family.name().equals("all-numbers")) {
      return number == 0 ? Double.NaN : number == 1 ? Double.POSITIVE_INFINITY : number / 7.0;
    }
    return family.name().matches("decimal-.*|.*object.*|distinct-values|outermost|hll|theta")
        ? BigDecimal.valueOf(number, 2)
        : number;
  }

  /** Returns the statistics that a family can read, and what it reads. */
  private static Map<Statistic, Object> readings(States states) {
    Map<Statistic, Object> readings = new LinkedHashMap<>();
    for (Statistic statistic : STATISTICS) {
      try {
        Object value = Fixture.read(states, statistic);
        readings.put(
            statistic,
            value instanceof TopItems top
                ? List.of(Set.copyOf(top.items()), top.certified())
                : value);
      } catch (IllegalArgumentException | ClassCastException otherFamily) {
        // The statistic is another family's.
      }
    }
    return readings;
  }
}
