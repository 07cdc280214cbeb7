package io.asap.data;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import io.asap.series.Labels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;

/**
 * A metric made from a seed, with a sample at each interval from the start to the end.
 *
 * @param labels those of every series, the metric's name among them
 * @param dimensions the values of further labels; there is a series for each combination
 */
public record GeneratedMetric(
    Labels labels,
    Map<String, List<String>> dimensions,
    long seed,
    long start,
    long durationMillis,
    long intervalMillis,
    Distribution distribution) {
  private static final int MAX_SAMPLES = 50_000_000;

  public GeneratedMetric {
    double samples = Math.floor((double) durationMillis / intervalMillis) + 1;
    for (List<String> values : dimensions.values()) {
      checkArgument(!values.isEmpty(), "a label needs at least one value");
      samples *= values.size();
    }
    checkArgument(
        samples <= MAX_SAMPLES,
        "this makes more than %s samples; use fewer series, a longer interval or a shorter duration",
        MAX_SAMPLES);
  }

  public void generate(SampleCollector samples) {
    // Seeded by the labels too, so that two metrics with one seed are not alike.
    Random seeds = new Random(31 * seed + Map.copyOf(labels).hashCode());
    List<String> names = List.copyOf(dimensions.keySet());
    Map<Labels, DoubleSupplier> values = new LinkedHashMap<>();
    for (List<String> combination : Lists.cartesianProduct(List.copyOf(dimensions.values()))) {
      Labels series = labels;
      for (int i = 0; i < names.size(); i++) {
        series = series.with(names.get(i), combination.get(i));
      }
      values.putIfAbsent(
          series, distribution.values(new Random(seeds.nextLong()), intervalMillis / 1000.0));
    }
    long place = samples.places().add("the generated data");
    for (long time = start; time <= start + durationMillis; time += intervalMillis) {
      for (Map.Entry<Labels, DoubleSupplier> series : values.entrySet()) {
        samples.add(series.getKey(), time, series.getValue().getAsDouble(), place);
      }
    }
  }
}
