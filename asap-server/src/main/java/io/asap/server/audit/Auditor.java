package io.asap.server.audit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.asap.accuracy.Guarantee;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Meters;
import io.asap.server.api.Reply;
import io.asap.server.ingest.SamplesRead;
import io.asap.server.upstream.Completeness;
import io.asap.server.upstream.Upstream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Checks a share of the answers against the upstream, in the background.
 *
 * <p>After a difference the query goes upstream, and the series that it read are fetched again. It
 * is then checked once more. If it still differs, the two systems give it different meanings, and
 * it stays upstream for a day.
 */
public final class Auditor {
  /** However little is asked, an answer is checked this often, if that is cheap. */
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final int WAITING = 64;
  private static final int DIFFERENCES_KEPT = 10;

  private final Upstream upstream;
  private final Completeness completeness;
  private final double share;
  private final Meters meters;
  private final Consumer<String> log;
  private final BlockingQueue<Question> waiting = new ArrayBlockingQueue<>(WAITING);
  private final Cache<Object, String> distrusted =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofDays(1)).build();
  private final Cache<Object, Question> mending =
      Caffeine.newBuilder().maximumSize(WAITING).expireAfterWrite(Duration.ofDays(1)).build();
  private final Deque<Found> latest = new ArrayDeque<>();
  private long equal;
  private long different;
  private long ownNanos;
  private long upstreamNanos;
  private volatile long nextQuietNanos = System.nanoTime() + QUIET_NANOS;

  /**
   * A request that was answered here.
   *
   * @param call with its time stated
   * @param template equal for the queries that go upstream together
   * @param nanos how long its answer took
   * @param answer answers it again, or throws an {@link ApiException}
   */
  public record Question(
      Call call,
      Object template,
      List<SamplesRead.Read> reads,
      long nanos,
      Supplier<OwnAnswer> answer) {
    String text() {
      return Ascii.truncate(
          CharMatcher.whitespace().collapseFrom(call.text("query"), ' '), 300, "...");
    }
  }

  /** A reply, and the guarantees of its steps. */
  public record OwnAnswer(Reply reply, Set<Guarantee> guarantees) {}

  /**
   * What has been found so far.
   *
   * @param ownSeconds how long the answers that were checked took here
   * @param upstreamSeconds how long the upstream took for the same requests
   * @param differences the latest, newest first
   */
  public record Findings(
      double share,
      long equal,
      long different,
      double ownSeconds,
      double upstreamSeconds,
      List<Difference> differences) {}

  /** A difference, and why its query goes upstream, or nothing if it no longer does. */
  public record Difference(String time, String query, String what, String objection) {}

  private record Found(Instant time, String query, Object template, String what) {}

  public Auditor(
      Upstream upstream,
      Completeness completeness,
      double share,
      Meters meters,
      Consumer<String> log) {
    this.upstream = upstream;
    this.completeness = completeness;
    this.share = share;
    this.meters = meters;
    this.log = log;
    meters.gauge(
        "asap_audit_distrusted_queries",
        "Queries that go upstream because the audit found a difference.",
        () -> distrusted.asMap().size());
  }

  /** Returns why a query must go upstream, if it must. */
  public Optional<String> objection(Object template) {
    return Optional.ofNullable(distrusted.getIfPresent(template));
  }

  /** Learns of an answer, which it may come back to. */
  public void offer(Supplier<Question> question) {
    if (share > 0
        && (ThreadLocalRandom.current().nextDouble() < share
            || System.nanoTime() > nextQuietNanos)) {
      Question chosen = question.get();
      // Where more is held than the upstream has, the two are meant to differ.
      if (!chosen.reads.isEmpty()
          && !completeness.holdsMore(chosen.reads)
          && waiting.offer(chosen)) {
        nextQuietNanos = System.nanoTime() + QUIET_NANOS;
      }
    }
  }

  /** Checks what is waiting, and what has been mended. */
  public void checkAll() throws InterruptedException {
    for (int count = waiting.size(); count > 0; count--) {
      Question question = waiting.remove();
      long started = System.nanoTime();
      try {
        if (objection(question.template).isEmpty()) {
          check(question);
        }
      } catch (ApiException e) {
        // One of the two cannot answer now, so there is nothing to compare.
      }
      long now = System.nanoTime();
      nextQuietNanos =
          Math.max(nextQuietNanos, now + Math.min(100 * (now - started), 20 * QUIET_NANOS));
    }
    for (Question question : mending.asMap().values()) {
      Optional<Completeness.Lack> lack = completeness.lack(question.reads, false, Long.MAX_VALUE);
      if (lack.isEmpty() || lack.get().cause() != Completeness.Cause.PENDING) {
        mending.invalidate(question.template);
        recheck(question);
      }
    }
  }

  private void check(Question question) throws InterruptedException {
    long started = System.nanoTime();
    Reply theirs = ask(question);
    long nanos = System.nanoTime() - started;
    Optional<String> difference = compare(question, theirs);
    if (difference.isPresent() && !completeness.lookAtOldest()) {
      // A scrape may have been stored between the two answers.
      TimeUnit.MILLISECONDS.sleep(500);
      difference = compareAtRest(question);
    }
    note(question, difference, nanos);
    if (difference.isPresent()) {
      log.accept(
          "the audit found a difference in %s: %s; the query goes upstream while its series are read again"
              .formatted(question.text(), difference.get()));
      distrusted.put(question.template, "the audit found a difference, which is being mended");
      mending.put(question.template, question);
      completeness.distrust(question.reads);
    }
  }

  private synchronized void note(Question question, Optional<String> difference, long theirNanos) {
    meters.audits.labelValues(difference.isPresent() ? "different" : "equal").inc();
    ownNanos += question.nanos;
    upstreamNanos += theirNanos;
    if (difference.isEmpty()) {
      equal++;
      return;
    }
    different++;
    latest.addFirst(new Found(Instant.now(), question.text(), question.template, difference.get()));
    if (latest.size() > DIFFERENCES_KEPT) {
      latest.removeLast();
    }
  }

  public synchronized Findings findings() {
    List<Difference> differences =
        latest.stream()
            .map(
                found ->
                    new Difference(
                        found.time.truncatedTo(ChronoUnit.SECONDS).toString(),
                        found.query,
                        found.what,
                        objection(found.template).orElse("")))
            .toList();
    return new Findings(share, equal, different, ownNanos / 1e9, upstreamNanos / 1e9, differences);
  }

  private void recheck(Question question) {
    Optional<String> difference;
    try {
      difference = compareAtRest(question);
    } catch (ApiException e) {
      distrusted.invalidate(question.template);
      log.accept(
          "%s cannot be checked again, and is answered here wherever its series are whole: %s"
              .formatted(question.text(), e.getMessage()));
      return;
    }
    if (difference.isPresent()) {
      distrusted.put(
          question.template, "its answer differs from the upstream's on the same samples");
      log.accept(
          "%s still differs on the same samples, and stays upstream for a day: %s"
              .formatted(question.text(), difference.get()));
    } else {
      distrusted.invalidate(question.template);
      log.accept(
          "the series of %s have been read again, and it is answered here"
              .formatted(question.text()));
    }
  }

  /** Compares with an answer that the upstream gives both before and after its samples are read. */
  private Optional<String> compareAtRest(Question question) {
    Reply before = ask(question);
    if (completeness.holdsMore(question.reads)
        || completeness.lack(question.reads, true, Long.MAX_VALUE).isPresent()) {
      throw ApiException.unavailable("the two do not have the same times");
    }
    Optional<String> difference = compare(question, before);
    if (difference.isPresent()
        && AnswerComparison.difference(
                question.call.text("query"), ask(question), before, Set.of(Guarantee.EXACT))
            .isPresent()) {
      throw ApiException.unavailable("the upstream's answer is still changing");
    }
    return difference;
  }

  private static Optional<String> compare(Question question, Reply theirs) {
    OwnAnswer ours = question.answer.get();
    return AnswerComparison.difference(
        question.call.text("query"), ours.reply, theirs, ours.guarantees);
  }

  private Reply ask(Question question) {
    Reply reply = upstream.ask(question.call, Upstream.Purpose.AUDIT);
    if (reply.status() != HttpStatus.OK_200) {
      throw ApiException.unavailable("the upstream has no answer");
    }
    return reply;
  }
}
