package io.asap.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.asap.accuracy.Guarantee;
import io.asap.page.Wiring.Use;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Puts other options in the place of a selected one, while the rest of the plan stays.
 *
 * <p>A substitute reads nodes of the plan wherever it may, and else the cheapest inputs. It pays
 * for all beneath it that the rest of the plan does not need anyway, so two prices differ by what
 * the whole plan would gain or lose.
 */
final class WhatIfCosting {
  private static final Supply NONE = new Supply(List.of(), Double.POSITIVE_INFINITY);
  private static final double ANY = Double.POSITIVE_INFINITY;
  private static final Pattern LONG_NUMBER = Pattern.compile("\\b\\d+\\.\\d{6,}(E-?\\d+)?");

  private final Wiring wiring;
  private final int replaced;

  /** The replaced option, and those that only it needs. */
  private final Set<Integer> freed = new HashSet<>();

  private final Set<Integer> above;
  private final List<Integer> queries;
  private final double tightestError;
  private final Map<Integer, Supply> supplies = new HashMap<>();
  private final Map<Integer, Long> heldAnyway = new HashMap<>();

  /** The feeds of an option, and their cost as a tree, which serves only to choose among them. */
  private record Supply(List<Feed> feeds, double cost) {
    boolean exists() {
      return Double.isFinite(cost);
    }
  }

  WhatIfCosting(Wiring wiring, int replaced) {
    this.wiring = wiring;
    this.replaced = replaced;
    free(replaced);
    above = Sets.difference(wiring.above(replaced), Set.of(replaced));
    queries = wiring.queriesOf(replaced);
    tightestError =
        queries.stream().mapToDouble(q -> wiring.problem.goals().get(q).error()).min().orElse(0);
  }

  private void free(int option) {
    if (freed.add(option)) {
      for (int producer : wiring.producers(option)) {
        if (wiring.uses(producer).stream().allMatch(use -> freed.contains(use.reader()))) {
          free(producer);
        }
      }
    }
  }

  /** Returns whether the rest of the plan needs an option. */
  boolean stays(int option) {
    return wiring.isSelected(option) && !freed.contains(option);
  }

  /** Returns what a substitute adds to the rest of the plan, unless nothing can feed it. */
  Optional<Price> price(int substitute) {
    if (!supply(substitute).exists()) {
      return Optional.empty();
    }
    Bill bill = new Bill();
    wiring.uses(replaced).forEach(use -> bill.add(feed(use, substitute)));
    return Optional.of(bill.total());
  }

  /** A reader that rejects the substitute is taken to ask of it what it asks now. */
  private Feed feed(Use use, int substitute) {
    Feed feed = wiring.feed(use.reader(), use.position(), substitute);
    if (feed != null) {
      return feed;
    }
    Hold hold = use.feed().hold();
    return new Feed(
        substitute,
        use.feed().cost(),
        hold != null && hold.holder() == replaced ? new Hold(substitute, hold.millis()) : null,
        Map.of());
  }

