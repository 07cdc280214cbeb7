package io.asap.server.upstream;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.RangeSet;
import io.asap.series.SeriesSelector;
import io.asap.server.api.ApiException;
import io.asap.server.ingest.Losses;
import io.asap.server.ingest.SamplesRead;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Decides whether what is held gives the upstream's answer to a query. Thread-safe. */
public final class Completeness {
  private final Follower follower;
  private final Mirror mirror;

  /** Why it does not. */
  public enum Cause {
    /** The plan does not read these series, or not so far back. */
    UNPLANNED,
    /** The samples are on their way, or will be once the upstream answers. */
    PENDING,
    /** They cannot be copied. */
    REFUSED
  }

  /** What keeps a query from being answered here. */
  public record Lack(Cause cause, String reason) {}

  public Completeness(Follower follower) {
    this.follower = follower;
    this.mirror = follower.mirror;
  }

  /**
   * Returns what some reads lack, after it has fetched what they need of the newest samples.
   *
   * @param anew whether to fetch those however fresh they are
   */
  public Optional<Lack> lack(List<SamplesRead.Read> reads, boolean anew, long timeoutMillis) {
    long deadline =
        Math.min(
            follower.deadline(),
            System.nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(Math.min(timeoutMillis, Integer.MAX_VALUE)));
    long now = System.currentTimeMillis();
    // Nothing is fetched for a query that goes upstream in any case.
    for (boolean fetches : new boolean[] {false, true}) {
      for (SamplesRead.Read read : reads) {
        // A graph's last step may lie in the future, where the upstream has nothing either.
        Interval times = new Interval(read.times().start(), Math.min(read.times().end(), now));
        Lack lack = times.isEmpty() ? null : lack(read.selector(), times, fetches, anew, deadline);
        if (lack != null) {
          return Optional.of(lack);
        }
      }
    }
    return Optional.empty();
  }

  private @Nullable Lack lack(
      SeriesSelector selector, Interval times, boolean fetches, boolean anew, long deadline) {
    Lack lack = null;
    for (FollowedSeries series : mirror.including(selector)) {
      Lack own = lack(series, times, fetches, anew, deadline);
      if (own == null) {
        return null;
      }
      lack = lack == null ? own : lack;
    }
    return lack != null ? lack : new Lack(Cause.UNPLANNED, "the plan does not read " + selector);
  }

  private @Nullable Lack lack(
      FollowedSeries series, Interval times, boolean fetches, boolean anew, long deadline) {
    try {
      if (times.end() > series.edge()
          && (fetches || times.end() - series.edge() > Follower.LONGEST_LAG_MILLIS)) {
        follower.catchUp(series, times.end(), anew, deadline);
      }
    } catch (ApiException e) {
      boolean passes = e.status == HttpStatus.SERVICE_UNAVAILABLE_503;
      return new Lack(passes ? Cause.PENDING : Cause.REFUSED, requireNonNull(e.getMessage()));
    }
    RangeSet<Long> gaps = mirror.fillable(series, times);
    if (gaps.isEmpty()) {
      return null;
    }
    return new Lack(
        gaps.span().lowerEndpoint() < mirror.neededAfter(series) ? Cause.UNPLANNED : Cause.PENDING,
        "%s is not held %s".formatted(series.selector, Mirror.format(gaps.span())));
  }

  /** Returns whether samples are held for some reads that the upstream no longer has. */
  public boolean holdsMore(List<SamplesRead.Read> reads) {
    long lacks = mirror.watch.lacksThrough();
    return reads.stream()
        .anyMatch(read -> read.times().start() < lacks && mirror.holdsOlder(read.selector()));
  }

  /** Returns a warning for each gap within the history held that the upstream cannot fill. */
  public List<String> warnings(List<SamplesRead.Read> reads) {
    List<String> warnings = new ArrayList<>(0);
    for (SamplesRead.Read read : reads) {
      if (mirror.holdsOlder(read.selector())) {
        Mirror.oldestOf(mirror.including(read.selector()))
            .flatMap(series -> warning(series, read))
            .ifPresent(warnings::add);
      }
    }
    return warnings;
  }

  private Optional<String> warning(FollowedSeries series, SamplesRead.Read read) {
    // Before its own origin, only the other series of its metric are held.
    long held = mirror.originOf(series.selector.metric());
    RangeSet<Long> gaps =
        series.gapsIn(new Interval(Math.max(held, read.times().start()), read.times().end()));
    if (!gaps.isEmpty()) {
      return Optional.of(
          "samples of %s are missing %s, and the upstream cannot supply them"
              .formatted(series.selector, Mirror.format(gaps.span())));
    }
    return Optional.of(Losses.WARNING)
        .filter(text -> mirror.ingestion.losses().touch(olderThan(held, read)));
  }

  /** Returns the part of a read that was never checked against the upstream. */
  private static SamplesRead.Read olderThan(long origin, SamplesRead.Read read) {
    long end = Math.min(origin, read.times().end());
    long start = read.times().start();
    return new SamplesRead.Read(
        read.selector(),
        start < end ? new Interval(start, end) : new Interval(Long.MIN_VALUE, Long.MIN_VALUE));
  }

  /** Returns whether the upstream has come to have older samples than it had. */
  public boolean lookAtOldest() {
    return follower.lookAtOldest();
  }

  /** Has what some reads read fetched again, as far as the upstream has it. */
  public void distrust(List<SamplesRead.Read> reads) {
    mirror.forgetVoids();
    for (SamplesRead.Read read : reads) {
      for (FollowedSeries series : mirror.including(read.selector())) {
        series.reopen(
            new Interval(
                Math.max(read.times().start(), mirror.fillableAfter(series)),
                Math.min(read.times().end(), System.currentTimeMillis())));
      }
    }
    mirror.save();
  }
}
