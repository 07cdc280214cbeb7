package io.asap.milp.heuristic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Resource;
import io.asap.milp.graph.Solution;
import io.asap.milp.heuristic.PartialSolution.Pick;
import io.asap.milp.heuristic.PartialSolution.Running;
import io.asap.milp.lagrangian.AndOrDag;
import io.asap.milp.lagrangian.Relaxation;
import io.asap.milp.presolve.ErrorLimits;
import io.asap.selection.Audit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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
  private final PartialSolution partial;
  private Relaxation.@Nullable Guide guide;
  private int failures;

  /** Whether an option that others can read too is tried before any that they cannot. */
  private boolean sharesFirst;

  // Per vertex of the DAG that is being searched, its price and the version for which that holds.
  private final double[] prices;
  private final int[] pricedAt;

  private Greedy(Relaxation relaxation, Objective objective) {
    int size = 1 + relaxation.dags().stream().mapToInt(AndOrDag::root).max().orElse(0);
    this.relaxation = relaxation;
    this.partial = new PartialSolution(objective);
    this.prices = new double[size];
    this.pricedAt = new int[size];
  }

  public static Optional<Solution> solve(Relaxation relaxation, Objective objective) {
    return new Greedy(relaxation, objective).solve();
  }

  private Optional<Solution> solve() {
    Map<AndOrDag, Double> bounds = Maps.toMap(relaxation.dags(), relaxation::bound);
    List<AndOrDag> dearestFirst = new ArrayList<>(relaxation.dags());
    dearestFirst.sort(Comparator.comparingDouble(dag -> -requireNonNull(bounds.get(dag))));
    List<Pick> answers = new ArrayList<>();
    Relaxation.Guide shares = relaxation.new Guide();
    guide = shares;
    for (AndOrDag dag : dearestFirst) {
      Pick answer = answer(dag);
      if (answer == null) {
        return Optional.empty();
      }
      partial.add(answer);
      answers.add(answer);
      shares.pass(dag);
    }
    guide = null;
    Map<Input, Arc> chosen = new HashMap<>();
    boolean improved = true;
    for (int pass = 0; improved && pass < MAX_PASSES; pass++) {
      improved = improve(answers, new HashSet<>());
    }
    collect(answers, chosen);
    List<Input> goals = Lists.transform(relaxation.dags(), dag -> dag.goal);
    return Optional.of(Solution.of(List.copyOf(goals), input -> requireNonNull(chosen.get(input))));
  }

  /** One branch of a query may take for itself an option that a later one has no other way to. */
  private @Nullable Pick answer(AndOrDag dag) {
    failures = 0;
    Pick answer = choose(dag, dag.root(), ErrorLimits.ANY);
    if (answer == null) {
      failures = 0;
      sharesFirst = true;
      answer = choose(dag, dag.root(), ErrorLimits.ANY);
      sharesFirst = false;
    }
    return answer;
  }

  private static void collect(List<Pick> picks, Map<Input, Arc> chosen) {
    for (Pick pick : picks) {
      if (chosen.put(pick.arc().input, pick.arc()) == null) {
        collect(pick.producer().inputs, chosen);
      }
    }
  }

  /** Chooses some inputs again, and then those below them. Returns whether any has changed. */
  private boolean improve(List<Pick> picks, Set<Running> seen) {
    boolean improved = false;
    for (int at = 0; at < picks.size(); at++) {
      Pick old = picks.get(at);
      Node reader = old.arc().input.reader;
      // On a cycle, what already runs may be reading this very option.
      if (old.dag().childCount(old.vertex()) > 1 && (reader == null || reader.cycle().isEmpty())) {
        Optional<Pick> better = replace(old);
        picks.set(at, better.orElse(old));
        improved |= better.isPresent();
      }
      if (seen.add(picks.get(at).producer())) {
        improved |= improve(picks.get(at).producer().inputs, seen);
      }
    }
    return improved;
  }

  private Optional<Pick> replace(Pick old) {
    failures = 0;
    double saving = partial.remove(old);
    Pick other = choose(old.dag(), old.vertex(), old.dag().limits(old.vertex()));
    if (other != null
        && (old.arc().input.reader == null || other.errors().isAtMost(old.errors()))) {
      if (partial.add(other) < saving * (1 - Audit.ROUNDING)) {
        return Optional.of(other);
      }
      partial.remove(other);
    }
    partial.add(old);
    return Optional.empty();
  }

  /** Returns the cheapest valid edge of an OR vertex. The partial solution is left as it was. */
  private @Nullable Pick choose(AndOrDag dag, int vertex, ErrorLimits limits) {
    double[] ranks = new double[dag.childCount(vertex)];
    Arrays.setAll(ranks, index -> rank(dag, dag.child(vertex, index)));
    for (; failures < MAX_FAILURES; failures++) {
      int best = Doubles.indexOf(ranks, Doubles.min(ranks));
      if (ranks[best] == Double.POSITIVE_INFINITY) {
        break;
      }
      ranks[best] = Double.POSITIVE_INFINITY;
      int way = dag.child(vertex, best);
      Arc arc = (Arc) relaxation.resource(dag.use(way));
      Running producer = partial.running(arc.producer);
      int option = dag.child(way, 0);
      // Where the DAG was cut off, only what already runs can be read.
      if (producer == null && dag.childCount(option) == arc.producer.inputs.size()) {
        producer = start(dag, option, limits.below(arc, dag.limits(way).slots().size()));
      }
      if (producer != null && limits.fits(arc, producer.errors)) {
        return new Pick(arc, producer, dag, vertex);
      }
    }
    return null;
  }

  private double rank(AndOrDag dag, int way) {
    boolean comesLast =
        sharesFirst && ((Arc) relaxation.resource(dag.use(way))).producer.option.singleReader();
    return comesLast ? Math.max(price(dag, way), 1 / LAST) * LAST * LAST : price(dag, way);
  }

  /** Chooses the inputs of an option in turn, so that each can read what those before it run. */
  private @Nullable Running start(AndOrDag dag, int vertex, ErrorLimits limits) {
    List<Pick> inputs = new ArrayList<>();
    ErrorVector errors = ErrorVector.ZERO;
    while (inputs.size() < dag.childCount(vertex)) {
      Pick pick = choose(dag, dag.child(vertex, inputs.size()), limits.minus(errors));
      if (pick == null) {
        break;
      }
      partial.add(pick);
      inputs.add(pick);
      errors = errors.plus(pick.errors());
    }
    inputs.forEach(partial::remove);
    return inputs.size() < dag.childCount(vertex) ? null : new Running(inputs, errors);
  }

  /** Returns about what the cheapest tree from a vertex down adds to the partial solution. */
  private double price(AndOrDag dag, int vertex) {
    if (pricedAt[vertex] != partial.version) {
      pricedAt[vertex] = partial.version;
      prices[vertex] = reprice(dag, vertex);
    }
    return prices[vertex];
  }

  private double reprice(AndOrDag dag, int vertex) {
    int use = dag.use(vertex);
    double price = Double.POSITIVE_INFINITY;
    if (use != AndOrDag.OR) {
      Resource resource = relaxation.resource(use);
      price = guide == null ? relaxation.price(use) : guide.price(use);
      if (resource instanceof Node node) {
        Running running = partial.running(node);
        if (running != null) {
          boolean readable =
              !node.option.singleReader() && dag.limits(vertex).covers(running.errors);
          return readable ? 0 : Double.POSITIVE_INFINITY;
        }
      } else if (resource instanceof HeldData need) {
        if (need.millis() <= partial.heldMillis(need.holder())) {
          return 0;
        }
      } else if (guide != null && ((Arc) resource).producer.option.singleReader()) {
        price *= TIE_BREAK;
      }
    }
    for (int index = 0; index < dag.childCount(vertex); index++) {
      double child = price(dag, dag.child(vertex, index));
      price = use == AndOrDag.OR ? Math.min(price, child) : price + child;
    }
    return price;
  }
}
