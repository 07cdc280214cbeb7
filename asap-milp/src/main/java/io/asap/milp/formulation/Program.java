package io.asap.milp.formulation;

import com.google.ortools.Loader;
import com.google.ortools.linearsolver.MPConstraintProto;
import com.google.ortools.linearsolver.MPModelProto;
import com.google.ortools.linearsolver.MPModelRequest;
import com.google.ortools.linearsolver.MPSolutionResponse;
import com.google.ortools.linearsolver.MPSolver;
import com.google.ortools.linearsolver.MPVariableProto;
import io.asap.milp.graph.Objective;
import io.asap.selection.Problem.Price;
import io.asap.workload.InputException;
import io.asap.workload.Platform;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The variables and rows of a mixed-integer program, and the one call to native code. */
public final class Program {
  /**
   * What the reference cost is scaled to. The solver's tolerances are absolute, so this leaves a
   * choice ten orders of magnitude cheaper still well above them.
   */
  private static final double SCALED_REFERENCE = 1e5;

  /** The relaxation is nearly integral, so presolving and cuts take far longer than they save. */
  private static final String SCIP_PARAMETERS =
      """
      numerics/feastol = 1e-7
      presolving/maxrounds = 0
      presolving/maxrestarts = 0
      lp/presolving = FALSE
      separating/maxroundsroot = 0
      separating/maxrounds = 0
      misc/usesymmetry = 0
      misc/catchctrlc = FALSE
      limits/gap = %s
      limits/totalnodes = %s
      """;

  final LinearSum bytes = new LinearSum();
  private final LinearSum cost = new LinearSum();
  private final MPModelProto.Builder model = MPModelProto.newBuilder();
  private final Map<Row, Integer> rowCounts = new EnumMap<>(Row.class);

  /**
   * What the solver found.
   *
   * @param finished whether it closed the gap that it was given, or proved that nothing is feasible
   * @param values per variable; empty if it found no solution
   * @param bound a value that no solution is below
   */
  public record Result(boolean finished, List<Double> values, double bound) {}

  Program() {}

  /** Adds a variable that is 0 or 1, with what it costs to be 1. */
  int binary(Price price) {
    int variable = fraction();
    model.getVariableBuilder(variable).setIsInteger(true);
    cost.plus(price.cost(), variable);
    bytes.plus(price.bytes(), variable);
    return variable;
  }

  /** Adds a variable between 0 and 1. */
  int fraction() {
    model.addVariable(MPVariableProto.newBuilder().setLowerBound(0).setUpperBound(1));
    return model.getVariableCount() - 1;
  }

  /** Adds a variable that is always 1, through which a sum has a constant. */
  int one() {
    int one = fraction();
    model.getVariableBuilder(one).setLowerBound(1);
    return one;
  }

  void zero(Row row, LinearSum sum) {
    add(row, sum, 0);
  }

  void notPositive(Row row, LinearSum sum) {
    add(row, sum, Double.NEGATIVE_INFINITY);
  }

  private void add(Row row, LinearSum sum, double lowerBound) {
    model.addConstraint(
        MPConstraintProto.newBuilder()
            .setLowerBound(lowerBound)
            .setUpperBound(0)
            .addAllVarIndex(sum.weights.keySet())
            .addAllCoefficient(sum.weights.values()));
    rowCounts.merge(row, 1, Integer::sum);
  }

  public int variableCount() {
    return model.getVariableCount();
  }

  public Map<Row, Integer> rowCounts() {
    return Collections.unmodifiableMap(rowCounts);
  }

  /** Returns the objective's value if every variable were 1. */
  public double most(Objective objective) {
    return terms(objective).weights.values().stream().mapToDouble(weight -> weight).sum();
  }

  private LinearSum terms(Objective objective) {
    return new LinearSum().plus(objective.perCost(), cost).plus(objective.perByte(), bytes);
  }

  /** Minimises with SCIP. The optimum must be at most {@code reference}, which is positive. */
  public Result minimise(
      Objective objective, double reference, double gap, long nodes, Duration limit) {
    MPModelProto.Builder scaled = model.build().toBuilder();
    for (Map.Entry<Integer, Double> term : terms(objective).weights.entrySet()) {
      MPVariableProto.Builder variable = scaled.getVariableBuilder(term.getKey());
      if (term.getValue() > 2 * reference) {
        variable.setUpperBound(0);
      } else {
        variable.setObjectiveCoefficient(term.getValue() / reference * SCALED_REFERENCE);
      }
    }
    MPSolutionResponse response =
        solve(
            MPModelRequest.newBuilder()
                .setModel(scaled)
                .setSolverType(MPModelRequest.SolverType.SCIP_MIXED_INTEGER_PROGRAMMING)
                .setSolverSpecificParameters(SCIP_PARAMETERS.formatted(gap, nodes))
                .setSolverTimeLimitSeconds(Math.max(1, limit.toMillis()) / 1000.0)
                .build());
    double bound = response.getBestObjectiveBound() / SCALED_REFERENCE * reference;
    return switch (response.getStatus()) {
      case MPSOLVER_OPTIMAL -> new Result(true, response.getVariableValueList(), bound);
      case MPSOLVER_FEASIBLE -> new Result(false, response.getVariableValueList(), bound);
      case MPSOLVER_INFEASIBLE -> new Result(true, List.of(), 0);
      case MPSOLVER_NOT_SOLVED, MPSOLVER_ABNORMAL -> new Result(false, List.of(), 0);
      default ->
          throw new IllegalStateException(
              "SCIP refused the model: " + response.getStatus() + " " + response.getStatusStr());
    };
  }

  private static MPSolutionResponse solve(MPModelRequest request) {
    Platform.check();
    try {
      // The loader hides its failures, which show at the first call.
      Loader.loadNativeLibraries();
      return MPSolver.solveWithProto(request);
    } catch (UnsatisfiedLinkError e) {
      throw new InputException(
          ("%s: cannot load the solver from this temporary folder; set java.io.tmpdir to one that can"
                  + " be written, has room and allows programs, as in JAVA_OPTS=-Djava.io.tmpdir=DIR")
              .formatted(System.getProperty("java.io.tmpdir")),
          e);
    }
  }
}
