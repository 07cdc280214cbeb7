package io.asap.runtime.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Interners;
import io.asap.binary.Encoder;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.SampleRun;
import io.asap.series.Labels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

class SeriesTest {
  private static final double[] AWKWARD = {
    0.0,
    -0.0,
    Double.NaN,
    PlanRuntime.STALE,
    Double.NEGATIVE_INFINITY,
    Double.MAX_VALUE,
    Double.MIN_VALUE,
    0x1p63,
    -0x1p63,
    0x1p53 + 2,
    0.1 + 0.2,
    1e-9
  };

  private static final List<ToDoubleFunction<Random>> VALUES =
      List.of(
          random -> 7,
          random -> random.nextInt(100),
          random -> random.nextInt(100_000) / 1000.0 - 50,
          random -> (double) random.nextLong(),
          random -> Math.exp(random.nextGaussian()),
          random -> random.nextInt(90) > 0 ? 1 : AWKWARD[random.nextInt(AWKWARD.length)],
          random -> AWKWARD[random.nextInt(AWKWARD.length)]);

  @Test
  void holdsEveryBitWhateverTheOrderOfArrival() {
    for (int seed = 0; seed < 70; seed++) {
      Random random = new Random(seed);
      ToDoubleFunction<Random> values = VALUES.get(seed % VALUES.size());
      long longestStep = 1L << random.nextInt(40);
      Series series = new Series(0, new Object[0]);
      NavigableMap<Long, Long> expected = new TreeMap<>();
      for (int round = 0; round < 60; round++) {
        long start = expected.isEmpty() || random.nextBoolean() ? 0 : within(expected, random);
        long time = start == 0 && !expected.isEmpty() ? expected.lastKey() : start - longestStep;
        SampleRun run = new SampleRun();
        for (int left = random.nextInt(150); left >= 0; left--) {
          time += 1 + random.nextLong(longestStep);
          double value = values.applyAsDouble(random);
          if (expected.putIfAbsent(time, Double.doubleToRawLongBits(value)) == null) {
            run.insert(time, value);
          }
        }
        series.add(run);

        long from = within(expected, random);
        long to = Math.max(from, within(expected, random));
        SampleRun read = new SampleRun();
        series.read(from, to, read);
        assertThat(samples(read))
            .isEqualTo(List.copyOf(expected.subMap(from, false, to, true).entrySet()));
        if (round % 10 == 9) {
          assertThat(samples(written(series, from)))
              .isEqualTo(List.copyOf(expected.tailMap(from, false).entrySet()));
          long dropped = series.dropThrough(from);
          assertThat(dropped).isLessThanOrEqualTo(from);
          expected.headMap(dropped, true).clear();
          assertThat(expected.headMap(from, true)).hasSizeLessThan(2 * Chunks.SAMPLES);
        }
        assertThat(series.isEmpty()).isEqualTo(expected.isEmpty());
        if (!expected.isEmpty()) {
          assertThat(List.of(series.oldest(), series.newest()))
              .containsExactly(expected.firstKey(), expected.lastKey());
        }
      }
    }
  }

  @Test
  void aCounterTakesAFewBytesASample() {
    Random random = new Random(1);
    SampleRun day = new SampleRun();
    double total = 1e7;
    for (int scrape = 0; scrape < 5760; scrape++) {
      total += random.nextInt(100);
      day.insert(15_000L * scrape + random.nextInt(4), total);
    }
    Series series = new Series(0, new Object[0]);
    series.add(day);

    assertThat(series.bytes()).isLessThan(3 * 5760);
  }

  private static long within(NavigableMap<Long, Long> samples, Random random) {
    long time = random.nextLong(samples.firstKey() - 2, samples.lastKey() + 2);
    return random.nextBoolean() || time > samples.lastKey() ? time : samples.ceilingKey(time);
  }

  private static SampleRun written(Series series, long after) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      series.capture(after).accept(out);
    }
    return Chunks.readInto(
        new SampleRun(),
        Labels.decoder(
            new ByteArrayInputStream(bytes.toByteArray()), Interners.newStrongInterner()));
  }

  private static List<Map.Entry<Long, Long>> samples(SampleRun run) {
    List<Map.Entry<Long, Long>> samples = new ArrayList<>();
    for (int i = run.from; i < run.to; i++) {
      samples.add(Map.entry(run.times[i], Double.doubleToRawLongBits(run.values[i])));
    }
    return samples;
  }
}
