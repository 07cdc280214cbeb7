package io.asap.runtime;

import io.asap.runtime.storage.Series;
import io.asap.runtime.storage.SeriesStore;
import io.asap.series.Labels;
import org.jspecify.annotations.Nullable;

/**
 * A writer's hold on a series. Samples that are added through it need no look-up by labels. It
 * stays valid if the series expires and comes back.
 */
public final class SeriesHandle {
  private Labels labels;
  private @Nullable Series series;

  public SeriesHandle(Labels labels) {
    this.labels = labels;
  }

  public Labels labels() {
    return labels;
  }

  /** Returns its series in a store, or null if that has none with these labels. */
  @Nullable Series in(SeriesStore store) {
    if (series == null || !store.holds(series)) {
      series = store.find(labels);
      // The store may have had the labels first, and one copy is enough.
      labels = series == null ? labels : series.labels();
    }
    return series;
  }
}
