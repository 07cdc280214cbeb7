package io.asap.milp;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.asap.accuracy.Guarantee;
import io.asap.milp.formulation.Formulation;
import io.asap.milp.formulation.Program;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.milp.lagrangian.Relaxation;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Selection;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * How a problem was modelled and solved. Its string form is a text for people.
 *
 * @param parts the independent components; just one if the memory budget couples them
 */
public record ModelReport(Selection selection, List<Part> parts) {
  /** How a component's selection was found. */
  public enum Method {
    BOUND("greedy search that met the lower bound"),
    SOLVER("SCIP"),
    GREEDY("greedy search, as it came close enough or time was too short for SCIP");

    private final String description;

    Method(String description) {
      this.description = description;
    }
  }

  /** A number of options, and of the feeds and answers between them. */
  public record Size(int options, int edges) {
    static Size of(Graph graph) {
      List<Arc> arcs = graph.arcs();
      return new Size(Graph.producers(arcs).size(), arcs.size());
    }
  }

  /** The constraints of one kind. */
  public record Rows(String letter, String name, int count) {}

  /**
   * One component.
   *
   * @param offered what its queries reach in the problem
   * @param kept what the presolve left of that
   * @param gap the share of its cost by which it may exceed the optimum
   */
  public record Part(
      List<String> queries,
      Size offered,
      Size kept,
      int variables,
      List<Rows> rows,
      Method method,
      double cost,
      double gap) {
    @Override
    public String toString() {
      StringJoiner text = new StringJoiner("\n  ", "", "\n").add(String.join(", ", queries));
      text.add(
          "presolve removed %s of %s options and %s of %s edges"
              .formatted(
                  offered.options - kept.options,
                  offered.options,
                  offered.edges - kept.edges,
                  offered.edges));
      text.add("variables: " + variables);
      rows.forEach(
          kind -> text.add("rows %s (%s): %s".formatted(kind.letter, kind.name, kind.count)));
      String quality = gap == 0 ? "optimal" : "gap " + Guarantee.brief(100 * gap) + "%";
      return text.add(
              "solved by %s: cost %s, %s"
                  .formatted(method.description, Guarantee.brief(cost), quality))
          .toString();
    }
  }

  static ModelReport of(Search search, Problem problem) {
    Graph offered = Graph.of(problem);
    Selection selection = search.selection();
    double budget =
        search.components().size() == 1 ? problem.memoryBytes() : Double.POSITIVE_INFINITY;
    return new ModelReport(
        selection, search.components().stream().map(part -> part(offered, part, budget)).toList());
  }

  private static Part part(Graph offered, Component component, double memoryBytes) {
    Graph kept = component.graph();
    Program program =
        new Formulation(kept, new Relaxation(kept, Objective.COST), memoryBytes).program();
    return new Part(
        Search.goals(component).stream().map(Goal::query).toList(),
        Size.of(
            offered.withGoals(
                Lists.transform(kept.goals(), goal -> offered.goals().get(goal.index)))),
        Size.of(kept),
        program.variableCount(),
        program.rowCounts().entrySet().stream()
            .map(rows -> new Rows(rows.getKey().name(), rows.getKey().meaning(), rows.getValue()))
            .toList(),
        component.method(),
        component.value(),
        component.excess() == 0 ? 0 : component.excess() / component.value());
  }

  @Override
  public String toString() {
    return IntStream.range(0, parts.size())
        .mapToObj(at -> "component " + (at + 1) + ": " + parts.get(at))
        .collect(joining());
  }
}
