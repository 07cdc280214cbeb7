package io.asap.runtime;

import com.google.common.primitives.Ints;
import io.asap.family.Family;
import io.asap.family.States;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a family's states their arguments from rows. */
final class Feed {
  /** The argument of a state that takes none. */
  private static final Object ROW = true;

  private final int[] arguments;
  private final int timeColumn;

  Feed(Family family, List<Integer> columns) {
    boolean ordered = family.merging() == Family.Merging.ORDERED;
    this.arguments = Ints.toArray(ordered ? columns.subList(0, 1) : columns);
    this.timeColumn = ordered ? columns.get(1) : Run.ABSENT;
  }

  void add(States states, int slot, Object[] row) {
    states.addObject(slot, timeColumn == Run.ABSENT ? 0 : (Long) row[timeColumn], argument(row));
  }

  /** Adds a row to each of some slots. */
  void add(States states, int[] slots, Object[][] rows) {
    if (timeColumn == Run.ABSENT && arguments.length == 1) {
      int column = arguments[0];
      for (int i = 0; i < slots.length; i++) {
        states.addObject(slots[i], 0, rows[i][column]);
      }
    } else {
      for (int i = 0; i < slots.length; i++) {
        add(states, slots[i], rows[i]);
      }
    }
  }

  private @Nullable Object argument(Object[] row) {
    if (arguments.length <= 1) {
      return arguments.length == 0 ? ROW : row[arguments[0]];
    }
    Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = row[arguments[i]];
    }
    return Arrays.asList(values);
  }

  /** Adds some of a run's samples to one state. */
  void add(States states, int slot, Run run, int from, int to) {
    long[] times = run.times;
    double[] values = run.values;
    boolean direct =
        arguments.length <= 1 && (timeColumn == Run.ABSENT || timeColumn == run.timeColumn);
    if (direct && arguments.length == 1 && arguments[0] == run.valueColumn) {
      for (int i = from; i < to; i++) {
        if (Run.isStale(values[i])) {
          states.addObject(slot, times[i], null);
        } else {
          states.add(slot, times[i], values[i]);
        }
      }
    } else if (direct && (arguments.length == 0 || !run.varies(arguments[0]))) {
      Object argument = argument(run.template);
      for (int i = from; i < to; i++) {
        states.addObject(slot, times[i], argument);
      }
    } else {
      for (int i = from; i < to; i++) {
        add(states, slot, run.row(i));
      }
    }
  }
}
