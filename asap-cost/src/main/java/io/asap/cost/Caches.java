package io.asap.cost;

/** Predicts how many of the things that are visited in turn have left the processor's cache. */
final class Caches {
  private static final double SERIES_HELD = 1500;
  private static final double ROWS_HELD = 20_000;

  private Caches() {}

  static double coldSeries(double series) {
    return Math.max(0, series - SERIES_HELD);
  }

  /** Counts stored rows, or the keys of a grouping. */
  static double coldRows(double rows) {
    return Math.max(0, rows - ROWS_HELD);
  }
}
