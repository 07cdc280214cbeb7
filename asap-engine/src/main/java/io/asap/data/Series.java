package io.asap.data;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.asap.series.Labels;

/** The samples of one series, in time order and one to a time. The arrays must not be changed. */
public final class Series {
  private final Labels labels;
  private final long[] times;
  private final double[] values;

  Series(Labels labels, long[] times, double[] values) {
    checkArgument(times.length > 0 && times.length == values.length, "a series needs samples");
    this.labels = labels;
    this.times = times;
    this.values = values;
  }

  public Labels labels() {
    return labels;
  }

  public String metric() {
    return requireNonNull(labels.get(Labels.NAME));
  }

  public long[] times() {
    return times;
  }

  public double[] values() {
    return values;
  }

  long firstTime() {
    return times[0];
  }

  long lastTime() {
    return times[times.length - 1];
  }
}
