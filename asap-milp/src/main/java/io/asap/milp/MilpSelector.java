package io.asap.milp;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import java.time.Duration;
import java.util.Optional;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Picks the cheapest valid selection with a mixed-integer program.
 *
 * <ol>
 *   <li>The problem is split into components that share nothing.
 *   <li>The presolve finds a Lagrangian bound and a greedy solution for each, and deletes the edges
 *       that no cheaper solution can have.
 *   <li>Unless the two meet, SCIP solves the formulation of what is left: to optimality if that is
 *       small, and else to a gap of 1%.
 * </ol>
 *
 * <p>The work is limited by counts, so the same problem gives the same selection on a busy machine
 * too; the time limit is a last resort. {@link Selection#gap} says how far from optimal it may be.
 */
@API(status = API.Status.STABLE)
public final class MilpSelector implements Selector {
  private static final Duration BASE_LIMIT = Duration.ofSeconds(60);
  private static final Duration LIMIT_PER_QUERY = Duration.ofMillis(100);

  private final @Nullable Duration timeLimit;

  /** Creates a selector with a time limit of a minute, and a tenth of a second for each query. */
  public MilpSelector() {
    this.timeLimit = null;
  }

  /**
   * Creates a selector that stops improving a problem's selection after a time. Finding a first
   * valid one may take longer.
   */
  public MilpSelector(Duration timeLimit) {
    checkArgument(!timeLimit.isNegative(), "a time limit cannot be negative");
    this.timeLimit = timeLimit;
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public Selection select(Problem problem) {
    return search(problem).selection();
  }

  /**
   * Solves a problem as {@link #select} does, and returns how.
   *
   * @throws InfeasibleException if no selection is valid
   */
  @API(status = API.Status.INTERNAL)
  public Search search(Problem problem) {
    Duration usual = BASE_LIMIT.plus(LIMIT_PER_QUERY.multipliedBy(problem.goals().size()));
    Effort effort = Effort.lasting(timeLimit == null ? usual : timeLimit);
    Graph graph = Graph.of(problem.options(), problem.goals());
    Search search = Search.of(graph, Objective.COST, effort);
    Optional<Component> infeasible = search.infeasible();
    if (infeasible.isPresent()) {
      throw new Diagnosis(problem.options()).explain(infeasible.get().goals());
    }
    return problem.memoryBytes() == Double.POSITIVE_INFINITY
            || Audit.isWithin(search.solution().price().bytes(), problem.memoryBytes())
        ? search
        : MemoryBudget.search(problem, graph, effort);
  }
}
