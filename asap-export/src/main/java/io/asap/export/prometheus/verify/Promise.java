package io.asap.export.prometheus.verify;

/** What a rewritten query answers, compared with its original. */
public enum Promise {
  /** It reads what its own group has just recorded. */
  EXACT("exact"),
  /** It reads only series that one group recorded at one time. */
  LAST_TICK("exact as of the last tick"),
  /** It combines recorded rates, which has no bound since {@code rate} extrapolates. */
  MEASURED("within a measured error");

  private final String words;

  Promise(String words) {
    this.words = words;
  }

  public String words() {
    return words;
  }
}
