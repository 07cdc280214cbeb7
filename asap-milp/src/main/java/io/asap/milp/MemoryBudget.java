package io.asap.milp;

import static java.util.stream.Collectors.joining;

import io.asap.selection.Audit;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The search under a memory budget that the cheapest selection exceeds, which couples all queries.
 */
final class MemoryBudget {
  /** How often the range of prices for a byte is halved. */
  private static final int BISECTIONS = 10;

  /** That range, in powers of ten to each side of the cheapest selection's cost per byte. */
  private static final double DECADES = 6;

  private static final int NAMED = 3;

  private MemoryBudget() {}

  /**
   * Searches for the cheapest solution within the budget.
   *
   * @param unbudgeted the search that ignored the budget
   * @throws InfeasibleException if there is none
   */
  static Search search(
      Problem problem, Search unbudgeted, Set<Reduction> reductions, Deadline deadline) {
    Search frugal = Search.unbudgeted(problem, Objective.MEMORY, reductions, deadline.halfway());
    Solution smallest = frugal.solution();
    double leastBytes = smallest.audit().bytes() - frugal.excess();
    if (!Audit.isWithin(leastBytes, problem.memoryBytes())) {
      throw tooSmall(problem, smallest, frugal.excess() == 0);
    }
    Graph graph = GraphBuilder.build(problem, Objective.COST);
    Reduction.presolve(graph, reductions, true);
    Component whole = new Component(problem, Objective.COST, graph, reductions);
    if (Audit.isWithin(smallest.audit().bytes(), problem.memoryBytes())) {
      whole.offer(smallest);
    }
    Audit cheapest = unbudgeted.solution().audit();
    whole.raiseBound(cheapest.cost() - unbudgeted.excess());
    whole.start();
    priceMemory(whole, cheapest.cost() / cheapest.bytes(), deadline);
    whole.solve(deadline);
    if (whole.best().isEmpty()) {
      throw tooSmall(problem, smallest, false);
    }
    return new Search(problem, Objective.COST, List.of(whole));
  }

  /** Looks for the lowest price of a byte at which the greedy selection fits. */
  private static void priceMemory(Component whole, double costPerByte, Deadline deadline) {
    double low = -DECADES;
    double high = DECADES;
    for (int step = 0; step < BISECTIONS && !whole.isFinished() && !deadline.hasPassed(); step++) {
      double middle = (low + high) / 2;
      if (whole.priceMemory(costPerByte * Math.pow(10, middle))) {
        high = middle;
      } else {
        low = middle;
      }
    }
  }

  private static InfeasibleException tooSmall(Problem problem, Solution smallest, boolean proven) {
    Audit audit = smallest.audit();
    String parts =
        audit.entries().keySet().stream()
            .filter(option -> audit.price(option).bytes() > 0)
            .sorted(Comparator.comparingDouble(option -> -audit.price(option).bytes()))
            .limit(NAMED)
            .map(option -> describe(problem, smallest, option))
            .collect(joining("; "));
    return new InfeasibleException(
        ("the memory budget of %s is too small: %s %s. The largest parts are: %s. Raise the budget,"
                + " or shorten or loosen those queries")
            .formatted(
                size(Math.rint(problem.memoryBytes() + problem.fixed().bytes())),
                proven ? "any plan needs at least" : "the smallest plan found needs",
                size(audit.bytes() + problem.fixed().bytes()),
                parts));
  }

  private static String describe(Problem problem, Solution solution, int option) {
    List<Problem.Goal> readers =
        solution.answers().entrySet().stream()
            .filter(answer -> solution.readBy(List.of(answer.getValue())).containsKey(option))
            .map(answer -> problem.goals().get(answer.getKey()))
            .toList();
    return "%s (%s) for %s"
        .formatted(
            problem.options().get(option).label(),
            size(solution.audit().price(option).bytes()),
            Diagnosis.name(readers));
  }

  /** Rounds up, so that a budget set to a size in the message is enough. */
  private static String size(double bytes) {
    return String.format(Locale.ROOT, "%,.0f bytes", Math.ceil(bytes));
  }
}
