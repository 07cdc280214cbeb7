package io.asap.runtime.dataflow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.ReadSet;
import io.asap.runtime.execution.Snapshot;
import io.asap.runtime.storage.ChangeLog;
import io.asap.runtime.storage.EventClock;
import io.asap.time.Schedule;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The results of a materialized node at single steps, by time. Those on its schedule are kept if
 * its lifetime is AcrossEvaluations; any other is shared until event time moves on. A result is
 * dropped when a row arrives at a time that it read.
 *
 * <p>Its monitor guards the results, and is not held while one is computed.
 */
public final class Results<T> {
  /**
   * A value, or the error that took its place, and the execution that computed it.
   *
   * @param version that of the event clock, as the execution saw it
   * @param boundTo the only snapshot in which it may be read, if it is not for all
   */
  private record Result<T>(
      @Nullable T value,
      @Nullable EvaluationException error,
      ReadSet reads,
      @Nullable Object execution,
      long version,
      @Nullable Snapshot boundTo,
      long bytes) {}

  private final Function<ExecutionContext, T> operator;
  private final ResultFormat<T> format;
  private final SourceDependencies dependencies;
  private final EventClock clock;
  private final @Nullable MaterializationPolicy policy;
  private final NavigableMap<Long, Result<T>> kept = new TreeMap<>();
  private final Map<Long, Result<T>> shared = new LinkedHashMap<>();

  /** How many times one evaluation asks for: every step of a graph or of a subquery. */
  private final long steps;

  /** No result has read a later time. */
  private long newestRead = Long.MIN_VALUE;

  private long bytes;

  Results(
      Function<ExecutionContext, T> operator,
      ResultFormat<T> format,
      SourceDependencies dependencies,
      EventClock clock,
      Schedule schedule,
      @Nullable MaterializationPolicy policy) {
    this.steps = schedule.isOnce() ? 1 : schedule.historyMillis() / schedule.intervalMillis() + 1;
    this.operator = operator;
    this.format = format;
    this.dependencies = dependencies;
    this.clock = clock;
    this.policy = policy;
  }

  T read(ExecutionContext context) {
    Result<T> result = resultOf(context);
    context.reads().include(result.reads);
    if (result.error != null) {
      throw result.error;
    }
    return requireNonNull(result.value);
  }

  private Result<T> resultOf(ExecutionContext context) {
    Result<T> result = find(context);
    if (result == null) {
      long version = clock.version(context.snapshot());
      ExecutionContext apart = context.apart();
      try {
        T value = operator.apply(apart);
        Snapshot boundTo = format.isLive().test(value) ? context.snapshot() : null;
        result =
            new Result<>(
                value, null, apart.reads(), context.identity(), version, boundTo, sizeOf(value));
      } catch (EvaluationException e) {
        if (e.isOverLimit()) {
          throw e;
        }
        result =
            new Result<>(null, e, apart.reads(), context.identity(), version, null, sizeOf(null));
      }
      store(context.steps().first(), result);
    }
    return result;
  }

  private long sizeOf(@Nullable T value) {
    return value == null
        ? HeapSizes.MAP_ENTRY
        : 3 * HeapSizes.MAP_ENTRY + format.size().applyAsLong(value);
  }

  /**
   * A result that may not be the execution's own is computed anew for as long as that is possible.
   */
  private synchronized @Nullable Result<T> find(ExecutionContext context) {
    long time = context.steps().first();
    Result<T> result = kept.get(time);
    boolean isFinal = result != null && !requireNonNull(policy).isComputable(time);
    result = result == null ? shared.get(time) : result;
    if (result == null) {
      return null;
    }
    long version = clock.version(context.snapshot());
    if (result.version > version && clock.oldestChangeSince(version) <= result.reads.end()) {
      if (isFinal) {
        throw new Snapshot.Conflict();
      }
      return null;
    }
    return isFinal || isSharedWith(result, context) ? result : null;
  }

  private boolean isSharedWith(Result<T> result, ExecutionContext context) {
    return (!dependencies.unsteady() || context.identity().equals(result.execution))
        && (result.boundTo == null || result.boundTo.equals(context.snapshot()));
  }

  /** A result is not stored if a write that it may have missed was committed meanwhile. */
  private synchronized void store(long time, Result<T> result) {
    if (clock.oldestChangeSince(result.version) <= result.reads.end()) {
      return;
    }
    boolean keeps = policy != null && policy.keeps(time);
    forget(shared.remove(time));
    forget((keeps ? kept : shared).put(time, result));
    bytes += result.bytes;
    newestRead = Math.max(newestRead, result.reads.end());
    if (shared.size() > steps) {
      forget(shared.remove(shared.keySet().iterator().next()));
    }
  }

