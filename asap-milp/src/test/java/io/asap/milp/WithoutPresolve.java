package io.asap.milp;

import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import java.time.Duration;
import java.util.List;

/** Gives SCIP the formulation with nothing deleted. */
final class WithoutPresolve implements Selector {
  @Override
  public Selection select(Problem problem) {
    Graph graph = Graph.of(problem.options(), problem.goals());
    List<Component> components =
        (Double.isFinite(problem.memoryBytes()) ? List.of(graph) : graph.components())
            .stream()
                .map(part -> new Component(part, Objective.COST, problem.memoryBytes()))
                .toList();
    components.forEach(component -> component.solve(Effort.lasting(Duration.ofMinutes(1))));
    Search search = new Search(graph, components);
    if (search.infeasible().isPresent()) {
      throw new InfeasibleException("SCIP proves that there is no solution");
    }
    return search.selection();
  }
}
