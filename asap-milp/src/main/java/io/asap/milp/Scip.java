package io.asap.milp;

import com.google.ortools.Loader;
import com.google.ortools.linearsolver.MPModelProto;
import com.google.ortools.linearsolver.MPModelRequest;
import com.google.ortools.linearsolver.MPSolutionResponse;
import com.google.ortools.linearsolver.MPSolver;
import io.asap.workload.InputException;
import java.time.Duration;
import java.util.List;

/** The one place that calls native code. Each call frees all that it allocates there. */
final class Scip {
  /**
   * What the reference cost is scaled to. The solver's tolerances are absolute, so this leaves a
   * choice ten orders of magnitude cheaper still well above them.
   */
  private static final double SCALED_REFERENCE = 1e5;

  /** The relaxation is nearly integral, so presolving and cuts take far longer than they save. */
  private static final String PARAMETERS =
      """
      limits/gap = 0
      limits/absgap = 0
      numerics/feastol = 1e-7
      presolving/maxrounds = 0
      presolving/maxrestarts = 0
      lp/presolving = FALSE
      separating/maxroundsroot = 0
      separating/maxrounds = 0
      misc/usesymmetry = 0
      misc/catchctrlc = FALSE
      limits/totalnodes = %s
      """;

  private Scip() {}

  /**
   * What the solver found.
   *
   * @param finished whether it proved its values optimal, or that there are none
   * @param values per variable; empty if it found no solution
   * @param bound a cost that no solution is below
   */
  record Result(boolean finished, List<Double> values, double bound) {}

  /** Minimises a cost whose optimum is known to be at most {@code reference}, which is positive. */
  static Result minimise(Program program, Sum cost, double reference, long nodes, Duration limit) {
    MPModelProto.Builder model = program.toModel();
    cost.coefficients()
        .forEach(
            (variable, price) -> {
              if (price > 2 * reference) {
                model.getVariableBuilder(variable).setUpperBound(0);
              } else {
                model
                    .getVariableBuilder(variable)
                    .setObjectiveCoefficient(price / reference * SCALED_REFERENCE);
              }
            });
    MPSolutionResponse response =
        solve(
            MPModelRequest.newBuilder()
                .setModel(model)
                .setSolverType(MPModelRequest.SolverType.SCIP_MIXED_INTEGER_PROGRAMMING)
                .setSolverSpecificParameters(PARAMETERS.formatted(nodes))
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
