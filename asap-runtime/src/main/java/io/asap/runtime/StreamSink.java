package io.asap.runtime;

import io.asap.function.EvaluationException;
import org.jspecify.annotations.Nullable;

/** Takes the rows of a stream, each with its event time. It may keep a row, but not change it. */
interface StreamSink {
  void row(long time, Object[] row);

  /** Returns a quicker way in, if it has no use for the times of rows. */
  default @Nullable RowSink untimed() {
    return null;
  }

  /** Takes a run that is not empty. */
  default void run(Run run) {
    for (int i = run.from; i < run.to; i++) {
      row(run.times[i], run.row(i));
    }
  }

  /** Returns false if it would pass over every sample of a run's series. */
  default boolean mayTake(Run series) {
    return true;
  }

  /** Learns that a row could not be computed, so whatever reads its time has no answer. */
  void fail(long time, EvaluationException error);

  /** Returns a sink that hands the rows to an evaluation. */
  static StreamSink into(RowSink sink) {
    return new StreamSink() {
      @Override
      public void row(long time, Object[] row) {
        sink.row(row);
      }

      @Override
      public RowSink untimed() {
        return sink;
      }

      @Override
      public void run(Run run) {
        sink.run(run);
      }

      @Override
      public void fail(long time, EvaluationException error) {
        throw error;
      }
    };
  }
}
