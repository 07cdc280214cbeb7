package io.asap.milp;

import static java.util.Objects.requireNonNull;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Solution;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Selection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The searched components of one graph, and what they add up to. */
record Search(Graph graph, List<Component> components) {
  /** A component is split and presolved again if less than this share of its edges is left. */
  private static final double RESTART_BELOW = 0.8;

  /** Searches the independent components of a graph, with no memory budget. */
  static Search of(Graph graph, Objective objective, Effort effort) {
    Search search = new Search(graph, presolve(graph, objective, Optional.empty(), effort));
    if (search.infeasible().isEmpty()) {
      // Small ones go first, so that a hard one cannot use up their time.
      search.components.stream()
          .sorted(Comparator.comparingInt(Component::size))
          .forEach(component -> component.solve(effort));
    }
    return search;
  }

  /** What is deleted can split a component, and each part's own gap then deletes more. */
  private static List<Component> presolve(
      Graph graph, Objective objective, Optional<Solution> known, Effort effort) {
    return graph.components().parallelStream()
        .flatMap(
            part -> {
              Component component = new Component(part, objective, Double.POSITIVE_INFINITY);
              known.ifPresent(solution -> component.offer(solution.restrictedTo(part.goals())));
              component.presolve(0, effort);
              boolean restarts =
                  !component.isWithin(effort.gap())
                      && !effort.remaining().isZero()
                      && component.graph().arcs().size() < RESTART_BELOW * part.arcs().size();
              return restarts
                  ? presolve(component.graph(), objective, component.best(), effort).stream()
                  : Stream.of(component);
            })
        .toList();
  }

  /** Returns the queries of a component that is proven to have no solution, if there is one. */
  Optional<List<Goal>> infeasible() {
    return components.stream().filter(Component::isInfeasible).findFirst().map(Search::goals);
  }

  static List<Goal> goals(Component component) {
    return component.graph().problem(Double.POSITIVE_INFINITY).goals();
  }

  /**
   * Returns the best solution found.
   *
   * @throws InfeasibleException if the solver found none in time for some component
   */
  Solution solution() {
    Map<Input, Arc> arcs = new HashMap<>();
    for (Component component : components) {
      arcs.putAll(component.best().orElseThrow(() -> timedOut(component)).arcs());
    }
    return Solution.of(graph.goals(), input -> requireNonNull(arcs.get(input)));
  }

  private static InfeasibleException timedOut(Component component) {
    return new InfeasibleException(
        "no valid plan for "
            + Diagnosis.name(goals(component))
            + " was found within the time limit; raise the limit or loosen the targets");
  }

  /** Returns by how much the solution may exceed the optimum. */
  double excess() {
    return components.stream().mapToDouble(Component::excess).sum();
  }

  Selection selection() {
    Solution solution = solution();
    return solution.selection(excess() == 0 ? 0 : excess() / solution.price().cost());
  }
}
