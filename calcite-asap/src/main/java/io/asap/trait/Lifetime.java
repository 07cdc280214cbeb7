package io.asap.trait;

/** How long a candidate's result is kept. */
public enum Lifetime {
  /** It is handed to its reader and not kept. */
  NONE("None"),
  /** It is kept for the other readers in the same evaluation. */
  ONE_EVALUATION("OneEvaluation"),
  /** It is kept for later evaluations. */
  ACROSS_EVALUATIONS("AcrossEvaluations");

  private final String label;

  Lifetime(String label) {
    this.label = label;
  }

  public boolean isMaterialized() {
    return this != NONE;
  }

  @Override
  public String toString() {
    return label;
  }
}
