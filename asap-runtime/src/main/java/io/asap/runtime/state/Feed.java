package io.asap.runtime.state;

import com.google.common.primitives.Ints;
import io.asap.family.Family;
import io.asap.family.States;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.SampleRun;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a family's states their arguments from rows. */
public final class Feed {
  /** The argument of a state that takes none. */
  private static final Object ROW = true;

  /** Stands for a cell whose row is absent. */
  public static final int NO_SLOT = -1;

  private final int[] arguments;
  private final int timeColumn;

  public Feed(Family family, List<Integer> columns) {
    boolean ordered = family.merging() == Family.Merging.ORDERED;
    this.arguments = Ints.toArray(ordered ? columns.subList(0, 1) : columns);
    this.timeColumn = ordered ? columns.get(1) : SampleRun.ABSENT;
  }

  public void add(States states, int slot, Object[] row) {
    states.addObject(
        slot, timeColumn == SampleRun.ABSENT ? 0 : (Long) row[timeColumn], argument(row));
  }

  /** Adds a row to each of some slots. */
  public void add(States states, int[] slots, Object[][] rows) {
    if (timeColumn == SampleRun.ABSENT && arguments.length <= 1) {
      states.addColumn(slots, rows, arguments.length == 0 ? -1 : arguments[0]);
    } else {
      for (int i = 0; i < slots.length; i++) {
        add(states, slots[i], rows[i]);
      }
    }
  }

  /** Adds each cell of a batch to the slot that is given for it. */
  public void add(States states, int[] slots, Batch batch) {
    double[] values =
        timeColumn == SampleRun.ABSENT
                && arguments.length == 1
                && batch.cells(arguments[0]) instanceof double[] numbers
            ? numbers
            : null;
    for (int cell = 0; cell < slots.length; cell++) {
      if (slots[cell] == NO_SLOT) {
        continue;
      }
      if (values == null) {
        add(states, slots[cell], batch.row(cell / batch.steps, cell % batch.steps));
      } else if (Batch.isNull(values[cell])) {
        states.addObject(slots[cell], 0, null);
      } else {
        states.add(slots[cell], 0, values[cell]);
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
  public void add(States states, int slot, SampleRun run, int from, int to) {
    long[] times = run.times;
    double[] values = run.values;
    boolean direct =
        arguments.length <= 1 && (timeColumn == SampleRun.ABSENT || timeColumn == run.timeColumn);
    if (direct && arguments.length == 1 && arguments[0] == run.valueColumn) {
      int start = from;
      for (int i = from; i < to; i++) {
        if (SampleRun.isStale(values[i])) {
          if (start < i) {
            states.addAll(slot, times, values, start, i);
          }
          states.addObject(slot, times[i], null);
          start = i + 1;
        }
      }
      if (start < to) {
        states.addAll(slot, times, values, start, to);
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
