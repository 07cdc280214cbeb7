package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/**
 * The compensated sum of doubles, for SUM and AVG.
 *
 * <p>A sum that nears overflow is kept scaled down by a power of two from then on, so the average
 * of finite values is finite.
 */
final class Sum extends FlatStates {
  private static final int COUNT = 0;
  private static final int SCALED = 1;
  private static final int SUM = 2;
  private static final int LOST = 3;

  private static final double NEAR_OVERFLOW = 0x1p1000;
  private static final double SCALE = 0x1p-96;

  Sum() {
    super(4);
  }

  @Override
  public void add(int slot, long time, double value) {
    int at = start(slot);
    cells[at + COUNT]++;
    accumulate(at, value);
  }

  @Override
  public void addColumn(int[] slots, Object[][] rows, int column) {
    for (int i = 0; i < slots.length; i++) {
      if (rows[i][column] instanceof Number value) {
        add(slots[i], 0, value.doubleValue());
      }
    }
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    double sum = source.get(from + SUM);
    double lost = source.get(from + LOST);
    cells[at + COUNT] += source.cells[from + COUNT];
    if (source.cells[from + SCALED] == 0) {
      accumulate(at, sum);
      accumulate(at, lost);
    } else {
      scale(at);
      addCompensated(at + SUM, sum);
      addCompensated(at + SUM, lost);
    }
  }

  private void accumulate(int at, double value) {
    if (cells[at + SCALED] == 0 && Math.abs(get(at + SUM) + value) < NEAR_OVERFLOW) {
      addCompensated(at + SUM, value);
    } else {
      scale(at);
      addCompensated(at + SUM, value * SCALE);
    }
  }

  private void scale(int at) {
    if (cells[at + SCALED] == 0) {
      cells[at + SCALED] = 1;
      set(at + SUM, get(at + SUM) * SCALE);
      set(at + LOST, get(at + LOST) * SCALE);
    }
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + COUNT] == 0) {
      return null;
    }
    double unit = cells[at + SCALED] == 0 ? 1 : 1 / SCALE;
    return switch ((Statistic.Plain) statistic) {
      case SUM -> getCompensated(at + SUM) * unit;
      case AVG -> getCompensated(at + SUM) / cells[at + COUNT] * unit;
      default -> throw cannotRead(statistic);
    };
  }
}
