package io.asap.server.ingest;

import io.asap.series.Labels;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What became of the samples of one request. */
public final class WriteResult {
  private static final List<SampleOutcome> OUTCOMES = List.of(SampleOutcome.values());

  private final int[] counts = new int[OUTCOMES.size()];
  private final Map<SampleOutcome, Labels> examples = new EnumMap<>(SampleOutcome.class);
  final List<Losses.Loss> losses = new ArrayList<>(0);
  final List<Losses.Loss> histograms = new ArrayList<>(0);

  /** Why the batch's edit of history was made only in part, if it was. */
  @Nullable String unreadable;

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

  /** Returns how many samples the sender need not send again, and are no fault of its own. */
  public int accepted() {
    return OUTCOMES.stream().filter(outcome -> outcome.fault == null).mapToInt(this::count).sum();
  }

  /** Notes that what is held of a series may be wrong from one time through another. */
  void lose(SentSeries series, long from, long through) {
    Losses.Loss.add(
        losses, new Losses.Loss(series.labels(), true, new Interval(from - 1, through)));
  }

  void addHistograms(SentSeries series, Interval times) {
    Losses.Loss.add(histograms, new Losses.Loss(series.labels(), true, times).ofMetric());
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
