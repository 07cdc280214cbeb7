package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Guarantee;
import io.asap.engine.PreparedQuery;
import io.asap.function.EvaluationException;
import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.runtime.Membership;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Completeness;
import io.asap.server.ingest.Losses;
import io.asap.server.upstream.Upstream;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes {@code query} and {@code query_range}. */
public final class QueryApi {
  /** Prometheus's own limit. */
  private static final long MAX_STEPS = 11_000;

  /** How many answers may be in the making at once, as in Prometheus. */
  private static final int CONCURRENCY = 20;

  private final Semaphore turns = new Semaphore(CONCURRENCY, true);
  private final Statements statements;
  private final ServerOptions.Limits limits;
  private final Losses losses;
  private final @Nullable Completeness completeness;
  private final @Nullable Upstream upstream;

  public QueryApi(
      Statements statements,
      ServerOptions.Limits limits,
      Losses losses,
      @Nullable Completeness completeness,
      @Nullable Upstream upstream) {
    this.statements = statements;
    this.limits = limits;
    this.losses = losses;
    this.completeness = completeness;
    this.upstream = upstream;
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
    long startNanos = System.nanoTime();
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
    ResultType type = statement.type;
    if (ranged && (type == ResultType.MATRIX || type == ResultType.STRING)) {
      throw Call.invalid(
          "query", "a range query needs a scalar or an instant vector, not " + type.phrase());
    }
    if (completeness != null
        && !completeness.covers(statement.footprint, times.startMillis(), times.endMillis())) {
      return passOn(
          call, ApiException.unanswerable("the query reads times that have not all been ingested"));
    }
    try {
      return evaluate(
          call,
          statement,
          ranged
              ? Steps.between(times.startMillis(), times.endMillis(), times.stepMillis())
              : Steps.at(times.startMillis()),
          startNanos);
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

  private Reply evaluate(Call call, Statements.Statement statement, Steps steps, long startNanos) {
    long millis = Math.min(limits.queryMillis(), call.millis("timeout", Long.MAX_VALUE));
    long deadline = startNanos + TimeUnit.MILLISECONDS.toNanos(millis);
    try {
      if (!turns.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
        throw new CancellationException();
      }
      try {
        // An operand may have a row for each series, however few points the answer has.
        QueryLimits bounds =
            new QueryLimits(Math.max(limits.points(), limits.series()), OptionalLong.of(deadline));
        return reply(call, statement, statement.query.evaluate(steps, bounds));
      } finally {
        turns.release();
        statement.weigh();
      }
    } catch (CancellationException e) {
      throw ApiException.timeout(
          "the query took over "
              + Durations.format(millis)
              + "; ask for less, or raise its timeout");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiException.unavailable("the server is stopping");
    }
  }

  private Reply reply(Call call, Statements.Statement statement, PreparedQuery.Range result) {
    RangeAnswer answer = result.answer();
    Batch batch = answer.batch();
    if ((long) batch.size * batch.steps > limits.points() && batch.count() > limits.points()) {
      throw ApiException.unanswerable(
          "the answer has over "
              + limits.points()
              + " points; ask for fewer, or raise --max-points");
    }
    Set<String> warnings = new LinkedHashSet<>(answer.reads().warnings());
    if (losses.touch(statement.footprint, answer.steps().first(), answer.steps().last())) {
      warnings.add(Losses.WARNING);
    }
    int limit =
        call.limited(Collections.nCopies(ResultWriter.seriesIn(statement.type, batch), 0), warnings)
            .size();
    List<String> infos = new ArrayList<>();
    for (Guarantee guarantee : result.guarantees()) {
      if (!guarantee.isExact()) {
        infos.add("approximate answer: " + guarantee);
      }
    }
    if (answer.reads().membership() == Membership.UNCERTIFIED) {
      infos.add("a series that was left out of the top may weigh as much as one that is in it");
    }
    byte[] body = statement.writer.write(statement.type, answer, limit, warnings, infos);
    return new Reply(HttpStatus.OK_200, Reply.JSON, body, result.path().toString());
  }
}
