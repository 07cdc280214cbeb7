package io.asap.milp.presolve;

import static io.asap.milp.presolve.AndOrDag.NONE;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Doubles;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Resource;
import io.asap.milp.graph.Solution;
import io.asap.selection.Audit;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Lagrangian heuristic with local search. Each query in turn takes the tree that its multipliers
 * point to. Then every input is chosen again against all the others, while that saves anything. It
 * can miss a solution that exists, and it ignores the memory budget.
 */
public final class Greedy {
  private static final int MAX_PASSES = 4;

  /** How many edges one search may try in vain, since backtracking can take exponential time. */
  private static final int MAX_FAILURES = 1_000;

  /**
   * The bound lets two readers pay for a single-reader option twice, which can tie with sharing
   * another. Only the latter is a selection, so the former looks this much dearer.
   */
  private static final double TIE_BREAK = 1.001;

  /** A factor that outweighs any difference in price. */
  private static final double LAST = 1e50;

  private final Relaxation relaxation;

  // The partial solution: what runs, and how many need each option and each piece of held data.
  private final Map<Node, Running> running = new HashMap<>();
  private final Object2IntOpenHashMap<Resource> users = new Object2IntOpenHashMap<>();

  /** Goes up with every change of the partial solution. */
  private int version = 1;

  /** Per vertex of the DAG that is being searched, the version for which its price holds. */
  private final int[] pricedAt;

  /**
   * Per resource, what a query pays besides its multiplier: the slack, and the multipliers of the
   * queries before it. That leads to what pays only when many read it. Null in the local search.
   */
  private double @Nullable [] unpaid;

  /** Whether an option that others can read too is tried before any that they cannot. */
  private boolean sharesFirst;

  private int failures;

  /** An option with an edge for each input. Replacing one of those never raises its errors. */
  private record Running(List<Pick> inputs, ErrorVector errors) {}

  /** An edge, with the vertex at which it was chosen. */
  private record Pick(Arc arc, Running producer, AndOrDag dag, int vertex) {
    ErrorVector errors() {
      return arc.propagate(producer.errors);
    }
  }

  private Greedy(Relaxation relaxation) {
    this.relaxation = relaxation;
    this.pricedAt = new int[1 + relaxation.dags.stream().mapToInt(dag -> dag.root).max().orElse(0)];
  }

  public static Optional<Solution> solve(Relaxation relaxation) {
    return new Greedy(relaxation).solve();
  }

  private Optional<Solution> solve() {
    List<Pick> answers = new ArrayList<>();
    double[] left = relaxation.slacks.clone();
    unpaid = left;
    for (AndOrDag dag : relaxation.dearestFirst(relaxation.multipliers)) {
      // One branch of a query may take for itself an option that a later one has no other way to.
      Pick answer = search(dag, dag.root, false);
      answer = answer == null ? search(dag, dag.root, true) : answer;
      if (answer == null) {
        return Optional.empty();
      }
      add(answer);
      answers.add(answer);
      for (int use : dag.ownUses) {
        left[relaxation.resourceOfUse[use]] += relaxation.multipliers[use];
      }
    }
    unpaid = null;
    boolean improved = true;
    for (int pass = 0; improved && pass < MAX_PASSES; pass++) {
      improved = improve(answers, new HashSet<>());
    }
    Map<Input, Arc> chosen = new HashMap<>();
    running.values().forEach(option -> answers.addAll(option.inputs));
    answers.forEach(pick -> chosen.put(pick.arc.input, pick.arc));
    return Optional.of(
        Solution.of(relaxation.graph.goals(), input -> requireNonNull(chosen.get(input))));
  }

  /** Chooses some inputs again, and then those below them. Returns whether any has changed. */
  private boolean improve(List<Pick> picks, Set<Node> seen) {
    boolean improved = false;
    for (int at = 0; at < picks.size(); at++) {
      Pick old = picks.get(at);
      Node reader = old.arc.input.reader;
      // On a cycle, what already runs may be reading this very option.
      if (old.dag.ends[old.vertex] - old.dag.ends[old.vertex - 1] > 1
          && (reader == null || reader.cycle.isEmpty())) {
        Optional<Pick> better = replace(old);
        picks.set(at, better.orElse(old));
        improved |= better.isPresent();
      }
      if (seen.add(picks.get(at).arc.producer)) {
        improved |= improve(picks.get(at).producer.inputs, seen);
      }
    }
    return improved;
  }

  private Optional<Pick> replace(Pick old) {
    double saving = remove(old);
    Pick other = search(old.dag, old.vertex, false);
    if (other != null && other.errors().isAtMost(old.errors())) {
      if (add(other) < saving * (1 - Audit.ROUNDING)) {
        return Optional.of(other);
      }
      remove(other);
    }
    add(old);
    return Optional.empty();
  }

  private @Nullable Pick search(AndOrDag dag, int vertex, boolean sharesFirst) {
    this.sharesFirst = sharesFirst;
    failures = 0;
    return choose(dag, vertex, dag.budgets.get(vertex));
  }

