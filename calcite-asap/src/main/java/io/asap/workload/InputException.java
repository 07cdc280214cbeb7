package io.asap.workload;

import org.apiguardian.api.API;

/** A fault in what the user gave: a file, a key, a row or a query. The message says the cure. */
@API(status = API.Status.STABLE)
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @API(status = API.Status.INTERNAL)
  public InputException(String message) {
    super(message);
  }

  @API(status = API.Status.INTERNAL)
  public InputException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns this fault with its place, such as {@code file:line}, put before the message. */
  @API(status = API.Status.INTERNAL)
  public InputException at(String place) {
    return new InputException(place + ": " + getMessage(), this);
  }
}
