package io.asap.runtime;

import io.asap.runtime.expression.Context;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;

/** What the evaluations of one runtime have in common, and which of them is under way. */
final class Session {
  private final DataContext data;

  /** Those that hold results for the evaluation under way. */
  private final List<Results<?>> sharing = new ArrayList<>();

  private long epoch;
  private long outerTime = Times.NEVER;

  Session(DataContext data) {
    this.data = data;
  }

  DataContext data() {
    return data;
  }

  long epoch() {
    return epoch;
  }

  /** Starts to evaluate. Results stay shared until event time moves on. */
  Evaluation begin(long time) {
    epoch++;
    outerTime = time;
    return new Evaluation(this, time, new Trace());
  }

  /** Evaluates an operator. {@code checks} may add warnings, knowing which times were read. */
  Answer answer(RowOperator operator, long time, Consumer<Trace> checks) {
    Evaluation evaluation = begin(time);
    List<Object[]> rows = operator.rows(evaluation);
    checks.accept(evaluation.trace());
    return new Answer(
        Collections.unmodifiableList(rows),
        evaluation.trace().warnings(),
        evaluation.trace().membership(),
        evaluation.trace().scoreErrors());
  }

  /** Returns the context of work on arriving rows, which has no evaluation time. */
  Context ingestion() {
    return new Evaluation(this, Times.NEVER, new Trace());
  }

  void share(Results<?> results) {
    sharing.add(results);
  }

  /** Drops the shared results, unless the last evaluation was at this time. */
  void endUnlessAt(long time) {
    if (time != outerTime) {
      sharing.forEach(Results::endEvaluation);
      sharing.clear();
      outerTime = time;
    }
  }
}
