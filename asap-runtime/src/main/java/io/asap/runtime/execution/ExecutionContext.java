package io.asap.runtime.execution;

import static com.google.common.base.Preconditions.checkState;

import io.asap.family.ReadContext;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.ForwardingContext;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.type.TimeFrames;
import org.jspecify.annotations.Nullable;

/**
 * The steps for which operators are read, and the record of what they read in turn. It belongs to
 * one thread.
 */
public final class ExecutionContext implements Context, ForwardingContext, ReadContext {
  private final DataContext data;
  private final QueryLimits limits;
  private final @Nullable AtomicBoolean cancelled;
  private final Object identity;
  private final Snapshot snapshot;
  private final Steps steps;
  private final ReadSet reads;
  private final Map<Object, Object> shared;

  private ExecutionContext(
      ExecutionContext outer, Steps steps, ReadSet reads, Map<Object, Object> shared) {
    this.data = outer.data;
    this.limits = outer.limits;
    this.cancelled = outer.cancelled;
    this.identity = outer.identity;
    this.snapshot = outer.snapshot;
    this.steps = steps;
    this.reads = reads;
    this.shared = shared;
  }

  /** Starts an execution beside which nothing writes. */
  public ExecutionContext(DataContext data, Steps steps, QueryLimits limits) {
    this(data, steps, limits, Snapshot.LATEST);
  }

  public ExecutionContext(DataContext data, Steps steps, QueryLimits limits, Snapshot snapshot) {
    this.data = data;
    this.limits = limits;
    this.cancelled = DataContext.Variable.CANCEL_FLAG.get(data);
    this.identity = new Object();
    this.snapshot = snapshot;
    this.steps = steps;
    this.reads = new ReadSet();
    this.shared = new HashMap<>();
  }

  public Steps steps() {
    return steps;
  }

  public ReadSet reads() {
    return reads;
  }

  public QueryLimits limits() {
    return limits;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  /** Returns an object that is the same throughout this execution, and in no other. */
  public Object identity() {
    return identity;
  }

  /** Returns the results that several operators of this execution read, by keys of their choice. */
  public Map<Object, Object> shared() {
    return shared;
  }

  /** Returns a part of this execution at other steps. */
  public ExecutionContext at(Steps other) {
    return new ExecutionContext(this, other, reads, shared);
  }

  /** Returns a part of this execution whose shared results are freed when it is done. */
  public ExecutionContext block(Steps other) {
    return new ExecutionContext(this, other, reads, new HashMap<>());
  }

  /** Returns this execution with a read set of its own. */
  public ExecutionContext apart() {
    return new ExecutionContext(this, steps, new ReadSet(), shared);
  }

  @Override
  public ExecutionContext atStep(int step) {
    return steps.isRange() ? at(Steps.at(steps.time(step))) : this;
  }

  /** Throws a {@link CancellationException} past the deadline, or once the cancel flag is up. */
  public void checkAlive() {
    limits.checkDeadline();
    if (cancelled != null && cancelled.get()) {
      throw new CancellationException();
    }
  }

  /** Returns the time of the first step. */
  @Override
  public long evaluationTime() {
    checkState(steps.first() != TimeLimits.NEVER, "a chain cannot depend on the evaluation time");
    return steps.first();
  }

  @Override
  public void warn(String message) {
    reads.warn(message);
  }

  @Override
  public DataContext base() {
    return data;
  }

  /** Returns one of Calcite's variables. Its clocks all show the evaluation time. */
  @Override
  public @Nullable Object get(String name) {
    return switch (name) {
      case "utcTimestamp", "currentTimestamp", "localTimestamp", "sysTimestamp" -> evaluationTime();
      case "timeZone" -> Objects.requireNonNullElse(data.get(name), TimeZone.getTimeZone("UTC"));
      case "locale" -> Objects.requireNonNullElse(data.get(name), Locale.ROOT);
      case "timeFrameSet" -> Objects.requireNonNullElse(data.get(name), TimeFrames.CORE);
      default -> data.get(name);
    };
  }
}
