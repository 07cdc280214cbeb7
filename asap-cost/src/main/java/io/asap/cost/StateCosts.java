package io.asap.cost;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.StateStep;
import java.util.EnumMap;
import java.util.Map;

/** Predicts the nanoseconds of building, merging and reading the states of one family. */
final class StateCosts {
  private final Family family;
  private final Map<StateStep, Double> nanos = new EnumMap<>(StateStep.class);

  StateCosts(Family family, Map<String, Double> values) {
    this.family = family;
    double factor = values.getOrDefault(Constant.STATE_STEP_FACTOR.key(), 0.0);
    for (StateStep step : StateStep.values()) {
      nanos.put(step, factor * values.getOrDefault(step.key(family), family.nanos(step)));
    }
  }

  double opening(Size states) {
    return states.rows() * nanos(StateStep.OPEN);
  }

  /** Returns the work of making some states from some rows. */
  double building(Parameters parameters, double rows, Size states) {
    double items =
        isList(parameters, states) ? Math.min(rows, states.rows() * states.rowsPerState()) : 0;
    return opening(states)
        + items * nanos(StateStep.ADD_ITEM)
        + (rows - items) * nanos(StateStep.ADD);
  }

  /** Returns the work of merging each of some states into one of those that they make up. */
  double merging(Parameters parameters, Size sources, Size targets) {
    StateStep perItem = isList(parameters, targets) ? StateStep.MERGE_ITEM : StateStep.ABSORB_ITEM;
    return each(parameters, sources, StateStep.MERGE, perItem, StateStep.MERGE_BYTE);
  }

  /** Returns what else it takes that merged states start as lists, if their parts are lists. */
  double outgrowing(Parameters parameters, Size parts, Size merged) {
    if (!isList(parameters, parts) || isList(parameters, merged)) {
      return 0;
    }
    double longest = Math.max(1, parts.rowsPerState());
    while (StateStep.isList(family, parameters, Math.sqrt(2) * longest)) {
      longest *= Math.sqrt(2);
    }
    return merged.rows() * longest * nanos(StateStep.MERGE_ITEM);
  }

  double reading(Parameters parameters, Size states) {
    return each(parameters, states, StateStep.READ, StateStep.READ_ITEM, StateStep.READ_BYTE);
  }

  private double each(
      Parameters parameters, Size states, StateStep fixed, StateStep perItem, StateStep perByte) {
    double bySize =
        isList(parameters, states)
            ? states.rowsPerState() * nanos(perItem)
            : family.bytes(parameters, states.rowsPerState()) * nanos(perByte);
    return states.rows() * (nanos(fixed) + bySize);
  }

  private boolean isList(Parameters parameters, Size states) {
    return StateStep.isList(family, parameters, states.rowsPerState());
  }

  private double nanos(StateStep step) {
    return nanos.getOrDefault(step, 0.0);
  }
}
