package io.asap.server.ingest;

import org.jspecify.annotations.Nullable;

/**
 * One way in which a sender writes the labels of a series, known by a 128-bit hash of its bytes.
 * The usual way is the {@link SentSeries} itself.
 */
abstract sealed class LabelEncoding permits SentSeries, LabelEncoding.Alias {
  /** The replica of a sender that is not the upstream. No label has this value. */
  static final String FOREIGN = "\ud800";

  final long low;
  final long high;

  /** Whether the dictionary has it. To a thread that only reads, this is a hint. */
  boolean listed;

  /** What followed it in the last request. Any thread may set it, as it is only a guess. */
  @Nullable LabelEncoding next;

  LabelEncoding(long low, long high) {
    this.low = low;
    this.high = high;
  }

  abstract SentSeries series();

  /** Returns the value of the replica label, which is empty if there is none. */
  abstract String replica();

  /** A spelling with labels that the sender added, or in another order. */
  static final class Alias extends LabelEncoding {
    private final SentSeries series;
    private final String replica;

    Alias(long low, long high, SentSeries series, String replica) {
      super(low, high);
      this.series = series;
      this.replica = replica;
    }

    @Override
    SentSeries series() {
      return series;
    }

    @Override
    String replica() {
      return replica;
    }
  }
}
