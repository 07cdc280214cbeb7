package io.asap.runtime;

/** Takes the rows of one evaluation. It may keep a row, but not change it. */
@FunctionalInterface
interface RowSink {
  void row(Object[] row);

  default void batch(RowBatch batch) {
    for (int i = 0; i < batch.size; i++) {
      row(batch.rows[i]);
    }
  }

  /** Takes a run that is not empty. */
  default void run(Run run) {
    for (int i = run.from; i < run.to; i++) {
      row(run.row(i));
    }
  }
}
