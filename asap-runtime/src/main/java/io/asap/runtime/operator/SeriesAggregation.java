package io.asap.runtime.operator;

import io.asap.family.States;
import io.asap.function.Statistic;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.Feed;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range function: an aggregate over windows in which each series is a group of its own. It reads
 * a series once for all the steps, and holds no state but that of the window at hand.
 */
final class SeriesAggregation {
  private static final int SAMPLES_PER_CHECK = 1 << 16;

  private final Batch batch;
  private final SampleWindows windows;
  private final List<AggregateOperator.Output> outputs;
  private final ExecutionContext context;
  private final int steps;
  private final long[] starts;
  private final long[] ends;
  private final SampleRun run;
  private final Feed[] feeds;
  private final States[] states;
  private final boolean bounded;
  private final Object[] cells;
  private final boolean[] present;

  /** The one statistic asked for, if it is a double of the samples' own values. */
  private final @Nullable Statistic only;

  private long uncheckedSamples;

  SeriesAggregation(
      Batch batch,
      SampleWindows windows,
      List<Grouping.Measure> measures,
      List<AggregateOperator.Output> outputs,
      ExecutionContext context) {
    this.batch = batch;
    this.windows = windows;
    this.outputs = outputs;
    this.context = context;
    steps = batch.steps;
    starts = windows.starts();
    ends = windows.ends();
    run = windows.newRun();
    present = new boolean[batch.size * steps];
    feeds = new Feed[measures.size()];
    states = new States[feeds.length];
    boolean allBounded = true;
    for (int i = 0; i < feeds.length; i++) {
      feeds[i] = measures.get(i).feed();
      states[i] = measures.get(i).factory().create().touch(0);
      allBounded &= measures.get(i).factory().family().isBounded();
    }
    bounded = allBounded;
    cells = new Object[outputs.size()];
    Arrays.setAll(cells, i -> outputs.get(i).newCells(present.length));
    only =
        cells.length == 1
                && cells[0] instanceof double[]
                && measures
                    .get(0)
                    .arguments()
                    .equals(List.of(windows.valueColumn(), windows.timeColumn()))
            ? outputs.get(0).reader().statistic()
            : null;
  }

  Batch run(Groups groups, int keyCount) {
    for (int row = 0; row < batch.size; row++) {
      if (only == Statistic.Sequential.CURRENT) {
        current(row, (double[]) cells[0]);
      } else if (only instanceof Statistic.Change change) {
        change(row, change, (double[]) cells[0]);
      } else {
        windows.read(row, run);
        for (int step = 0; step < steps; step++) {
          throughStates(row, step, run.after(starts[step]), run.after(ends[step]));
        }
      }
      count(run.size() + steps);
    }
    windows.guard().check();
    @Nullable Object[] columns = new Object[keyCount + cells.length];
    System.arraycopy(cells, 0, columns, keyCount, cells.length);
    return Batch.columnar(groups.keys(), batch.size, steps, columns, present);
  }

  private void count(int samples) {
    uncheckedSamples += samples;
    if (uncheckedSamples > SAMPLES_PER_CHECK) {
      uncheckedSamples = 0;
      context.checkAlive();
    }
  }

  /** An instant selector. It needs no sample before the one that its first step sees. */
  private void current(int row, double[] result) {
    windows.readFromNewest(row, run);
    long[] times = run.times;
    int to = run.from;
    for (int step = 0, cell = row * steps; step < steps; step++, cell++) {
      while (to < run.to && times[to] <= ends[step]) {
        to++;
      }
      if (to > run.from && times[to - 1] > starts[step]) {
        present[cell] = true;
        result[cell] = run.values[to - 1];
      }
    }
  }

  /** Where a series only rises, the two ends of a window are all that its change needs. */
  private void change(int row, Statistic.Change change, double[] result) {
    windows.read(row, run);
    long[] times = run.times;
    double[] values = run.values;
    int from = run.from;
    int to = run.from;
    // The samples from this one up to the window's end rise, and are neither NaN nor stale.
    int risingFrom = run.from;
    for (int step = 0, cell = row * steps; step < steps; step++, cell++) {
      for (; to < run.to && times[to] <= ends[step]; to++) {
        if (to > run.from && !(values[to] >= values[to - 1])) {
          risingFrom = to;
        }
      }
      while (from < to && times[from] <= starts[step]) {
        from++;
      }
      if (to - from < 2 || from < risingFrom) {
        throughStates(row, step, from, to);
      } else {
        present[cell] = true;
        result[cell] =
            change.extrapolate(
                times[from] - change.span().resolve(context.steps().time(step)).start(),
                times[to - 1] - times[from],
                to - from,
                values[from],
                values[to - 1] - values[from] + 0.0);
      }
    }
  }

  private void throughStates(int row, int step, int from, int to) {
    if (from >= to) {
      return;
    }
    run.template = batch.keysOf(row);
    for (int i = 0; i < feeds.length; i++) {
      states[i].clear(0);
      feeds[i].add(states[i], 0, run, from, to);
      if (!bounded) {
        Grouping.checkSize(states[i].bytes(), context);
      }
    }
    count(to - from);
    int cell = row * steps + step;
    present[cell] = true;
    ExecutionContext atStep = context.atStep(step);
    for (int i = 0; i < cells.length; i++) {
      AggregateOperator.Output output = outputs.get(i);
      AggregateOperator.Output.put(
          cells[i], cell, output.reader().of(states[output.measure()], 0, atStep));
    }
  }
}
