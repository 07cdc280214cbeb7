package io.asap.runtime.expression;

import org.apache.calcite.DataContext;

/** What an expression sees besides its row. */
public interface Context extends DataContext {
  long evaluationTime();

  /** Returns a number that grows with each call into the runtime, by which caches age. */
  long epoch();
}
