package io.asap.family;

import org.apiguardian.api.API;

/** The evaluation for which a state is read. */
@API(status = API.Status.STABLE)
public interface ReadContext {
  long evaluationTime();

  /** Attaches a warning to the answers that rest on this read. */
  void warn(String message);
}
