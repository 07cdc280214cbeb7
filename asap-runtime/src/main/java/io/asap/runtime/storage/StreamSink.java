package io.asap.runtime.storage;

import io.asap.function.EvaluationException;
import io.asap.runtime.batch.SampleRun;

/** Takes the rows of a stream, each with its event time. It may keep a row, but not change it. */
public interface StreamSink {
  void row(long time, Object[] row);

  /** Takes a run that is not empty. */
  default void run(SampleRun run) {
    for (int i = run.from; i < run.to; i++) {
      row(run.times[i], run.row(i));
    }
  }

  /** Returns false if it would pass over every sample of a run's series. */
  default boolean mayTake(SampleRun series) {
    return true;
  }

  /** Learns that a row could not be computed, so whatever reads its time has no answer. */
  void fail(long time, EvaluationException error);
}
