package io.asap.server.ingest;

import com.google.common.primitives.Ints;
import org.jspecify.annotations.Nullable;

/**
 * Picks one copy of each scrape of a series that several replicas send. The leader's samples are
 * all taken. Another replica's sample is a copy if it lies within about half an interval of the
 * newest one taken. Otherwise it is the next scrape, and its replica leads from then on:
 *
 * <pre>
 * a      0       15      30      (down)
 * b         4       19      34      49      64
 * taken  0       15      30         49      64
 * </pre>
 *
 * <p>It changes nothing in place, so that a batch which cannot be logged can be taken back.
 *
 * @param leader null until a replica has written since the start
 * @param newest the time of the newest scrape taken; a staleness marker is none
 * @param copiesThrough up to this time the leader's samples are copies
 * @param standbyNewest the time of the newest sample that was passed over
 * @param intervalMillis 0 while it is unknown
 * @param lastStepMillis between the two newest samples of one replica
 * @param holeAfter the start of the latest stretch in which scrapes are missing
 */
record Replicas(
    @Nullable String leader,
    long newest,
    long copiesThrough,
    @Nullable String standby,
    long standbyNewest,
    int intervalMillis,
    int lastStepMillis,
    long holeAfter,
    long holeBefore) {
  private static final long NEVER = SentSeries.EARLIEST;

  /** Prometheus's own default. */
  private static final int USUAL_INTERVAL_MILLIS = 60_000;

  /** A longer step is a silence, since a series goes stale in it. */
  private static final int LONGEST_INTERVAL_MILLIS = 300_000;

  /** What becomes of a sample, and what is known after it. */
  record Verdict(boolean taken, Replicas next) {}

  static Replicas after(@Nullable String leader, long newest, int intervalMillis) {
    return new Replicas(
        leader, newest, NEVER, null, NEVER, intervalMillis, intervalMillis, NEVER, NEVER);
  }

  /**
   * Judges a sample.
   *
   * @param stale whether it is a staleness marker
   * @param guessMillis the interval of like series, or 0
   */
  Verdict offer(String replica, long time, boolean stale, int guessMillis) {
    boolean leads = replica.equals(leader);
    long previous = leads ? newest : replica.equals(standby) ? standbyNewest : NEVER;
    boolean steps = !stale && time > previous && time - previous <= LONGEST_INTERVAL_MILLIS;
    int step = steps ? Ints.checkedCast(time - previous) : lastStepMillis;
    // The lesser of two steps is not misled by a missed scrape.
    int known =
        !steps ? intervalMillis : lastStepMillis == 0 ? step : Math.min(step, lastStepMillis);
    long interval = known > 0 ? known : guessMillis > 0 ? guessMillis : USUAL_INTERVAL_MILLIS;
    // Over a half, so that replicas which are half an interval apart do not both count.
    long apart = interval * 11 / 20;
    if (stale) {
      // A replica that fails a scrape must not end a series that the leader still gets.
      return new Verdict(leads ? time > copiesThrough : time > newest + interval, this);
    } else if (leads && time > copiesThrough && time <= newest) {
      return new Verdict(true, this);
    }
    // After a restart, with nothing to tell a copy by, the next scrape must not pass for one.
    long copies = leader == null && known == 0 && guessMillis == 0 ? newest : newest + apart;
    if (time > (leads ? Math.max(newest, copiesThrough) : copies)) {
      boolean hole = newest != NEVER && time > newest + interval + apart;
      return new Verdict(
          true,
          new Replicas(
              replica,
              time,
              leads ? copiesThrough : copies,
              leads ? standby : leader,
              leads ? standbyNewest : newest,
              known,
              step,
              hole ? newest : holeAfter,
              hole ? time : holeBefore));
    }
    boolean fills = time > holeAfter + apart && time < holeBefore - (interval - apart);
    return new Verdict(
        fills,
        new Replicas(
            leader,
            newest,
            fills ? Math.max(copiesThrough, time + apart) : copiesThrough,
            leads ? standby : replica,
            leads ? standbyNewest : time,
            known,
            step,
            fills ? time : holeAfter,
            holeBefore));
  }
}
