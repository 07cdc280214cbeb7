package io.asap.milp;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apiguardian.api.API;

/**
 * Picks the cheapest valid selection with a mixed-integer program.
 *
 * <p>The problem is split into independent components and shrunk. Each component gets a greedy
 * selection and a lower bound, which {@link Annealing} tightens and which deletes what is too dear.
 * It goes to SCIP unless the two meet. Nothing is returned that has not passed the {@link Audit}.
 *
 * <p>The work is limited by the model's size and the solver's nodes, so the same problem gives the
 * same selection on a busy machine too; the time limit is a last resort. If any limit cuts the
 * search short, {@link Selection#gap} says how far from optimal it may be.
 */
@API(status = API.Status.STABLE)
public final class MilpSelector implements Selector {
  private static final Duration BASE_LIMIT = Duration.ofSeconds(60);
  private static final Duration LIMIT_PER_QUERY = Duration.ofMillis(100);

  private final Function<Problem, Duration> timeLimit;
  private final Set<Reduction> reductions;

  /** Creates a selector with a time limit of a minute, and a tenth of a second for each query. */
  public MilpSelector() {
    this.timeLimit =
        problem -> BASE_LIMIT.plus(LIMIT_PER_QUERY.multipliedBy(problem.goals().size()));
    this.reductions = EnumSet.allOf(Reduction.class);
  }

  /**
   * Creates a selector that stops improving a problem's selection after a time. Finding a first
   * valid one may take longer.
   */
  public MilpSelector(Duration timeLimit) {
    this(timeLimit, EnumSet.allOf(Reduction.class));
  }

  MilpSelector(Duration timeLimit, Set<Reduction> reductions) {
    checkArgument(!timeLimit.isNegative(), "a time limit cannot be negative");
    this.timeLimit = problem -> timeLimit;
    this.reductions = ImmutableSet.copyOf(reductions);
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public Selection select(Problem problem) {
    return search(problem).selection();
  }

  /**
   * Solves a problem as {@link #select} does, and says how.
   *
   * @throws InfeasibleException if no selection is valid
   */
  @API(status = API.Status.INTERNAL)
  public ModelReport describe(Problem problem) {
    return ModelReport.of(search(problem));
  }

  private Search search(Problem problem) {
    Deadline deadline = Deadline.after(timeLimit.apply(problem));
    Deadline first = Double.isFinite(problem.memoryBytes()) ? deadline.halfway() : deadline;
    Search search = Search.unbudgeted(problem, Objective.COST, reductions, first);
    Optional<Component> infeasible = search.infeasible();
    if (infeasible.isPresent()) {
      throw new Diagnosis(problem.options(), reductions).explain(search.goals(infeasible.get()));
    }
    return Audit.isWithin(search.solution().audit().bytes(), problem.memoryBytes())
        ? search
        : MemoryBudget.search(problem, search, reductions, deadline);
  }
}
