package io.asap.server.ingest;

import io.asap.runtime.SeriesHandle;
import io.asap.series.Labels;
import io.asap.time.Span;
import org.jspecify.annotations.Nullable;

/** All that the write path knows of a series. What changes is guarded by the ingestion lock. */
final class SentSeries extends LabelEncoding {
  /** The runtime takes only later times. */
  static final long EARLIEST = -Span.FOREVER / 4;

  /** The time of the newest sample before there is any. */
  static final long BEGINNING = -2 * Span.FOREVER;

  final SeriesHandle handle;

  /** Whether it has a metric name, and no label that is nameless, repeated or not UTF-8. */
  final boolean valid;

  /** Whether it takes a place under the limit on series. */
  boolean active;

  long newest = EARLIEST;

  /** The value of that sample. */
  double newestValue;

  /** The address that wrote it first, or null if none has since the start. */
  @Nullable String sender;

  /** Null unless it is a counter that has lately gone down. */
  @Nullable Zigzag zigzag;

  /** Null until a replica writes it. */
  @Nullable Replicas replicas;

  /** Between two scrapes, or 0 if that is unknown. */
  int intervalMillis;

  /** Its number in the journal, which holds only while the journal is in the same epoch. */
  int number;

  int epoch;

  SentSeries(long low, long high, Labels labels, boolean valid) {
    super(low, high);
    this.handle = new SeriesHandle(labels);
    this.valid = valid;
  }

  Labels labels() {
    return handle.labels();
  }

  @Override
  SentSeries series() {
    return this;
  }

  @Override
  String replica() {
    return "";
  }
}
