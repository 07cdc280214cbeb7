package io.asap.runtime.execution;

import com.google.common.math.LongMath;
import io.asap.function.EvaluationException;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;

/**
 * What one execution of a query may take.
 *
 * @param maxRows the most rows that an operator may collect. The states that it builds may take
 *     about as much memory as that many rows.
 * @param deadlineNanos the value of {@link System#nanoTime} at which it stops, if it has a deadline
 */
public record QueryLimits(long maxRows, OptionalLong deadlineNanos) {
  public static final QueryLimits NONE = new QueryLimits(Long.MAX_VALUE, OptionalLong.empty());

  /** A cell takes a small part of the memory that a row does. */
  private static final int CELLS_PER_ROW = 4;

  public long maxCells() {
    return LongMath.saturatedMultiply(maxRows, CELLS_PER_ROW);
  }

  /** Refuses an operator that has collected too many rows. */
  public void checkRows(long collected) {
    if (collected > maxRows) {
      throw EvaluationException.overLimit("yields over " + maxRows + " rows");
    }
  }

  /** Returns the time until the deadline, or the largest long if there is none. */
  public long nanosLeft() {
    return deadlineNanos.isPresent()
        ? deadlineNanos.getAsLong() - System.nanoTime()
        : Long.MAX_VALUE;
  }

  /** Throws a {@link CancellationException} once the deadline has passed. */
  public void checkDeadline() {
    if (nanosLeft() < 0) {
      throw new CancellationException("the deadline has passed");
    }
  }
}
