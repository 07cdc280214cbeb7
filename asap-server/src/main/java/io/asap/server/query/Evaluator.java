package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Guarantee;
import io.asap.engine.LiveAnswer;
import io.asap.engine.PreparedQuery;
import io.asap.function.EvaluationException;
import io.asap.runtime.Membership;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.audit.Auditor;
import io.asap.time.Durations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpStatus;

/** Evaluates statements within the server's limits, and writes their replies. */
final class Evaluator {
  /** How many answers may be in the making at once, as in Prometheus. */
  private static final int CONCURRENCY = 20;

  private final Semaphore turns = new Semaphore(CONCURRENCY, true);
  private final ServerOptions.Limits limits;

  Evaluator(ServerOptions.Limits limits) {
    this.limits = limits;
  }

  /**
   * Answers a query from what is held.
   *
   * @param waits whether to wait for a turn, or else to give up at once
   * @throws UnavailableException if what it reads is not held
   */
  Auditor.OwnAnswer evaluate(
      Call call, Statements.Statement statement, Steps steps, List<String> doubts, boolean waits) {
    long startNanos = System.nanoTime();
    long millis = Math.min(limits.queryMillis(), call.millis("timeout", Long.MAX_VALUE));
    long deadline = startNanos + TimeUnit.MILLISECONDS.toNanos(millis);
    try {
      if (!turns.tryAcquire(waits ? deadline - System.nanoTime() : 0, TimeUnit.NANOSECONDS)) {
        throw waits
            ? new CancellationException()
            : ApiException.unavailable("the server is overloaded");
      }
      try {
        // An operand may have a row for each series, however few points the answer has.
        QueryLimits bounds =
            new QueryLimits(Math.max(limits.points(), limits.series()), OptionalLong.of(deadline));
        PreparedQuery.Range result = statement.query.evaluate(steps, bounds);
        return new Auditor.OwnAnswer(reply(call, statement, result, doubts), result.guarantees());
      } finally {
        turns.release();
        statement.weigh();
      }
    } catch (EvaluationException e) {
      throw ApiException.unanswerable(requireNonNull(e.getMessage()));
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

  private Reply reply(
      Call call, Statements.Statement statement, PreparedQuery.Range result, List<String> doubts) {
    RangeAnswer answer = result.answer();
    Batch batch = answer.batch();
    if ((long) batch.size * batch.steps > limits.points() && batch.count() > limits.points()) {
      throw ApiException.unanswerable(
          "the answer has over "
              + limits.points()
              + " points; ask for fewer, or raise --max-points");
    }
    Set<String> warnings = new LinkedHashSet<>(answer.reads().warnings());
    warnings.addAll(doubts);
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
    Reply reply =
        new Reply(
            HttpStatus.OK_200, Reply.JSON, body, Map.of(Reply.PATH, result.path().toString()));
    if (result.path() != LiveAnswer.Path.RAW) {
      return reply;
    }
    return reply.with(
        Reply.REASON,
        statement.query.identity().planned().isEmpty()
            ? "the plan has no such query"
            : "what the plan keeps for the query does not fit these times or this target");
  }
}
