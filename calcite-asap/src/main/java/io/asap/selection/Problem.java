package io.asap.selection;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The choice of a producer for every input of every query.
 *
 * <p>An option's id is its position. Feeds may form cycles; a selection may not.
 *
 * @param memoryBytes the budget for the bytes of all selected options; infinite for none
 * @param fixed what is paid besides, whatever is selected; the budget is what its bytes leave
 */
public record Problem(List<Option> options, List<Goal> goals, double memoryBytes, Price fixed) {
  public Problem {
    options = ImmutableList.copyOf(options);
    goals = ImmutableList.copyOf(goals);
  }

  public Problem(List<Option> options, List<Goal> goals, double memoryBytes) {
    this(options, goals, memoryBytes, Price.FREE);
  }

  /** What something adds to the objective, and to the memory held. */
  public record Price(double cost, double bytes) {
    public static final Price FREE = new Price(0, 0);

    public Price {
      checkArgument(cost >= 0 && Double.isFinite(cost), "a cost must be finite and not negative");
      checkArgument(bytes >= 0 && Double.isFinite(bytes), "a size must be finite and not negative");
    }

    public Price plus(Price other) {
      return new Price(cost + other.cost, bytes + other.bytes);
    }
  }

  /**
   * A physical candidate.
   *
   * @param label names it in messages
   * @param price is paid once if it is selected (w)
   * @param pricePerMilliHeld is paid for each millisecond of data that it holds (π)
   * @param singleReader whether it may serve only one input or query
   * @param inputs per input, the feeds that are admissible
   * @param contracts per approximate output column, the terms whose sum bounds its error
   */
  public record Option(
      String label,
      Price price,
      Price pricePerMilliHeld,
      boolean singleReader,
      List<List<Feed>> inputs,
      Map<Integer, List<Term>> contracts) {}

  /**
   * An admissible edge into one input.
   *
   * @param cost the part of the reader's cost that depends on this producer
   * @param hold what must be held if this feed is chosen
   * @param errors per output column of the reader, the error that reading this producer adds; a
   *     column named neither here nor in a contract is exact
   */
  public record Feed(
      int producer, double cost, @Nullable Hold hold, Map<Integer, Guarantee> errors) {}

  /**
   * A reader's need for past data. The holder is the feed's producer, or an option that is selected
   * whenever the producer is. It holds the largest need of the chosen feeds (h).
   */
  public record Hold(int holder, long millis) {}

  /**
   * A query. Every column of the option that answers it must be within its error and its failure
   * probability.
   */
  public record Goal(
      String query, List<Integer> answers, double error, double failureProbability) {}
}
