package io.asap.runtime;

/** A scheduled operator that yields states. */
@FunctionalInterface
interface StateOperator {
  StateTable read(Evaluation evaluation);
}
