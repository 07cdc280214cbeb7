package io.asap.milp;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The oracle for small problems: it tries every producer for every input that is read, and keeps
 * what is valid. It takes exponential time, and shares no code with the solver or the audit.
 */
public final class ReferenceEnumerator {
  private final Problem problem;

  public ReferenceEnumerator(Problem problem) {
    this.problem = problem;
  }

  /**
   * Returns every valid selection once, in a fixed order. Each is found only when it is asked for.
   */
  public Stream<Selection> selections() {
    return choices().filter(selection -> cost(selection).isPresent());
  }

  /** Returns every choice of producers, valid or not. */
  Stream<Selection> choices() {
    return Streams.stream(new Odometer());
  }

  /** Returns the first of the cheapest valid selections, or nothing if none is valid. */
  public Optional<Selection> cheapest() {
    return selections().min(Comparator.comparingDouble(selection -> cost(selection).orElseThrow()));
  }

  /** Returns what a choice of producers costs, or nothing if it is not valid. */
  public OptionalDouble cost(Selection selection) {
    List<Integer> reads = new ArrayList<>(selection.answers());
    selection.producers().values().forEach(reads::addAll);
    Map<Integer, Long> held = new HashMap<>();
    double cost = 0;
    double bytes = 0;
    for (int id : selection.producers().keySet()) {
      Problem.Option option = problem.options().get(id);
      if (option.singleReader() && Collections.frequency(reads, id) > 1) {
        return OptionalDouble.empty();
      }
      cost += option.price().cost();
      bytes += option.price().bytes();
      for (Problem.Feed feed : feeds(selection, id)) {
        cost += feed.cost();
        if (feed.hold() != null) {
          held.merge(feed.hold().holder(), feed.hold().millis(), Math::max);
        }
      }
    }
    for (Map.Entry<Integer, Long> hold : held.entrySet()) {
      Problem.Price perMilli = problem.options().get(hold.getKey()).pricePerMilliHeld();
      cost += perMilli.cost() * hold.getValue();
      bytes += perMilli.bytes() * hold.getValue();
    }
    boolean valid = !exceeds(bytes, problem.memoryBytes());
    for (int query = 0; query < problem.goals().size(); query++) {
      Problem.Goal goal = problem.goals().get(query);
      Map<Integer, double[]> errors = errors(selection, selection.answers().get(query), List.of());
      valid &=
          errors != null
              && errors.values().stream()
                  .noneMatch(
                      error ->
                          exceeds(error[0], goal.error())
                              || exceeds(error[1], goal.failureProbability()));
    }
    return valid ? OptionalDouble.of(cost) : OptionalDouble.empty();
  }

  private static boolean exceeds(double value, double limit) {
    return value > limit * (1 + 1e-12);
  }

  private List<Problem.Feed> feeds(Selection selection, int id) {
    List<Problem.Feed> chosen = new ArrayList<>();
    for (int producer : selection.producers().get(id)) {
      chosen.add(
          problem.options().get(id).inputs().get(chosen.size()).stream()
              .filter(feed -> feed.producer() == producer)
              .findFirst()
              .orElseThrow());
    }
    return chosen;
  }

  /** Returns ε and δ by column, or null on a cycle, a broken cap or an unbounded error. */
  private @Nullable Map<Integer, double[]> errors(Selection selection, int id, List<Integer> path) {
    if (path.contains(id)) {
      return null;
    }
    List<Integer> longer = Stream.concat(path.stream(), Stream.of(id)).toList();
    Map<Integer, double[]> sums = new HashMap<>();
    List<Map<Integer, double[]>> inputs = new ArrayList<>();
    for (Problem.Feed feed : feeds(selection, id)) {
      inputs.add(errors(selection, feed.producer(), longer));
      for (Map.Entry<Integer, Guarantee> own : feed.errors().entrySet()) {
        double[] sum = sums.computeIfAbsent(own.getKey(), column -> new double[2]);
        sum[0] += own.getValue().error();
        sum[1] += own.getValue().failureProbability();
      }
    }
    if (inputs.contains(null)) {
      return null;
    }
    for (Map.Entry<Integer, List<Term>> contract :
        problem.options().get(id).contracts().entrySet()) {
      for (Term term : contract.getValue()) {
        double[] read = inputs.get(term.input()).getOrDefault(term.column(), new double[2]);
        if (exceeds(read[0], term.cap())) {
          return null;
        }
        double[] sum = sums.computeIfAbsent(contract.getKey(), column -> new double[2]);
        sum[0] += read[0] > 0 ? term.factor() * read[0] : 0;
        sum[1] += read[1] > 0 ? term.values() * read[1] : 0;
      }
    }
    return sums.values().stream().allMatch(sum -> Double.isFinite(sum[0] + sum[1])) ? sums : null;
  }

  /**
   * Counts through all choices. There is one digit per query, and then one per input of each
   * option, in the order in which earlier digits select them.
   */
  private final class Odometer extends AbstractIterator<Selection> {
    private final List<Integer> digits = new ArrayList<>();

    /** Per digit, what it chooses from. */
    private final List<List<Integer>> wheels = new ArrayList<>();

    private boolean started;

    @Override
    protected @Nullable Selection computeNext() {
      while (!started || advance()) {
        started = true;
        Selection selection = read();
        if (selection != null) {
          return selection;
        }
      }
      return endOfData();
    }

    /** Turns the last digit that can turn, and forgets those after it. */
    private boolean advance() {
      while (!digits.isEmpty()) {
        int last = digits.size() - 1;
        int next = digits.remove(last) + 1;
        if (next < wheels.get(last).size()) {
          digits.add(next);
          return true;
        }
      }
      return false;
    }

    /** Reads the digits, adding zeros as needed. Returns null at an input with no feed. */
    private @Nullable Selection read() {
      wheels.clear();
      problem.goals().forEach(goal -> wheels.add(goal.answers().stream().distinct().toList()));
      Map<Integer, Integer> firstDigits = new HashMap<>();
      List<Integer> chosen = new ArrayList<>();
      for (int digit = 0; digit < wheels.size(); digit++) {
        if (wheels.get(digit).isEmpty()) {
          return null;
        }
        if (digit == digits.size()) {
          digits.add(0);
        }
        int option = wheels.get(digit).get(digits.get(digit));
        chosen.add(option);
        if (firstDigits.putIfAbsent(option, wheels.size()) == null) {
          for (List<Problem.Feed> feeds : inputs(option)) {
            wheels.add(feeds.stream().map(Problem.Feed::producer).distinct().toList());
          }
        }
      }
      Map<Integer, List<Integer>> producers = new HashMap<>();
      firstDigits.forEach(
          (option, first) ->
              producers.put(
                  option, List.copyOf(chosen.subList(first, first + inputs(option).size()))));
      return new Selection(producers, chosen.subList(0, problem.goals().size()), 0);
    }

    private List<List<Problem.Feed>> inputs(int option) {
      return problem.options().get(option).inputs();
    }
  }
}
