package io.asap.function;

import org.apiguardian.api.API;

/** A query has no answer on this data, as when vector matching finds duplicate series. */
@API(status = API.Status.STABLE)
public final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @API(status = API.Status.INTERNAL)
  public EvaluationException(String message) {
    super(message);
  }

  @API(status = API.Status.INTERNAL)
  public EvaluationException(String message, Throwable cause) {
    super(message, cause);
  }
}
