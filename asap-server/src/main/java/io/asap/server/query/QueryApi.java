package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Steps;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.audit.Auditor;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.Losses;
import io.asap.server.ingest.SamplesRead;
import io.asap.server.observe.RequestTimes;
import io.asap.server.observe.Traffic;
import io.asap.server.upstream.Completeness;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.workload.InputException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes {@code query} and {@code query_range}, which choose the path of each request. */
public final class QueryApi {
  /** Prometheus's own limit. */
  private static final long MAX_STEPS = 11_000;

  private final Supplier<Statements> statements;
  private final Ingestion ingestion;
  private final Traffic traffic;
  private final RequestTimes requestTimes;
  private final Evaluator evaluator;
  private final Fallback fallback;
  private final @Nullable Beside beside;

  /** What a server has only beside an upstream. */
  public record Beside(UpstreamWatch watch, Completeness completeness, Auditor auditor) {}

  /** Creates one that answers from the statements of whichever plan runs. */
  public QueryApi(
      Supplier<Statements> statements,
      Ingestion ingestion,
      Traffic traffic,
      RequestTimes requestTimes,
      ServerOptions.Limits limits,
      @Nullable Beside beside) {
    this.statements = statements;
    this.ingestion = ingestion;
    this.traffic = traffic;
    this.requestTimes = requestTimes;
    this.evaluator = new Evaluator(limits);
    this.fallback = new Fallback(beside == null ? null : beside.watch);
    this.beside = beside;
  }

  public Reply instant(Call call) {
    long time = call.time("time", System.currentTimeMillis());
    return answer(call, new PromqlOptions.Range(time, time, 0));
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
    return answer(call, new PromqlOptions.Range(start, end, step));
  }

  /** Answers at some times, whose step is 0 for an instant query. */
  private Reply answer(Call call, PromqlOptions.Range times) {
    long startNanos = System.nanoTime();
    RequestTimes.Timer timer = requestTimes.start(call.text("query"), times.stepMillis() > 0);
    Request request;
    try {
      request = new Request(call, times, timer);
    } catch (InputException e) {
      ApiException invalid = Call.invalid("query", requireNonNull(e.getMessage()));
      return timer.time(null, () -> fallback.pass(call, invalid));
    }
    try {
      return timer.time(
          request.statement.query.identity(),
          () -> beside == null ? request.alone() : request.beside(beside));
    } finally {
      request.observe(System.nanoTime() - startNanos);
    }
  }

  private final class Request {
    final Call call;
    final PromqlOptions.Range times;
    final RequestTimes.Timer timer;
    final Steps steps;
    final Statements running;
    final PromqlOptions options;
    final Statements.Statement statement;
    final List<SamplesRead.Read> reads;

    /** Whether it reads what the plan does not hold. */
    boolean unserved;

    Request(Call call, PromqlOptions.Range times, RequestTimes.Timer timer) {
      this.running = statements.get();
      boolean ranged = times.stepMillis() > 0;
      this.call = call;
      this.times = times;
      this.timer = timer;
      this.options = running.options();
      this.statement =
          running.get(
              call.text("query"),
              call.millis("lookback_delta", options.lookbackMillis()),
              ranged ? times : null);
      if (ranged && (statement.type == ResultType.MATRIX || statement.type == ResultType.STRING)) {
        throw Call.invalid(
            "query",
            "a range query needs a scalar or an instant vector, not " + statement.type.phrase());
      }
      this.steps =
          ranged
              ? Steps.between(times.startMillis(), times.endMillis(), times.stepMillis())
              : Steps.at(times.startMillis());
      this.reads = statement.samples.between(steps.first(), steps.last());
    }

    Reply alone() {
      refuseHistograms();
      boolean lost = false;
      for (SamplesRead.Read read : reads) {
        lost |= ingestion.losses().touch(read);
      }
      return evaluate(lost ? List.of(Losses.WARNING) : List.of(), true).reply();
    }

