package io.asap.family.exact;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.BigIntegerMath;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * The sum of exact numbers with every digit, and for a variance the sum of their squares too. In
 * doubles, a variance of 4 could come out just below it and be truncated to 3.
 *
 * <p>A quotient or a root is cut toward zero after more digits than any column has, so truncating
 * or rounding it gives what doing so to the true result would.
 */
final class DecimalSums implements SummaryState<DecimalSums> {
  private static final int EXTRA_DIGITS = 40;

  private long count;
  private BigDecimal sum = BigDecimal.ZERO;
  private @Nullable BigDecimal squares;

  static DecimalSums withSquares() {
    DecimalSums empty = new DecimalSums();
    empty.squares = BigDecimal.ZERO;
    return empty;
  }

  @Override
  public void addObject(Object value) {
    BigDecimal number = decimal(value);
    count++;
    sum = sum.add(number);
    if (squares != null) {
      squares = squares.add(number.multiply(number));
    }
  }

  private static BigDecimal decimal(Object number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return number instanceof Double value
        ? BigDecimal.valueOf(value)
        : BigDecimal.valueOf(((Number) number).longValue());
  }

  @Override
  public void merge(DecimalSums source) {
    count += source.count;
    sum = sum.add(source.sum);
    if (squares != null) {
      squares = squares.add(source.squares);
    }
  }

  @Override
  public void subtract(DecimalSums source) {
    checkState(squares == null, "a variance cannot subtract");
    count -= source.count;
    sum = sum.subtract(source.sum);
  }

  @Override
  public @Nullable Object read(Statistic statistic, ReadContext context) {
    if (count == 0) {
      return null;
    } else if (squares != null) {
      return spread(statistic, squares);
    }
    return switch ((Statistic.Plain) statistic) {
      case SUM -> sum;
      case AVG -> divide(sum, BigDecimal.valueOf(count));
      default -> throw AbstractFamily.cannotRead(statistic);
    };
  }

  private @Nullable BigDecimal spread(Statistic statistic, BigDecimal squares) {
    long freedom = Variance.freedom(statistic, count);
    if (freedom == 0) {
      return null;
    }
    BigDecimal n = BigDecimal.valueOf(count);
    BigDecimal variance =
        divide(
            squares.multiply(n).subtract(sum.multiply(sum)),
            n.multiply(BigDecimal.valueOf(freedom)));
    return Variance.isDeviation(statistic) ? sqrt(variance) : variance;
  }

  static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    return dividend.divide(
        divisor, Math.max(0, dividend.scale()) + EXTRA_DIGITS, RoundingMode.DOWN);
  }

  private static BigDecimal sqrt(BigDecimal square) {
    int scale = Math.max(0, square.scale());
    return new BigDecimal(
        BigIntegerMath.sqrt(square.movePointRight(2 * scale).toBigInteger(), RoundingMode.DOWN),
        scale);
  }

  @Override
  public void write(Encoder out) {
    out.writeLong(count);
    out.writeValue(sum);
    if (squares != null) {
      out.writeValue(squares);
    }
  }

  @Override
  public void restore(Decoder in) {
    count = in.readLong();
    sum = in.readValue(BigDecimal.class);
    if (squares != null) {
      squares = in.readValue(BigDecimal.class);
    }
  }

  @Override
  public long bytes() {
    return Footprint.OBJECT + Footprint.of(sum) + Footprint.of(squares);
  }
}
