package io.asap.selection;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** One walk of a selection from its queries down, which stops at the first fault. */
final class SelectionChecker {
  private final Problem problem;
  private final Selection selection;
  private final Set<Integer> read = new HashSet<>();
  private final Map<Integer, Long> heldMillis = new TreeMap<>();

  // Of the options whose walk has ended.
  private final Map<Integer, Price> prices = new TreeMap<>();
  private final Map<Integer, Map<Integer, Guarantee>> errors = new HashMap<>();

  SelectionChecker(Problem problem, Selection selection) {
    this.problem = problem;
    this.selection = selection;
  }

  Audit audit() {
    checkState(
        selection.answers().size() == problem.goals().size(),
        "%s answers for %s queries",
        selection.answers().size(),
        problem.goals().size());
    for (int goal = 0; goal < problem.goals().size(); goal++) {
      checkAnswer(problem.goals().get(goal), selection.answers().get(goal));
    }
    for (int id : selection.producers().keySet()) {
      checkState(read.contains(id), "%s is selected but has no reader", option(id).label());
    }
    heldMillis.forEach(this::hold);
    double cost = prices.values().stream().mapToDouble(Price::cost).sum();
    double bytes = prices.values().stream().mapToDouble(Price::bytes).sum();
    checkState(
        Audit.isWithin(bytes, problem.memoryBytes()),
        "%s bytes exceed the memory budget of %s",
        bytes,
        problem.memoryBytes());
    return new Audit(cost, bytes, ImmutableMap.copyOf(prices), ImmutableMap.copyOf(errors));
  }

  private void hold(int id, long millis) {
    checkState(read.contains(id), "%s must hold data but is not selected", option(id).label());
    Price perMilli = option(id).pricePerMilliHeld();
    prices.merge(id, new Price(perMilli.cost() * millis, perMilli.bytes() * millis), Price::plus);
  }

  private void checkAnswer(Goal goal, int answer) {
    String label = option(answer).label();
    checkState(goal.answers().contains(answer), "%s cannot answer query %s", label, goal.query());
    for (Map.Entry<Integer, Guarantee> column : errorsOf(answer).entrySet()) {
      checkState(
          Audit.isWithin(column.getValue().error(), goal.error()),
          "query %s allows an error of %s, but column %s has %s",
          goal.query(),
          goal.error(),
          column.getKey(),
          column.getValue().error());
      checkState(
          Audit.isWithin(column.getValue().failureProbability(), goal.failureProbability()),
          "query %s allows a failure probability of %s, but column %s has %s",
          goal.query(),
          goal.failureProbability(),
          column.getKey(),
          column.getValue().failureProbability());
    }
  }

  /** Counts one more reader of an option, and returns the errors that this reader sees. */
  private Map<Integer, Guarantee> errorsOf(int id) {
    Option option = option(id);
    if (read.add(id)) {
      visit(id, option);
    } else {
      checkState(errors.containsKey(id), "%s is on a cycle", option.label());
      checkState(!option.singleReader(), "%s may have only one reader", option.label());
    }
    return requireNonNull(errors.get(id));
  }

  private void visit(int id, Option option) {
    checkState(
        selection.producers().containsKey(id), "%s is read but not selected", option.label());
    List<Integer> producers = requireNonNull(selection.producers().get(id));
    checkState(
        producers.size() == option.inputs().size(),
        "%s has %s inputs but %s producers",
        option.label(),
        option.inputs().size(),
        producers.size());
    double feedCost = 0;
    Map<Integer, Guarantee> own = new TreeMap<>();
    List<Map<Integer, Guarantee>> inputErrors = new ArrayList<>();
    for (int input = 0; input < producers.size(); input++) {
      Feed feed = feed(option, input, producers.get(input));
      feedCost += feed.cost();
      Hold hold = feed.hold();
      if (hold != null) {
        heldMillis.merge(hold.holder(), hold.millis(), Math::max);
      }
      feed.errors().forEach((column, error) -> add(own, column, error));
      inputErrors.add(errorsOf(feed.producer()));
    }
    for (Map.Entry<Integer, List<Term>> contract : option.contracts().entrySet()) {
      for (Term term : contract.getValue()) {
        Guarantee input = inputErrors.get(term.input()).get(term.column());
        if (input != null) {
          add(own, contract.getKey(), through(option, term, input));
        }
      }
    }
    for (Map.Entry<Integer, Guarantee> sum : own.entrySet()) {
      boolean isBounded = Double.isFinite(sum.getValue().error());
      checkState(isBounded, "column %s of %s has an unbounded error", sum.getKey(), option.label());
    }
    prices.put(id, option.price().plus(new Price(feedCost, 0)));
    errors.put(id, ImmutableMap.copyOf(own));
  }

  private Feed feed(Option option, int input, int producer) {
    for (Feed feed : option.inputs().get(input)) {
      if (feed.producer() == producer) {
        return feed;
      }
    }
    throw new IllegalStateException(
        "%s is not an admissible feed of input %s of %s"
            .formatted(option(producer).label(), input, option.label()));
  }

  private static Guarantee through(Option option, Term term, Guarantee input) {
    checkState(
        Audit.isWithin(input.error(), term.cap()),
        "%s caps the error of column %s of input %s at %s, but it is %s",
        option.label(),
        term.column(),
        term.input(),
        term.cap(),
        input.error());
    checkState(
        Double.isFinite(term.values()) || input.failureProbability() == 0,
        "%s reads an unknown number of values from input %s, whose failure probability is not 0",
        option.label(),
        term.input());
    return new Guarantee(
        input.metric(),
        times(term.factor(), input.error()),
        times(term.values(), input.failureProbability()));
  }

  private static double times(double weight, double value) {
    return value == 0 ? 0 : weight * value;
  }

  private static void add(Map<Integer, Guarantee> errors, int column, Guarantee part) {
    if (!part.equals(Guarantee.EXACT)) {
      errors.merge(
          column,
          part,
          (sum, next) ->
              new Guarantee(
                  sum.metric(),
                  sum.error() + next.error(),
                  sum.failureProbability() + next.failureProbability()));
    }
  }

  private Option option(int id) {
    checkState(id >= 0 && id < problem.options().size(), "there is no option %s", id);
    return problem.options().get(id);
  }
}
