package io.asap.page;

import com.google.common.collect.ImmutableList;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.trait.Timing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What is drawn of a plan: a box for each node, by its id, and then a box for each query. */
final class PlanGraph {
  /** More boxes than this do not fit a screen. */
  private static final int MOST_BOXES = 40;

  private final List<Box> boxes = new ArrayList<>();
  private final int firstQuery;

  /** Whether a box works as rows arrive, works when a query is asked, or is a query. */
  enum Role {
    INGESTION,
    EVALUATION,
    QUERY
  }

  /**
   * A node or a query.
   *
   * @param kept whether it holds something from one evaluation to the next
   * @param served how many queries it serves
   */
  record Box(Caption caption, Role role, boolean kept, int served, List<Integer> inputs) {}

  PlanGraph(Plan plan) {
    for (PlanNode node : plan.nodes()) {
      boxes.add(
          new Box(
              Caption.of(node),
              node.traits().timing() == Timing.INGESTION_TIME ? Role.INGESTION : Role.EVALUATION,
              node.isKept(),
              node.queries().size(),
              node.inputs()));
    }
    firstQuery = boxes.size();
    for (PlannedQuery planned : plan.queries()) {
      Caption caption = new Caption(planned.query().name(), planned.guarantee().inWords(), false);
      boxes.add(new Box(caption, Role.QUERY, false, 1, List.of(planned.node())));
    }
  }

  List<Box> boxes() {
    return boxes;
  }

  /**
   * Returns for each query the boxes to draw with it: the whole plan, else all that is connected
   * with it, else its own path, whichever is the first to fit a screen.
   */
  List<List<Integer>> parts() {
    List<Integer> all = IntStream.range(0, boxes.size()).boxed().toList();
    MutableGraph<Integer> links = GraphBuilder.undirected().build();
    all.forEach(box -> boxes.get(box).inputs().forEach(input -> links.putEdge(input, box)));
    Map<Integer, List<Integer>> components = new HashMap<>();
    List<List<Integer>> parts = new ArrayList<>();
    for (int query = firstQuery; query < boxes.size(); query++) {
      if (!components.containsKey(query)) {
        List<Integer> component = sorted(Graphs.reachableNodes(links, query));
        component.forEach(box -> components.put(box, component));
      }
      List<Integer> part = all.size() <= MOST_BOXES ? all : components.getOrDefault(query, all);
      parts.add(part.size() <= MOST_BOXES ? part : path(query));
    }
    return parts;
  }

  /** The order is that of the walk, so that paths of one shape are numbered alike. */
  private List<Integer> path(int query) {
    Traverser<Integer> walk = Traverser.forGraph(box -> boxes.get(box).inputs());
    return ImmutableList.copyOf(walk.depthFirstPostOrder(query));
  }

  private static List<Integer> sorted(Collection<Integer> boxes) {
    return boxes.stream().sorted().toList();
  }
}
