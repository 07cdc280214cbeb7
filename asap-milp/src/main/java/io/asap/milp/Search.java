package io.asap.milp;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** The searched components of one problem, and what they add up to. */
record Search(Problem problem, Objective objective, List<Component> components) {
  /** A component is presolved again if the bound leaves less than this share of its edges. */
  private static final double RESTART_BELOW = 0.8;

  /** Searches a problem's independent components in parallel, as if it had no memory budget. */
  static Search unbudgeted(
      Problem budgeted, Objective objective, Set<Reduction> reductions, Deadline deadline) {
    Problem problem = new Problem(budgeted.options(), budgeted.goals(), Double.POSITIVE_INFINITY);
    List<Component> components =
        inParallel(
                GraphBuilder.build(problem, objective).split(),
                graph -> start(problem, objective, graph, reductions, Optional.empty(), deadline))
            .stream()
            .flatMap(List::stream)
            .toList();
    Search search = new Search(problem, objective, components);
    if (search.infeasible().isEmpty()) {
      search.solve(deadline);
    }
    return search;
  }

  /** What the bound deletes can split a component, and each part's own gap then deletes more. */
  private static List<Component> start(
      Problem problem,
      Objective objective,
      Graph graph,
      Set<Reduction> reductions,
      Optional<Solution> known,
      Deadline deadline) {
    Reduction.presolve(graph, reductions, false);
    List<Component> components = new ArrayList<>();
    for (Graph part : graph.split()) {
      Component component = new Component(problem, objective, part, reductions);
      known.ifPresent(solution -> component.offer(solution.restrictedTo(problem, part.goals())));
      int edges = part.edgeCount();
      component.start();
      component.anneal(deadline);
      if (component.isWorthRetrying() && part.edgeCount() < RESTART_BELOW * edges) {
        components.addAll(start(problem, objective, part, reductions, component.best(), deadline));
      } else {
        components.add(component);
      }
    }
    return components;
  }

  /**
   * Small components go first, and only the last may use up the time, so a hard one starves none.
   */
  private void solve(Deadline deadline) {
    List<Component> open =
        components.stream()
            .filter(component -> !component.isFinished())
            .sorted(Comparator.comparingInt(component -> component.graph().edgeCount()))
            .toList();
    inParallel(
        open,
        component -> {
          component.solve(component == Iterables.getLast(open) ? deadline : deadline.halfway());
          return component;
        });
  }

  /** Starts the tasks in order. A pool of its own keeps long native calls off the common one. */
  private static <T, R> List<R> inParallel(List<T> items, Function<T, R> task) {
    if (items.size() <= 1) {
      return items.stream().map(task).toList();
    }
    ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    try {
      List<CompletableFuture<R>> results =
          items.stream()
              .map(item -> CompletableFuture.supplyAsync(() -> task.apply(item), pool))
              .toList();
      return results.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException failure) {
      Throwables.throwIfUnchecked(requireNonNull(failure.getCause()));
      throw failure;
    } finally {
      pool.shutdownNow();
    }
  }

  /** Returns a component that is proven to have no solution, if there is one. */
  Optional<Component> infeasible() {
    return components.stream()
        .filter(part -> part.isFinished() && part.best().isEmpty())
        .findFirst();
  }

  /**
   * Returns the best solution found.
   *
   * @throws InfeasibleException if the solver found none in time for some component
   */
  Solution solution() {
    return Solution.union(
        problem,
        components.stream().map(part -> part.best().orElseThrow(() -> timedOut(part))).toList());
  }

  private InfeasibleException timedOut(Component component) {
    return new InfeasibleException(
        "no valid plan for "
            + Diagnosis.name(goals(component))
            + " was found within the time limit; raise the limit or loosen the targets");
  }

  List<Problem.Goal> goals(Component component) {
    return component.graph().goals().stream().map(goal -> problem.goals().get(goal.index)).toList();
  }

  /** Returns by how much the solution may exceed the optimum. */
  double excess() {
    return components.stream().mapToDouble(Component::excess).sum();
  }

  Selection selection() {
    Solution solution = solution();
    double gap = excess() == 0 ? 0 : excess() / solution.value(objective);
    return new Selection(solution.producers(), List.copyOf(solution.answers().values()), gap);
  }
}
