package io.asap.milp.graph;

import static java.util.Objects.requireNonNull;

import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The edge that feeds each of some queries, and each input that those read. */
public record Solution(List<Input> goals, Map<Input, Arc> arcs, Price price) {
  /** Follows the chosen edges down from some queries. */
  public static Solution of(List<Input> goals, Function<Input, Arc> choice) {
    Map<Input, Arc> arcs = new LinkedHashMap<>();
    Set<Resource> used = new LinkedHashSet<>();
    for (Deque<Input> open = new ArrayDeque<>(goals); !open.isEmpty(); ) {
      Arc arc = choice.apply(open.remove());
      arcs.put(arc.input, arc);
      used.add(arc);
      if (used.add(arc.producer)) {
        open.addAll(arc.producer.inputs);
      }
      for (HeldData need = arc.retention; need != null && used.add(need); ) {
        need = need.shorter;
      }
    }
    return new Solution(
        goals, arcs, used.stream().map(resource -> resource.price).reduce(Price.FREE, Price::plus));
  }

  public Arc arc(Input input) {
    return requireNonNull(arcs.get(input));
  }

  /** Returns the part that one query reads. */
  public Solution restrictedTo(Input goal) {
    return of(List.of(goal), this::arc);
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
