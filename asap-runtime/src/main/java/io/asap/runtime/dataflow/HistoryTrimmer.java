package io.asap.runtime.dataflow;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.storage.Source;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/**
 * Gives up history so that the sealed chunks fit a budget: first the samples that nothing needs,
 * and then the oldest of all metrics and long chains alike. Their times are refused from then on.
 */
public final class HistoryTrimmer {
  private final Dataflow dataflow;
  private volatile long givenUpThrough = TimeLimits.NEVER;

  HistoryTrimmer(Dataflow dataflow) {
    this.dataflow = dataflow;
  }

  /** Returns the time up to which history that the plan needs is given up, if any is. */
  public OptionalLong givenUpThrough() {
    return givenUpThrough == TimeLimits.NEVER
        ? OptionalLong.empty()
        : OptionalLong.of(givenUpThrough);
  }

  /** Makes the chunks take at most so many bytes before compression. It is for the writer. */
  public void trimTo(long bytes) {
    dataflow.series().shrinkSpareWhile(() -> sizeOf(dataflow.sealedChunks()) > bytes);
    List<SealedChunk<?>> chunks = dataflow.sealedChunks();
    long excess = sizeOf(chunks) - bytes;
    if (excess > 0) {
      chunks.sort(Comparator.comparing(SealedChunk::key));
      int last = 0;
      while ((excess -= chunks.get(last).size()) > 0) {
        last++;
      }
      long open = dataflow.eventTime() - dataflow.plan().deployment().latenessMillis();
      giveUpThrough(Math.min(open - 1, chunks.get(last).key().time()));
    }
  }

  private static long sizeOf(List<SealedChunk<?>> chunks) {
    return chunks.stream().mapToLong(SealedChunk::size).sum();
  }

  private void giveUpThrough(long time) {
    givenUpThrough = Math.max(givenUpThrough, time);
    dataflow.series().metrics().forEach(metric -> metric.giveUp(time));
    dataflow.chains().values().forEach(chain -> chain.giveUp(time));
    // Every chain is built from the raw rows before any of those go.
    dataflow.sources().values().forEach(Source::advance);
    dataflow.series().metrics().forEach(Source::sweep);
  }

  public void write(Encoder out) {
    out.writeDouble(dataflow.plan().deployment().diskBytes());
    out.writeLong(givenUpThrough);
  }

  /** What a smaller budget gave up is wanted again. */
  public void restore(Decoder in) {
    double budget = in.readDouble();
    long time = in.readLong();
    if (time != TimeLimits.NEVER && dataflow.plan().deployment().diskBytes() <= budget) {
      giveUpThrough(time);
    }
  }
}
