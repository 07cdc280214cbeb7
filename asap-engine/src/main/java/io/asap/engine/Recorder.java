package io.asap.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.asap.load.Recording;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.Query;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns one recording rule's answers into samples, as Prometheus does. */
final class Recorder {
  private final Query rule;
  private final Recording recording;
  private Set<Labels> current = Set.of();
  private long due = Long.MIN_VALUE;

  Recorder(Query rule, Recording recording) {
    this.rule = rule;
    this.recording = recording;
  }

  Query rule() {
    return rule;
  }

  /** Returns the first scheduled time that is not recorded yet. */
  long due() {
    return due;
  }

  /** Leaves out the evaluations before a time. */
  void skipTo(long time) {
    due = Math.max(due, rule.schedule().grid().ceiling(time));
  }

  /**
   * Stores the answer that is due, and marks the series that it no longer has as stale. A failed
   * evaluation stores nothing. Returns the answer, or why it cannot be stored.
   */
  Evaluation record(Evaluation answer, PlanRuntime runtime) {
    long time = answer.time();
    skipTo(time + 1);
    if (answer.error().isPresent()) {
      return answer;
    }
    Map<Labels, Double> samples = new LinkedHashMap<>();
    for (@Nullable Object[] row : answer.rows()) {
      Labels series = recording.series((Labels) requireNonNull(row[0]));
      if (samples.put(series, (Double) requireNonNull(row[1])) != null) {
        return Evaluation.failure(
            rule, time, "with the rule's labels, two series are both " + series);
      }
    }
    if (recording.limit() > 0 && samples.size() > recording.limit()) {
      return Evaluation.failure(
          rule, time, samples.size() + " series exceed the group's limit of " + recording.limit());
    }
    samples.forEach((series, value) -> runtime.addSample(series, time, value));
    Sets.difference(current, samples.keySet())
        .forEach(series -> runtime.addSample(series, time, PlanRuntime.STALE));
    current = samples.keySet();
    return answer;
  }
}
