package io.asap.milp.graph;

import static java.util.Objects.requireNonNull;

import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The edge that feeds each of some queries, and each input that those read. */
public record Solution(List<Input> goals, Map<Input, Arc> arcs, Price price) {
  /** Follows the chosen edges down from some queries. */
  public static Solution of(List<Input> goals, Function<Input, Arc> choice) {
    Map<Input, Arc> arcs = new LinkedHashMap<>();
    Set<Node> running = new HashSet<>();
    Map<Node, Long> heldMillis = new HashMap<>();
    Price price = Price.FREE;
    for (Deque<Input> open = new ArrayDeque<>(goals); !open.isEmpty(); ) {
      Arc arc = choice.apply(open.remove());
      arcs.put(arc.input, arc);
      price = price.plus(arc.price);
      if (running.add(arc.producer)) {
        price = price.plus(arc.producer.option.price());
        open.addAll(arc.producer.inputs);
      }
      if (arc.retention != null) {
        Node holder = arc.retention.holder();
        price = price.plus(arc.retention.priceBeyond(heldMillis.getOrDefault(holder, 0L)));
        heldMillis.merge(holder, arc.retention.millis(), Math::max);
      }
    }
    return new Solution(goals, arcs, price);
  }

  public Arc arc(Input input) {
    return requireNonNull(arcs.get(input));
  }

  public Solution restrictedTo(List<Input> some) {
    return of(some, this::arc);
  }

  public Selection selection(double gap) {
    Map<Integer, List<Integer>> producers = new HashMap<>();
    arcs.values().forEach(arc -> producers.put(arc.producer.id, producers(arc.producer.inputs)));
    return new Selection(producers, producers(goals), gap);
  }

  private List<Integer> producers(List<Input> inputs) {
    return inputs.stream().map(input -> arc(input).producer.id).toList();
  }
}