  /**
   * Returns what is wrong with the queries that a substitute would serve, or with some others, if
   * anything is.
   */
  Optional<String> fault(int substitute, Set<Integer> others) {
    List<Integer> checked =
        Stream.concat(queries.stream(), others.stream()).distinct().sorted().toList();
    Map<Integer, List<Integer>> producers = new HashMap<>();
    List<Integer> answers =
        checked.stream()
            .map(query -> wire(wiring.selection.answers().get(query), substitute, producers))
            .toList();
    List<Goal> goals = checked.stream().map(wiring.problem.goals()::get).toList();
    // The audit is to work the errors out, not to stop at the first that is too large.
    List<Goal> lax =
        goals.stream().map(goal -> new Goal(goal.query(), goal.answers(), ANY, ANY)).toList();
    Audit audit;
    try {
      audit =
          Audit.of(
              new Problem(wiring.problem.options(), lax, ANY),
              new Selection(producers, answers, 0));
    } catch (IllegalStateException fault) {
      return Optional.of(
          LONG_NUMBER
              .matcher(requireNonNull(fault.getMessage()))
              .replaceAll(number -> Guarantee.brief(Double.parseDouble(number.group()))));
    }
    return Streams.zip(
            goals.stream(), answers.stream(), (goal, answer) -> miss(goal, audit.errors(answer)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static Optional<String> miss(Goal goal, Map<Integer, Guarantee> columns) {
    return columns.values().stream()
        .filter(
            column ->
                !Audit.isWithin(column.error(), goal.error())
                    || !Audit.isWithin(column.failureProbability(), goal.failureProbability()))
        .findFirst()
        .map(
            column ->
                "%s would miss its target (%s), as it would be only %s"
                    .formatted(
                        goal.query(),
                        new Guarantee(column.metric(), goal.error(), goal.failureProbability())
                            .inWords(),
                        column.inWords()));
  }

  private int wire(int wanted, int substitute, Map<Integer, List<Integer>> producers) {
    int option = wanted == replaced ? substitute : wanted;
    if (producers.putIfAbsent(option, List.of()) == null) {
      List<Integer> inputs =
          wiring.isSelected(option)
              ? wiring.producers(option)
              : Lists.transform(supply(option).feeds(), Feed::producer);
      producers.put(option, inputs.stream().map(i -> wire(i, substitute, producers)).toList());
    }
    return option;
  }

  private Supply supply(int option) {
    if (above.contains(option)) {
      return NONE;
    } else if (stays(option)) {
      return new Supply(List.of(), 0);
    }
    // Until it is known, an option cannot feed itself.
    Supply known = supplies.putIfAbsent(option, NONE);
    if (known != null) {
      return known;
    }
    List<Feed> chosen = new ArrayList<>();
    double cost = wiring.option(option).price().cost();
    for (int input = 0; input < wiring.option(option).inputs().size(); input++) {
      Optional<Feed> feed = choose(option, input);
      if (feed.isEmpty()) {
        return NONE;
      }
      chosen.add(feed.get());
      cost += cost(feed.get());
    }
    Supply supply = new Supply(chosen, cost);
    supplies.put(option, supply);
    return supply;
  }

  private Optional<Feed> choose(int option, int input) {
    if (wiring.isSelected(option)) {
      return Optional.ofNullable(wiring.feed(option, input, wiring.producers(option).get(input)));
    }
    List<Feed> feeds = wiring.option(option).inputs().get(input);
    List<Feed> accurate = feeds.stream().filter(this::isAccurate).toList();
    return cheapest(accurate.stream().filter(feed -> wiring.isSelected(feed.producer())).toList())
        .or(() -> cheapest(accurate))
        .or(() -> cheapest(feeds));
  }

  private boolean isAccurate(Feed feed) {
    return feed.errors().values().stream()
        .allMatch(bound -> Audit.isWithin(bound.error(), tightestError));
  }

  private Optional<Feed> cheapest(List<Feed> feeds) {
    Feed best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Feed feed : feeds) {
      int producer = feed.producer();
      if (producer != replaced && !(stays(producer) && wiring.option(producer).singleReader())) {
        double cost = cost(feed);
        if (cost < least) {
          best = feed;
          least = cost;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private double cost(Feed feed) {
    Hold hold = feed.hold();
    return feed.cost()
        + supply(feed.producer()).cost()
        + (hold == null ? 0 : holding(hold.holder(), hold.millis()).cost());
  }

  /** Returns the price of holding data for longer than the rest of the plan needs. */
  private Price holding(int holder, long millis) {
    long longer = Math.max(0, millis - heldAnyway.computeIfAbsent(holder, this::heldForTheRest));
    Price perMilli = wiring.option(holder).pricePerMilliHeld();
    return new Price(perMilli.cost() * longer, perMilli.bytes() * longer);
  }

  private long heldForTheRest(int holder) {
    return wiring.holds(holder).stream()
        .filter(use -> !freed.contains(use.reader()) && use.feed().producer() != replaced)
        .mapToLong(use -> requireNonNull(use.feed().hold()).millis())
        .max()
        .orElse(0);
  }

  /** Sums feeds and all beneath them, each option once. */
  private final class Bill {
    private final Set<Integer> paid = new HashSet<>();
    private final Map<Integer, Long> held = new HashMap<>();
    private double cost;
    private double bytes;

    void add(Feed feed) {
      cost += feed.cost();
      if (feed.hold() != null) {
        held.merge(feed.hold().holder(), feed.hold().millis(), Math::max);
      }
      if (!stays(feed.producer()) && paid.add(feed.producer())) {
        add(wiring.option(feed.producer()).price());
        supply(feed.producer()).feeds().forEach(this::add);
      }
    }

    private void add(Price price) {
      cost += price.cost();
      bytes += price.bytes();
    }

    Price total() {
      held.forEach((holder, millis) -> add(holding(holder, millis)));
      return new Price(cost, bytes);
    }
  }
}
