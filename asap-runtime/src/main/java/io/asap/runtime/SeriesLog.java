package io.asap.runtime;

import static java.util.Objects.requireNonNull;

import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The samples of many series, by the series' id. */
final class SeriesLog {
  private final List<@Nullable Series> all = new ArrayList<>();

  /**
   * Returns the samples held of a run's series. Those of an earlier owner of its id are dropped.
   */
  @SuppressWarnings("ReferenceEquality") // A template stands for its series by identity.
  Series of(Run run) {
    while (all.size() <= run.id) {
      all.add(null);
    }
    Series held = all.get(run.id);
    if (held == null || held.head.template != run.template) {
      held = new Series(run);
      all.set(run.id, held);
    }
    return held;
  }

  Series get(int id) {
    return requireNonNull(all.get(id));
  }

  /** Returns the series that have samples after a time. */
  List<Series> after(long time) {
    List<Series> found = new ArrayList<>();
    for (Series series : all) {
      if (series != null && series.newest() > time) {
        found.add(series);
      }
    }
    return found;
  }

  void read(Interval interval, StreamSink sink) {
    Run buffer = new Run();
    Run view = new Run();
    for (Series series : all) {
      if (series != null
          && (!series.isPacked(interval) || sink.mayTake(series.head))
          && series.read(interval, buffer, view).size() > 0) {
        sink.run(view);
      }
    }
  }

  /**
   * Frees each series' samples up to about a time of its own, and the series that have none left.
   *
   * @return the newest time freed, or {@link Times#NEVER}
   */
  long dropThrough(ToLongFunction<Series> time, Consumer<Series> gone) {
    long dropped = Times.NEVER;
    for (int id = 0; id < all.size(); id++) {
      Series series = all.get(id);
      if (series != null) {
        dropped = Math.max(dropped, series.dropThrough(time.applyAsLong(series)));
        if (series.isEmpty()) {
          all.set(id, null);
          gone.accept(series);
        }
      }
    }
    return dropped;
  }

  long bytes() {
    long bytes = (long) Sizes.REFERENCE * all.size();
    for (Series series : all) {
      bytes += series == null ? 0 : series.bytes();
    }
    return bytes;
  }
}
