package io.asap.milp;

import static java.util.stream.Collectors.joining;

import io.asap.accuracy.Guarantee;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Solution;
import io.asap.milp.presolve.Relaxation;
import io.asap.selection.Audit;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Says why some queries have no valid selection, by finding what must go for one to exist. */
final class Diagnosis {
  private static final double ANY = Double.POSITIVE_INFINITY;
  private static final int NAMED = 5;
  private static final int PARTS_NAMED = 3;

  private final List<Option> options;

  Diagnosis(List<Option> options) {
    this.options = options;
  }

  /** Explains queries that are proven to have no selection together. */
  InfeasibleException explain(List<Goal> goals) {
    List<Goal> conflict = conflict(goals);
    return new InfeasibleException(
        conflict.size() == 1 ? explainAlone(conflict.get(0)) : explainTogether(conflict));
  }

  static String name(List<Goal> goals) {
    String names = goals.stream().limit(NAMED).map(Goal::query).collect(joining(", "));
    return (goals.size() == 1 ? "query " : "queries ")
        + names
        + (goals.size() > NAMED ? " and " + (goals.size() - NAMED) + " more" : "");
  }

  /** Drops ever smaller runs of queries for as long as the rest stay infeasible. */
  private List<Goal> conflict(List<Goal> goals) {
    List<Goal> conflict = goals;
    for (int run = Integer.highestOneBit(goals.size()); run > 0; run /= 2) {
      for (int end = conflict.size(); end > 0; end -= run) {
        List<Goal> rest = new ArrayList<>(conflict);
        rest.subList(Math.max(0, end - run), end).clear();
        if (isInfeasible(options, rest)) {
          conflict = rest;
        }
      }
    }
    return conflict;
  }

  private String explainTogether(List<Goal> goals) {
    String cause =
        isInfeasible(withoutContracts(), goals.stream().map(Diagnosis::withoutTarget).toList())
            ? "they compete for an operator that may have only one reader"
            : "no choice of what they share meets all their accuracy targets";
    return name(goals) + " have no plan together: " + cause;
  }

  private String explainAlone(Goal goal) {
    String query = name(List.of(goal));
    if (!isInfeasible(goal, ANY, ANY)) {
      boolean errorIsMet = !isInfeasible(goal, goal.error(), ANY);
      String error = "its error target of " + Guarantee.brief(goal.error());
      String failure = "its failure probability of " + Guarantee.brief(goal.failureProbability());
      String missed =
          !errorIsMet
              ? error
              : isInfeasible(goal, ANY, goal.failureProbability())
                  ? failure
                  : "both " + error + " and " + failure;
      return query + " has no plan that meets " + missed + "; loosen the target";
    }
    if (!isInfeasible(withoutContracts(), List.of(withoutTarget(goal)))) {
      return query
          + " has no plan: an operator caps the error of an input that cannot meet the cap";
    }
    Graph graph = Graph.of(withoutContracts(), List.of(withoutTarget(goal)));
    return query
        + " has no plan: "
        + (new Relaxation(graph, Objective.NOTHING).bound() == ANY
            ? deadEnd(graph, goal)
            : "it would read twice an operator that may have only one reader");
  }

  private static String deadEnd(Graph graph, Goal goal) {
    for (Arc arc : graph.arcs()) {
      Option option = arc.producer.option;
      int input = option.inputs().indexOf(List.of());
      if (input >= 0) {
        return "nothing admissible feeds input " + input + " of " + option.label();
      }
    }
    return goal.answers().isEmpty()
        ? "no candidate can answer it"
        : "every way to compute it has a cycle or an unbounded error";
  }

  private List<Option> withoutContracts() {
    return options.stream()
        .map(
            option ->
                new Option(
                    option.label(),
                    option.price(),
                    option.pricePerMilliHeld(),
                    option.singleReader(),
                    option.inputs(),
                    Map.of()))
        .toList();
  }

  private static Goal withoutTarget(Goal goal) {
    return new Goal(goal.query(), goal.answers(), ANY, ANY);
  }

  private boolean isInfeasible(Goal goal, double error, double failureProbability) {
    return isInfeasible(
        options, List.of(new Goal(goal.query(), goal.answers(), error, failureProbability)));
  }

  private boolean isInfeasible(List<Option> among, List<Goal> goals) {
    // With no time, a component is searched only until it has some solution.
    return Search.of(Graph.of(among, goals), Objective.NOTHING, Effort.lasting(Duration.ZERO))
        .infeasible()
        .isPresent();
  }

  /** Explains a memory budget that the smallest solution exceeds. */
  static InfeasibleException tooSmall(Problem problem, Solution smallest, boolean proven) {
    Problem unbudgeted = new Problem(problem.options(), problem.goals(), Double.POSITIVE_INFINITY);
    Audit audit = Audit.of(unbudgeted, smallest.selection(0));
    String parts =
        audit.prices().entrySet().stream()
            .filter(part -> part.getValue().bytes() > 0)
            .sorted(Comparator.comparingDouble(part -> -part.getValue().bytes()))
            .limit(PARTS_NAMED)
            .map(
                part ->
                    "%s (%s) for %s"
                        .formatted(
                            problem.options().get(part.getKey()).label(),
                            size(part.getValue().bytes()),
                            name(readers(problem, smallest, part.getKey()))))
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

  private static List<Goal> readers(Problem problem, Solution solution, int option) {
    return IntStream.range(0, problem.goals().size())
        .filter(
            at ->
                solution.restrictedTo(solution.goals().get(at)).arcs().values().stream()
                    .anyMatch(arc -> arc.producer.id == option))
        .mapToObj(problem.goals()::get)
        .toList();
  }

  /** Rounds up, so that a budget set to a size in the message is enough. */
  private static String size(double bytes) {
    return String.format(Locale.ROOT, "%,.0f bytes", Math.ceil(bytes));
  }
}
