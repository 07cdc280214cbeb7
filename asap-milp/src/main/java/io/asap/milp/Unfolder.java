package io.asap.milp;

import static java.util.Objects.requireNonNull;

import io.asap.milp.Resource.Claim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Unfolding} of each query of a graph, over resources that they all share. */
final class Unfolder {
  /** Forks and allowances can multiply without end. Past this many, an option is left folded. */
  private static final int MAX_VISITS = 64;

  private final Map<Object, Resource> resources = new LinkedHashMap<>();
  private final Map<Node, NavigableSet<Long>> needs = new HashMap<>();
  private final Splits splits = new Splits();
  private final Set<Node> folded = new HashSet<>();

  Unfolder(Graph graph) {
    for (Node node : graph.nodes()) {
      for (Edge edge : node.readers) {
        if (edge.need != null) {
          needs
              .computeIfAbsent(edge.need.holder(), holder -> new TreeSet<>())
              .add(edge.need.millis());
        }
      }
    }
  }

  Unfolding unfold(Input goal) {
    Query query = new Query();
    Step root = query.choice(goal, new Place(new HashMap<>()), Allowance.ANY);
    return new Unfolding(root == null ? Step.oneOf(List.of()) : root, query.steps);
  }

  Collection<Resource> resources() {
    return resources.values();
  }

  /** Returns whether a selection may use an edge by a way that no unfolding shows. */
  boolean isFolded(Edge edge) {
    return folded.contains(edge.input.reader);
  }

  private void fold(Node node) {
    if (folded.add(node)) {
      node.inputs.forEach(input -> input.edges.forEach(edge -> fold(edge.producer)));
    }
  }

  /** A place in a query's tree, named by the inputs taken at the forks above it. */
  private static final class Place {
    /** The claims of its lane, which goes on through the first input of a fork. */
    final Map<Resource, Claim> lane;

    final List<Place> forks = new ArrayList<>();

    Place(Map<Resource, Claim> lane) {
      this.lane = lane;
    }

    Claim claim(Resource resource) {
      return lane.computeIfAbsent(resource, Claim::new);
    }

    Place fork(int input) {
      while (forks.size() <= input) {
        forks.add(new Place(forks.isEmpty() ? lane : new HashMap<>()));
      }
      return forks.get(input);
    }
  }

  private record Visit(Node node, Place place, Allowance allowance) {}

  private final class Query {
    final List<Step> steps = new ArrayList<>();
    final Map<Visit, Optional<List<Step>>> runs = new HashMap<>();
    final Map<Node, Integer> visits = new HashMap<>();
    final Map<Claim, Step> holds = new HashMap<>();

    @Nullable Step choice(Input input, Place place, Allowance allowance) {
      List<Step> ways = new ArrayList<>();
      for (Edge edge : input.edges) {
        for (Allowance below : splits.below(edge, allowance)) {
          run(new Visit(edge.producer, place, below))
              .ifPresent(run -> ways.add(take(edge, place, run)));
        }
      }
      return ways.isEmpty() ? null : add(Step.oneOf(ways));
    }

    private Step take(Edge edge, Place place, List<Step> run) {
      Node producer = edge.producer;
      List<Step> next = new ArrayList<>(run);
      if (edge.need != null) {
        next.add(hold(edge.need, edge.needsLast() ? place : new Place(new HashMap<>())));
      }
      // An option that is read once is shared only if the edge that reads it is.
      Resource resource =
          resources.computeIfAbsent(
              edge,
              key ->
                  producer.isReadOnce()
                      ? new Resource(edge, edge.cost + producer.cost, producer.bytes())
                      : new Resource(edge, edge.cost, 0));
      return add(Step.allOf(place.claim(resource), next));
    }

    /** Returns the steps that make an option run, or nothing if it cannot within its allowance. */
    private Optional<List<Step>> run(Visit visit) {
      Optional<List<Step>> run = runs.get(visit);
      if (run == null) {
        Node node = visit.node;
        run = inputs(visit);
        if (run.isPresent() && !node.isReadOnce()) {
          Resource resource =
              resources.computeIfAbsent(node, key -> new Resource(node, node.cost, node.bytes()));
          run = Optional.of(List.of(add(Step.allOf(visit.place.claim(resource), run.get()))));
        }
        runs.put(visit, run);
      }
      return run;
    }

    private Optional<List<Step>> inputs(Visit visit) {
      Node node = visit.node;
      if (node.isCyclic() || visits.merge(node, 1, Integer::sum) > MAX_VISITS) {
        fold(node);
        return Optional.of(List.of());
      }
      List<Step> inputs = new ArrayList<>();
      for (Input input : node.inputs) {
        Place below = node.inputs.size() == 1 ? visit.place : visit.place.fork(input.index);
        Step step = choice(input, below, visit.allowance.leftFor(input, node));
        if (step == null) {
          return Optional.empty();
        }
        inputs.add(step);
      }
      return Optional.of(inputs);
    }

    /** Returns the step that claims a need's stretch, and those of all shorter needs. */
    private Step hold(Edge.Need need, Place place) {
      Node holder = need.holder();
      Long shorter = requireNonNull(needs.get(holder)).lower(need.millis());
      Edge.Need stretch = new Edge.Need(holder, need.millis() - (shorter == null ? 0 : shorter));
      Claim claim =
          place.claim(
              resources.computeIfAbsent(
                  need, key -> new Resource(need, stretch.cost(), stretch.bytes())));
      Step step = holds.get(claim);
      if (step == null) {
        step =
            add(
                Step.allOf(
                    claim,
                    shorter == null
                        ? List.of()
                        : List.of(hold(new Edge.Need(holder, shorter), place))));
        holds.put(claim, step);
      }
      return step;
    }

    private Step add(Step step) {
      steps.add(step);
      return step;
    }
  }
}
