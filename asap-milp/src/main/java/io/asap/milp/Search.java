package io.asap.milp;

import static java.util.Objects.requireNonNull;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Solution;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Selection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinTask;

/**
 * The searched components of one graph, and what they add up to.
 *
 * @param components just one if the memory budget couples them
 */
public record Search(Graph graph, List<Component> components) {
  /** Searches the independent components of a graph, with no memory budget. */
  static Search of(Graph graph, Objective objective, Effort effort) {
    List<Component> components =
        graph.components().stream()
            .map(part -> new Component(part, objective, Double.POSITIVE_INFINITY))
            .toList();
    // A few components take most of the time, and a parallel stream would not split them up.
    ForkJoinTask.invokeAll(
        components.stream().map(it -> ForkJoinTask.adapt(() -> it.presolve(0, effort))).toList());
    Search search = new Search(graph, components);
    if (search.infeasible().isEmpty()) {
      // Small ones go first, so that a hard one cannot use up their time.
      components.stream()
          .sorted(Comparator.comparingInt(Component::size))
          .forEach(component -> component.solve(effort));
    }
    return search;
  }

  /** Returns a component that is proven to have no solution, if there is one. */
  Optional<Component> infeasible() {
    return components.stream().filter(Component::isInfeasible).findFirst();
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
            + Diagnosis.name(component.goals())
            + " was found within the time limit; raise the limit or loosen the targets");
  }

  /** Returns by how much the solution may exceed the optimum. */
  double excess() {
    return components.stream().mapToDouble(Component::excess).sum();
  }

  public Selection selection() {
    Solution solution = solution();
    return solution.selection(excess() == 0 ? 0 : excess() / solution.price().cost());
  }
}
