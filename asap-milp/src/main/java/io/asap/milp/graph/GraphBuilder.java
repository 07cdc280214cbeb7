package io.asap.milp.graph;

import com.google.common.collect.Lists;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds what a problem's queries reach, and finds its cycles by Tarjan's algorithm. */
final class GraphBuilder {
  private final Problem problem;
  private final @Nullable Node[] nodes;

  /** The nodes seen but not placed. Meanwhile the position of the one at depth d is -1 - d. */
  private final List<Node> stack = new ArrayList<>();

  /** The lowest depth of the stack that the node being built leads back to. */
  private int lowLink;

  private int placed;

  GraphBuilder(Problem problem) {
    this.problem = problem;
    this.nodes = new Node[problem.options().size()];
  }

  List<Input> goals() {
    List<Input> goals = new ArrayList<>();
    for (Goal goal : problem.goals()) {
      List<Feed> feeds = Lists.transform(goal.answers(), id -> new Feed(id, 0, null, Map.of()));
      goals.add(connect(new Input(goal, goals.size()), feeds));
    }
    return goals;
  }

  private Input connect(Input input, List<Feed> feeds) {
    // A selection names only the producer, which stands for its first feed.
    Set<Node> producers = new HashSet<>();
    for (Feed feed : feeds) {
      Node producer = node(feed.producer());
      lowLink = producer.position < 0 ? Math.min(lowLink, -1 - producer.position) : lowLink;
      Arc arc = new Arc(input, producer, feed, retention(feed.hold()));
      if (producers.add(producer)
          && producer != input.reader
          && (arc.errors.isZero()
              || arc.errors.slots().doubleStream().allMatch(Double::isFinite))) {
        input.arcs.add(arc);
      }
    }
    return input;
  }

  private @Nullable HeldData retention(@Nullable Hold hold) {
    return hold == null || hold.millis() <= 0
        ? null
        : new HeldData(node(hold.holder()), hold.millis());
  }

  private Node node(int id) {
    Node node = nodes[id];
    if (node != null) {
      return node;
    }
    node = new Node(id, problem.options().get(id));
    nodes[id] = node;
    int depth = stack.size();
    int outer = lowLink;
    stack.add(node);
    node.position = -1 - depth;
    lowLink = depth;
    for (List<Feed> feeds : node.option.inputs()) {
      node.inputs.add(connect(new Input(node, node.inputs.size()), feeds));
    }
    if (lowLink == depth) {
      List<Node> members = stack.subList(depth, stack.size());
      List<Node> cycle = members.size() > 1 ? List.copyOf(members) : List.of();
      for (Node member : members) {
        member.position = placed++;
        member.cycle = cycle;
      }
      members.clear();
    }
    lowLink = Math.min(lowLink, outer);
    return node;
  }
}
