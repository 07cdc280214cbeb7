package io.asap.bench.promql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** The seeded samples of one metric, scraped at a fixed interval. */
record ScrapedSamples(Kind kind, int series, long intervalMillis) {
  /** Keeps samples off the ends of windows, about which Prometheus 2 and 3 disagree. */
  static final long DELAY_MILLIS = 137;

  static final int JOBS = 10;

  private static final List<String> BOUNDS =
      List.of(
          "0.005", "0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "+Inf");

  /** Counters start far from zero, near which the two versions extrapolate differently. */
  private static final double START = 1e7;

  enum Kind {
    COUNTERS("x"),
    HISTOGRAMS("b"),
    GAUGES("latency");

    final String metric;

    Kind(String metric) {
      this.metric = metric;
    }
  }

  /** Returns names and values in turn, sorted by name. */
  List<String> labels(int index) {
    int source = kind == Kind.HISTOGRAMS ? index / BOUNDS.size() : index;
    List<String> labels = new ArrayList<>(List.of("__name__", kind.metric));
    if (kind == Kind.COUNTERS) {
      labels.addAll(List.of("code", index / JOBS % 5 == 0 ? "500" : "200"));
    }
    labels.addAll(List.of("instance", "host-" + source, "job", "job-" + source % JOBS));
    if (kind == Kind.HISTOGRAMS) {
      labels.addAll(List.of("le", BOUNDS.get(index % BOUNDS.size())));
    }
    return labels;
  }

  /** Returns the entry under {@code statistics} in a workload file. */
  String statistics() {
    return "%s: {series: %d, scrape_interval: %dms, distinct: {job: %d, code: 2, le: %d}}"
        .formatted(kind.metric, series, intervalMillis, JOBS, BOUNDS.size());
  }

  /** Returns the values of every series, scrape after scrape, the same on each call. */
  Supplier<double[]> scrapes() {
    RandomGenerator random = new SplittableRandom(1);
    double[] values = new double[series];
    Arrays.fill(values, START);
    double[] bounds =
        BOUNDS.stream()
            .mapToDouble(le -> Double.parseDouble(le.replace("Inf", "Infinity")))
            .toArray();
    return () -> {
      for (int i = 0; i < series; i += kind == Kind.HISTOGRAMS ? bounds.length : 1) {
        switch (kind) {
          case COUNTERS -> values[i] += random.nextInt(100);
          case GAUGES -> values[i] = latency(random);
          case HISTOGRAMS -> observe(values, i, bounds, random);
        }
      }
      return values.clone();
    };
  }

  private static void observe(double[] values, int first, double[] bounds, RandomGenerator random) {
    for (int requests = 20 + random.nextInt(20); requests > 0; requests--) {
      double seconds = latency(random);
      for (int bucket = 0; bucket < bounds.length; bucket++) {
        values[first + bucket] += seconds <= bounds[bucket] ? 1 : 0;
      }
    }
  }

  private static double latency(RandomGenerator random) {
    return Math.exp(random.nextGaussian() - 2.5);
  }
}
