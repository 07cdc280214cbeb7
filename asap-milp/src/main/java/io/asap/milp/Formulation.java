package io.asap.milp;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The mixed-integer program of one graph. It minimises {@code Σ w·x + Σ cost·y + Σ π·h}. */
final class Formulation {
  private final Graph graph;
  private final Program program = new Program();
  private final Variables variables;
  private final Sum cost = new Sum();
  private final Sum bytes = new Sum();
  private final Map<Edge.Need, Integer> reached = new HashMap<>();

  Formulation(Graph graph, List<Unfolding> queries, double memoryBytes) {
    this.graph = graph;
    this.variables = new Variables(graph, program);
    graph.goals().forEach(this::oneAnswerPerQuery);
    for (Node node : graph.nodes()) {
      cost.plus(node.cost, variables.runs(node));
      bytes.plus(node.bytes(), variables.runs(node));
      node.readers.forEach(edge -> cost.plus(edge.cost, variables.chosen(edge)));
      node.inputs.forEach(this::oneProducerPerInput);
      whatIsReadRuns(node);
      whatRunsIsRead(node);
      if (node.isCyclic() && node == node.cycle.get(0)) {
        noCycle(node.cycle);
      }
    }
    errorsWithinLimits();
    needsAreHeld();
    new LaneRows(program, variables, reached).add(queries);
    if (Double.isFinite(memoryBytes)) {
      memoryWithinBudget(memoryBytes);
    }
  }

  Program program() {
    return program;
  }

  /** Returns the objective. Each variable in it is 0 or 1 in an optimum. */
  Sum cost() {
    return cost;
  }

  /** A: {@code Σ y = x}. */
  private void oneProducerPerInput(Input input) {
    program.requireZero(
        Row.ONE_PRODUCER, variables.count(input.edges).plus(-1, variables.used(input)));
  }

  /** C: {@code Σ z = 1}. */
  private void oneAnswerPerQuery(Input goal) {
    program.requireZero(Row.ONE_ANSWER, variables.count(goal.edges).plus(-1, variables.one));
  }

  /**
   * B and D: {@code y ≤ x} and {@code z ≤ x}, summed over edges that exclude each other. Those of a
   * single-reader option all do, by this very row.
   */
  private void whatIsReadRuns(Node node) {
    for (List<Edge> edges : Lanes.exclusiveReaders(node)) {
      boolean answers = edges.stream().allMatch(edge -> edge.input.reader == null);
      program.requireNotPositive(
          answers ? Row.ANSWER_RUNS : Row.PRODUCER_RUNS,
          variables.count(edges).plus(-1, variables.runs(node)),
          1);
    }
  }

  /** E: {@code t_u + 1 ≤ t_c + n(1 - y)} inside a cycle of n options, with t divided by n - 1. */
  private void noCycle(List<Node> cycle) {
    int size = cycle.size();
    Map<Node, Integer> order = new HashMap<>();
    cycle.forEach(member -> order.put(member, program.fraction()));
    for (Node producer : cycle) {
      for (Edge edge : producer.readers) {
        Integer reader = order.get(edge.input.reader);
        if (reader != null) {
          Sum row =
              new Sum()
                  .plus(size - 1, requireNonNull(order.get(producer)))
                  .plus(1 - size, reader)
                  .plus(size, variables.chosen(edge))
                  .plus(1 - size, variables.one);
          program.requireNotPositive(Row.ORDER, row, 1);
        }
      }
    }
  }

  /** F: {@code x ≤ Σ y + Σ z}. */
  private void whatRunsIsRead(Node node) {
    Sum row = new Sum().plus(1, variables.runs(node)).plus(-1, variables.count(node.readers));
    program.requireNotPositive(Row.HAS_READER, row, 1);
  }

  /** K: see {@link AccuracyRows}. */
  private void errorsWithinLimits() {
    AccuracyRows rows = new AccuracyRows(program, variables);
    graph.nodes().forEach(node -> node.readers.forEach(rows::withinLimits));
  }

  /**
   * R: {@code h ≥ need·y}. With one variable per distinct need, which says that h reaches it, the
   * relaxation cannot pay for a long need with a small fraction of it.
   */
  private void needsAreHeld() {
    Map<Node, NavigableMap<Long, Integer>> holders = new LinkedHashMap<>();
    for (Node node : graph.nodes()) {
      for (Edge edge : node.readers) {
        if (edge.need != null) {
          int level = reached.computeIfAbsent(edge.need, need -> program.fraction());
          holders
              .computeIfAbsent(edge.need.holder(), holder -> new TreeMap<>())
              .put(edge.need.millis(), level);
          Sum row = new Sum().plus(1, variables.chosen(edge)).plus(-1, level);
          program.requireNotPositive(Row.RETENTION, row, 1);
        }
      }
    }
    holders.forEach(this::levelsArePaid);
  }

  private void levelsArePaid(Node holder, NavigableMap<Long, Integer> levels) {
    levels.forEach(
        (millis, level) -> {
          Map.Entry<Long, Integer> lower = levels.lowerEntry(millis);
          long step = lower == null ? millis : millis - lower.getKey();
          cost.plus(holder.costPerMilli * step, level);
          bytes.plus(holder.bytesPerMilli() * step, level);
          if (lower != null) {
            Sum row = new Sum().plus(1, level).plus(-1, lower.getValue());
            program.requireNotPositive(Row.RETENTION, row, 1);
          }
        });
  }

  /** M: the bytes of what runs and is held, as shares of the budget, sum to 1 at most. */
  private void memoryWithinBudget(double budget) {
    Sum row = new Sum().plus(-1, variables.one);
    // Any share above 1 rules its variable out, and a huge one would upset the solver.
    bytes
        .coefficients()
        .forEach((variable, size) -> row.plus(Math.min(size / budget, 2), variable));
    program.requireNotPositive(Row.MEMORY, row, 1);
  }

  /** Rules out every selection that has all these edges. */
  void cutOff(Collection<Edge> edges) {
    program.requireNotPositive(
        Row.CUT, variables.count(edges).plus(1 - edges.size(), variables.one), 1);
  }

  /** Returns the edges that the solver's values choose for some queries. */
  Set<Edge> chosenEdges(List<Input> goals, List<Double> values) {
    Set<Edge> chosen = new LinkedHashSet<>();
    Deque<Input> open = new ArrayDeque<>(goals);
    while (!open.isEmpty()) {
      Edge edge =
          Collections.max(
              open.remove().edges,
              Comparator.comparingDouble(candidate -> values.get(variables.chosen(candidate))));
      if (chosen.add(edge)) {
        open.addAll(edge.producer.inputs);
      }
    }
    return chosen;
  }
}
