package io.asap.runtime;

import static com.google.common.base.Preconditions.checkState;

import io.asap.family.ReadContext;
import io.asap.function.EvaluationException;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.ForwardingContext;
import java.util.Locale;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.type.TimeFrames;
import org.jspecify.annotations.Nullable;

/** The time for which operators are read, and the trace of what they read in turn. */
record Evaluation(Session session, long time, Trace trace)
    implements Context, ForwardingContext, ReadContext {
  /** Returns a step of this evaluation at another time. */
  Evaluation at(long time) {
    return new Evaluation(session, time, trace);
  }

  /** Returns this evaluation with a trace of its own. */
  Evaluation apart() {
    return new Evaluation(session, time, new Trace());
  }

  /** Returns the most rows that an operator may collect. */
  long maxRows() {
    return get(AttachedQuery.MAX_ROWS) instanceof Long max ? max : Long.MAX_VALUE;
  }

  /** Refuses one more row to an operator that has collected {@code limit} of them. */
  static void checkRoom(int collected, long limit) {
    if (collected >= limit) {
      throw new EvaluationException("one evaluation yields over " + limit + " rows; ask for fewer");
    }
  }

  /** Returns a sink that throws once the data context's cancel flag is up, if it has one. */
  RowSink cancellable(RowSink sink) {
    AtomicBoolean cancelled = DataContext.Variable.CANCEL_FLAG.get(session.data());
    if (cancelled == null) {
      return sink;
    }
    return new RowSink() {
      @Override
      public void row(Object[] row) {
        check();
        sink.row(row);
      }

      @Override
      public void batch(RowBatch batch) {
        check();
        sink.batch(batch);
      }

      @Override
      public void run(Run run) {
        check();
        sink.run(run);
      }

      private void check() {
        if (cancelled.get()) {
          throw new CancellationException();
        }
      }
    };
  }

  @Override
  public long evaluationTime() {
    checkState(time != Times.NEVER, "a chain cannot depend on the evaluation time");
    return time;
  }

  @Override
  public long epoch() {
    return session.epoch();
  }

  @Override
  public void warn(String message) {
    trace.warn(message);
  }

  @Override
  public DataContext base() {
    return session.data();
  }

  /** Returns one of Calcite's variables. Its clocks all show the evaluation time. */
  @Override
  public @Nullable Object get(String name) {
    return switch (name) {
      case "utcTimestamp", "currentTimestamp", "localTimestamp", "sysTimestamp" -> evaluationTime();
      case "timeZone" ->
          Objects.requireNonNullElse(session.data().get(name), TimeZone.getTimeZone("UTC"));
      case "locale" -> Objects.requireNonNullElse(session.data().get(name), Locale.ROOT);
      case "timeFrameSet" -> Objects.requireNonNullElse(session.data().get(name), TimeFrames.CORE);
      default -> session.data().get(name);
    };
  }
}
