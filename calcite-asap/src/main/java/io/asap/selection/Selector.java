package io.asap.selection;

import org.apiguardian.api.API;

/** Stage 3: picks the cheapest valid selection. */
@FunctionalInterface
@API(status = API.Status.STABLE)
public interface Selector {
  /**
   * Solves a problem. The same problem gives the same selection.
   *
   * @throws InfeasibleException if no selection is valid
   */
  @API(status = API.Status.INTERNAL)
  Selection select(Problem problem);
}
