package io.asap.milp;

import static java.util.Objects.requireNonNull;

import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A selection for some of a problem's queries that has passed the audit.
 *
 * @param answers per position of a goal in the problem, the option that answers it
 */
record Solution(Map<Integer, List<Integer>> producers, Map<Integer, Integer> answers, Audit audit) {

  /** Returns the solution made of these edges, or nothing if it fails the audit. */
  static Optional<Solution> of(Problem problem, Collection<Edge> edges) {
    Map<Integer, Integer> answers = new TreeMap<>();
    Map<Integer, List<Integer>> producers = new HashMap<>();
    for (Edge edge : edges) {
      producers.put(edge.producer.id, Arrays.asList(new Integer[edge.producer.inputs.size()]));
    }
    for (Edge edge : edges) {
      if (edge.input.reader == null) {
        answers.put(edge.input.index, edge.producer.id);
      } else {
        requireNonNull(producers.get(edge.input.reader.id)).set(edge.input.index, edge.producer.id);
      }
    }
    producers.replaceAll((id, inputs) -> List.copyOf(inputs));
    try {
      return Optional.of(audited(problem, producers, answers));
    } catch (IllegalStateException fault) {
      return Optional.empty();
    }
  }

  /** Joins the solutions of independent components. */
  static Solution union(Problem problem, List<Solution> parts) {
    Map<Integer, Integer> answers = new TreeMap<>();
    Map<Integer, List<Integer>> producers = new HashMap<>();
    for (Solution part : parts) {
      answers.putAll(part.answers);
      producers.putAll(part.producers);
    }
    return audited(problem, producers, answers);
  }

  private static Solution audited(
      Problem problem, Map<Integer, List<Integer>> producers, Map<Integer, Integer> answers) {
    List<Problem.Goal> goals = answers.keySet().stream().map(problem.goals()::get).toList();
    Audit audit =
        Audit.of(
            new Problem(problem.options(), goals, problem.memoryBytes()),
            new Selection(producers, List.copyOf(answers.values()), 0));
    return new Solution(producers, answers, audit);
  }

  double value(Objective objective) {
    return objective.of(audit.cost(), audit.bytes());
  }

  /** Returns the part of it that some of its queries read. */
  Solution restrictedTo(Problem problem, List<Input> goals) {
    Map<Integer, Integer> kept = new TreeMap<>();
    goals.forEach(goal -> kept.put(goal.index, requireNonNull(answers.get(goal.index))));
    return audited(problem, readBy(kept.values()), kept);
  }

  /** Returns the producers of some selected options, and of all below them. */
  Map<Integer, List<Integer>> readBy(Collection<Integer> options) {
    Map<Integer, List<Integer>> read = new HashMap<>();
    for (Deque<Integer> open = new ArrayDeque<>(options); !open.isEmpty(); ) {
      int option = open.remove();
      List<Integer> inputs = requireNonNull(producers.get(option));
      if (read.put(option, inputs) == null) {
        open.addAll(inputs);
      }
    }
    return read;
  }
}