    Reply beside(Beside upstream) {
      Completeness completeness = upstream.completeness;
      boolean holdsMore = completeness.holdsMore(reads);
      Object template = statement.query.identity().structure();
      try {
        Optional<String> objection = upstream.auditor.objection(template);
        if (objection.isPresent()) {
          throw ApiException.unanswerable(objection.get());
        }
        // Where the upstream has less history, waiting is better than its answer.
        Reply reply = checked(upstream, holdsMore).reply();
        if (call.text("limit").isEmpty() && statement.type != ResultType.STRING) {
          upstream.auditor.offer(() -> question(upstream, template));
        }
        return reply;
      } catch (ApiException e) {
        boolean passes = e.status == HttpStatus.SERVICE_UNAVAILABLE_503;
        if (e.status == HttpStatus.BAD_REQUEST_400
            || e.type.equals("timeout")
            || (passes && holdsMore)) {
          throw e;
        }
        return fallback.pass(call, e, holdsMore);
      } catch (OutOfMemoryError e) {
        return fallback.pass(call, ApiException.unavailable("memory is short"), holdsMore);
      }
    }

    /** Answers if that gives the upstream's answer, and else throws why it would not. */
    private Auditor.OwnAnswer checked(Beside upstream, boolean waits) {
      if (!upstream.watch.settings().meaning(options).equals(options)) {
        throw ApiException.unavailable("the plan is being fitted to the upstream's settings");
      }
      long startNanos = System.nanoTime();
      Completeness.Lack lack =
          upstream
              .completeness
              .lack(reads, false, call.millis("timeout", Long.MAX_VALUE))
              .orElse(null);
      timer.waited(System.nanoTime() - startNanos);
      if (!running.equals(statements.get())) {
        // What has just been fetched is in the plan that took over meanwhile.
        return new Request(call, times, timer).checked(upstream, waits);
      }
      refuseHistograms();
      if (lack != null) {
        unserved = lack.cause() == Completeness.Cause.UNPLANNED;
        throw lack.cause() == Completeness.Cause.PENDING
            ? ApiException.unavailable(lack.reason())
            : ApiException.unanswerable(lack.reason());
      }
      return evaluate(upstream.completeness.warnings(reads), waits);
    }

    private Auditor.Question question(Beside upstream, Object template) {
      Call timed =
          times.stepMillis() > 0 || !call.text("time").isEmpty()
              ? call
              : Call.of(
                  call.route(), true, "time=" + Call.seconds(steps.first()) + "&" + call.form());
      return questionOf(timed, times, template, reads, timer, upstream);
    }

    private void refuseHistograms() {
      for (SamplesRead.Read read : reads) {
        if (ingestion.losses().touchHistograms(read)) {
          throw ApiException.unanswerable(
              read.selector() + " has native histograms, which only an upstream can compute");
        }
      }
    }

    private Auditor.OwnAnswer evaluate(List<String> warnings, boolean waits) {
      try {
        return evaluator.evaluate(call, statement, steps, warnings, waits);
      } catch (UnavailableException e) {
        unserved = true;
        throw ApiException.unanswerable(requireNonNull(e.getMessage()));
      }
    }

    void observe(long nanos) {
      // A selector that names no metric could have all of the upstream copied.
      if (statement.isPlannable
          && (beside == null || reads.stream().allMatch(read -> read.selector().isNamed()))) {
        Traffic.Request seen =
            new Traffic.Request(
                call.text("query"),
                statement.query.identity(),
                times.startMillis(),
                times.endMillis(),
                times.stepMillis(),
                ingestion.newest());
        traffic.observe(seen, service(seen), nanos);
      }
    }

    private Traffic.Service service(Traffic.Request seen) {
      if (!unserved) {
        return statement.declaredSchedules.isEmpty()
            ? Traffic.Service.UNDECLARED
            : Traffic.Service.DECLARED;
      }
      // A query of the files may be waiting for its history, which no other plan would bring.
      return statement.declaredSchedules.stream()
              .anyMatch(
                  schedule ->
                      schedule.anyTime() && schedule.historyMillis() >= seen.historyMillis())
          ? Traffic.Service.DECLARED
          : Traffic.Service.UNSERVED;
    }
  }

  /** It is answered again by whichever plan runs by then, and keeps no earlier one alive. */
  private Auditor.Question questionOf(
      Call call,
      PromqlOptions.Range times,
      Object template,
      List<SamplesRead.Read> reads,
      RequestTimes.Timer timer,
      Beside upstream) {
    return new Auditor.Question(
        call,
        template,
        reads,
        timer.nanos(),
        () -> new Request(call, times, timer).checked(upstream, false));
  }
}
