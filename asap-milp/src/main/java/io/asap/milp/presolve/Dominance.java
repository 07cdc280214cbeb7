package io.asap.milp.presolve;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.selection.Problem.Option;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Deletes an edge if another edge of the same input does all that it does for no more. Most
 * operators come in several lifetimes, and where nothing else could read the result only the
 * cheapest is of use.
 *
 * <p>That holds for <em>private</em> options, which no selection can give two readers. A branch is
 * a set of inputs of which a selection uses one path at most, and an option is private if all its
 * possible readers lie in one branch.
 *
 * <pre>
 * query ─ round ─ divide ┬ estimate ─ merge ─ chain ─ filter ─ scan
 *    branch 0            │     branch 1      (shared)  branch 3
 *                        └ sum ─ ...  branch 2
 * </pre>
 */
public final class Dominance {
  private static final Object SHARED = new Object();

  private final Graph graph;

  /** Per option, the branch of all its readers, or {@link #SHARED}. Any object names a branch. */
  private final Map<Node, Object> branches = new HashMap<>();

  /** The variants of a join have the same branches below them. */
  private record Fork(Object branch, int input) {}

  private Dominance(Graph graph) {
    this.graph = graph;
  }

  /** Returns a graph with fewer edges, and the same optimum for any objective and budget. */
  public static Graph apply(Graph graph) {
    return new Dominance(graph).apply();
  }

  private Graph apply() {
    List<Input> inputs = new ArrayList<>(graph.goals());
    inputs.forEach(goal -> assign(goal, goal));
    Map<Fork, Input> forks = new HashMap<>();
    for (Node node : Lists.reverse(Graph.producers(graph.arcs()))) {
      Object branch = node.cycle().isEmpty() ? requireNonNull(branches.get(node)) : SHARED;
      branches.put(node, branch);
      for (Input input : node.inputs) {
        inputs.add(input);
        if (branch == SHARED) {
          assign(input, input);
        } else if (node.inputs.size() == 1) {
          assign(input, branch);
        } else {
          assign(input, forks.computeIfAbsent(new Fork(branch, input.index), fork -> input));
        }
      }
    }
    return graph.withArcs(Maps.toMap(inputs, this::undominated));
  }

  private void assign(Input input, Object branch) {
    for (Arc arc : graph.arcs(input)) {
      branches.merge(arc.producer, branch, (one, other) -> one == other ? one : SHARED);
    }
  }

  private List<Arc> undominated(Input input) {
    List<Arc> kept = new ArrayList<>();
    for (Arc arc : graph.arcs(input)) {
      if (branches.get(arc.producer) == SHARED) {
        kept.add(arc);
      } else if (kept.stream().noneMatch(other -> dominates(other, arc))) {
        kept.removeIf(other -> dominates(arc, other));
        kept.add(arc);
      }
    }
    return kept;
  }

  private boolean dominates(Arc better, Arc worse) {
    Option own = better.producer.option;
    Option other = worse.producer.option;
    if (own.price().cost() + better.price.cost() > other.price().cost() + worse.price.cost()
        || own.price().bytes() > other.price().bytes()
        || own.inputs().size() != other.inputs().size()
        || better.retention != null
        || !better.errors.isAtMost(worse.errors)
        || branches.get(better.producer) == SHARED
        || branches.get(worse.producer) == SHARED) {
      return false;
    }
    for (Input input : worse.producer.inputs) {
      if (!offersAll(better.producer.inputs.get(input.index), input)) {
        return false;
      }
    }
    return own.contracts().equals(other.contracts());
  }

  /** Returns whether an input can read each producer of another as well. Both list them alike. */
  private boolean offersAll(Input better, Input worse) {
    Iterator<Arc> offered = graph.arcs(better).iterator();
    for (Arc arc : graph.arcs(worse)) {
      Arc same = Iterators.find(offered, other -> other.producer == arc.producer, null);
      if (same == null
          || same.price.cost() > arc.price.cost()
          || !same.errors.isAtMost(arc.errors)
          || !Objects.equals(same.retention, arc.retention)) {
        return false;
      }
    }
    return true;
  }
}
