package io.asap.milp.graph;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds what a problem's queries reach, and finds its cycles by Tarjan's algorithm. */
final class GraphBuilder {
  private final List<Option> options;
  private final @Nullable Node[] nodes;

  /** By holder and milliseconds. */
  private final Table<Integer, Long, HeldData> ladders = HashBasedTable.create();

  private int resources;

  /** The nodes whose cycle is not known yet. */
  private final List<Node> stack = new ArrayList<>();

  /** Per option that was seen, its depth in the stack; the largest int once it has left. */
  private final int[] depths;

  /** The lowest depth of the stack that the node being built leads back to. */
  private int lowLink;

  GraphBuilder(List<Option> options) {
    this.options = options;
    this.nodes = new Node[options.size()];
    this.depths = new int[options.size()];
    this.resources = options.size();
    SetMultimap<Integer, Long> needs = MultimapBuilder.hashKeys().treeSetValues().build();
    for (Option option : options) {
      for (Feed feed : Iterables.concat(option.inputs())) {
        if (feed.hold() != null && feed.hold().millis() > 0) {
          needs.put(feed.hold().holder(), feed.hold().millis());
        }
      }
    }
    needs.asMap().forEach(this::addLadder);
  }

  private void addLadder(int holder, Collection<Long> needs) {
    Price perMilli = options.get(holder).pricePerMilliHeld();
    long held = 0;
    for (long need : needs) {
      Price more = new Price(perMilli.cost() * (need - held), perMilli.bytes() * (need - held));
      ladders.put(holder, need, new HeldData(resources++, more, holder, ladders.get(holder, held)));
      held = need;
    }
  }

  Input query(Goal goal) {
    return connect(
        new Input(goal), Lists.transform(goal.answers(), id -> new Feed(id, 0, null, Map.of())));
  }

  private Input connect(Input input, List<Feed> feeds) {
    // A selection names only the producer, which stands for its first feed.
    IntSet producers = new IntOpenHashSet(feeds.size());
    for (Feed feed : feeds) {
      Node producer = node(feed.producer());
      lowLink = Math.min(lowLink, depths[producer.id]);
      Hold hold = feed.hold();
      HeldData need = hold == null ? null : ladders.get(hold.holder(), hold.millis());
      Arc arc = new Arc(resources++, input, producer, feed, need);
      if (producers.add(producer.id)
          && producer != input.reader
          && !arc.errors.slots().contains(Double.POSITIVE_INFINITY)) {
        input.arcs.add(arc);
      }
    }
    return input;
  }

  private Node node(int id) {
    Node node = nodes[id];
    if (node != null) {
      return node;
    }
    node = new Node(id, options.get(id));
    nodes[id] = node;
    int outer = lowLink;
    lowLink = stack.size();
    depths[id] = stack.size();
    stack.add(node);
    for (List<Feed> feeds : node.option.inputs()) {
      node.inputs.add(connect(new Input(node, node.inputs.size()), feeds));
    }
    if (lowLink == depths[id]) {
      List<Node> members = stack.subList(lowLink, stack.size());
      List<Node> cycle = members.size() > 1 ? List.copyOf(members) : List.of();
      for (Node member : members) {
        depths[member.id] = Integer.MAX_VALUE;
        member.cycle = cycle;
      }
      members.clear();
    }
    lowLink = Math.min(lowLink, outer);
    return node;
  }
}
