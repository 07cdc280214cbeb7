package io.asap.server.ingest;

import io.asap.runtime.Ingested;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.SampleRun;
import io.asap.series.Labels;
import io.asap.server.api.SampleOutcome;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** What passes between a batch and the runtime. */
final class Batches {
  private Batches() {}

  static WriteResult apply(
      PlanRuntime runtime, WriteBatch batch, long eventTime, WriteResult result) {
    if (batch.edit != null) {
      try {
        batch.edit.apply(runtime.history(), batch);
      } catch (UnavailableException e) {
        result.unreadable = e.getMessage();
        Losses.Loss.add(result.losses, Losses.Loss.ofAll(batch.edit.replaced()));
      }
    }
    for (int run = 0; run < batch.runs; run++) {
      SentSeries series = batch.spellings[run].series();
      int from = batch.start(run);
      int to = batch.ends[run];
      if (batch.edit != null) {
        result.add(SampleOutcome.TAKEN, to - from, series);
        continue;
      }
      Ingested added = runtime.addSamples(series.handle, batch.times, batch.values, from, to);
      result.add(SampleOutcome.TAKEN, added.taken(), series);
      if (added.taken() < to - from) {
        result.add(SampleOutcome.DUPLICATE, added.duplicates(), series);
        result.add(SampleOutcome.CONFLICTING, added.conflicts(), series);
        result.add(SampleOutcome.TOO_LATE, added.tooLate(), series);
        if (added.tooLate() > 0) {
          LongSummaryStatistics times = Arrays.stream(batch.times, from, to).summaryStatistics();
          result.lose(series, times.getMin(), times.getMax());
        }
      }
    }
    if (eventTime > SentSeries.BEGINNING) {
      runtime.advanceTo(eventTime);
    }
    return result;
  }

  static PlanRuntime beginReplay(PlanRuntime runtime) {
    runtime.dataflow().series().beginReplay();
    return runtime;
  }

  /** Applies a batch again, under a plan that may not be the one which took it. */
  static WriteResult replay(
      PlanRuntime runtime, WriteBatch batch, Journal.Times times, WriteResult result) {
    runtime.dataflow().series().replayUnder(times.lateness());
    return apply(runtime, batch, times.eventTime(), result);
  }

  static PlanRuntime endReplay(PlanRuntime runtime) {
    runtime.dataflow().series().endReplay();
    return endRewrite(runtime);
  }

  static PlanRuntime endRewrite(PlanRuntime runtime) {
    runtime.history().release();
    return runtime;
  }

  /** Takes the samples that the runtime has already out of a batch, so that they are not logged. */
  static WriteBatch dropHeld(PlanRuntime runtime, WriteBatch batch) {
    SampleRun held = new SampleRun();
    long start = batch.oldest() - 1;
    batch.retain(
        series -> {
          runtime.read(series.handle, start, Span.FOREVER, held);
          return (time, value) -> held.after(time - 1) == held.after(time);
        });
    return batch;
  }

  static WriteBatch of(
      Map<Labels, SampleRun> samples,
      Map<Labels, Interval> histograms,
      SeriesDictionary dictionary) {
    WriteBatch batch = new WriteBatch();
    batch.dictionary = dictionary;
    samples.forEach(
        (labels, run) -> {
          for (int i = run.from; i < run.to; i++) {
            batch.add(run.times[i], run.values[i]);
          }
          batch.endRun(dictionary.seriesOf(labels));
        });
    histograms.forEach(
        (labels, times) ->
            batch.histograms.add(new WriteBatch.Histograms(dictionary.seriesOf(labels), 1, times)));
    return batch;
  }
}
