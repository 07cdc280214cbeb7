package io.asap.milp;

import static java.util.Objects.requireNonNull;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Solution;
import io.asap.milp.presolve.Relaxation;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The search under a memory budget. Row M couples all queries, so it is relaxed into a price for
 * each byte, at which the components are independent again.
 *
 * <p>Often no price leads to a selection that fills the budget: a long chain is too large, and at a
 * higher price no chain pays at all. Branch and bound closes that gap.
 */
final class MemoryBudget {
  /** The gap to which the searches at each price are taken. */
  private static final double ROUGH = Component.GOOD_GAP / 10;

  private static final double SOLVER_TOLERANCE = 1e-7;

  /** With no more edges than this, the solver goes on to the optimum. */
  private static final int FEW_EDGES = 2_000;

  private static final int MAX_PRICES = 12;
  private static final int MAX_BRANCHINGS = 24;

  private final double budget;
  private final Effort effort;
  private final Component whole;
  private final Queue<Branch> open = new PriorityQueue<>(Comparator.comparingDouble(Branch::bound));

  /** The least bound of the branches that were given up. */
  private double abandoned = Double.POSITIVE_INFINITY;

  /** A part of the search space, with the two solutions that tie at its best price. */
  private record Branch(
      Graph graph, double bound, double bytePrice, Solution over, Solution within) {}

  private MemoryBudget(Graph graph, double budget, Effort effort) {
    this.budget = budget;
    this.effort = new Effort(ROUGH, effort.deadlineNanos());
    this.whole = new Component(graph, Objective.COST, budget);
  }

  /**
   * Searches for the cheapest solution within the budget.
   *
   * @throws InfeasibleException if there is none
   */
  static Search search(Problem problem, Graph graph, Effort effort) {
    Search frugal = Search.of(graph, Objective.MEMORY, effort);
    Solution smallest = frugal.solution();
    if ((smallest.price().bytes() - frugal.excess()) * (1 - SOLVER_TOLERANCE)
        > problem.memoryBytes()) {
      throw Diagnosis.tooSmall(problem, smallest, frugal.excess() == 0);
    }
    MemoryBudget search = new MemoryBudget(graph, problem.memoryBytes(), effort);
    Component whole = search.whole;
    whole.offer(smallest);
    double bytePrice = search.fits(smallest) ? search.branchAndBound(graph, smallest) : 0;
    if (!whole.isWithin(graph.arcs().size() > FEW_EDGES ? Component.GOOD_GAP : 0)) {
      whole.presolve(bytePrice, effort);
      whole.solve(effort);
    }
    if (whole.best().isEmpty()) {
      throw Diagnosis.tooSmall(problem, smallest, whole.isInfeasible() && frugal.excess() == 0);
    }
    return new Search(graph, List.of(whole));
  }

  /** Returns the best price of a byte for the whole graph. */
  private double branchAndBound(Graph graph, Solution smallest) {
    bound(graph, smallest, 0);
    double bytePrice = open.isEmpty() ? 0 : open.element().bytePrice;
    for (int count = 0; ; count++) {
      double least = open.isEmpty() ? abandoned : Math.min(abandoned, open.element().bound);
      whole.raiseBound(Math.min(least, whole.value()));
      if (open.isEmpty()
          || whole.isWithin(Component.GOOD_GAP)
          || count == MAX_BRANCHINGS
          || effort.remaining().isZero()) {
        return bytePrice;
      }
      branch(open.remove());
    }
  }

  /**
   * Takes the query whose memory differs most between the two solutions. First dives for a good
   * solution, with that query fixed as in the larger one. Then forces, and forbids, its topmost
   * edge that differs.
   */
  private void branch(Branch parent) {
    Solution large =
        parent.graph.goals().stream()
            .map(parent.over::restrictedTo)
            .filter(part -> !parent.within.arcs().entrySet().containsAll(part.arcs().entrySet()))
            .max(
                Comparator.comparingDouble(
                    part ->
                        part.price().bytes()
                            - parent.within.restrictedTo(part.goals().get(0)).price().bytes()))
            .orElseThrow();
    Graph fixed = parent.graph.where(arc -> large.arcs().getOrDefault(arc.input, arc) == arc);
    MemoryBudget dive = new MemoryBudget(fixed, budget, effort);
    dive.whole.offer(whole.best().orElseThrow());
    dive.explore(fixed, parent.bound);
    dive.whole.best().ifPresent(whole::offer);

    Arc arc =
        large.arcs().values().stream()
            .filter(each -> parent.within.arcs().get(each.input) != each)
            .findFirst()
            .orElseThrow();
    explore(parent.graph.where(each -> each == arc || each.input != arc.input), parent.bound);
    explore(parent.graph.where(each -> each != arc), parent.bound);
  }

  private void explore(Graph graph, double known) {
    Search frugal = Search.of(graph, Objective.MEMORY, effort);
    if (frugal.infeasible().isEmpty()) {
      Solution smallest = frugal.solution();
      if (fits(smallest)) {
        bound(graph, smallest, known);
      } else if (Audit.isWithin(smallest.price().bytes() - frugal.excess(), budget)) {
        abandoned = Math.min(abandoned, known);
      }
    }
  }

  /** Finds the price with the best bound, by Kelley's cutting planes, and opens a branch. */
  private void bound(Graph offered, Solution smallest, double known) {
    // Reduced-cost fixing on memory deletes the edges that no selection within the budget has.
    Relaxation memory = new Relaxation(offered, Objective.MEMORY);
    for (int size = Integer.MAX_VALUE; memory.size() < size; ) {
      size = memory.size();
      memory.ascendDearestFirst();
      memory.fix(budget);
    }
    Graph graph = memory.remainder();
    Solution within = smallest;
    Solution over = null;
    double bound = known;
    double bytePrice = 0;
    for (int round = 0; round < MAX_PRICES; round++) {
      Objective priced = new Objective(1, bytePrice);
      Search search = Search.of(graph, priced, effort);
      Solution found = search.solution();
      double value = priced.of(found.price());
      whole.offer(found);
      bound = Math.max(bound, value - search.excess() - bytePrice * budget * (1 + Audit.ROUNDING));
      boolean settled = over != null && priced.of(over.price()) - value <= ROUGH * whole.value();
      if (fits(found)) {
        within = found;
      } else {
        over = found;
      }
      if (over == null || bound >= whole.value() * (1 - ROUGH)) {
        abandoned = Math.min(abandoned, bound);
        return;
      } else if (settled) {
        break;
      }
      // The next price is that at which the last solution of each side tie.
      bytePrice =
          Math.max(0, within.price().cost() - over.price().cost())
              / (over.price().bytes() - within.price().bytes());
    }
    open.add(new Branch(graph, bound, bytePrice, requireNonNull(over), within));
  }

  private boolean fits(Solution solution) {
    return Audit.isWithin(solution.price().bytes(), budget);
  }
}
