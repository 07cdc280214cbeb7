package io.asap.milp.lagrangian;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Resource;
import io.asap.milp.presolve.ErrorBounds;
import io.asap.milp.presolve.ErrorLimits;
import io.asap.selection.Problem.Option;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Unfolds a graph into an {@link AndOrDag} for each query, over resources that they all share.
 *
 * <p>A branch of a query's tree is one path, so it takes a resource once at most. That is a use. A
 * branch goes on through the first input of an option, and each other input starts a new one.
 */
final class DagBuilder {
  /**
   * Branches and limits can multiply without end. Past so many, an option's inputs are left out.
   */
  private static final int MAX_VISITS = 32;

  private static final int NONE = -1;

  final List<Resource> resources = new ArrayList<>();
  final DoubleList prices = new DoubleArrayList();
  final IntList resourceOfUse = new IntArrayList();

  private final Graph graph;
  private final Objective objective;
  private final ErrorBounds errors;
  private final Map<Node, NavigableSet<Long>> retentions = new HashMap<>();
  private final Object2IntMap<Resource> numbers = new Object2IntOpenHashMap<>();

  // Of the query that is being unfolded.
  private AndOrDag.Builder dag = new AndOrDag.Builder();
  private Map<Node, List<Visit>> visits = Map.of();

  private Map<Integer, Integer> retentionVertices = Map.of();

  /** A place in a query's tree, reached by taking certain inputs of the options above it. */
  private static final class Place {
    /** The uses of its branch, by the numbers of their resources. */
    final Int2IntMap branch;

    private final List<Place> inputs = new ArrayList<>(0);

    Place(Int2IntMap branch) {
      this.branch = branch;
    }

    Place input(int index) {
      while (inputs.size() <= index) {
        inputs.add(new Place(inputs.isEmpty() ? branch : new Int2IntOpenHashMap()));
      }
      return inputs.get(index);
    }
  }

  /** An option at a place, within limits, and below some members of its own cycle. */
  private record Visit(Place place, ErrorLimits limits, Set<Node> above, int vertex) {}

  DagBuilder(Graph graph, Objective objective) {
    List<Arc> arcs = graph.arcs();
    this.graph = graph;
    this.objective = objective;
    this.errors = new ErrorBounds(graph, Graph.producers(arcs));
    for (Arc arc : arcs) {
      if (arc.retention != null) {
        retentions
            .computeIfAbsent(arc.retention.holder(), holder -> new TreeSet<>(Set.of(0L)))
            .add(arc.retention.millis());
      }
    }
  }

  AndOrDag unfold(Input goal) {
    int first = resourceOfUse.size();
    dag = new AndOrDag.Builder();
    visits = new HashMap<>();
    retentionVertices = new HashMap<>();
    if (input(goal, new Place(new Int2IntOpenHashMap()), ErrorLimits.ANY, Set.of()) == NONE) {
      dag.add(AndOrDag.OR, ErrorLimits.ANY);
    }
    return new AndOrDag(
        goal,
        dag,
        IntStream.range(first, resourceOfUse.size())
            .filter(use -> prices.getDouble(resourceOfUse.getInt(use)) > 0)
            .toArray());
  }

  private int input(Input input, Place place, ErrorLimits limits, Set<Node> above) {
    IntList ways = new IntArrayList();
    for (Arc arc : graph.arcs(input)) {
      Node producer = arc.producer;
      if (above.contains(producer)) {
        continue;
      }
      boolean onCycle = input.reader != null && input.reader.cycle().equals(producer.cycle());
      for (ErrorLimits left : errors.below(arc, limits)) {
        int option = option(producer, place, left, onCycle ? above : Set.of());
        if (option != NONE && arc.retention == null) {
          ways.add(dag.add(use(arc, place.branch), left, option));
        } else if (option != NONE && arc.retention != null) {
          int held =
              retention(
                  arc.retention, isLastRetention(arc) ? place.branch : new Int2IntOpenHashMap());
          ways.add(dag.add(use(arc, place.branch), left, option, held));
        }
      }
    }
    return ways.isEmpty() ? NONE : dag.add(AndOrDag.OR, limits, ways.toIntArray());
  }

  private int option(Node node, Place place, ErrorLimits limits, Set<Node> above) {
    List<Visit> earlier = visits.computeIfAbsent(node, key -> new ArrayList<>(2));
    for (Visit visit : earlier) {
      if (visit.place == place && visit.limits.equals(limits) && visit.above.equals(above)) {
        return visit.vertex;
      }
    }
    if (earlier.size() >= MAX_VISITS) {
      return dag.add(use(node, place.branch), limits);
    }
    Set<Node> path =
        node.cycle().isEmpty() ? above : Sets.union(above, Set.of(node)).immutableCopy();
    int[] inputs = new int[node.inputs.size()];
    boolean computable = true;
    for (int index = 0; computable && index < inputs.length; index++) {
      Place below = inputs.length == 1 ? place : place.input(index);
      inputs[index] = input(node.inputs.get(index), below, limits, path);
      computable = inputs[index] != NONE;
    }
    int vertex = computable ? dag.add(use(node, place.branch), limits, inputs) : NONE;
    earlier.add(new Visit(place, limits, above, vertex));
    return vertex;
  }

  private int retention(HeldData retention, Int2IntMap branch) {
    int use = use(retention, branch);
    Integer vertex = retentionVertices.get(use);
    if (vertex == null) {
      long shorter = shorterMillis(retention);
      vertex =
          shorter == 0
              ? dag.add(use, ErrorLimits.ANY)
              : dag.add(
                  use,
                  ErrorLimits.ANY,
                  retention(new HeldData(retention.holder(), shorter), branch));
      retentionVertices.put(use, vertex);
    }
    return vertex;
  }

  private long shorterMillis(HeldData retention) {
    NavigableSet<Long> all = requireNonNull(retentions.get(retention.holder()));
    return requireNonNull(all.lower(retention.millis()));
  }

  /** Returns whether an edge leads straight to its holder, so its branch needs that just once. */
  private boolean isLastRetention(Arc arc) {
    for (Node node = arc.producer; node != requireNonNull(arc.retention).holder(); ) {
      List<Arc> below = node.inputs.size() == 1 ? graph.arcs(node.inputs.get(0)) : List.of();
      if (!node.cycle().isEmpty() || below.size() != 1 || below.get(0).retention != null) {
        return false;
      }
      node = below.get(0).producer;
    }
    return true;
  }

  private int use(Resource resource, Int2IntMap branch) {
    int number = numbers.getOrDefault(resource, NONE);
    if (number == NONE) {
      number = resources.size();
      numbers.put(resource, number);
      resources.add(resource);
      prices.add(price(resource));
    }

    int use = branch.getOrDefault(number, NONE);
    if (use == NONE) {
      use = resourceOfUse.size();
      branch.put(number, use);
      resourceOfUse.add(number);
    }
    return use;
  }

  /** A single-reader option is shared only if the edge that reads it is, so that edge pays. */
  private double price(Resource resource) {
    if (resource instanceof Arc arc) {
      Option producer = arc.producer.option;
      return objective.of(producer.singleReader() ? arc.price.plus(producer.price()) : arc.price);
    } else if (resource instanceof Node node) {
      return node.option.singleReader() ? 0 : objective.of(node.option.price());
    }
    HeldData retention = (HeldData) resource;
    return objective.of(retention.priceBeyond(shorterMillis(retention)));
  }
}
