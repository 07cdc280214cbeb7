package io.asap.milp.graph;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Term;
import io.asap.selection.Audit;
import io.asap.selection.Problem.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A place that needs one producer: an input of an option, or a query. */
public final class Input {
  /** The option that reads it; null for a query. */
  public final @Nullable Node reader;

  /** Its position among its reader's inputs, or among the problem's goals. */
  public final int index;

  /** The terms of its reader's error contracts that read it. */
  public final List<Link> links = new ArrayList<>(0);

  final List<Arc> arcs = new ArrayList<>();
  private final @Nullable Goal goal;

  /** A slot of the producer, at most {@code cap}, adds with a weight to a slot of the reader. */
  public record Link(int from, int to, double weight, double cap) {}

  Input(Goal goal, int index) {
    this.reader = null;
    this.index = index;
    this.goal = goal;
  }

  Input(Node reader, int index) {
    this.reader = reader;
    this.index = index;
    this.goal = null;
    Map<Integer, List<Term>> contracts = reader.option.contracts();
    for (int column : new TreeSet<>(contracts.keySet())) {
      for (Term term : requireNonNull(contracts.get(column))) {
        if (term.input() == index) {
          link(2 * term.column(), 2 * column, term.factor(), term.cap());
          link(2 * term.column() + 1, 2 * column + 1, term.values(), Double.POSITIVE_INFINITY);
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

  public boolean admits(ErrorVector produced) {
    for (int slot = 0; slot < produced.size(); slot++) {
      if (!Audit.isWithin(produced.get(slot), limit(slot))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    return reader == null ? index : 3 * reader.id + index;
  }
}
