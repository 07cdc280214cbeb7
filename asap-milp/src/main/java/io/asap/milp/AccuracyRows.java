package io.asap.milp;

import io.asap.selection.Audit;
import java.util.HashMap;
import java.util.Map;

/**
 * The rows K, which keep each ε and δ within the caps and targets above it.
 *
 * <p>An error gets a variable e only if it depends on the choices below it and could break a limit.
 * That variable is a share of U, the most that the error can be, and may be 0 if its option does
 * not run. So {@code U·(x - y)} is all the slack that an edge needs when it is not chosen, and that
 * is nothing if it is its producer's only reader.
 */
final class AccuracyRows {
  /** The widest ratio of coefficients that scaling a row may cause. */
  private static final double MAX_RANGE = 1e6;

  private final Program program;
  private final Variables variables;
  private final Map<Slot, Integer> errors = new HashMap<>();

  private record Slot(Node node, int slot) {}

  AccuracyRows(Program program, Variables variables) {
    this.program = program;
    this.variables = variables;
  }

  /** {@code e ≤ limit·y + U·(x - y)}, or {@code y = 0} if the error is always over the limit. */
  void withinLimits(Edge edge) {
    Node producer = edge.producer;
    if (!edge.input.admits(producer.least)) {
      program.requireNotPositive(Row.ACCURACY, new Sum().plus(1, variables.chosen(edge)), 1);
      return;
    }
    for (int slot = 0; slot < producer.most.size(); slot++) {
      double limit = edge.input.limit(slot);
      double most = producer.most.get(slot);
      if (!Audit.isWithin(most, limit)) {
        Sum row = errorIfChosen(edge, slot).plus(-limit, variables.chosen(edge));
        program.requireNotPositive(
            Row.ACCURACY, row, limit == 0 ? most : Math.max(limit, most / MAX_RANGE));
      }
    }
  }

  /** {@code e - U·(x - y)}: the producer's error if the edge is chosen, and else at most 0. */
  private Sum errorIfChosen(Edge edge, int slot) {
    double most = edge.producer.most.get(slot);
    Sum slack = new Sum().plus(1, variables.runs(edge.producer)).plus(-1, variables.chosen(edge));
    return new Sum().plus(most, error(edge.producer, slot)).plus(-most, slack);
  }

  /** {@code e ≥ Σ ε·y + Σ β·(the error read)}. Returns the variable e. */
  private int error(Node node, int slot) {
    Integer known = errors.get(new Slot(node, slot));
    if (known != null) {
      return known;
    }
    int error = program.fraction();
    errors.put(new Slot(node, slot), error);
    Sum row = new Sum().plus(-node.most.get(slot), error);
    for (Input input : node.inputs) {
      for (Edge edge : input.edges) {
        row.plus(edge.errors.get(slot), variables.chosen(edge));
        for (Input.Link link : input.links) {
          if (link.to() == slot && link.weight() > 0) {
            row.plus(link.weight(), errorRead(edge, link.from()));
          }
        }
      }
    }
    program.requireNotPositive(Row.ACCURACY, row, node.most.get(slot));
    return error;
  }

  /** Returns the producer's error if the edge is chosen, and else 0. */
  private Sum errorRead(Edge edge, int slot) {
    Node producer = edge.producer;
    double most = producer.most.get(slot);
    Sum least = new Sum().plus(producer.least.get(slot), variables.chosen(edge));
    if (producer.least.get(slot) >= most) {
      return least;
    }
    if (variables.runs(producer) == variables.chosen(edge)) {
      return errorIfChosen(edge, slot);
    }
    int read = program.fraction();
    program.requireNotPositive(Row.ACCURACY, errorIfChosen(edge, slot).plus(-most, read), most);
    if (producer.least.get(slot) > 0) {
      program.requireNotPositive(Row.ACCURACY, least.plus(-most, read), most);
    }
    return new Sum().plus(most, read);
  }
}
