package io.asap.engine;

import java.util.Locale;

/**
 * What became of one query of the files.
 *
 * @param place {@code file:line}
 * @param reason why it is not planned; empty if it is
 */
public record QueryStatus(String name, String text, String place, Outcome outcome, String reason) {
  /** Whether a query is part of the workload. */
  public enum Outcome {
    PLANNED,
    /** It stands in an imported file and cannot be planned. */
    REFUSED,
    /** It is no PromQL or SQL query at all. */
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  QueryStatus refused(String why) {
    return new QueryStatus(name, text, place, Outcome.REFUSED, why);
  }
}
