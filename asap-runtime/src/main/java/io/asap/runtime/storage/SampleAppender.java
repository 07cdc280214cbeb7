package io.asap.runtime.storage;

import static java.util.Objects.requireNonNull;

import io.asap.runtime.Ingested;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.SampleRun;
import io.asap.series.Labels;
import io.asap.time.Interval;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Judges the samples that arrive, and adds those that are taken to their series and to the plan.
 * One that belongs in a sealed page which cannot be read counts as too late.
 */
public final class SampleAppender {
  private final SeriesStore store;
  private final EventClock clock;
  private final long latenessMillis;
  private final SampleRun arriving = new SampleRun();

  SampleAppender(SeriesStore store, EventClock clock, long latenessMillis) {
    this.store = store;
    this.clock = clock;
    this.latenessMillis = latenessMillis;
  }

  /**
   * Adds samples as if one by one.
   *
   * @param series the one that has these labels, or null if there is none yet
   */
  public Ingested add(
      @Nullable Series series, Labels labels, long[] times, double[] values, int from, int to) {
    MetricSource named = series == null ? store.metric(labels.get(Labels.NAME)) : series.metric;
    MetricSource all = store.allMetrics();
    MetricSource first = named == null ? all : named;
    if (first == null) {
      return Ingested.IGNORED;
    }
    MetricSource second = named == null ? null : all;
    arriving.times = times;
    arriving.values = values;
    synchronized (first) {
      if (second == null) {
        return add(series, labels, from, to, first, null);
      }
      synchronized (second) {
        return add(series, labels, from, to, first, second);
      }
    }
  }

  private Ingested add(
      @Nullable Series known,
      Labels labels,
      int from,
      int to,
      MetricSource first,
      @Nullable MetricSource second) {
    long[] times = arriving.times;
    long horizon = second == null ? first.horizon() : Math.min(first.horizon(), second.horizon());
    Ingested result = Ingested.IGNORED;
    Series series = known;
    for (int start = from, end; start < to; start = end) {
      long time = times[start];
      end = start + 1;
      boolean inOrder = series == null || time > series.newest();
      Ingested repeated =
          series == null || inOrder ? null : repeated(series, time, arriving.values[start]);
      if (repeated != null) {
        result = result.plus(repeated);
      } else if (time <= horizon) {
        first.turnedAway(time);
        if (second != null) {
          second.turnedAway(time);
        }
        result = result.plus(Ingested.TOO_LATE);
      } else if (refuses(first, series, time, inOrder)
          || (second != null && refuses(second, series, time, inOrder))) {
        result = result.plus(Ingested.TOO_LATE);
      } else {
        boolean late = time < clock.eventTime() - latenessMillis;
        while (inOrder
            && end < to
            && times[end] > times[end - 1]
            && !(late && isGuarded(first, second, times[end]))) {
          end++;
        }
        series = series == null ? store.create(labels) : series;
        arriving.from = start;
        arriving.to = end;
        result = result.plus(take(series, first, second, inOrder));
      }
    }
    return result;
  }

  private static boolean isGuarded(MetricSource first, @Nullable MetricSource second, long time) {
    return first.isGuarded(time) || (second != null && second.isGuarded(time));
  }

  private static boolean refuses(
      MetricSource source, @Nullable Series series, long time, boolean inOrder) {
    return (!inOrder && series != null && !source.takesOutOfOrder(series, time))
        || source.isGuarded(time);
  }

  private Ingested take(
      Series series, MetricSource first, @Nullable MetricSource second, boolean inOrder) {
    long time = arriving.times[arriving.from];
    first.willAdd(series, time);
    if (!inOrder && series.isSealedAt(time)) {
      try {
        requireNonNull(store.sealer())
            .splice(new Interval(time - 1, time), Map.of(series, arriving));
      } catch (UnavailableException e) {
        return Ingested.TOO_LATE;
      }
    } else {
      series.add(arriving);
    }
    first.push(series, arriving, inOrder);
    if (second != null) {
      second.push(series, arriving, inOrder);
    }
    return arriving.size() == 1 ? Ingested.TAKEN : new Ingested(arriving.size(), 0, 0, 0);
  }

  /** Returns what becomes of a sample if its series has one at that time, and null if not. */
  private static @Nullable Ingested repeated(Series series, long time, double value) {
    SampleRun held = new SampleRun();
    try {
      series.read(time - 1, time, held);
    } catch (UnavailableException e) {
      return Ingested.TOO_LATE;
    }
    if (held.size() == 0) {
      return null;
    }
    double first = held.values[held.from];
    return Double.compare(first, value) == 0 && SampleRun.isStale(first) == SampleRun.isStale(value)
        ? Ingested.DUPLICATE
        : Ingested.CONFLICT;
  }
}
