package io.asap.server.ingest;

import com.google.common.collect.Range;
import io.asap.series.Labels;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** What became of the samples of one request. */
public final class WriteResult {
  private static final List<SampleOutcome> OUTCOMES = List.of(SampleOutcome.values());

  private final int[] counts = new int[OUTCOMES.size()];
  private final Map<SampleOutcome, Labels> examples = new EnumMap<>(SampleOutcome.class);
  private final LongSummaryStatistics lostTimes = new LongSummaryStatistics();

  @SuppressWarnings("EnumOrdinal") // It runs for every sample.
  void add(SampleOutcome outcome, int count, SentSeries series) {
    if (count > 0) {
      counts[outcome.ordinal()] += count;
      if (outcome.fault != null) {
        examples.putIfAbsent(outcome, series.labels());
      }
    }
  }

  private int count(SampleOutcome outcome) {
    return counts[OUTCOMES.indexOf(outcome)];
  }

  /** Notes that a sample may have been refused which the upstream has. */
  void lose(long time) {
    lostTimes.accept(time);
  }

  /** Returns the times from the oldest through the newest sample that may have been lost. */
  Optional<Range<Long>> lost() {
    return lostTimes.getCount() == 0
        ? Optional.empty()
        : Optional.of(Range.closed(lostTimes.getMin(), lostTimes.getMax()));
  }

  void report(Meters meters) {
    for (SampleOutcome outcome : OUTCOMES) {
      if (count(outcome) > 0) {
        meters.samples.labelValues(outcome.toString()).inc(count(outcome));
      }
    }
  }

  /** Describes the samples that were refused, if any were. */
  public Optional<String> faults() {
    if (examples.isEmpty()) {
      return Optional.empty();
    }
    StringJoiner text = new StringJoiner("; ", "refused ", "; the rest of the batch is kept");
    examples.forEach(
        (outcome, series) ->
            text.add(
                "%d samples %s, as in %.300s".formatted(count(outcome), outcome.fault, series)));
    return Optional.of(text.toString());
  }
}
