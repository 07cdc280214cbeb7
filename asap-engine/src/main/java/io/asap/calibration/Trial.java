package io.asap.calibration;

import com.google.common.math.LongMath;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A plan in its steady state: it holds all that it ever will, rows keep arriving, and every query
 * is asked on its schedule. Time passes in <em>cycles</em>, each the longest interval of a query.
 */
public final class Trial {
  /** Rows are made ahead in lots of about this many, so that making them is not timed. */
  private static final int LOT_ROWS = 2048;

  /** Reading the clock takes a microsecond, so short cycles are timed together. */
  private static final long SHORTEST_NANOS = 200_000;

  private static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /** An answer. */
  public record Result(String query, List<Object[]> rows) {}

  private final List<Query> queries;
  private final PlanRuntime runtime;
  private final Synthetic.Stream stream;
  private final long periodMillis;
  private final long stepMillis;
  private final long cycleMillis;
  private long now = START;

  /** Creates one that has been fed for long enough to reach the longest range of a workload. */
  Trial(Plan plan, Synthetic data, long reachMillis) {
    queries = plan.queries().stream().map(PlannedQuery::query).toList();
    runtime = new PlanRuntime(plan);
    stream = data.start();
    periodMillis = data.periodMillis();
    long[] intervals =
        queries.stream().mapToLong(query -> query.schedule().intervalMillis()).toArray();
    stepMillis = Arrays.stream(intervals).reduce(periodMillis, LongMath::gcd);
    cycleMillis = Arrays.stream(intervals).reduce(periodMillis, Math::max);
    long heldMillis = reachMillis + plan.deployment().latenessMillis();
    pass(START + (heldMillis / cycleMillis + 1) * cycleMillis, null);
  }

  /** Returns how far back the queries of a workload read, given its baseline. */
  public static long reachMillis(Plan baseline) {
    return baseline.nodes().stream().mapToLong(PlanNode::retainedMillis).max().orElseThrow();
  }

  /**
   * Runs whole cycles for about some CPU time, and returns the cores that they need in real time.
   */
  double cores(Duration cpu) {
    long start = now;
    long nanos = 0;
    long end = ProcessMeters.cpuNanos() + cpu.toNanos();
    for (long cycles = 1; now == start || ProcessMeters.cpuNanos() < end; ) {
      long taken = pass(now + cycles * cycleMillis, result -> {});
      cycles *= taken < SHORTEST_NANOS ? 2 : 1;
      nanos += taken;
    }
    return nanos / 1e6 / (now - start);
  }

  /** Runs one cycle, and returns its answers. */
  public List<Result> answers() {
    List<Result> results = new ArrayList<>();
    pass(now + cycleMillis, results::add);
    return results;
  }

  /** Moves on to a time, asking if anyone takes the answers, and returns the runtime's CPU time. */
  private long pass(long end, @Nullable Consumer<Result> answers) {
    long nanos = 0;
    while (now < end) {
      List<Runnable> lot = new ArrayList<>();
      for (int rows = 0; rows < LOT_ROWS && now < end; rows++) {
        now += stepMillis;
        long time = now;
        if (time % periodMillis == 0) {
          Synthetic.Batch batch = stream.next(time);
          rows += batch.rows();
          lot.add(() -> batch.addTo().accept(runtime));
        }
        lot.add(() -> runtime.advanceTo(time));
        for (Query query : queries) {
          if (answers != null && time % query.schedule().intervalMillis() == 0) {
            lot.add(asking(query, time, answers));
          }
        }
      }
      nanos += ProcessMeters.cpuNanosOf(() -> lot.forEach(Runnable::run));
    }
    return nanos;
  }

  private Runnable asking(Query query, long due, Consumer<Result> answers) {
    Schedule schedule = query.schedule();
    long interval = schedule.intervalMillis();
    long newest = schedule.anyTime() ? due - new SplittableRandom(due).nextLong(interval) : due;
    return () -> {
      for (long time = newest - schedule.historyMillis(); time <= newest; time += interval) {
        answers.accept(new Result(query.name(), runtime.evaluate(query.name(), time).rows()));
      }
    };
  }
}
