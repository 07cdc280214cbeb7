package io.asap.cli;

import static java.util.stream.Collectors.joining;

import io.asap.accuracy.Guarantee;
import io.asap.milp.Component;
import io.asap.milp.MilpSelector;
import io.asap.milp.Search;
import io.asap.milp.formulation.Formulation;
import io.asap.milp.formulation.Program;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.milp.presolve.Relaxation;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/** The selection problem's components, with their variables and rows. */
record MilpReport(Selection selection, List<Part> parts) implements Report {
  /** How a component's selection was found. */
  enum Method {
    BOUND("greedy search that met the lower bound"),
    SOLVER("SCIP"),
    GREEDY("greedy search, as it came close enough or time was too short for SCIP");

    private final String description;

    Method(String description) {
      this.description = description;
    }
  }

  /** A number of options, and of the feeds and answers between them. */
  record Size(long options, int edges) {
    static Size of(Graph graph) {
      List<Arc> arcs = graph.arcs();
      return new Size(arcs.stream().map(arc -> arc.producer).distinct().count(), arcs.size());
    }
  }

  /** The constraints of one kind. */
  record Rows(String letter, String name, int count) {}

  /**
   * One component.
   *
   * @param offered what its queries reach in the problem
   * @param kept what the presolve left of that
   * @param gap the share of its cost by which it may exceed the optimum
   */
  record Part(
      List<String> queries,
      Size offered,
      Size kept,
      int variables,
      List<Rows> rows,
      Method method,
      double cost,
      double gap) {}

  static MilpReport of(Problem problem) {
    Search search = new MilpSelector().search(problem);
    double budget =
        search.components().size() == 1 ? problem.memoryBytes() : Double.POSITIVE_INFINITY;
    return new MilpReport(
        search.selection(), search.components().stream().map(it -> part(it, budget)).toList());
  }

  private static Part part(Component component, double memoryBytes) {
    Graph kept = component.remainder();
    Program program = new Formulation(new Relaxation(kept, Objective.COST), memoryBytes).program();
    boolean optimal = component.excess() == 0;
    return new Part(
        component.goals().stream().map(Problem.Goal::query).toList(),
        Size.of(component.graph()),
        Size.of(kept),
        program.variableCount(),
        program.rowCounts().entrySet().stream()
            .map(rows -> new Rows(rows.getKey().name(), rows.getKey().meaning(), rows.getValue()))
            .toList(),
        component.usedSolver() ? Method.SOLVER : optimal ? Method.BOUND : Method.GREEDY,
        component.value(),
        optimal ? 0 : component.excess() / component.value());
  }

  @Override
  public void print(PrintWriter out) {
    for (int at = 0; at < parts.size(); at++) {
      out.println("component " + (at + 1) + ": " + String.join(", ", parts.get(at).queries));
      print(parts.get(at), out);
    }
    selection
        .producers()
        .forEach(
            (option, producers) ->
                out.println(
                    "selected P"
                        + option
                        + producers.stream()
                            .map(producer -> " <- P" + producer)
                            .collect(joining())));
  }

  private static void print(Part part, PrintWriter out) {
    out.printf(
        "  presolve removed %s of %s options and %s of %s edges%n",
        part.offered.options - part.kept.options,
        part.offered.options,
        part.offered.edges - part.kept.edges,
        part.offered.edges);
    out.println("  variables: " + part.variables);
    part.rows.forEach(
        kind -> out.printf("  rows %s (%s): %s%n", kind.letter, kind.name, kind.count));
    out.printf(
        "  solved by %s: cost %s, %s%n",
        part.method.description,
        Guarantee.brief(part.cost),
        part.gap == 0 ? "optimal" : "gap " + Guarantee.brief(100 * part.gap) + "%");
  }

  @Override
  public Map<String, Object> json() {
    Map<String, Object> json = JsonOutput.document();
    json.put("stage", "milp");
    json.put("components", parts);
    json.put("selection", selection);
    return json;
  }
}
