package io.asap.milp.formulation;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Resource;
import io.asap.milp.presolve.ErrorBounds;
import io.asap.selection.Audit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The rows K, which keep each ε and δ within the caps and targets above it. An error gets a
 * variable only if it could break a limit. That variable is a share of U, the most that the error
 * can be, which also serves as the big M.
 */
final class AccuracyRows {
  /** The widest ratio of coefficients that scaling a row may cause. */
  private static final double MAX_RANGE = 1e6;

  private final Program program;
  private final Graph graph;
  private final Function<Resource, Integer> variables;
  private final int one;
  private final ErrorBounds bounds;
  private final Map<Slot, Integer> errors = new HashMap<>();

  private record Slot(Node node, int slot) {}

  AccuracyRows(Program program, Graph graph, Function<Resource, Integer> variables, int one) {
    this.program = program;
    this.graph = graph;
    this.variables = variables;
    this.one = one;
    this.bounds = new ErrorBounds(graph);
  }

  /** {@code e_u ≤ limit + U·(1 - y)}, where the limit is a cap or a query's target. */
  void errorsWithinLimits() {
    for (Arc arc : graph.arcs()) {
      ErrorVector most = bounds.most(arc.producer);
      for (int slot = 0; slot < most.size(); slot++) {
        double limit = arc.input.limit(slot);
        if (!Audit.isWithin(most.get(slot), limit)) {
          LinearSum row = errorIfChosen(arc, slot).plus(-limit, variables.apply(arc));
          add(row, limit == 0 ? most.get(slot) : Math.max(limit, most.get(slot) / MAX_RANGE));
        }
      }
    }
  }

  /** {@code e_c ≥ Σ ε·y + Σ β·e_ci} and {@code e_ci ≥ e_u - U·(1 - y)}. Returns e_c. */
  private int error(Node node, int slot) {
    Integer known = errors.get(new Slot(node, slot));
    if (known != null) {
      return known;
    }
    int error = program.fraction();
    errors.put(new Slot(node, slot), error);
    double most = bounds.most(node).get(slot);
    LinearSum row = LinearSum.of(-most, error);
    for (Input input : node.inputs) {
      for (Arc arc : graph.arcs(input)) {
        row.plus(arc.errors.get(slot), variables.apply(arc));
        for (Input.Link link : input.links) {
          double produced = bounds.most(arc.producer).get(link.from());
          if (link.to() == slot && link.weight() * produced > 0) {
            int read = program.fraction();
            add(errorIfChosen(arc, link.from()).plus(-produced, read), produced);
            row.plus(link.weight() * produced, read);
          }
        }
      }
    }
    add(row, most);
    return error;
  }

  /** {@code e_u - U·(1 - y)}: the producer's error if the edge is chosen, and else at most 0. */
  private LinearSum errorIfChosen(Arc arc, int slot) {
    double most = bounds.most(arc.producer).get(slot);
    return LinearSum.of(most, error(arc.producer, slot))
        .plus(-most, one)
        .plus(most, variables.apply(arc));
  }

  /** Divides a row by the size that the solver's tolerance is to be a share of. */
  private void add(LinearSum row, double scale) {
    program.notPositive(Row.K, new LinearSum().plus(1 / scale, row));
  }
}
