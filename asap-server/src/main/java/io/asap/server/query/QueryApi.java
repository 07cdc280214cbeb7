package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ExecutionError;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import com.google.common.util.concurrent.TimeLimiter;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.asap.engine.LiveAnswer;
import io.asap.engine.PreparedQuery;
import io.asap.function.EvaluationException;
import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.runtime.UnavailableException;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Completeness;
import io.asap.server.ingest.Losses;
import io.asap.server.upstream.Upstream;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The routes {@code query} and {@code query_range}. */
public final class QueryApi {
  /** Prometheus's own limit. */
  private static final long MAX_STEPS = 11_000;

  /** How many answers may be in the making at once, which bounds their memory. */
  private static final int CONCURRENCY = 4;

  private final Semaphore turns = new Semaphore(CONCURRENCY, true);
  private final Statements statements;
  private final ServerOptions.Limits limits;
  private final Losses losses;
  private final @Nullable Completeness completeness;
  private final @Nullable Upstream upstream;
  private final TimeLimiter limiter;

  public QueryApi(
      Statements statements,
      ServerOptions.Limits limits,
      Losses losses,
      @Nullable Completeness completeness,
      @Nullable Upstream upstream,
      ExecutorService threads) {
    this.statements = statements;
    this.limits = limits;
    this.losses = losses;
    this.completeness = completeness;
    this.upstream = upstream;
    this.limiter = SimpleTimeLimiter.create(threads);
  }

  public Reply instant(Call call) {
    long time = call.time("time", System.currentTimeMillis());
    return answer(call, new PromqlOptions.Range(time, time, 1), false);
  }

  public Reply range(Call call) {
    long start = call.time("start");
    long end = call.time("end");
    long step = call.millis("step");
    if (end < start) {
      throw Call.invalid("end", "end timestamp must not be before start time");
    } else if ((end - start) / step > MAX_STEPS) {
      throw Call.invalid("step", "a series may have 11,000 points; give a longer step");
    }
    return answer(call, new PromqlOptions.Range(start, end, step), true);
  }

  private Reply answer(Call call, PromqlOptions.Range times, boolean ranged) {
    Statements.Statement statement;
    try {
      statement =
          statements.get(
              call.text("query"),
              call.millis("lookback_delta", PromqlOptions.DEFAULT.lookbackMillis()),
              ranged ? times : null);
    } catch (InputException e) {
      return passOn(call, Call.invalid("query", requireNonNull(e.getMessage())));
    }
    ResultType type = statement.type();
    if (ranged && (type == ResultType.MATRIX || type == ResultType.STRING)) {
      throw Call.invalid(
          "query", "a range query needs a scalar or an instant vector, not " + type.phrase());
    }
    if (completeness != null
        && !completeness.covers(statement.footprint(), times.startMillis(), times.endMillis())) {
      return passOn(
          call, ApiException.unanswerable("the query reads times that have not all been ingested"));
    }
    try {
      return evaluate(call, statement, times, ranged ? ResultType.MATRIX : type);
    } catch (UnavailableException e) {
      return passOn(call, ApiException.unanswerable(requireNonNull(e.getMessage())));
    } catch (EvaluationException e) {
      throw ApiException.unanswerable(requireNonNull(e.getMessage()));
    }
  }

  private Reply passOn(Call call, ApiException reason) {
    if (upstream == null) {
      throw reason;
    }
    try {
      return upstream.pass(call);
    } catch (ApiException e) {
      throw new ApiException(e.status, e.type, reason.getMessage() + "; and " + e.getMessage());
    }
  }

  private Reply evaluate(
      Call call, Statements.Statement statement, PromqlOptions.Range times, ResultType type) {
    long millis = Math.min(limits.queryMillis(), call.millis("timeout", Long.MAX_VALUE));
    long started = System.nanoTime();
    long allowed = TimeUnit.MILLISECONDS.toNanos(millis);
    try {
      if (!turns.tryAcquire(allowed, TimeUnit.NANOSECONDS)) {
        throw new TimeoutException();
      }
      try {
        PreparedQuery query = statement.prepare();
        QueryResult result = new QueryResult(type, limits.points());
        for (long time = times.startMillis();
            time <= times.endMillis();
            time += times.stepMillis()) {
          long left = allowed - (System.nanoTime() - started);
          if (left <= 0) {
            throw new TimeoutException();
          }
          result.add(
              time,
              statement.footprint().subquery() ? within(left, query, time) : query.evaluate(time));
        }
        if (losses.touch(statement.footprint(), times.startMillis(), times.endMillis())) {
          result.warn(Losses.WARNING);
        }
        return result.reply(call);
      } finally {
        turns.release();
      }
    } catch (TimeoutException e) {
      throw ApiException.timeout(
          "the query took over "
              + Durations.format(millis)
              + "; ask for less, or raise its timeout");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiException.unavailable("the server is stopping");
    }
  }

  /** Only a subquery's work is not bounded by the data held, so only it needs to be interrupted. */
  private LiveAnswer within(long nanos, PreparedQuery query, long time)
      throws TimeoutException, InterruptedException {
    try {
      return requireNonNull(
          limiter.callWithTimeout(() -> query.evaluate(time), nanos, TimeUnit.NANOSECONDS));
    } catch (ExecutionException | UncheckedExecutionException | ExecutionError e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }
}
