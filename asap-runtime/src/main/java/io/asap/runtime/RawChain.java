package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;

/** A chain of raw rows. A window is a range of times in one log, so an empty one costs nothing. */
final class RawChain extends Chain {
  private final RowLog rows = new RowLog();
  private final SeriesLog samples = new SeriesLog();

  RawChain(EventStream input, Grid grid, long retainedMillis, Counter rowsIn) {
    super(input, grid, retainedMillis, rowsIn);
  }

  @Override
  void take(long time, Object[] row) {
    rowsIn.add(1);
    rows.add(time, row);
  }

  @Override
  void take(Run run) {
    rowsIn.add(run.size());
    samples.of(run).add(run);
  }

  /** Returns the operator that yields the rows of a slice. */
  RowOperator merge(Slice slice) {
    return (evaluation, sink) -> {
      Interval interval = open(slice, evaluation);
      StreamSink into = StreamSink.into(sink);
      rows.read(interval, into);
      samples.read(interval, into);
    };
  }

  @Override
  void evict(long eventTime, boolean sweep) {
    if (sweep) {
      rows.dropThrough(horizon());
      samples.dropThrough(series -> horizon(), series -> {});
    }
  }

  @Override
  void writeWindows(Encoder out) {
    rows.write(horizon(), out);
    out.writeEach(
        samples.after(horizon()),
        series -> {
          out.writeValue(((MetricSource) input.source()).labelsOf(series.head.id));
          series.write(horizon(), out);
        });
  }

  /** Samples go through the stream again, which is what ties them to their series' later ones. */
  @Override
  void restoreWindows(Decoder in) {
    rows.restore(in);
    StreamSink stream = input.view(this);
    in.readEach(
        () -> {
          Run run = ((MetricSource) input.source()).emptyRun(in.readValue(Labels.class));
          stream.run(run.readSamples(in));
        });
  }

  @Override
  long bytes() {
    return rows.bytes() + samples.bytes();
  }
}
