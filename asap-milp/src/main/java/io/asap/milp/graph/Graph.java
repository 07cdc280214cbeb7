package io.asap.milp.graph;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Some queries, and the options and edges that could serve them. Immutable. */
public final class Graph {
  private final List<Option> options;
  private final List<Input> goals;
  private final Function<Input, List<Arc>> arcs;

  private Graph(List<Option> options, List<Input> goals, Function<Input, List<Arc>> arcs) {
    this.options = options;
    this.goals = goals;
    this.arcs = arcs;
  }

  public static Graph of(List<Option> options, List<Goal> goals) {
    GraphBuilder builder = new GraphBuilder(options);
    return new Graph(options, goals.stream().map(builder::query).toList(), input -> input.arcs);
  }

  public List<Input> goals() {
    return goals;
  }

  public List<Arc> arcs(Input input) {
    return arcs.apply(input);
  }

  /** Returns every edge that the queries reach. */
  public List<Arc> arcs() {
    return arcsBelow(goals);
  }

  /** Returns the edges into some inputs, and all that those reach. */
  public List<Arc> arcsBelow(Collection<Input> inputs) {
    List<Arc> reached = new ArrayList<>();
    Set<Node> seen = new HashSet<>();
    inputs.forEach(input -> reached.addAll(arcs(input)));
    for (int at = 0; at < reached.size(); at++) {
      Node producer = reached.get(at).producer;
      if (seen.add(producer)) {
        producer.inputs.forEach(input -> reached.addAll(arcs(input)));
      }
    }
    return reached;
  }

  /** Returns the problem of just these queries, under a memory budget. */
  public Problem problem(double memoryBytes) {
    return new Problem(
        options, Lists.transform(goals, input -> requireNonNull(input.goal)), memoryBytes);
  }

  /** Returns the graph of the edges that pass a test. */
  public Graph where(Predicate<Arc> test) {
    List<Arc> kept = arcs().stream().filter(test).toList();
    return new Graph(options, goals, Multimaps.index(kept, arc -> arc.input)::get);
  }

  public Graph withGoals(List<Input> some) {
    return new Graph(options, some, arcs);
  }

  /** Returns the parts that share no option, in the order of their queries. */
  public List<Graph> components() {
    int[] parents = IntStream.range(0, goals.size()).toArray();
    Map<Node, Integer> firstReaders = new HashMap<>();
    for (int goal = 0; goal < goals.size(); goal++) {
      for (Deque<Input> open = new ArrayDeque<>(List.of(goals.get(goal))); !open.isEmpty(); ) {
        for (Arc arc : arcs(open.remove())) {
          Integer first = firstReaders.putIfAbsent(arc.producer, goal);
          if (first == null) {
            open.addAll(arc.producer.inputs);
          } else {
            parents[root(parents, first)] = goal;
          }
        }
      }
    }
    Map<Integer, List<Input>> parts = new LinkedHashMap<>();
    for (int goal = 0; goal < goals.size(); goal++) {
      parts.computeIfAbsent(root(parents, goal), root -> new ArrayList<>()).add(goals.get(goal));
    }
    return parts.values().stream().map(this::withGoals).toList();
  }

  /** The find of union-find, with path compression. */
  private static int root(int[] parents, int member) {
    int at = member;
    while (parents[at] != at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }
}
