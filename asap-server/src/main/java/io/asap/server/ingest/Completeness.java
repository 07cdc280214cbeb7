package io.asap.server.ingest;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Range;
import com.google.re2j.Pattern;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.series.MetricTable;
import io.asap.server.api.ServerOptions;
import io.asap.time.Interval;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Follows which times have arrived whole, so that a query over any other goes upstream. One thread
 * at a time may change it, and any may ask.
 */
public final class Completeness {
  /** A sender's shards stop and start up to this far apart. */
  private static final long SKEW_MILLIS = 60_000;

  private static final String ANY_METRIC = ".+";

  private final Set<String> plannedMetrics = new TreeSet<>();
  private final long rawMillis;
  private final long reachMillis;
  private final long gapMillis;
  private final long skewMillis;
  private final long startedAt = System.currentTimeMillis();
  private final Consumer<Gaps> saver;
  private volatile Gaps gaps;
  private volatile long newest;

  /** Whether time has moved on since the start. Until then, nothing says what was missed. */
  private volatile boolean resumed;

  /**
   * Starts with what was known before.
   *
   * @param newest the time of the newest sample held, or {@link Gaps#BEGINNING}
   * @param saver is given each change before it takes effect
   */
  Completeness(Plan plan, ServerOptions options, Gaps gaps, long newest, Consumer<Gaps> saver) {
    Deployment deployment = plan.deployment();
    rawMillis = deployment.rawRetentionMillis() + deployment.latenessMillis();
    long reach = rawMillis;
    for (PlannedQuery planned : plan.queries()) {
      SamplesRead footprint = SamplesRead.of(planned.query().rel());
      plannedMetrics.addAll(footprint.metrics());
      reach = Math.max(reach, footprint.reachMillis() + planned.query().schedule().historyMillis());
    }
    reachMillis = Math.max(rawMillis, reach + SKEW_MILLIS);
    gapMillis = options.gapMillis();
    // Replicas scrape at different times, so an overlap with another's samples would count twice.
    skewMillis =
        options.replicaLabel() == null ? Math.min(SKEW_MILLIS, deployment.latenessMillis()) : 0;
    this.gaps = gaps;
    this.newest = newest;
    this.saver = saver;
  }

  /** Returns whether all that some evaluations read has arrived. */
  public boolean covers(SamplesRead footprint, long first, long last) {
    long through = resumed ? newest + gapMillis : newest - skewMillis;
    // Older samples were backfilled only for the plan.
    long after = isPlanned(footprint.metrics()) ? Long.MIN_VALUE : newest - rawMillis;
    for (Interval interval : footprint.intervals(first, last)) {
      // A graph's last step may lie in the future, where the upstream has nothing either.
      long end = Math.min(interval.end(), System.currentTimeMillis());
      if (end > through || interval.start() < after || gaps.touch(interval)) {
        return false;
      }
    }
    return true;
  }

  private boolean isPlanned(Set<String> metrics) {
    return plannedMetrics.containsAll(metrics) || plannedMetrics.contains(MetricTable.ALL.name());
  }

  /** Notes any gap before a write that moves time on. */
  void expect(WriteBatch batch, long time) {
    if (time <= newest || (resumed && time <= newest + gapMillis)) {
      return;
    }
    // A batch may have samples from both sides of a silence.
    long silentFrom = resumed ? Long.MAX_VALUE : newest;
    long silentUntil = newest;
    long previous = newest;
    for (long sample : batch.timesAfter(newest)) {
      long next = Math.min(time, sample);
      if (next > previous + gapMillis || (!resumed && previous == newest)) {
        silentFrom = Math.min(silentFrom, previous);
        silentUntil = next;
      }
      previous = next;
    }
    if (silentFrom < silentUntil) {
      // An earlier process may have acknowledged later samples of other shards, and lost them.
      long lost = resumed ? 0 : Math.max(0, Math.min(skewMillis, startedAt - silentUntil));
      long start = Math.max(Gaps.BEGINNING, silentFrom - skewMillis);
      Gaps more = gaps.plus(new Interval(start, silentUntil - 1 + lost));
      change(start < time - reachMillis ? more.abandonThrough(time - reachMillis) : more);
    }
  }

  /** Notes that a write up to a time has been applied. */
  void arrived(long time) {
    if (time > newest) {
      newest = time;
      resumed = true;
    }
  }

  /** Leaves the times of refused samples to the upstream for good, and any gap before them. */
  void refused(Range<Long> times) {
    long end = Math.min(times.upperEndpoint(), System.currentTimeMillis());
    // Reaching back joins the refusals of one scrape to those of the one before.
    long start = Math.max(Gaps.BEGINNING + gapMillis, times.lowerEndpoint()) - gapMillis;
    if (start < end) {
      change(gaps.plus(new Interval(start, end)).abandonThrough(end));
    }
  }

  public List<Interval> pending() {
    return gaps.pending();
  }

  /** Returns a regular expression for the metrics that are worth fetching for an interval. */
  public String metricsFor(Interval interval) {
    return interval.end() > newest - rawMillis || isPlanned(Set.of(MetricTable.ALL.name()))
        ? ANY_METRIC
        : plannedMetrics.stream().map(Pattern::quote).collect(joining("|"));
  }

  void filled(Interval interval) {
    change(gaps.minus(interval));
  }

  /** Leaves the gaps known so far to the upstream for good. */
  void abandon() {
    pending().forEach(gap -> change(gaps.abandonThrough(gap.end())));
  }

  private void change(Gaps changed) {
    saver.accept(changed);
    gaps = changed;
  }
}
