package io.asap.runtime.window;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.storage.Chunks;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.RowLog;
import io.asap.runtime.storage.Series;
import io.asap.runtime.storage.SeriesLog;
import io.asap.runtime.storage.StreamSink;
import io.asap.series.Labels;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A chain of raw rows. A window is a range of times in one log, so an empty one costs nothing. */
public final class RawChain extends Chain {
  private final RowLog rows = new RowLog();
  private final SeriesLog samples = new SeriesLog();

  public RawChain(EventStream input, Grid grid, long retainedMillis, Counter rowsIn) {
    super(input, grid, retainedMillis, rowsIn);
  }

  @Override
  void take(long time, Object[] row) {
    rowsIn.add(1);
    rows.add(time, row);
  }

  @Override
  void take(SampleRun run) {
    rowsIn.add(run.size());
    samples.add(run);
  }

  /** Hands on the rows of a slice at a single step. */
  public void read(Slice slice, ExecutionContext context, Consumer<Batch> sink) {
    List<Object[]> plain;
    Batch series;
    synchronized (input.source()) {
      Interval interval = open(slice, context);
      plain = rows.rows(interval);
      series = samples.read(interval, plain.isEmpty(), () -> check(interval, context));
    }
    RowBatcher.send(plain, sink);
    sink.accept(series);
  }

  @Override
  void refill(Interval windows, Runnable fill) {
    rows.clear(windows);
    samples.clear(windows);
    fill.run();
  }

  @Override
  void evict(long eventTime, boolean sweep) {
    if (sweep) {
      rows.dropThrough(horizon());
      samples.dropThrough(horizon());
    }
  }

  @Override
  Consumer<Encoder> captureWindows() {
    List<Consumer<Encoder>> all = new ArrayList<>();
    for (Series series : samples.after(horizon())) {
      Labels labels = ((MetricSource) input.source()).labelsOf(series.id);
      Consumer<Encoder> name = out -> out.writeValue(labels);
      all.add(name.andThen(series.capture(horizon())));
    }
    return rows.capture(horizon()).andThen(out -> out.writeEach(all, one -> one.accept(out)));
  }

  /** Samples go through the stream again, which is what ties them to their series' later ones. */
  @Override
  void restoreWindows(Decoder in, boolean firstFormat) {
    rows.restore(in);
    StreamSink stream = input.view(this);
    in.readEach(
        () -> {
          SampleRun run = ((MetricSource) input.source()).emptyRun(in.readValue(Labels.class));
          stream.run(Chunks.readInto(run, in));
        });
  }

  @Override
  long heldBytes() {
    return rows.bytes() + samples.bytes();
  }
}
