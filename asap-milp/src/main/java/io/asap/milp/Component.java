package io.asap.milp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.asap.milp.ModelReport.Method;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The search for the best solution of one presolved graph. */
final class Component {
  /** With nothing valid to fall back on, the solver gets this long even past the time limit. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** An optimum this far below the cost that scaled the model is confirmed at its own scale. */
  private static final double RESCALE_BELOW = 1e-2;

  /** The first temperature, as a share of the excess, for one query. More start cooler. */
  private static final double HOT = 0.4;

  /** At a temperature below this share of the excess, annealing has no more to gain. */
  private static final double FROZEN = 2e-4;

  /** By how much the temperature falls between two prunings. */
  private static final double COOLING = 12;

  /** The sweeps that such a fall takes. */
  private static final int SWEEPS = 40;

  /** The same in a second try, for shares that froze too soon. */
  private static final int SLOW_SWEEPS = 120;

  /** With more steps left than this after annealing, another try takes long and gains little. */
  private static final int MAX_RETRIED_STEPS = 160_000;

  /** The most steps in a model that is given to the solver to improve a valid solution. */
  private static final int MAX_STEPS = 40_000;

  /** The nodes that the solver may branch to, times the model's steps. Unlike time, it repeats. */
  private static final long MAX_WORK = 2_000_000;

  private final Problem problem;
  private final Objective objective;
  private final Graph graph;
  private final CostSharing sharing;
  private final boolean bounding;
  private @Nullable Solution best;
  private @Nullable Formulation formulation;
  private double bound;
  private Method method = Method.GREEDY;

  /** Whether {@code best} is proven optimal, or proven not to exist. */
  private boolean finished;

  Component(Problem problem, Objective objective, Graph graph, Set<Reduction> reductions) {
    this.bounding = reductions.contains(Reduction.BOUND);
    this.problem = problem;
    this.objective = objective;
    this.graph = graph;
    this.sharing = new CostSharing(graph);
  }

  Graph graph() {
    return graph;
  }

  Optional<Solution> best() {
    return Optional.ofNullable(best);
  }

  boolean isFinished() {
    return finished;
  }

  Method method() {
    return method;
  }

  /** Returns by how much the best solution may exceed the optimum. */
  double excess() {
    return finished || best == null ? 0 : Math.max(0, best.value(objective) - bound);
  }

  Formulation formulation() {
    if (formulation == null) {
      formulation = new Formulation(graph, sharing.queries(), problem.memoryBytes());
    }
    return formulation;
  }

  /** Keeps a solution if it is the best so far. */
  void offer(Solution solution) {
    if (best == null || solution.value(objective) < best.value(objective)) {
      best = solution;
    }
  }

  /** Offers the solution made of these edges, and returns whether it is valid. */
  boolean offer(Set<Edge> edges) {
    Optional<Solution> solution = Solution.of(problem, edges);
    solution.ifPresent(this::offer);
    return solution.isPresent();
  }

  void raiseBound(double value) {
    bound = Math.max(bound, value);
  }

  /** Finds a first lower bound and a greedy solution. */
  void start() {
    raiseBound(sharing.ascend());
    if (bound == Double.POSITIVE_INFINITY) {
      finished = true;
      return;
    }
    if (!meetsBound()) {
      new Greedy(graph, 0).byShare(sharing).ifPresent(this::offer);
    }
    if (best == null || (!meetsBound() && sharing.size() <= MAX_STEPS)) {
      new Greedy(graph, 0).byAddedCost().ifPresent(this::offer);
    }
    prune();
  }

  /** Tightens the bound and the solution in turn, until they meet or stop moving. */
  void anneal(Deadline deadline) {
    if (bounding) {
      cool(SWEEPS, deadline);
      if (isWorthRetrying()) {
        cool(SLOW_SWEEPS, deadline);
      }
    }
  }

  boolean isWorthRetrying() {
    return !finished && sharing.size() <= MAX_RETRIED_STEPS;
  }

  private void cool(int sweeps, Deadline deadline) {
    double temperature = HOT * excess() / Math.sqrt(graph.goals().size());
    while (excess() > 0 && temperature > FROZEN * excess() && !deadline.hasPassed()) {
      raiseBound(sharing.anneal(temperature, temperature / COOLING, sweeps));
      temperature /= COOLING;
      if (!meetsBound()) {
        new Greedy(graph, 0).byShare(sharing).ifPresent(this::offer);
      }
      prune();
    }
  }

  /** Ends the search if the solution meets the bound, and else deletes what is too dear. */
  private void prune() {
    if (!bounding || best == null) {
      return;
    }
    if (meetsBound()) {
      finished = true;
      method = Method.BOUND;
    } else {
      sharing.prune(best.value(objective));
    }
  }

  /**
   * Bounds and prunes with the memory budget turned into a price per byte, and returns whether the
   * greedy selection at that price fits.
   */
  boolean priceMemory(double bytePrice) {
    double allowed = bytePrice * problem.memoryBytes();
    sharing.restart(bytePrice);
    raiseBound(sharing.ascend() * (1 - Audit.ROUNDING) - allowed);
    boolean fits = new Greedy(graph, bytePrice).byShare(sharing).map(this::offer).orElse(false);
    if (bounding && best != null) {
      sharing.prune(best.value(objective) + allowed);
    }
    return fits;
  }

  private boolean meetsBound() {
    return best != null && Audit.isWithin(best.value(objective), bound);
  }

  /** Runs the solver until it has proven an optimum that passes the audit, or time is up. */
  void solve(Deadline deadline) {
    Deadline grace = Deadline.after(Comparators.max(GRACE, deadline.remaining()));
    boolean again = !finished && (best == null || sharing.size() <= MAX_STEPS);
    while (again) {
      Duration limit = (best == null ? grace : deadline).remaining();
      again = !limit.isZero() && solveOnce(limit);
    }
  }

  /** Returns whether another run could do better. */
  private boolean solveOnce(Duration limit) {
    Formulation model = formulation();
    double reference = reference(model);
    long nodes = best == null ? Long.MAX_VALUE : MAX_WORK / Math.max(1, sharing.size());
    Scip.Result result = Scip.minimise(model.program(), model.cost(), reference, nodes, limit);
    method = Method.SOLVER;
    if (result.values().isEmpty()) {
      finished = result.finished() && best == null;
      return false;
    }
    Set<Edge> edges = model.chosenEdges(graph.goals(), result.values());
    if (!offer(edges)) {
      model.cutOff(culprit(model, result.values()).orElse(edges));
      return true;
    }
    double value = requireNonNull(best).value(objective);
    if (value > 0 && value < reference * RESCALE_BELOW) {
      return true;
    }
    raiseBound(result.bound());
    finished = result.finished();
    return false;
  }

  /** Returns a positive cost that the optimum does not exceed. */
  private double reference(Formulation model) {
    double cost =
        best != null
            ? best.value(objective)
            : model.cost().coefficients().values().stream().mapToDouble(price -> price).sum();
    return cost > 0 ? cost : 1;
  }

  /** Returns the edges of one query that are invalid on their own: a far stronger cut than all. */
  private Optional<Set<Edge>> culprit(Formulation model, List<Double> values) {
    return graph.goals().stream()
        .map(goal -> model.chosenEdges(List.of(goal), values))
        .filter(edges -> Solution.of(problem, edges).isEmpty())
        .findFirst();
  }
}
