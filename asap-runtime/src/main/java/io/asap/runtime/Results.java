package io.asap.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.time.Schedule;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The results of a materialized node, by time. Those on its schedule are kept if its lifetime is
 * AcrossEvaluations; any other is shared within one evaluation. A result is dropped when a row
 * arrives at a time that it read.
 */
final class Results<T> {
  /** A value, or the error that took its place. */
  private record Result<T>(
      @Nullable T value, @Nullable EvaluationException error, Trace trace, long epoch) {}

  private final Function<Evaluation, T> operator;
  private final ResultFormat<T> format;
  private final Reach reach;
  private final @Nullable Keeping keeping;
  private final NavigableMap<Long, Result<T>> kept = new TreeMap<>();
  private final Map<Long, Result<T>> shared = new LinkedHashMap<>();

  /** How many times one evaluation asks for: every step of a graph or of a subquery. */
  private final long steps;

  /** Whether the session will say when the evaluation ends. */
  private boolean sharing;

  /** No result has read a later time. */
  private long newestRead = Long.MIN_VALUE;

  Results(
      Function<Evaluation, T> operator,
      ResultFormat<T> format,
      Reach reach,
      Schedule schedule,
      @Nullable Keeping keeping) {
    this.steps = schedule.isOnce() ? 1 : schedule.historyMillis() / schedule.intervalMillis() + 1;
    this.operator = operator;
    this.format = format;
    this.reach = reach;
    this.keeping = keeping;
  }

  T read(Evaluation evaluation) {
    Result<T> result = resultOf(evaluation);
    evaluation.trace().include(result.trace);
    if (result.error != null) {
      throw result.error;
    }
    return requireNonNull(result.value);
  }

  private Result<T> resultOf(Evaluation evaluation) {
    long time = evaluation.time();
    boolean keeps = keeping != null && keeping.keeps(time);
    Map<Long, Result<T>> results = keeps ? kept : shared;
    Result<T> result = results.get(time);
    if (result == null || isOutdated(result, evaluation, keeps)) {
      result = compute(evaluation.apart());
      results.put(time, result);
      newestRead = Math.max(newestRead, result.trace.end());
      if (shared.size() > steps) {
        shared.remove(shared.keySet().iterator().next());
      }
      if (!keeps && !sharing) {
        sharing = true;
        evaluation.session().share(this);
      }
    }
    return result;
  }

  /** A result that may change with no new row is computed anew for as long as that is possible. */
  private boolean isOutdated(Result<T> result, Evaluation evaluation, boolean keeps) {
    return reach.unsteady()
        && result.epoch != evaluation.epoch()
        && (!keeps || requireNonNull(keeping).isComputable(evaluation.time()));
  }

  private Result<T> compute(Evaluation evaluation) {
    try {
      return new Result<>(operator.apply(evaluation), null, evaluation.trace(), evaluation.epoch());
    } catch (EvaluationException e) {
      return new Result<>(null, e, evaluation.trace(), evaluation.epoch());
    }
  }

  /** Hands out the times that must be {@linkplain #prepare prepared} before event time moves on. */
  void takeDue(long eventTime, LongConsumer due) {
    if (keeping != null) {
      keeping.takeDue(eventTime, due);
    }
  }

  /** Computes a result ahead of its readers, if it can still be computed. */
  void prepare(Evaluation evaluation) {
    try {
      if (!kept.containsKey(evaluation.time())) {
        resultOf(evaluation);
      }
    } catch (UnavailableException e) {
      // A reader that asks for this time is refused in the same way.
    }
  }

  void invalidate(Changes changes) {
    if (changes.oldest() > newestRead) {
      return;
    }
    shared.values().removeIf(result -> result.trace.isTouchedBy(changes));
    if (keeping != null) {
      Iterator<Map.Entry<Long, Result<T>>> entries =
          kept.tailMap(changes.oldest() - reach.aheadMillis(), true).entrySet().iterator();
      while (entries.hasNext()) {
        Map.Entry<Long, Result<T>> entry = entries.next();
        if (entry.getValue().trace.isTouchedBy(changes)) {
          keeping.lose(entry.getKey());
          entries.remove();
        }
      }
    }
  }

  void advanceTo(long eventTime) {
    if (keeping != null) {
      keeping.advanceTo(eventTime);
      kept.headMap(keeping.keptFrom(), false).clear();
    }
  }

  void endEvaluation() {
    shared.clear();
    sharing = false;
  }

  /** Returns the oldest time that is kept. */
  long keptFrom() {
    return requireNonNull(keeping).keptFrom();
  }

  void write(Encoder out) {
    out.writeString(requireNonNull(keeping).identity());
    out.writeEach(
        kept.entrySet(),
        entry -> {
          Result<T> result = entry.getValue();
          out.writeLong(entry.getKey());
          result.trace.write(out);
          out.writeBoolean(result.error != null);
          if (result.error != null) {
            out.writeString(String.valueOf(result.error.getMessage()));
          } else {
            format.writer().accept(requireNonNull(result.value), out);
          }
        });
  }

  /**
   * Takes the times that it keeps from what some nodes of its identity wrote, and returns whether
   * one of them kept the same times.
   */
  boolean restore(Decoder in) {
    Keeping times = requireNonNull(keeping);
    Set<String> keepings = new HashSet<>();
    in.readEach(
        () -> {
          keepings.add(in.readString());
          in.readEach(
              () -> {
                long time = in.readLong();
                Trace trace = Trace.read(in);
                Result<T> result =
                    in.readBoolean()
                        ? new Result<>(null, new EvaluationException(in.readString()), trace, 0)
                        : new Result<>(format.reader().apply(in), null, trace, 0);
                if (times.keeps(time)) {
                  kept.put(time, result);
                  newestRead = Math.max(newestRead, trace.end());
                }
              });
        });
    return keepings.contains(times.identity());
  }

  long bytes() {
    return Sizes.ofAll(
        ImmutableList.copyOf(Iterables.concat(kept.values(), shared.values())),
        result ->
            3 * Sizes.MAP_ENTRY
                + (result.value == null ? 0 : format.size().applyAsLong(result.value)));
  }
}
