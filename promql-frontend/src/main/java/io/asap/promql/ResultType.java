package io.asap.promql;

/** The type of an expression, named as in Prometheus's HTTP API. */
public enum ResultType {
  SCALAR("a scalar"),
  VECTOR("an instant vector"),
  MATRIX("a range vector"),
  STRING("a string");

  private final String phrase;

  ResultType(String phrase) {
    this.phrase = phrase;
  }

  /** Returns how a message names a value of this type. */
  public String phrase() {
    return phrase;
  }
}
