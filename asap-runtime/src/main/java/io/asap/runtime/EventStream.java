package io.asap.runtime;

import io.asap.function.EvaluationException;
import io.asap.runtime.expression.Context;
import org.jspecify.annotations.Nullable;

/**
 * A scan of an event table, or a filter or projection of another stream. Its rows can be pulled
 * from the table's raw store, and are pushed to its subscribers as they arrive, up to the time they
 * want.
 */
final class EventStream {
  private final Source source;
  private final @Nullable EventStream input;
  private final @Nullable RowTransform transform;
  private final Counter rowsIn;
  private final Context ingestion;
  private final FanOut subscribers = new FanOut();
  private boolean subscribed;

  /** The newest time of which some subscriber wants arriving rows. */
  private long wantedThrough = Times.NEVER;

  /** Creates a scan. */
  EventStream(Source source, Counter rowsIn, Context ingestion) {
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

  EventStream then(RowTransform transform, Counter rowsIn) {
    return new EventStream(source, this, transform, rowsIn, ingestion);
  }

  Source source() {
    return source;
  }

  /** A stream that nobody subscribes to is only a view, and costs ingestion nothing. */
  void subscribe(StreamSink sink) {
    if (!subscribed) {
      subscribed = true;
      Gate gate = new Gate(new Step(subscribers, ingestion));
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
  StreamSink view(StreamSink sink, Context context) {
    StreamSink step = new Step(sink, context);
    return input == null ? step : input.view(step, context);
  }

  /** Returns a {@link #view(StreamSink, Context) view} for work that belongs to no evaluation. */
  StreamSink view(StreamSink sink) {
    return view(sink, ingestion);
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
    public void run(Run run) {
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
    private final Context context;

    Step(StreamSink sink, Context context) {
      this.sink = sink;
      this.context = context;
    }

    @Override
    public void row(long time, Object[] row) {
      rowsIn.add(1);
      Object[] result;
      try {
        result = transform == null ? row : transform.apply(row, context);
      } catch (EvaluationException e) {
        sink.fail(time, e);
        return;
      }
      if (result != null) {
        sink.row(time, result);
      }
    }

    @Override
    public @Nullable RowSink untimed() {
      RowSink next = sink.untimed();
      if (next == null) {
        return null;
      }
      RowSink step = transform == null ? next : transform.into(next, context);
      return new RowSink() {
        @Override
        public void row(Object[] row) {
          rowsIn.add(1);
          step.row(row);
        }

        @Override
        public void batch(RowBatch batch) {
          rowsIn.add(batch.size);
          step.batch(batch);
        }
      };
    }

    @Override
    public void run(Run run) {
      if (transform != null && !transform.passes(run)) {
        StreamSink.super.run(run);
        return;
      }
      Run result;
      try {
        result = transform == null ? run : transform.apply(run, context);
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
    public boolean mayTake(Run series) {
      if (transform != null && !transform.passes(series)) {
        return true;
      }
      try {
        Run result = transform == null ? series : transform.apply(series, context);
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
