package io.asap.runtime.window;

import io.asap.function.EvaluationException;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.expression.Context;
import io.asap.runtime.storage.FanOut;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.StreamSink;
import org.jspecify.annotations.Nullable;

/**
 * A scan of an event table, or a filter or projection of another stream. Its rows can be pulled
 * from the table's raw store, and are pushed to its subscribers as they arrive, up to the time they
 * want.
 */
public final class EventStream {
  private final Source source;
  private final @Nullable EventStream input;
  private final @Nullable RowTransform transform;
  private final Counter rowsIn;
  private final Context ingestion;
  private final FanOut subscribers = new FanOut();
  private boolean subscribed;

  /** The newest time of which some subscriber wants arriving rows. */
  private long wantedThrough = TimeLimits.NEVER;

  /** Creates a scan. */
  public EventStream(Source source, Counter rowsIn, Context ingestion) {
    this(source, null, null, rowsIn, ingestion);
  }

  private EventStream(
      Source source,
      @Nullable EventStream input,
      @Nullable RowTransform transform,
      Counter rowsIn,
      Context ingestion) {
    this.source = source;
    this.input = input;
    this.transform = transform;
    this.rowsIn = rowsIn;
    this.ingestion = ingestion;
  }

  public EventStream then(RowTransform transform, Counter rowsIn) {
    return new EventStream(source, this, transform, rowsIn, ingestion);
  }

  public Source source() {
    return source;
  }

  /** A stream that nobody subscribes to is only a view, and costs ingestion nothing. */
  void subscribe(StreamSink sink) {
    if (!subscribed) {
      subscribed = true;
      Gate gate = new Gate(new Step(subscribers));
      if (input == null) {
        source.scans().add(gate);
      } else {
        input.subscribe(gate);
      }
    }
    subscribers.add(sink);
  }

  /** Has the rows that arrive from now on pushed, if they are no later than a time. */
  void want(long time) {
    wantedThrough = Math.max(wantedThrough, time);
    if (input != null) {
      input.want(time);
    }
  }

  /** Returns a sink that takes the table's rows, and hands this stream's to another. */
  StreamSink view(StreamSink sink) {
    StreamSink step = new Step(sink);
    return input == null ? step : input.view(step);
  }

  /** Lets through the arriving rows that are wanted. */
  private final class Gate implements StreamSink {
    private final Step step;

    Gate(Step step) {
      this.step = step;
    }

    @Override
    public void row(long time, Object[] row) {
      if (time <= wantedThrough) {
        step.row(time, row);
      }
    }

    @Override
    public void run(SampleRun run) {
      if (run.times[run.from] <= wantedThrough) {
        step.run(run);
      }
    }

    @Override
    public void fail(long time, EvaluationException error) {
      subscribers.fail(time, error);
    }
  }

  /** Does this stream's own work on its input's rows. */
  private final class Step implements StreamSink {
    private final StreamSink sink;

    Step(StreamSink sink) {
      this.sink = sink;
    }

    @Override
    public void row(long time, Object[] row) {
      rowsIn.add(1);
      Object[] result;
      try {
        result = transform == null ? row : transform.apply(row, ingestion);
      } catch (EvaluationException e) {
        sink.fail(time, e);
        return;
      }
      if (result != null) {
        sink.row(time, result);
      }
    }

    @Override
    public void run(SampleRun run) {
      if (transform != null && !transform.passes(run)) {
        StreamSink.super.run(run);
        return;
      }
      SampleRun result;
      try {
        result = transform == null ? run : transform.apply(run, ingestion);
      } catch (EvaluationException e) {
        // Each row fails again, at its own time.
        StreamSink.super.run(run);
        return;
      }
      rowsIn.add(run.size());
      if (result != null) {
        sink.run(result);
      }
    }

    @Override
    public boolean mayTake(SampleRun series) {
      if (transform != null && !transform.passes(series)) {
        return true;
      }
      try {
        SampleRun result = transform == null ? series : transform.apply(series, ingestion);
        return result != null && sink.mayTake(result);
      } catch (EvaluationException e) {
        // Its rows, if it has any, report the error.
        return true;
      }
    }

    @Override
    public void fail(long time, EvaluationException error) {
      sink.fail(time, error);
    }
  }
}
