package io.asap.runtime;

import io.asap.series.Labels;

/**
 * A writer's hold on a series. Samples that are added through it need no look-up by labels. It
 * stays valid if the series expires and comes back.
 */
public final class SeriesHandle {
  private final Labels labels;

  public SeriesHandle(Labels labels) {
    this.labels = labels;
  }

  public Labels labels() {
    return labels;
  }
}
