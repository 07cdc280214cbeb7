package io.asap.milp;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.Guarantee;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * How a problem was modelled and solved. Its string form is a text for people.
 *
 * @param parts the independent components; just one if the memory budget couples them
 */
public record ModelReport(Selection selection, List<Part> parts) {
  public ModelReport {
    parts = ImmutableList.copyOf(parts);
  }

  /** How a component's selection was found. */
  public enum Method {
    BOUND("greedy search that met the lower bound"),
    SOLVER("SCIP"),
    GREEDY("greedy search, as the model was too large or time too short for SCIP");

    private final String description;

    Method(String description) {
      this.description = description;
    }
  }

  /** A number of options, and of the feeds and answers between them. */
  public record Size(int options, int edges) {}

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
    public Part {
      queries = ImmutableList.copyOf(queries);
      rows = ImmutableList.copyOf(rows);
    }
  }

  static ModelReport of(Search search) {
    Selection selection = search.selection();
    return new ModelReport(
        selection, search.components().stream().map(component -> part(search, component)).toList());
  }

  private static Part part(Search search, Component component) {
    List<Problem.Goal> goals = search.goals(component);
    Program program = component.formulation().program();
    double cost = component.best().orElseThrow().audit().cost();
    return new Part(
        goals.stream().map(Problem.Goal::query).toList(),
        offered(search.problem(), goals),
        new Size(component.graph().nodes().size(), component.graph().edgeCount()),
        program.variableCount(),
        program.rowCounts().entrySet().stream()
            .map(rows -> new Rows(rows.getKey().letter, rows.getKey().meaning, rows.getValue()))
            .toList(),
        component.method(),
        cost,
        cost == 0 ? 0 : component.excess() / cost);
  }

  private static Size offered(Problem problem, List<Problem.Goal> goals) {
    Deque<Integer> open = new ArrayDeque<>();
    goals.forEach(goal -> open.addAll(goal.answers()));
    Set<Integer> options = new HashSet<>();
    int edges = 0;
    for (; !open.isEmpty(); edges++) {
      int id = open.removeLast();
      if (options.add(id)) {
        for (List<Problem.Feed> feeds : problem.options().get(id).inputs()) {
          feeds.forEach(feed -> open.add(feed.producer()));
        }
      }
    }
    return new Size(options.size(), edges);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner("\n", "", "\n");
    int number = 0;
    for (Part part : parts) {
      number++;
      text.add("component " + number + ": " + String.join(", ", part.queries));
      text.add(
          String.format(
              Locale.ROOT,
              "  presolve removed %d of %d options and %d of %d edges",
              part.offered.options - part.kept.options,
              part.offered.options,
              part.offered.edges - part.kept.edges,
              part.offered.edges));
      text.add("  variables: " + part.variables);
      for (Rows rows : part.rows) {
        text.add(
            String.format(Locale.ROOT, "  rows %s (%s): %d", rows.letter, rows.name, rows.count));
      }
      text.add(
          String.format(
              Locale.ROOT,
              "  solved by %s: cost %s, %s",
              part.method.description,
              Guarantee.brief(part.cost),
              part.gap == 0 ? "optimal" : "gap " + Guarantee.brief(100 * part.gap) + "%"));
    }
    return text.toString();
  }
}
