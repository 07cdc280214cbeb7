package io.asap.runtime.storage;

import com.google.common.collect.ObjectArrays;
import io.asap.function.EvaluationException;
import io.asap.runtime.batch.SampleRun;

/** Hands each row to several sinks. */
public final class FanOut implements StreamSink {
  private StreamSink[] sinks = {};

  public void add(StreamSink sink) {
    sinks = ObjectArrays.concat(sinks, sink);
  }

  boolean isEmpty() {
    return sinks.length == 0;
  }

  @Override
  public void row(long time, Object[] row) {
    for (StreamSink sink : sinks) {
      sink.row(time, row);
    }
  }

  @Override
  public void run(SampleRun run) {
    for (StreamSink sink : sinks) {
      sink.run(run);
    }
  }

  @Override
  public void fail(long time, EvaluationException error) {
    for (StreamSink sink : sinks) {
      sink.fail(time, error);
    }
  }
}
