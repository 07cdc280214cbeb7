package io.asap.family;

/** The evaluation for which a state is read. */
public interface ReadContext {
  long evaluationTime();

  /** Attaches a warning to the answers that rest on this read. */
  void warn(String message);
}
