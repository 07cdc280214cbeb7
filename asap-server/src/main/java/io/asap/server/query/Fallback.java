package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import io.asap.promql.PromqlDurations;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Sends upstream what is not answered here, and never passes off a shorter history as the whole.
 */
public final class Fallback {
  private static final Pattern RANGE = Pattern.compile("\\[\\s*(\\d[\\w.]{0,30})");
  private static final Pattern SUBQUERY = Pattern.compile("\\[\\s*\\w{1,30}\\s*:");
  private static final Pattern AT = Pattern.compile("@\\s*\\d");
  private static final Pattern OFFSET = Pattern.compile("(?i)\\boffset\\s+(\\d[\\w.]{0,30})");

  private final @Nullable UpstreamWatch watch;

  public Fallback(@Nullable UpstreamWatch watch) {
    this.watch = watch;
  }

  /** Answers a request while no plan runs. One that needs more than the upstream has must wait. */
  public Reply whileStarting(Call call) {
    ApiException reason = ApiException.unavailable("the server is starting; ask again");
    if (isQuery(call) && mayHoldMore(call)) {
      throw reason;
    }
    return pass(call, reason, false);
  }

  private static boolean isQuery(Call call) {
    return call.parameters().containsKey("query");
  }

  /** Passes on a query whose reads are not known. */
  Reply pass(Call call, ApiException reason) {
    return pass(call, reason, mayHoldMore(call));
  }

  /**
   * Returns the upstream's reply, or throws the reason if there is no upstream.
   *
   * @param holdsMore whether the query reads samples that the upstream no longer has
   */
  Reply pass(Call call, ApiException reason, boolean holdsMore) {
    if (watch == null) {
      throw reason;
    }
    String why = requireNonNull(reason.getMessage());
    Reply reply;
    try {
      reply = watch.upstream().pass(call).with(Reply.REASON, why);
    } catch (ApiException e) {
      throw why.equals(e.getMessage())
          ? e
          : new ApiException(e.status, e.type, e.getMessage() + "; it is needed because " + why);
    }
    return holdsMore && reply.status() == HttpStatus.OK_200
        ? reply.withWarning(
            "this is the upstream's answer, which lacks the samples before %s; it was asked because %s"
                .formatted(Instant.ofEpochMilli(watch.lacksThrough()), why))
        : reply;
  }

  /** Judges by the text, since a query that is not supported has no algebra. */
  private boolean mayHoldMore(Call call) {
    if (watch == null) {
      return false;
    }
    String query = call.text("query");
    long start = call.time("start", call.time("time", System.currentTimeMillis()));
    // A subquery's range adds to those within it, and '@' may name any time.
    long reach =
        (SUBQUERY.matcher(query).find() ? 2 : 1) * (longest(RANGE, query) + longest(OFFSET, query));
    return watch.holdsMoreAfter(AT.matcher(query).find() ? -Span.FOREVER : start - reach);
  }

  private static long longest(Pattern durations, String query) {
    long longest = 0;
    for (Matcher found = durations.matcher(query); found.find(); ) {
      try {
        longest = Math.max(longest, PromqlDurations.parseMillis(found.group(1)));
      } catch (InputException e) {
        // It is part of a regular expression, or a mistake that the upstream will name.
      }
    }
    return longest;
  }
}
