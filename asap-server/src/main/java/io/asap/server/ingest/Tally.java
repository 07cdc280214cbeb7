package io.asap.server.ingest;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import io.asap.series.Labels;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** What became of the samples of one request. */
public final class Tally {
  private final Multiset<SampleOutcome> counts = EnumMultiset.create(SampleOutcome.class);
  private final Map<SampleOutcome, Labels> examples = new EnumMap<>(SampleOutcome.class);
  private final LongSummaryStatistics lostTimes = new LongSummaryStatistics();

  void add(SampleOutcome outcome, int count, Labels series) {
    if (count > 0) {
      counts.add(outcome, count);
      if (outcome.fault != null) {
        examples.putIfAbsent(outcome, series);
      }
    }
  }

  /** Notes that some samples of a run were refused which the upstream may have. */
  void lose(WriteBatch batch, WriteBatch.Run run) {
    Arrays.stream(batch.times, run.from(), run.to())
        .filter(time -> time > Gaps.BEGINNING)
        .forEach(lostTimes);
  }

  /** Returns the times from the oldest through the newest sample that may have been lost. */
  Optional<Range<Long>> lost() {
    return lostTimes.getCount() == 0
        ? Optional.empty()
        : Optional.of(Range.closed(lostTimes.getMin(), lostTimes.getMax()));
  }

  void report(Meters meters) {
    counts.forEachEntry((outcome, count) -> meters.samples.add(outcome.toString(), count));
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
                "%d samples %s, as in %.300s"
                    .formatted(counts.count(outcome), outcome.fault, series)));
    return Optional.of(text.toString());
  }
}
