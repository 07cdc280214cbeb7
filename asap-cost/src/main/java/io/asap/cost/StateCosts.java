package io.asap.cost;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.StateStep;
import java.util.Map;

/**
 * Predicts the nanoseconds of building, merging and reading the states of one family and size.
 *
 * @param stepNanos what each step takes in a plan
 */
record StateCosts(Family family, Parameters parameters, Map<StateStep, Double> stepNanos) {
  double opening(Size states) {
    return nanos(StateStep.OPEN, states.rows());
  }

  double building(Size input, Size states) {
    double listed =
        isList(states) ? Math.min(input.rows(), states.rows() * states.rowsPerState()) : 0;
    return opening(states)
        + nanos(StateStep.ADD_ITEM, listed)
        + nanos(StateStep.ADD, input.rows() - listed);
  }

  /** Returns the work of merging each of some states into one of those that they make up. */
  double merging(Size parts, Size merged) {
    StateStep perItem = isList(merged) ? StateStep.MERGE_ITEM : StateStep.ABSORB_ITEM;
    return each(parts, StateStep.MERGE, perItem, StateStep.MERGE_BYTE);
  }

  /** Returns what else it takes that merged states start as lists, if their parts are lists. */
  double outgrowing(Size parts, Size merged) {
    if (!isList(parts) || isList(merged)) {
      return 0;
    }
    double longest = Math.max(1, parts.rowsPerState());
    while (StateStep.isList(family, parameters, Math.sqrt(2) * longest)) {
      longest *= Math.sqrt(2);
    }
    return nanos(StateStep.MERGE_ITEM, merged.rows() * longest);
  }

  double reading(Size states) {
    return each(states, StateStep.READ, StateStep.READ_ITEM, StateStep.READ_BYTE);
  }

  private double each(Size states, StateStep fixed, StateStep perItem, StateStep perByte) {
    double bySize =
        isList(states)
            ? nanos(perItem, states.rowsPerState())
            : nanos(perByte, family.bytes(parameters, states.rowsPerState()));
    return states.rows() * (nanos(fixed, 1) + bySize);
  }

  private boolean isList(Size states) {
    return StateStep.isList(family, parameters, states.rowsPerState());
  }

  private double nanos(StateStep step, double times) {
    return times * stepNanos.getOrDefault(step, 0.0);
  }
}
