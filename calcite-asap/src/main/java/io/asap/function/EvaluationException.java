package io.asap.function;

import org.apiguardian.api.API;

/** A query has no answer on this data, as when vector matching finds duplicate series. */
@API(status = API.Status.STABLE)
public final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private boolean overLimit;

  @API(status = API.Status.INTERNAL)
  public EvaluationException(String message) {
    super(message);
  }

  @API(status = API.Status.INTERNAL)
  public EvaluationException(String message, Throwable cause) {
    super(message, cause);
  }

  /**
   * Returns the error of a way to compute a query that needs more memory than its caller allows.
   */
  @API(status = API.Status.INTERNAL)
  public static EvaluationException overLimit(String what) {
    EvaluationException error =
        new EvaluationException("one evaluation " + what + "; ask for fewer");
    error.overLimit = true;
    return error;
  }

  /** Returns whether another way, or another caller, might still get an answer. */
  @API(status = API.Status.INTERNAL)
  public boolean isOverLimit() {
    return overLimit;
  }
}
