package io.asap.engine;

import com.google.common.collect.Range;
import io.asap.data.Dataset;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.PlanRuntime;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Runs a plan's recording rules on their schedules, from the data's first time to its last, whether
 * or not their answers are asked for. At one time, a query sees the rules that come before it.
 */
final class Recorders {
  private final List<Recorder> recorders = new ArrayList<>();
  private final Map<String, Integer> recordersBefore = new HashMap<>();
  private final PlanRuntime runtime;
  private final BiFunction<Query, Long, Evaluation> answers;
  private final long end;

  Recorders(
      Plan plan,
      RecordedMetrics recorded,
      Dataset data,
      PlanRuntime runtime,
      BiFunction<Query, Long, Evaluation> answers) {
    this.runtime = runtime;
    this.answers = answers;
    for (PlannedQuery planned : plan.queries()) {
      Query query = planned.query();
      recordersBefore.put(query.name(), recorders.size());
      recorded.of(query).ifPresent(recording -> recorders.add(new Recorder(query, recording)));
    }
    Optional<Range<Long>> times = data.times();
    times.ifPresent(known -> recorders.forEach(recorder -> recorder.skipTo(known.lowerEndpoint())));
    this.end = times.map(known -> known.upperEndpoint() + 1).orElse(Long.MIN_VALUE);
  }

  /** Records everything that is due before a time. */
  void recordBefore(long time) {
    for (long due = nextDue(); due < Math.min(time, end); due = nextDue()) {
      recordAt(due, recorders);
    }
    recorders.forEach(recorder -> recorder.skipTo(time));
  }

  /** Answers a query, and records the answer if it is a rule's that is due. */
  Evaluation evaluate(Query query, long time) {
    int position = recordersBefore.getOrDefault(query.name(), recorders.size());
    recordAt(time, recorders.subList(0, position));
    Evaluation answer = answers.apply(query, time);
    if (position < recorders.size()) {
      Recorder next = recorders.get(position);
      if (next.rule().name().equals(query.name()) && next.due() == time) {
        return next.record(answer, runtime);
      }
    }
    return answer;
  }

  private void recordAt(long time, List<Recorder> some) {
    for (Recorder recorder : some) {
      if (recorder.due() == time) {
        recorder.record(answers.apply(recorder.rule(), time), runtime);
      }
    }
  }

  private long nextDue() {
    return recorders.stream().mapToLong(Recorder::due).min().orElse(Long.MAX_VALUE);
  }
}
