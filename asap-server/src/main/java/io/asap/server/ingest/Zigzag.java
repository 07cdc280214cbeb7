package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

import io.asap.series.Labels;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a counter that two senders write from one address under the same labels. Their values
 * are never quite in step, so every other sample goes down, which a rate takes for a reset:
 *
 * <pre>
 * a    1000        1150        1300
 * b          990         1140        1290
 * </pre>
 *
 * <p>No real counter does that again and again while its highs and its lows both rise.
 *
 * @param since the time of the first dip
 * @param samplesAfter how many have come since the last
 */
record Zigzag(long since, int dips, double high, double low, int samplesAfter) {
  private static final int TELLING_DIPS = 3;

  static boolean isCounter(Labels labels) {
    String name = requireNonNull(labels.get(Labels.NAME));
    return name.endsWith("_total") || name.endsWith("_bucket") || name.endsWith("_count");
  }

  /** Returns what is known after a counter has gone down from one value to another. */
  static Zigzag dip(@Nullable Zigzag before, long time, double from, double to) {
    return before != null && before.samplesAfter == 1 && from > before.high && to > before.low
        ? new Zigzag(before.since, before.dips + 1, from, to, 0)
        : new Zigzag(time, 1, from, to, 0);
  }

  /** Returns what is known after it has not. */
  @Nullable Zigzag rise() {
    return samplesAfter == 0 ? new Zigzag(since, dips, high, low, 1) : null;
  }

  boolean showsTwoSenders() {
    return samplesAfter == 0 && dips >= TELLING_DIPS;
  }

  /** Returns from when the samples are newly in doubt, at a dip that shows two senders. */
  long doubtfulFrom(long time) {
    return dips == TELLING_DIPS ? since : time;
  }
}
