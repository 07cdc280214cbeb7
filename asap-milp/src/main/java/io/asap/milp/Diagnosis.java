package io.asap.milp;

import static java.util.stream.Collectors.joining;

import io.asap.accuracy.Guarantee;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Says why some queries have no valid selection, by finding what must go for one to exist. */
final class Diagnosis {
  private static final double ANY = Double.POSITIVE_INFINITY;
  private static final int NAMED = 5;

  private final List<Option> options;
  private final Set<Reduction> reductions;

  Diagnosis(List<Option> options, Set<Reduction> reductions) {
    this.options = options;
    this.reductions = reductions;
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
    Graph graph = GraphBuilder.build(new Problem(options, List.of(goal), ANY), Objective.NOTHING);
    return query
        + " has no plan: "
        + (graph.nodes().isEmpty()
            ? deadEnd(goal)
            : "it would read twice an operator that may have only one reader");
  }

  private String deadEnd(Goal goal) {
    Set<Integer> seen = new HashSet<>(goal.answers());
    Deque<Integer> open = new ArrayDeque<>(goal.answers());
    while (!open.isEmpty()) {
      Option option = options.get(open.remove());
      for (int input = 0; input < option.inputs().size(); input++) {
        if (option.inputs().get(input).isEmpty()) {
          return "nothing admissible feeds input " + input + " of " + option.label();
        }
        for (Problem.Feed feed : option.inputs().get(input)) {
          if (seen.add(feed.producer())) {
            open.add(feed.producer());
          }
        }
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
    return Search.unbudgeted(
            new Problem(among, goals, ANY),
            Objective.NOTHING,
            reductions,
            Deadline.after(Duration.ZERO))
        .infeasible()
        .isPresent();
  }
}
