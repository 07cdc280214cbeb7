package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.Remembered;
import io.asap.runtime.batch.SampleReader;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.Snapshot;
import io.asap.runtime.storage.Series;
import io.asap.runtime.storage.SeriesStore;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.time.Slice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The windows of a metric's series, found through the index. It may yield series that fail the
 * matchers, which the filter above it removes.
 */
public final class SeriesScan implements RowOperator {
  private static final int WIDTH = 3;

  @SuppressWarnings("ArrayRecordComponent")
  private record Selection(long membership, Series[] series, Object[][] rows) {}

  private final SeriesStore store;
  private final String metric;
  private final List<LabelMatcher> matchers;
  private final Slice slice;
  private final Remembered<Selection> last;

  public SeriesScan(
      SeriesStore store,
      String metric,
      List<LabelMatcher> matchers,
      Slice slice,
      LongAdder heldBytes) {
    this.store = store;
    this.metric = metric;
    this.matchers = matchers;
    this.slice = slice;
    this.last = new Remembered<>(heldBytes);
  }

  /** Returns how many series it reads at most. */
  public int size() {
    return select().series.length;
  }

  private Selection select() {
    long membership = store.membership(metric);
    Selection known = last.get();
    if (known == null || known.membership != membership) {
      Series[] series = store.candidates(metric, matchers).toArray(new Series[0]);
      Object[][] rows = new Object[series.length][];
      Arrays.setAll(rows, i -> series[i].template);
      known = new Selection(membership, series, rows);
      last.set(known, 2L * HeapSizes.REFERENCE * series.length);
    }
    return known;
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Steps steps = context.steps();
    long[] starts = new long[steps.count()];
    long[] ends = new long[steps.count()];
    for (int step = 0; step < starts.length; step++) {
      Interval window = slice.resolve(steps.time(step));
      starts[step] = window.start();
      ends[step] = window.end();
    }
    Interval all = new Interval(starts[0], ends[ends.length - 1]);
    SampleWindows.Guard guard = guardOf(all, context.snapshot());
    context.reads().read(all.start(), all.end());

    Selection selection = select();
    int[] live = new int[selection.series.length];
    int count = 0;
    for (int i = 0; i < live.length && !all.isEmpty(); i++) {
      live[count] = i;
      count += selection.series[i].overlaps(all.start(), all.end()) ? 1 : 0;
    }
    guard.check();
    if (count > 0) {
      SampleWindows windows =
          new SampleWindows(
              selection.series, MetricTable.TIME, MetricTable.VALUE, starts, ends, true, guard);
      Batch batch = Batch.ofWindows(selection.rows, live.length, WIDTH, windows);
      sink.accept(count == live.length ? batch : batch.select(live, count));
    }
  }

  private SampleWindows.Guard guardOf(Interval times, Snapshot snapshot) {
    return new SampleWindows.Guard() {
      @Override
      public void check() {
        snapshot.checkSamples(metric, times.end());
        store.checkHeld(metric, matchers, times);
      }

      @Override
      public @Nullable SampleReader before(SampleReader series) {
        return snapshot.before(series);
      }
    };
  }
}
