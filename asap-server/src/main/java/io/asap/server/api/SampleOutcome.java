package io.asap.server.api;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What becomes of a sample that is sent. */
public enum SampleOutcome {
  TAKEN(null),
  DUPLICATE(null),
  OTHER_REPLICA(null),
  /** The upstream has it, and it is read from there or not at all. */
  LEFT_TO_UPSTREAM(null),
  SECOND_SENDER(
      "of a counter that two senders seem to write; give each an external label of its own, and"
          + " name that with --replica-label"),
  TOO_LATE("too late (raise the deployment's 'lateness')"),
  CONFLICTING("conflicting with an earlier value for the same time"),
  IN_THE_FUTURE("too far ahead of this machine's clock"),
  INVALID_LABELS("without a metric name, or with a label that is nameless, repeated or not UTF-8"),
  TOO_MANY_SERIES("of new series beyond the limit (raise --max-series)"),
  NATIVE_HISTOGRAM("of native histograms, which are not supported");

  /** Why it is refused, or null if the sender has done nothing wrong. */
  public final @Nullable String fault;

  SampleOutcome(@Nullable String fault) {
    this.fault = fault;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
