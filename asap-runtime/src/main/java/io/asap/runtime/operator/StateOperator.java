package io.asap.runtime.operator;

import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.StateTable;

/** A scheduled operator that yields states, for one step at a time. */
@FunctionalInterface
public interface StateOperator {
  StateTable read(ExecutionContext context);
}
