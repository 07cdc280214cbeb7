package io.asap.runtime;

import org.apiguardian.api.API;

/** The plan cannot answer at this time: it is off the plan's windows, or its rows are gone. */
@API(status = API.Status.STABLE)
public final class UnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @API(status = API.Status.INTERNAL)
  public UnavailableException(String message) {
    super(message);
  }
}