  private void forget(@Nullable Result<T> result) {
    bytes -= result == null ? 0 : result.bytes;
  }

  private void drop(Map<Long, Result<T>> results, BiPredicate<Long, Result<T>> test) {
    Iterator<Map.Entry<Long, Result<T>>> entries = results.entrySet().iterator();
    while (entries.hasNext()) {
      Map.Entry<Long, Result<T>> entry = entries.next();
      if (test.test(entry.getKey(), entry.getValue())) {
        forget(entry.getValue());
        entries.remove();
      }
    }
  }

  /** Hands out the times that must be {@linkplain #prepare prepared} before event time moves on. */
  synchronized void takeDue(long eventTime, boolean lazily, LongConsumer due) {
    if (policy != null) {
      policy.takeDue(eventTime, lazily, due);
    }
  }

  /** Computes a result ahead of its readers, if it can still be computed. */
  void prepare(ExecutionContext context) {
    try {
      if (!isKept(context.steps().first())) {
        resultOf(context);
      }
    } catch (UnavailableException e) {
      // A reader that asks for this time is refused in the same way.
    }
  }

  private synchronized boolean isKept(long time) {
    return kept.containsKey(time);
  }

  synchronized void invalidate(ChangeLog changes) {
    if (changes.oldest() > newestRead) {
      return;
    }
    drop(shared, (time, result) -> changes.touch(result.reads.start(), result.reads.end()));
    drop(
        kept.tailMap(changes.oldest() - dependencies.aheadMillis(), true),
        (time, result) -> {
          boolean touched = changes.touch(result.reads.start(), result.reads.end());
          if (touched) {
            requireNonNull(policy).lose(time);
          }
          return touched;
        });
  }

  /** Returns whether a row at a time would change a result that cannot be computed again. */
  synchronized boolean wouldLoseResult(long rowTime) {
    for (Map.Entry<Long, Result<T>> entry :
        kept.tailMap(rowTime - dependencies.aheadMillis(), true).entrySet()) {
      ReadSet reads = entry.getValue().reads;
      if (requireNonNull(policy).isComputable(entry.getKey()) || reads.start() >= rowTime) {
        break;
      } else if (rowTime <= reads.end()) {
        return !dependencies.sources().stream()
            .allMatch(source -> !source.hasChains() && source.holdsRawAfter(reads.start()));
      }
    }
    return false;
  }

  public synchronized void advanceTo(long eventTime) {
    if (policy != null) {
      policy.advanceTo(eventTime);
      drop(kept.headMap(policy.keptFrom(), false), (time, result) -> true);
    }
    if (!shared.isEmpty()) {
      drop(shared, (time, result) -> time != eventTime);
    }
  }

  /** Frees the results that are not kept. */
  synchronized void endSharing() {
    drop(shared, (time, result) -> true);
  }

  /** Returns the oldest time that is kept. */
  public synchronized long keptFrom() {
    return requireNonNull(policy).keptFrom();
  }

  /** Returns a writer, for any thread, of the results that are kept now. */
  public synchronized Consumer<Encoder> capture() {
    String identity = requireNonNull(policy).identity();
    Map<Long, Result<T>> results = ImmutableMap.copyOf(kept);
    return out -> {
      out.writeString(identity);
      out.writeEach(results.entrySet(), entry -> write(entry.getKey(), entry.getValue(), out));
    };
  }

  private void write(long time, Result<T> result, Encoder out) {
    out.writeLong(time);
    result.reads.write(out);
    out.writeBoolean(result.error != null);
    if (result.error != null) {
      out.writeString(String.valueOf(result.error.getMessage()));
    } else {
      format.writer().accept(requireNonNull(result.value), out);
    }
  }

  /**
   * Takes the times that it keeps from what some nodes of its identity wrote, and returns whether
   * one of them kept the same times.
   */
  public synchronized boolean restore(Decoder in) {
    MaterializationPolicy times = requireNonNull(policy);
    Set<String> policies = new HashSet<>();
    in.readEach(
        () -> {
          policies.add(in.readString());
          in.readEach(
              () -> {
                long time = in.readLong();
                ReadSet reads = ReadSet.read(in);
                EvaluationException error =
                    in.readBoolean() ? new EvaluationException(in.readString()) : null;
                T value = error == null ? format.reader().apply(in) : null;
                Result<T> result = new Result<>(value, error, reads, null, 0, null, sizeOf(value));
                if (times.keeps(time)) {
                  forget(kept.put(time, result));
                  bytes += result.bytes;
                  newestRead = Math.max(newestRead, reads.end());
                }
              });
        });
    return policies.contains(times.identity());
  }

  synchronized long bytes() {
    return bytes;
  }
}
