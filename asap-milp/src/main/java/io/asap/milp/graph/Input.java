package io.asap.milp.graph;

import io.asap.accuracy.Term;
import io.asap.selection.Problem.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A place that needs one producer: an input of an option, or a query. */
public final class Input {
  /** The option that reads it; null for a query. */
  public final @Nullable Node reader;

  /** The terms of its reader's error contracts that read it. */
  public final List<Link> links = new ArrayList<>(0);

  final List<Arc> arcs = new ArrayList<>(2);
  final @Nullable Goal goal;

  /** A slot of the producer, at most {@code cap}, adds with a weight to a slot of the reader. */
  public record Link(int from, int to, double weight, double cap) {}

  Input(Goal goal) {
    this.reader = null;
    this.goal = goal;
  }

  Input(Node reader, int index) {
    this.reader = reader;
    this.goal = null;
    for (Map.Entry<Integer, List<Term>> contract : reader.option.contracts().entrySet()) {
      int to = 2 * contract.getKey();
      for (Term term : contract.getValue()) {
        if (term.input() == index) {
          link(2 * term.column(), to, term.factor(), term.cap());
          link(2 * term.column() + 1, to + 1, term.values(), Double.POSITIVE_INFINITY);
        }
      }
    }
  }

  /** An infinite weight admits only zero, which then adds nothing. */
  private void link(int from, int to, double weight, double cap) {
    links.add(Double.isFinite(weight) ? new Link(from, to, weight, cap) : new Link(from, to, 0, 0));
  }

  /** Returns the most that a slot of the producer may be: a cap, or a query's target. */
  public double limit(int slot) {
    if (goal != null) {
      return slot % 2 == 0 ? goal.error() : goal.failureProbability();
    }
    double limit = Double.POSITIVE_INFINITY;
    for (Link link : links) {
      limit = link.from == slot ? Math.min(limit, link.cap) : limit;
    }
    return limit;
  }
}
