package io.asap.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.asap.data.Dataset;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planner;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.DoubleConsumer;
import java.util.function.Function;

/** Runs a plan and the baseline in step, so that no answer has to be kept. */
final class Verifier {
  /** Adding up a runtime's memory takes time, so it is done about this often in a run. */
  private static final int MEMORY_READINGS = 200;

  private final Dataset data;
  private final RecordedMetrics recorded;
  private final Plan plan;
  private final Plan baseline;
  private final Map<String, QueryChecker> checkers = new LinkedHashMap<>();
  private final RankProbes ranks;
  private final FrequencyProbes frequencies;

  Verifier(Dataset data, RecordedMetrics recorded, Planner planner, Workload workload, Plan plan) {
    this.data = data;
    this.recorded = recorded;
    this.plan = plan;
    this.baseline = planner.baseline(workload);
    // Probes take the place of the queries of their names, and may read what rules record.
    Function<Map<String, Query>, Replay> exactly =
        probes -> {
          List<Query> needed =
              workload.queries().stream()
                  .filter(
                      query -> probes.containsKey(query.name()) || recorded.of(query).isPresent())
                  .map(query -> probes.getOrDefault(query.name(), query))
                  .toList();
          Workload probing = new Workload(needed, workload.deployment(), workload.evidence());
          return new Replay(planner.baseline(probing), data, recorded);
        };
    this.ranks = new RankProbes(plan, exactly);
    this.frequencies = new FrequencyProbes(plan, exactly);
    for (PlannedQuery planned : plan.queries()) {
      Ties ties = new Ties(planned.query(), exactly);
      checkers.put(planned.query().name(), new QueryChecker(planned, measureOf(planned), ties));
    }
  }

  Verification verify(Range<Long> period, DoubleConsumer progress) {
    Timetable timetable = new Timetable(plan, period, data);
    LongSummaryStatistics times = timetable.times().summaryStatistics();
    Meter planned = new Meter(plan, timetable);
    Meter exact = new Meter(baseline, timetable);
    long stride = times.getCount() / MEMORY_READINGS + 1;
    PrimitiveIterator.OfLong upcoming = timetable.times().iterator();
    for (long step = 0; upcoming.hasNext(); step++) {
      long time = upcoming.nextLong();
      List<Query> due = timetable.dueAt(time);
      List<Evaluation> actual = planned.evaluate(due, time);
      List<Evaluation> expected = exact.evaluate(due, time);
      for (int i = 0; i < due.size(); i++) {
        requireNonNull(checkers.get(due.get(i).name())).check(actual.get(i), expected.get(i));
      }
      if (step % stride == 0 || !upcoming.hasNext()) {
        planned.readMemory();
        exact.readMemory();
        progress.accept((step + 1.0) / times.getCount());
      }
    }
    return new Verification(
        Range.closed(times.getMin(), times.getMax()),
        checkers.values().stream().map(QueryChecker::result).toList(),
        planned.usage(),
        exact.usage());
  }

  private ErrorMeasure measureOf(PlannedQuery planned) {
    return switch (planned.guarantee().metric()) {
      case RANK -> ranks;
      case ABSOLUTE -> (value, truth) -> Math.abs(value - truth);
      case EXACT, RELATIVE -> (value, truth) -> Math.abs(value - truth) / Math.abs(truth);
      case FREQUENCY -> frequencies;
    };
  }

  /** A replay that keeps count of its thread's CPU time and of its memory. */
  private final class Meter {
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Replay replay;
    private long cpuNanos;
    private long peakBytes;

    /** Whichever plan ran first would pay for loading Java's classes, so both rehearse. */
    Meter(Plan metered, Timetable timetable) {
      long first = timetable.times().findFirst().orElseThrow();
      Replay rehearsal = new Replay(metered, data, recorded);
      timetable.dueAt(first).forEach(query -> rehearsal.evaluate(query, first));
      replay = new Replay(metered, data, recorded, threads::getCurrentThreadCpuTime);
      replay.advanceTo(first);
    }

    List<Evaluation> evaluate(List<Query> queries, long time) {
      long before = threads.getCurrentThreadCpuTime() - replay.readingNanos();
      List<Evaluation> answers =
          queries.stream().map(query -> replay.evaluate(query, time)).toList();
      cpuNanos += threads.getCurrentThreadCpuTime() - replay.readingNanos() - before;
      return answers;
    }

    void readMemory() {
      peakBytes = Math.max(peakBytes, replay.bytes());
    }

    Verification.Usage usage() {
      return new Verification.Usage(Duration.ofNanos(cpuNanos), peakBytes);
    }
  }
}
