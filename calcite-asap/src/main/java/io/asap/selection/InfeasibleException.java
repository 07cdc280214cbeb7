package io.asap.selection;

import org.apiguardian.api.API;

/** No plan meets the workload's constraints. The message names the query and the constraint. */
@API(status = API.Status.STABLE)
public final class InfeasibleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @API(status = API.Status.INTERNAL)
  public InfeasibleException(String message) {
    super(message);
  }
}
