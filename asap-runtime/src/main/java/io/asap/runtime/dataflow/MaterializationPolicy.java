package io.asap.runtime.dataflow;

import io.asap.runtime.batch.TimeLimits;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.trait.Timing;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * Which times of a node with lifetime AcrossEvaluations are kept, and when each must be computed.
 */
final class MaterializationPolicy {
  private final Schedule schedule;
  private final boolean atIngestion;
  private final SourceDependencies reach;

  /** How far behind event time results are kept. */
  private final long keptMillis;

  /** How far behind event time the inputs can still be read. */
  private final long computableMillis;

  /** Times that were due once, but whose results have been dropped since. */
  private final NavigableSet<Long> lost = new TreeSet<>();

  /** The scheduled times from one through the other have been handed out. */
  private long dueFrom = Long.MAX_VALUE;

  private long dueThrough = TimeLimits.NEVER;
  private long eventTime = TimeLimits.NEVER / 2;

  /**
   * Creates the rule of a node.
   *
   * @param slackMillis how much longer than its schedule says its readers may ask for a time
   */
  MaterializationPolicy(
      Schedule schedule,
      Timing timing,
      SourceDependencies reach,
      long latenessMillis,
      long slackMillis) {
    this.schedule = schedule;
    this.atIngestion = timing == Timing.INGESTION_TIME;
    this.reach = reach;
    long margin = TimeLimits.plus(latenessMillis, slackMillis);
    // With no history, any result but the newest can be computed again for as long as it is wanted.
    this.keptMillis =
        schedule.historyMillis() == 0 ? 0 : TimeLimits.plus(schedule.historyMillis(), margin);
    this.computableMillis = TimeLimits.plus(schedule.newestOnly().historyMillis(), margin);
  }

  /** Returns a text that is equal for rules that keep the same times. */
  String identity() {
    return List.of(schedule.intervalMillis(), schedule.phaseMillis(), keptMillis).toString();
  }

  /** Returns the oldest time that is kept. */
  long keptFrom() {
    return keptFrom(eventTime);
  }

  private long keptFrom(long eventTime) {
    return schedule.isOnce()
        ? schedule.phaseMillis()
        : schedule.grid().floor(eventTime - keptMillis);
  }

  boolean keeps(long time) {
    return schedule.isOnce()
        ? time == schedule.phaseMillis()
        : time >= keptFrom() && schedule.grid().isBoundary(time) && !isFuture(time);
  }

  /** Anyone may ask for years to come, and no passing of event time would free the results. */
  private boolean isFuture(long time) {
    long newest = Math.max(dueThrough, eventTime);
    return time - schedule.intervalMillis() > newest
        && time - schedule.intervalMillis() > reach.lastTime();
  }

  /** Returns whether it keeps results for longer than their inputs are held. */
  boolean outlivesInputs() {
    return keptMillis > computableMillis;
  }

  /** Returns whether the inputs still hold what a time needs. */
  boolean isComputable(long time) {
    return time >= eventTime - computableMillis;
  }

  void advanceTo(long eventTime) {
    this.eventTime = Math.max(this.eventTime, eventTime);
  }

  /** Notes that a kept result was dropped because rows arrived that it had not seen. */
  void lose(long time) {
    if (time <= dueThrough) {
      lost.add(time);
    }
  }

  /**
   * Hands out, once each, the times that must have a result before event time moves on.
   *
   * @param lazily whether to wait for the last moment, as at query time
   */
  void takeDue(long newEventTime, boolean lazily, LongConsumer due) {
    boolean eager = atIngestion && !lazily;
    if (!eager && keptMillis <= computableMillis) {
      return;
    }
    long from = keptFrom(newEventTime);
    // The senders of a tick's samples may need many writes, so a lost result waits for a reader,
    // for the next tick, or for the last moment at which it can be computed.
    boolean ticked =
        schedule.isOnce() || schedule.grid().floor(newEventTime) > schedule.grid().floor(eventTime);
    Set<Long> overdue = lost.headSet(ticked ? Long.MAX_VALUE : newEventTime - computableMillis);
    overdue.stream().filter(time -> time >= from).forEach(due::accept);
    overdue.clear();
    long through = eager ? newEventTime : newEventTime - computableMillis - 1;
    if (schedule.isOnce()) {
      if (dueThrough < from && from <= through) {
        due.accept(from);
      }
    } else {
      long newest = eager ? schedule.grid().floor(through) : through + 1;
      long first = Math.max(from, Math.min(newest, firstWithRows()));
      // Times that were passed over for having no rows may have got some since.
      handOut(first, Math.min(dueFrom - 1, dueThrough), due);
      handOut(Math.max(first, dueThrough + 1), through, due);
      dueFrom = first;
    }
    dueThrough = Math.max(dueThrough, through);
  }

  private void handOut(long from, long through, LongConsumer due) {
    Grid grid = schedule.grid();
    for (long time = grid.ceiling(from); time <= through; time += grid.widthMillis()) {
      due.accept(time);
    }
  }

  /** Returns a time before which evaluations see no rows, and so can be computed whenever asked. */
  private long firstWithRows() {
    long first = reach.firstTime();
    // If both are endless, the inputs are held for ever.
    boolean endless = reach.aheadMillis() == Span.FOREVER && keptMillis == Span.FOREVER;
    return endless ? first : first - reach.aheadMillis();
  }
}
