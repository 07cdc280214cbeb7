package io.asap.runtime.expression;

import org.apache.calcite.DataContext;

/** What an expression sees besides its row. */
public interface Context extends DataContext {
  long evaluationTime();

  /** Returns the context of one of the steps for which operators are read. */
  Context atStep(int step);
}
