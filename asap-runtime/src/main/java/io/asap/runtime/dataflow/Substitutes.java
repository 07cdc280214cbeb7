package io.asap.runtime.dataflow;

import io.asap.plan.PlanNode;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.StateOperator;
import java.util.Optional;

/** Operators that take the place of some nodes' own, in a runtime that has one side of a cut. */
public interface Substitutes {
  Substitutes NONE = new Substitutes() {};

  /**
   * Returns a node's substitute, which is read a step at a time, given the dataflow of the nodes
   * before it.
   */
  default Optional<RowOperator> rows(PlanNode node, Dataflow earlier) {
    return Optional.empty();
  }

  default Optional<StateOperator> states(PlanNode node) {
    return Optional.empty();
  }
}
