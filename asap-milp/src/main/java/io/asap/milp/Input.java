package io.asap.milp;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.Term;
import io.asap.selection.Audit;
import io.asap.selection.Problem.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A place that needs one producer: an input of an option, or a query. */
final class Input {
  /** The option that reads it; null for a query. */
  final @Nullable Node reader;

  /** Its position among its reader's inputs, or among the problem's goals. */
  final int index;

  final List<Link> links;
  final List<Edge> edges = new ArrayList<>();

  /** Kept by {@link Lanes}. */
  int lane;

  private final double errorLimit;
  private final double failureLimit;

  /** A slot of the producer, at most {@code limit}, adds with a weight to a slot of the reader. */
  record Link(int from, int to, double weight, double limit) {
    /** An infinite weight admits only zero, which then adds nothing. */
    static Link of(int from, int to, double weight, double limit) {
      return Double.isFinite(weight) ? new Link(from, to, weight, limit) : new Link(from, to, 0, 0);
    }
  }

  Input(Goal goal, int index) {
    this.reader = null;
    this.index = index;
    this.links = List.of();
    this.errorLimit = goal.error();
    this.failureLimit = goal.failureProbability();
  }

  Input(Node reader, int index) {
    this.reader = reader;
    this.index = index;
    this.links = links(reader.option.contracts(), index);
    this.errorLimit = Double.POSITIVE_INFINITY;
    this.failureLimit = Double.POSITIVE_INFINITY;
  }

  private static List<Link> links(Map<Integer, List<Term>> contracts, int index) {
    ImmutableList.Builder<Link> links = ImmutableList.builder();
    for (Map.Entry<Integer, List<Term>> contract : new TreeMap<>(contracts).entrySet()) {
      int column = contract.getKey();
      for (Term term : contract.getValue()) {
        if (term.input() == index) {
          links.add(
              Link.of(
                  Errors.errorSlot(term.column()),
                  Errors.errorSlot(column),
                  term.factor(),
                  term.cap()),
              Link.of(
                  Errors.failureSlot(term.column()),
                  Errors.failureSlot(column),
                  term.values(),
                  Double.POSITIVE_INFINITY));
        }
      }
    }
    return links.build();
  }

  /** Returns the most that a slot of the producer may be: a cap, or a query's target. */
  double limit(int slot) {
    double limit = Errors.isErrorSlot(slot) ? errorLimit : failureLimit;
    for (Link link : links) {
      if (link.from() == slot) {
        limit = Math.min(limit, link.limit());
      }
    }
    return limit;
  }

  boolean admits(Errors produced) {
    for (int slot = 0; slot < produced.size(); slot++) {
      if (!Audit.isWithin(produced.get(slot), limit(slot))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the least value of any edge; infinite if there is none. */
  double min(ToDoubleFunction<Edge> value) {
    double min = Double.POSITIVE_INFINITY;
    for (Edge edge : edges) {
      min = Math.min(min, value.applyAsDouble(edge));
    }
    return min;
  }
}
