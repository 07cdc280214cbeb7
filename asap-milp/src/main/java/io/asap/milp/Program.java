package io.asap.milp;

import com.google.ortools.linearsolver.MPConstraintProto;
import com.google.ortools.linearsolver.MPModelProto;
import com.google.ortools.linearsolver.MPVariableProto;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** The variables and rows of a mixed-integer program. Building one needs no native code. */
final class Program {
  private final MPModelProto.Builder model = MPModelProto.newBuilder();
  private final Map<Row, Integer> rowCounts = new EnumMap<>(Row.class);

  /** Adds a variable that is 0 or 1 (I). */
  int binary() {
    return variable(true);
  }

  /** Adds a variable between 0 and 1 (I). */
  int fraction() {
    return variable(false);
  }

  /** Adds a variable that is always 1, through which a sum has a constant. */
  int one() {
    int one = binary();
    model.getVariableBuilder(one).setLowerBound(1);
    return one;
  }

  private int variable(boolean integer) {
    model.addVariable(
        MPVariableProto.newBuilder().setLowerBound(0).setUpperBound(1).setIsInteger(integer));
    return model.getVariableCount() - 1;
  }

  void requireZero(Row row, Sum sum) {
    add(row, sum, 0, 1);
  }

  /** Adds {@code sum ≤ 0}, divided by the size that the solver's tolerance is to be a share of. */
  void requireNotPositive(Row row, Sum sum, double scale) {
    add(row, sum, Double.NEGATIVE_INFINITY, scale);
  }

  private void add(Row row, Sum sum, double lowerBound, double scale) {
    if (sum.coefficients().isEmpty()) {
      return;
    }
    MPConstraintProto.Builder constraint =
        MPConstraintProto.newBuilder().setLowerBound(lowerBound).setUpperBound(0);
    sum.coefficients()
        .forEach(
            (variable, weight) -> constraint.addVarIndex(variable).addCoefficient(weight / scale));
    model.addConstraint(constraint);
    rowCounts.merge(row, 1, Integer::sum);
  }

  int variableCount() {
    return model.getVariableCount();
  }

  Map<Row, Integer> rowCounts() {
    return Collections.unmodifiableMap(rowCounts);
  }

  /** Returns a copy, without an objective. */
  MPModelProto.Builder toModel() {
    return model.build().toBuilder();
  }
}
