package io.asap.runtime.evidence;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Checks a column's number of distinct values. Of a large number it follows only a sample, chosen
 * by hash, so that it holds less than the sketches whose bounds it guards.
 */
final class DistinctCountCheck implements FactCheck {
  private static final int MOST_FOLLOWED = 1024;
  private static final int STANDARD_DEVIATIONS = 6;
  private static final HashFunction MIXER = Hashing.murmur3_32_fixed();

  private final int column;
  private final LongSupplier horizon;

  /** One value in so many is followed. */
  private final int stride;

  private final double mostFollowed;

  /** By hash, the first and the last time of each value. */
  private final Map<Integer, long[]> seen = new HashMap<>();

  private int sweepAt = 64;

  /** Creates the check, given the time up to which nothing is read any more. */
  DistinctCountCheck(int column, double most, LongSupplier horizon) {
    this.column = column;
    this.horizon = horizon;
    this.stride = (int) Math.ceil(most / MOST_FOLLOWED);
    double expected = most / stride;
    this.mostFollowed = stride == 1 ? most : expected + STANDARD_DEVIATIONS * Math.sqrt(expected);
  }

  @Override
  public synchronized void row(long time, Object[] row) {
    if (row[column] != null) {
      // The two zeros of a double are one value.
      int hash =
          row[column] instanceof Double value
              ? Double.hashCode(value + 0.0)
              : row[column].hashCode();
      if (stride == 1 || MIXER.hashInt(hash).asInt() % stride == 0) {
        note(hash, time, time);
      }
    }
  }

  private void note(int hash, long first, long last) {
    long[] times = seen.computeIfAbsent(hash, key -> new long[] {first, last});
    times[0] = Math.min(times[0], first);
    times[1] = Math.max(times[1], last);
    if (seen.size() > sweepAt) {
      long expired = horizon.getAsLong();
      seen.values().removeIf(old -> old[1] <= expired);
      sweepAt = Math.max(sweepAt, 2 * seen.size());
    }
  }

  /** A value that was seen before and after these times need not have been seen within them. */
  @Override
  public synchronized boolean failsIn(long start, long end) {
    return seen.size() > mostFollowed
        && seen.values().stream()
                .filter(
                    times ->
                        (start < times[0] && times[0] <= end)
                            || (start < times[1] && times[1] <= end))
                .count()
            > mostFollowed;
  }

  @Override
  public synchronized long bytes() {
    return (long) (HeapSizes.MAP_ENTRY + 2 * HeapSizes.OBJECT) * seen.size();
  }

  @Override
  public void write(Encoder out) {
    out.writeEach(
        seen.entrySet(),
        value -> {
          out.writeLong(value.getKey());
          out.writeLong(value.getValue()[0]);
          out.writeLong(value.getValue()[1]);
        });
  }

  @Override
  public void restore(Decoder in) {
    in.readEach(() -> note(in.readInt(), in.readLong(), in.readLong()));
  }
}