  /** Returns the cheapest valid edge into an input. The partial solution is left as it was. */
  private @Nullable Pick choose(AndOrDag dag, int vertex, ErrorVector budget) {
    int first = dag.ends[vertex - 1];
    double[] ranks = new double[dag.ends[vertex] - first];
    Arrays.setAll(ranks, index -> rank(dag, first + index));
    for (; ranks.length > 0 && failures < MAX_FAILURES; failures++) {
      int best = Doubles.indexOf(ranks, Doubles.min(ranks));
      if (ranks[best] == Double.POSITIVE_INFINITY) {
        break;
      }
      ranks[best] = Double.POSITIVE_INFINITY;
      Arc arc = (Arc) requireNonNull(dag.resources[first + best]);
      Running producer = running.get(arc.producer);
      if (producer == null) {
        ErrorVector left = relaxation.errors.left(arc, budget);
        producer = start(arc.producer, dag, dag.lefts[first + best], left);
      }
      if (producer != null && arc.admits(producer.errors, budget)) {
        return new Pick(arc, producer, dag, vertex);
      }
    }
    return null;
  }

  private double rank(AndOrDag dag, int way) {
    boolean comesLast =
        sharesFirst && dag.resources[way] instanceof Arc arc && arc.producer.option.singleReader();
    double price = priceOfWay(dag, way, ErrorVector.ZERO);
    return comesLast ? Math.max(price, 1 / LAST) * LAST * LAST : price;
  }

  /** Chooses the inputs of an option in turn, so that each can read what those before it run. */
  private @Nullable Running start(Node node, AndOrDag dag, int vertex, ErrorVector budget) {
    List<Pick> inputs = new ArrayList<>();
    ErrorVector errors = ErrorVector.ZERO;
    for (int rest = vertex; rest != NONE; rest = dag.rights[dag.ends[rest - 1]]) {
      int input = dag.lefts[dag.ends[rest - 1]];
      Pick pick = input == NONE ? null : choose(dag, input, budget.minus(errors));
      if (pick == null) {
        break;
      }
      add(pick);
      inputs.add(pick);
      errors = errors.plus(pick.errors());
    }
    inputs.forEach(this::remove);
    // Where the DAG was cut off, an option has no inputs, and can be read only if it already runs.
    return inputs.size() < node.inputs.size() ? null : new Running(inputs, errors);
  }

  /** Returns about what the cheapest tree from a vertex down adds to the partial solution. */
  private double price(AndOrDag dag, int vertex) {
    if (vertex != NONE && pricedAt[vertex] != version) {
      double least = Double.POSITIVE_INFINITY;
      for (int way = dag.ends[vertex - 1]; way < dag.ends[vertex]; way++) {
        least = Math.min(least, priceOfWay(dag, way, dag.budgets.get(vertex)));
      }
      pricedAt[vertex] = version;
      dag.prices[vertex] = least;
    }
    return dag.prices[vertex];
  }

  private double priceOfWay(AndOrDag dag, int way, ErrorVector budget) {
    int use = dag.uses[way];
    int number = relaxation.resourceOfUse[use];
    double price =
        unpaid == null ? relaxation.prices[number] : relaxation.multipliers[use] + unpaid[number];
    Resource resource = dag.resources[way];
    if (resource instanceof Arc arc) {
      price *= unpaid != null && arc.producer.option.singleReader() ? TIE_BREAK : 1;
    } else if (users.getInt(resource) > 0) {
      return resource instanceof Node node && !isReadable(node, budget)
          ? Double.POSITIVE_INFINITY
          : 0;
    }
    return price + price(dag, dag.lefts[way]) + price(dag, dag.rights[way]);
  }

  private boolean isReadable(Node node, ErrorVector budget) {
    return !node.option.singleReader() && requireNonNull(running.get(node)).errors.isAtMost(budget);
  }

  /** Adds an edge with all that it lacks below, and returns what that costs. */
  private double add(Pick pick) {
    return change(pick, 1);
  }

  /** Takes away an edge with all that only it reads, and returns what that saves. */
  private double remove(Pick pick) {
    return change(pick, -1);
  }

  private double change(Pick pick, int by) {
    version++;
    Objective objective = relaxation.objective;
    Arc arc = pick.arc;
    double cost = objective.of(arc.price);
    for (HeldData need = arc.retention; need != null && flips(need, by); need = need.shorter) {
      cost += objective.of(need.price);
    }
    if (flips(arc.producer, by)) {
      running.compute(arc.producer, (node, old) -> by > 0 ? pick.producer : null);
      cost += objective.of(arc.producer.price);
      for (Pick input : pick.producer.inputs) {
        cost += change(input, by);
      }
    }
    return cost;
  }

  /** Counts a user in or out, and returns whether it was the first or the last. */
  private boolean flips(Resource resource, int by) {
    return users.addTo(resource, by) == (by > 0 ? 0 : 1);
  }
}
