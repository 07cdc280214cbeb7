package io.asap.calibration;

import io.asap.cost.SourceStatistics;
import io.asap.input.Quantities;
import io.asap.promql.PromqlFrontend;
import io.asap.runtime.batch.Batch;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.calcite.rel.RelNode;

/** The metric {@code x}, whose series have ten jobs, five codes, and an instance each. */
public record SyntheticMetric(int series, long periodMillis, Kind kind) implements Synthetic {
  private static final int JOBS = 10;
  private static final int CODES = 5;

  enum Kind {
    /** Whole numbers that grow. */
    COUNTER,
    /** Log-normal numbers, of three decimals. */
    GAUGE
  }

  public static SyntheticMetric counters(int series, String period) {
    return new SyntheticMetric(series, Quantities.millis(period), Kind.COUNTER);
  }

  public static SyntheticMetric gauges(int series, String period) {
    return new SyntheticMetric(series, Quantities.millis(period), Kind.GAUGE);
  }

  @Override
  public EventTable table() {
    return new MetricTable("x");
  }

  @Override
  public SourceStatistics statistics() {
    return SourceStatistics.ofMetric(
        SourceStatistics.Origin.DECLARED,
        series,
        (double) periodMillis,
        Map.of("job", (double) JOBS, "code", (double) CODES, "instance", (double) series));
  }

  @Override
  public Synthetic.Stream start() {
    SplittableRandom random = new SplittableRandom(1);
    Labels[] labels = new Labels[series];
    Arrays.setAll(labels, SyntheticMetric::labels);
    double[] newest = new double[series];
    return time -> {
      Arrays.setAll(
          newest,
          i ->
              kind == Kind.COUNTER
                  ? newest[i] + random.nextInt(100)
                  : Math.ceil(100_000 * Math.exp(random.nextGaussian())) / 1000);
      double[] values = newest.clone();
      return new Batch(
          series,
          runtime -> {
            for (int i = 0; i < values.length; i++) {
              runtime.addSample(labels[i], time, values[i]);
            }
          });
    };
  }

  private static Labels labels(int series) {
    return Labels.copyOf(
        Map.of(
            Labels.NAME,
            "x",
            "job",
            "job-" + series % JOBS,
            "code",
            (1 + series / JOBS % CODES) + "00",
            "instance",
            "host-" + series + ":9100"));
  }

  @Override
  public RelNode lower(String query) {
    return new PromqlFrontend().lower(query);
  }
}
