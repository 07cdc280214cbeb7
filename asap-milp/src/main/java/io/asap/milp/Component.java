package io.asap.milp;

import com.google.common.collect.Comparators;
import io.asap.milp.formulation.Formulation;
import io.asap.milp.formulation.Program;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Solution;
import io.asap.milp.presolve.Greedy;
import io.asap.milp.presolve.Relaxation;
import io.asap.milp.presolve.SmoothedAscent;
import io.asap.selection.Audit;
import io.asap.selection.Problem.Goal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The search for the best solution of queries that are coupled: the presolve, and then SCIP. */
public final class Component {
  /** A gap that is good enough, unless what is left of the model is small. */
  static final double GOOD_GAP = 0.01;

  /** A model whose DAGs have this many ways at most is small, and is solved to optimality. */
  private static final int SMALL = 25_000;

  /** Past this many, even the presolve takes seconds for each round, and stops at a good gap. */
  private static final int HUGE = 1_000_000;

  /** The solver's branch-and-bound nodes, times the model's size. Unlike time, this repeats. */
  private static final long MAX_WORK = 2_000_000;

  /** With nothing valid to fall back on, the solver gets this long even past the time limit. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** An optimum this far below the cost that scaled the model is confirmed at its own scale. */
  private static final double RESCALE_BELOW = 1e-2;

  // The temperature of the smoothing, as a share of the excess: the first, for one query, and that
  // below which no more is gained. It falls by a factor between two rounds.
  private static final double HOT = 0.4;
  private static final double FROZEN = 2e-4;
  private static final double COOLING = 12;

  private final Objective objective;
  private final double memoryBytes;
  private final Graph graph;

  /** What the presolve has left; null once the bound has been met. */
  private @Nullable Relaxation relaxation;

  private @Nullable Solution best;
  private double bound;
  private boolean usedSolver;

  Component(Graph graph, Objective objective, double memoryBytes) {
    this.graph = graph;
    this.objective = objective;
    this.memoryBytes = memoryBytes;
  }

  public Graph graph() {
    return graph;
  }

  /** Returns what the presolve has left of the graph. */
  public Graph remainder() {
    return relaxation != null
        ? relaxation.remainder()
        : graph.where(arc -> best == null || best.arcs().get(arc.input) == arc);
  }

  public List<Goal> goals() {
    return graph.problem(memoryBytes).goals();
  }

  Optional<Solution> best() {
    return Optional.ofNullable(best);
  }

  public boolean usedSolver() {
    return usedSolver;
  }

  boolean isInfeasible() {
    return bound == Double.POSITIVE_INFINITY;
  }

  /** Returns by how much the best solution may exceed the optimum. */
  public double excess() {
    return best == null || Audit.isWithin(value(), bound) ? 0 : value() - bound;
  }

  /** At a gap of 0, returns whether the best solution is proven optimal, or proven not to exist. */
  boolean isWithin(double gap) {
    return isInfeasible() || (best != null && excess() <= gap * value());
  }

  int size() {
    return relaxation == null ? 0 : relaxation.size();
  }

  public double value() {
    return best == null ? Double.POSITIVE_INFINITY : objective.of(best.price());
  }

  /** Keeps a valid solution if it fits into memory and is the best so far. */
  void offer(Solution solution) {
    if (Audit.isWithin(solution.price().bytes(), memoryBytes)
        && objective.of(solution.price()) < value()) {
      best = solution;
    }
  }

  void raiseBound(double value) {
    bound = Math.max(bound, value);
  }

  /**
   * Raises the bound, improves the solution and deletes what is too dear, in rounds, until the two
   * meet or stop moving. A memory budget enters the bound as a price for each byte.
   */
  void presolve(double bytePrice, Effort effort) {
    Objective priced = new Objective(objective.perCost(), objective.perByte() + bytePrice);
    double refund = bytePrice == 0 ? 0 : bytePrice * memoryBytes * (1 + Audit.ROUNDING);
    Relaxation dual = new Relaxation(graph, priced);
    dual.ascend();
    raiseBound(dual.bound() - refund);
    double temperature = 0;
    while (!isWithin(0)) {
      Greedy.solve(dual).ifPresent(this::offer);
      if (best == null || isWithin(dual.size() > HUGE ? GOOD_GAP : effort.gap())) {
        break;
      }
      dual.fix(value() + refund);
      temperature =
          temperature == 0 ? HOT * excess() / Math.sqrt(graph.goals().size()) : temperature;
      if (temperature <= FROZEN * excess() || effort.remaining().isZero()) {
        break;
      }
      new SmoothedAscent(dual).cool(temperature, temperature / COOLING);
      raiseBound(dual.bound() - refund);
      temperature /= COOLING;
    }
    relaxation = isWithin(0) ? null : dual;
  }

  /** Runs SCIP, unless the solution is good and the model large, until one passes the audit. */
  void solve(Effort effort) {
    double gap = size() > SMALL ? GOOD_GAP : 0;
    if (isWithin(gap) || (best != null && (effort.gap() > 0 || effort.remaining().isZero()))) {
      return;
    }
    usedSolver = true;
    relaxation = relaxation == null ? new Relaxation(graph, objective) : relaxation;
    Formulation model = new Formulation(relaxation, memoryBytes);
    Effort grace = Effort.lasting(Comparators.max(GRACE, effort.remaining()));
    for (boolean again = true; again; ) {
      Duration limit = (best == null ? grace : effort).remaining();
      again = !limit.isZero() && solve(model, gap, limit);
    }
  }

  /** Returns whether another run could do better. */
  private boolean solve(Formulation model, double gap, Duration limit) {
    double most = best == null ? model.program().most(objective) : value();
    double reference = most > 0 ? most : 1;
    long nodes = best == null ? Long.MAX_VALUE : Math.max(1, MAX_WORK / size());
    Program.Result result = model.program().minimise(objective, reference, gap, nodes, limit);
    if (result.values().isEmpty()) {
      raiseBound(result.finished() && best == null ? Double.POSITIVE_INFINITY : 0);
      return false;
    }
    Solution found = model.solution(result.values());
    if (!isValid(found)) {
      // The edges of one query that are invalid on their own are a far stronger cut than all.
      model.cutOff(
          graph.goals().stream()
              .map(found::restrictedTo)
              .filter(part -> !isValid(part))
              .findFirst()
              .orElse(found));
      return true;
    }
    offer(found);
    if (value() > 0 && value() < reference * RESCALE_BELOW) {
      return true;
    }
    raiseBound(result.finished() && gap == 0 ? value() : result.bound());
    return false;
  }

  /** The solver's tolerances can let an invalid solution through. */
  private boolean isValid(Solution solution) {
    return Audit.passes(
        graph.withGoals(solution.goals()).problem(memoryBytes), solution.selection(0));
  }
}
