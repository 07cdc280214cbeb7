package io.asap.server.observe;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import io.asap.engine.PreparedQuery;
import io.asap.server.api.ApiException;
import io.asap.server.api.Reply;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** How long queries took, by path and by template, in bounded memory. Thread-safe. */
public final class RequestTimes {
  private static final String FAILED = "failed";
  private static final int MOST_TEMPLATES = 2000;
  private static final int MOST_LETTERS = 600;
  private static final int SLOWEST_SHOWN = 10;

  private final Instant since = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final Map<String, Tally> paths = new LinkedHashMap<>();

  /** A template has a row for each path, so that its times before it was planned stay apart. */
  private final Cache<Key, Tally> templates =
      Caffeine.newBuilder()
          .maximumSize(MOST_TEMPLATES)
          .expireAfterAccess(Duration.ofHours(1))
          .executor(Runnable::run)
          .build();

  private record Key(Object template, boolean ranged, String path) {}

  /**
   * The requests so far.
   *
   * @param paths with those that got an error last
   * @param slowest the templates of the last hour, each on one path, by their mean time
   */
  public record Summary(String since, List<Times> paths, List<Times> slowest) {}

  /**
   * Some requests that took one path.
   *
   * @param waitSeconds how much of the mean went on reading new samples from the upstream
   * @param latest the last of them, if they are of one template
   */
  public record Times(
      String path,
      long requests,
      double meanSeconds,
      double maxSeconds,
      double waitSeconds,
      @Nullable Example latest) {}

  /**
   * One request.
   *
   * @param reason why it failed, or was not answered from the plan; empty if it was
   * @param planned the name of the plan's query that it is a binding of, or empty
   */
  public record Example(String query, boolean ranged, String reason, String planned, int bytes) {}

  public RequestTimes() {
    for (String path : List.of("plan", "states", "raw", "upstream", FAILED)) {
      paths.put(path, new Tally(path));
    }
  }

  /** Starts the clock of a request. */
  public Timer start(String query, boolean ranged) {
    return new Timer(query, ranged);
  }

  /** The clock of one request, for one thread at a time. */
  public final class Timer {
    private final long startNanos = System.nanoTime();
    private final String query;
    private final boolean ranged;
    private long waitNanos;

    private Timer(String query, boolean ranged) {
      this.query = Ascii.truncate(query, MOST_LETTERS, "...");
      this.ranged = ranged;
    }

    public long nanos() {
      return System.nanoTime() - startNanos;
    }

    /** Notes a wait for the upstream's samples. */
    public void waited(long nanos) {
      waitNanos += nanos;
    }

    /** Gets the answer, and notes how that went. A query that ASAP cannot read has no identity. */
    public Reply time(PreparedQuery.@Nullable Identity identity, Supplier<Reply> answer) {
      try {
        Reply reply = answer.get();
        String reason = reply.headers().getOrDefault(Reply.REASON, "");
        if (reply.status() == HttpStatus.OK_200) {
          stop(
              identity,
              reply.headers().getOrDefault(Reply.PATH, FAILED),
              reason,
              reply.body().length);
        } else {
          stop(identity, FAILED, "the upstream answered with status " + reply.status(), 0);
        }
        return reply;
      } catch (RuntimeException | Error e) {
        String reason =
            e instanceof ApiException ? e.getMessage() : "an internal error; see the log";
        stop(identity, FAILED, Strings.nullToEmpty(reason), 0);
        throw e;
      }
    }

    private void stop(
        PreparedQuery.@Nullable Identity identity, String path, String reason, int bytes) {
      long nanos = nanos();
      String planned =
          identity == null || identity.planned().isEmpty() ? "" : identity.planned().get(0).name();
      Objects.requireNonNull(paths.get(path)).add(nanos, waitNanos, null);
      templates
          .get(
              new Key(identity == null ? query : identity.structure(), ranged, path),
              key -> new Tally(path))
          .add(
              nanos,
              waitNanos,
              new Example(
                  query, ranged, Ascii.truncate(reason, MOST_LETTERS, "..."), planned, bytes));
    }
  }

  private static final class Tally {
    private final String path;
    private long requests;
    private long nanos;
    private long maxNanos;
    private long waitNanos;
    private @Nullable Example latest;

    Tally(String path) {
      this.path = path;
    }

    synchronized void add(long took, long waited, @Nullable Example example) {
      requests++;
      nanos += took;
      maxNanos = Math.max(maxNanos, took);
      waitNanos += waited;
      latest = example;
    }

    synchronized Times times() {
      double each = 1e9 * Math.max(1, requests);
      return new Times(path, requests, nanos / each, maxNanos / 1e9, waitNanos / each, latest);
    }
  }

  public Summary summary() {
    return new Summary(
        since.toString(),
        paths.values().stream().map(Tally::times).toList(),
        templates.asMap().values().stream()
            .map(Tally::times)
            .filter(times -> times.requests > 0)
            .collect(
                Comparators.greatest(
                    SLOWEST_SHOWN, Comparator.comparingDouble(Times::meanSeconds))));
  }
}
