package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The sum of integers in 128 bits, which no number of BIGINTs that can be counted overflows. SUM is
 * read as a {@code Long} if it fits and as a {@code BigDecimal} if not.
 */
final class IntegerSum extends FlatStates {
  private static final int COUNT = 0;

  // The sum is WRAPS * 2^64 + LOW, with LOW signed.
  private static final int LOW = 1;
  private static final int WRAPS = 2;

  IntegerSum() {
    super(3);
  }

  @Override
  public void add(int slot, long time, double value) {
    accumulate(start(slot), 1, (long) value, 0);
  }

  @Override
  public void addObject(int slot, long time, @Nullable Object value) {
    if (value != null) {
      accumulate(start(slot), 1, ((Number) value).longValue(), 0);
    }
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    long[] other = source.cells;
    accumulate(at, other[from + COUNT], other[from + LOW], other[from + WRAPS]);
  }

  @Override
  public void subtract(int slot, States source, int sourceSlot) {
    long[] other = ((FlatStates) source).cells;
    int from = start(sourceSlot);
    long low = other[from + LOW];
    // Negating the least long wraps too.
    long wraps = (low == Long.MIN_VALUE ? 1 : 0) - other[from + WRAPS];
    accumulate(start(slot), -other[from + COUNT], -low, wraps);
  }

  private void accumulate(int at, long count, long low, long wraps) {
    long before = cells[at + LOW];
    long after = before + low;
    boolean wrapped = ((before ^ after) & (low ^ after)) < 0;
    cells[at + COUNT] += count;
    cells[at + LOW] = after;
    cells[at + WRAPS] += wraps + (wrapped ? Long.signum(low) : 0);
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + COUNT] == 0) {
      return null;
    }
    return switch ((Statistic.Plain) statistic) {
      case SUM -> cells[at + WRAPS] == 0 ? (Object) cells[at + LOW] : sum(at);
      case AVG -> DecimalSums.divide(sum(at), BigDecimal.valueOf(cells[at + COUNT]));
      default -> throw cannotRead(statistic);
    };
  }

  private BigDecimal sum(int at) {
    return new BigDecimal(BigInteger.valueOf(cells[at + WRAPS]).shiftLeft(Long.SIZE))
        .add(BigDecimal.valueOf(cells[at + LOW]));
  }
}
