package io.asap.data;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.series.Labels;

/** Samples of one series, in time order and one to a time. The arrays must not be changed. */
public final class SeriesSamples {
  private final Labels labels;
  private final long[] times;
  private final double[] values;

  SeriesSamples(Labels labels, long[] times, double[] values) {
    checkArgument(times.length > 0 && times.length == values.length, "a series needs samples");
    this.labels = labels;
    this.times = times;
    this.values = values;
  }

  public Labels labels() {
    return labels;
  }

  public long[] times() {
    return times;
  }

  public double[] values() {
    return values;
  }

  public long lastTime() {
    return times[times.length - 1];
  }
}
