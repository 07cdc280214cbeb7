package io.asap.milp;

import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Price;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the part of a problem that its queries reach into a {@link Graph}. */
final class GraphBuilder {
  private final Problem problem;
  private final Objective objective;
  private final @Nullable Node[] nodes;
  private final Deque<Node> unwired = new ArrayDeque<>();

  /** Per option, the last input that it was made a producer of. */
  private final @Nullable Input[] lastFed;

  private GraphBuilder(Problem problem, Objective objective) {
    this.problem = problem;
    this.objective = objective;
    this.nodes = new Node[problem.options().size()];
    this.lastFed = new Input[problem.options().size()];
  }

  static Graph build(Problem problem, Objective objective) {
    return new GraphBuilder(problem, objective).graph();
  }

  private Graph graph() {
    List<Input> goals = new ArrayList<>();
    for (Goal goal : problem.goals()) {
      Input input = new Input(goal, goals.size());
      goal.answers().forEach(answer -> connect(input, new Feed(answer, 0, null, Map.of())));
      goals.add(input);
      while (!unwired.isEmpty()) {
        wire(unwired.remove());
      }
    }
    return Graph.of(goals);
  }

  private void wire(Node node) {
    for (List<Feed> feeds : node.option.inputs()) {
      Input input = new Input(node, node.inputs.size());
      feeds.forEach(feed -> connect(input, feed));
      node.inputs.add(input);
    }
  }

  private void connect(Input input, Feed feed) {
    // A selection names only the producer, which stands for its first feed.
    if (lastFed[feed.producer()] == input) {
      return;
    }
    lastFed[feed.producer()] = input;
    Node producer = node(feed.producer());
    Errors errors = Errors.of(feed.errors());
    if (producer != input.reader && errors.isFinite()) {
      input.edges.add(
          new Edge(input, producer, objective.of(feed.cost(), 0), errors, need(feed.hold())));
    }
  }

  private Edge.@Nullable Need need(@Nullable Hold hold) {
    if (hold == null || hold.millis() <= 0) {
      return null;
    }
    Node holder = node(hold.holder());
    return holder.option.pricePerMilliHeld().equals(Price.FREE)
        ? null
        : new Edge.Need(holder, hold.millis());
  }

  private Node node(int id) {
    Node node = nodes[id];
    if (node == null) {
      node = new Node(id, problem.options().get(id), objective);
      nodes[id] = node;
      unwired.add(node);
    }
    return node;
  }
}
