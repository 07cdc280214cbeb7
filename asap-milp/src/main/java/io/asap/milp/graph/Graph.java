package io.asap.milp.graph;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Some queries, and the options and edges that could serve them. Immutable. */
public final class Graph {
  private final Problem problem;
  private final List<Input> goals;
  private final Function<Input, List<Arc>> arcs;

  private Graph(Problem problem, List<Input> goals, Function<Input, List<Arc>> arcs) {
    this.problem = problem;
    this.goals = goals;
    this.arcs = arcs;
  }

  public static Graph of(Problem problem) {
    return new Graph(problem, new GraphBuilder(problem).goals(), input -> input.arcs);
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

  /** Returns the producers of some edges, each before its readers unless they are on a cycle. */
  public static List<Node> producers(List<Arc> arcs) {
    Set<Node> producers = new HashSet<>(Lists.transform(arcs, arc -> arc.producer));
    return ImmutableList.sortedCopyOf(Comparator.comparingInt(node -> node.position), producers);
  }

  /** Returns the problem of just these queries, under a memory budget. */
  public Problem problem(double memoryBytes) {
    List<Goal> own = Lists.transform(goals, goal -> problem.goals().get(goal.index));
    return new Problem(problem.options(), own, memoryBytes);
  }

  public Graph restrictedTo(Set<Arc> kept) {
    return withArcs(arcs().stream().filter(kept::contains).collect(groupingBy(arc -> arc.input)));
  }

  public Graph withArcs(Map<Input, List<Arc>> kept) {
    return new Graph(problem, goals, input -> kept.getOrDefault(input, List.of()));
  }

  public Graph withArcs(Input input, List<Arc> kept) {
    return new Graph(problem, goals, each -> each == input ? kept : arcs(each));
  }

  public Graph withGoals(List<Input> some) {
    return new Graph(problem, some, arcs);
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
