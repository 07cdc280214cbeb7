package io.asap.runtime.execution;

import io.asap.runtime.Answer;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.Stitcher;

/** The rows of a query at some steps, and what they rest on. The batch has no windows. */
public record RangeAnswer(Steps steps, Batch batch, ReadSet reads) {
  /** Returns the answer at the first step. */
  public Answer first() {
    return reads.answer(batch.rowsAt(0));
  }

  /** Returns this answer together with one for the steps that follow it. */
  public RangeAnswer then(RangeAnswer later, QueryLimits limits) {
    Steps both = steps.slice(0, steps.count() + later.steps.count());
    Stitcher stitcher = new Stitcher(both.count(), limits.maxCells());
    stitcher.add(batch);
    stitcher.add(later.batch.shifted(steps.count()));
    ReadSet all = new ReadSet();
    all.include(reads);
    all.include(later.reads);
    return new RangeAnswer(both, stitcher.finish(), all);
  }
}
