package io.asap.milp;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The oracle for small problems: it tries every producer for every input that is read, and keeps
 * what passes the {@link Audit}. It takes exponential time, and shares nothing with the solver.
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
    return Streams.stream(new Odometer()).filter(this::isValid);
  }

  /** Returns the first of the cheapest valid selections, or nothing if none is valid. */
  public Optional<Selection> cheapest() {
    return selections()
        .map(selection -> Map.entry(selection, Audit.of(problem, selection).cost()))
        .min(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  private boolean isValid(Selection selection) {
    try {
      Audit.of(problem, selection);
      return true;
    } catch (IllegalStateException fault) {
      return false;
    }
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
