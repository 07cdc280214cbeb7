package io.asap.milp.presolve;

import static io.asap.milp.presolve.AndOrDag.NONE;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Resource;
import io.asap.milp.presolve.AndOrDag.Way;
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
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Unfolds a graph into an {@link AndOrDag} for each query, over resources that they all share.
 *
 * <p>A branch of a query's tree is one path, so it takes a resource once at most. That is a use. A
 * branch goes on through the first input of an option, and each other input starts a new one.
 */
final class DagBuilder {
  /**
   * Branches and budgets can multiply without end. Past so many, an option's inputs are left out.
   */
  private static final int MAX_VISITS = 32;

  /** In place of a vertex that cannot be computed. */
  private static final int IMPOSSIBLE = -1;

  // The resources that have a price are numbered from 1, and so are their uses.
  final DoubleList prices = DoubleArrayList.of(0);
  final IntList resourceOfUse = IntArrayList.of(0);
  private final Object2IntMap<Resource> numbers = new Object2IntOpenHashMap<>();

  private final Graph graph;
  private final Objective objective;
  private final ErrorBounds errors;

  // Of the query that is being unfolded.
  private List<List<Way>> vertices = List.of();
  private List<ErrorVector> budgets = List.of();
  private Map<Node, List<Visit>> visits = Map.of();

  /** A place in a query's tree, reached by taking certain inputs of the options above it. */
  private static final class Place {
    final Branch branch;
    private final List<Place> inputs = new ArrayList<>(0);

    Place(Branch branch) {
      this.branch = branch;
    }

    Place input(int index) {
      while (inputs.size() <= index) {
        inputs.add(new Place(inputs.isEmpty() ? branch : new Branch()));
      }
      return inputs.get(index);
    }
  }

  /** The uses of a branch, by resource, and the vertices of the data that it holds. */
  private static final class Branch {
    final Int2IntMap uses = new Int2IntOpenHashMap();
    final Map<HeldData, Integer> held = new HashMap<>();
  }

  /** An option at a place, within a budget, and below some members of its own cycle. */
  private record Visit(Place place, ErrorVector budget, Set<Node> above, int vertex) {}

  DagBuilder(Graph graph, Objective objective, ErrorBounds errors) {
    this.graph = graph;
    this.objective = objective;
    this.errors = errors;
  }

  AndOrDag unfold(Input goal) {
    int first = resourceOfUse.size();
    vertices = new ArrayList<>();
    budgets = new ArrayList<>();
    visits = new HashMap<>();
    add(ErrorVector.ZERO, List.of());
    if (input(goal, new Place(new Branch()), ErrorVector.ZERO, Set.of()) == IMPOSSIBLE) {
      add(ErrorVector.ZERO, List.of());
    }
    return new AndOrDag(vertices, budgets, IntStream.range(first, resourceOfUse.size()).toArray());
  }

  private int input(Input input, Place place, ErrorVector budget, Set<Node> above) {
    List<Way> ways = new ArrayList<>();
    for (Arc arc : graph.arcs(input)) {
      if (above.contains(arc.producer)) {
        continue;
      }
      boolean onCycle = input.reader != null && input.reader.cycle.contains(arc.producer);
      for (ErrorVector left : errors.divide(arc, budget)) {
        int option = option(arc.producer, place, left, onCycle ? above : Set.of());
        if (option != IMPOSSIBLE) {
          Branch holding =
              arc.retention == null || leadsToHolder(arc) ? place.branch : new Branch();
          ways.add(way(arc, place.branch, option, held(arc.retention, holding)));
        }
      }
    }
    return ways.isEmpty() ? IMPOSSIBLE : add(budget, ways);
  }

  private int option(Node node, Place place, ErrorVector budget, Set<Node> above) {
    List<Visit> earlier = visits.computeIfAbsent(node, key -> new ArrayList<>(2));
    for (Visit visit : earlier) {
      if (visit.place == place && visit.budget.equals(budget) && visit.above.equals(above)) {
        return visit.vertex;
      }
    }
    boolean isCutOff = earlier.size() >= MAX_VISITS;
    Set<Node> path = node.cycle.isEmpty() ? above : Sets.union(above, Set.of(node)).immutableCopy();
    int vertex =
        isCutOff || node.inputs.isEmpty()
            ? add(budget, List.of(way(node, place.branch, NONE, NONE)))
            : inputs(node, 0, place, budget, path);
    if (!isCutOff) {
      earlier.add(new Visit(place, budget, above, vertex));
    }
    return vertex;
  }

  /** Returns the list of an option's inputs from one on. The head of the list takes the option. */
  private int inputs(Node node, int index, Place place, ErrorVector budget, Set<Node> path) {
    if (index == node.inputs.size()) {
      return NONE;
    }
    Place below = node.inputs.size() == 1 ? place : place.input(index);
    int first = input(node.inputs.get(index), below, budget, path);
    int rest = first == IMPOSSIBLE ? first : inputs(node, index + 1, place, budget, path);
    return rest == IMPOSSIBLE
        ? rest
        : add(budget, List.of(way(index == 0 ? node : null, place.branch, first, rest)));
  }

  private int held(@Nullable HeldData need, Branch branch) {
    if (need == null) {
      return NONE;
    }
    Integer vertex = branch.held.get(need);
    if (vertex == null) {
      vertex = add(ErrorVector.ZERO, List.of(way(need, branch, NONE, held(need.shorter, branch))));
      branch.held.put(need, vertex);
    }
    return vertex;
  }

  /** Returns whether an edge leads straight to its holder, so its branch needs that just once. */
  private boolean leadsToHolder(Arc arc) {
    for (Node node = arc.producer; node.id != requireNonNull(arc.retention).holder; ) {
      List<Arc> below = node.inputs.size() == 1 ? graph.arcs(node.inputs.get(0)) : List.of();
      if (!node.cycle.isEmpty() || below.size() != 1 || below.get(0).retention != null) {
        return false;
      }
      node = below.get(0).producer;
    }
    return true;
  }

  private int add(ErrorVector budget, List<Way> ways) {
    vertices.add(ways);
    budgets.add(budget);
    return vertices.size() - 1;
  }

  private Way way(@Nullable Resource resource, Branch branch, int left, int right) {
    double price = resource == null ? 0 : price(resource);
    if (price == 0) {
      return new Way(resource, NONE, left, right);
    }
    int number = numbers.getInt(resource);
    if (number == NONE) {
      number = prices.size();
      numbers.put(resource, number);
      prices.add(price);
    }
    int use = branch.uses.get(number);
    if (use == NONE) {
      use = resourceOfUse.size();
      branch.uses.put(number, use);
      resourceOfUse.add(number);
    }
    return new Way(resource, use, left, right);
  }

  /** A single-reader option is shared only if the edge that reads it is, so that edge pays. */
  private double price(Resource resource) {
    if (resource instanceof Arc arc && arc.producer.option.singleReader()) {
      return objective.of(arc.price) + objective.of(arc.producer.price);
    }
    return resource instanceof Node node && node.option.singleReader()
        ? 0
        : objective.of(resource.price);
  }
}
