package io.asap.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.graph.Traverser;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A selection, indexed by who reads each option and who needs it to hold data. */
final class Wiring {
  final Problem problem;
  final Selection selection;
  private final ListMultimap<Integer, Use> uses = ArrayListMultimap.create();
  private final ListMultimap<Integer, Use> holds = ArrayListMultimap.create();

  /**
   * One reading of an option.
   *
   * @param reader the option that reads, or {@link #QUERY}
   * @param position which of its inputs, or which query
   */
  record Use(int reader, int position, Feed feed) {
    static final int QUERY = -1;

    boolean isAnswer() {
      return reader == QUERY;
    }
  }

  Wiring(Problem problem, Selection selection) {
    this.problem = problem;
    this.selection = selection;
    for (int query = 0; query < selection.answers().size(); query++) {
      add(Use.QUERY, query, selection.answers().get(query));
    }
    selection
        .producers()
        .forEach(
            (reader, producers) -> {
              for (int input = 0; input < producers.size(); input++) {
                add(reader, input, producers.get(input));
              }
            });
  }

  private void add(int reader, int position, int producer) {
    Use use = new Use(reader, position, requireNonNull(feed(reader, position, producer)));
    uses.put(producer, use);
    if (use.feed().hold() != null) {
      holds.put(use.feed().hold().holder(), use);
    }
  }

  /** Returns how an input or a query would read a producer, or null if it may not. */
  @Nullable Feed feed(int reader, int position, int producer) {
    if (reader == Use.QUERY) {
      return problem.goals().get(position).answers().contains(producer)
          ? new Feed(producer, 0, null, Map.of())
          : null;
    }
    return option(reader).inputs().get(position).stream()
        .filter(feed -> feed.producer() == producer)
        .findFirst()
        .orElse(null);
  }

  Problem.Option option(int id) {
    return problem.options().get(id);
  }

  boolean isSelected(int option) {
    return uses.containsKey(option);
  }

  List<Integer> producers(int selected) {
    return requireNonNull(selection.producers().get(selected));
  }

  List<Use> uses(int option) {
    return uses.get(option);
  }

  /** Returns an option and all that read it, however indirectly. */
  Set<Integer> above(int option) {
    Traverser<Integer> walk =
        Traverser.forGraph(
            id -> uses(id).stream().filter(use -> !use.isAnswer()).map(Use::reader).toList());
    return ImmutableSet.copyOf(walk.breadthFirst(option));
  }

  /** Returns the positions of the queries that an option serves. */
  List<Integer> queriesOf(int option) {
    return above(option).stream()
        .flatMap(id -> uses(id).stream())
        .filter(Use::isAnswer)
        .map(Use::position)
        .toList();
  }

  /** Returns the price of all that is selected, whether or not it meets the targets. */
  Price price() {
    Price total = Price.FREE;
    for (int id : uses.keySet()) {
      Price perMilli = option(id).pricePerMilliHeld();
      long millis =
          holds(id).stream()
              .mapToLong(use -> requireNonNull(use.feed().hold()).millis())
              .max()
              .orElse(0);
      double reading = uses(id).stream().mapToDouble(use -> use.feed().cost()).sum();
      total =
          total
              .plus(option(id).price())
              .plus(new Price(reading + perMilli.cost() * millis, perMilli.bytes() * millis));
    }
    return total;
  }

  /** Returns the readings whose past data an option holds. */
  List<Use> holds(int option) {
    return holds.get(option);
  }
}
