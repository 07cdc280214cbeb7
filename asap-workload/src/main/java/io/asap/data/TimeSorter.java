package io.asap.data;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Puts any number of rows in time order, by an external merge sort. Rows of one time keep their
 * order. Input that is nearly in order makes a single run, which needs no merge.
 */
final class TimeSorter<T extends TimeSorter.Timed> {
  private static final int BUFFER_BYTES = 8 << 20;
  private static final int RUNS_PER_MERGE = 64;
  private static final Comparator<Timed> ORDER = Comparator.comparingLong(Timed::time);

  /** A row or a sample. */
  interface Timed {
    long time();

    /** Returns about how much of the heap it takes. */
    int bytes();
  }

  private final Spool.Codec<T> codec;
  private final int bufferBytes;
  private final List<T> buffer = new ArrayList<>();
  private ScratchFile scratch = new ScratchFile();
  private List<Spool<T>> runs = new ArrayList<>();
  private long buffered;
  private long lastWritten = Long.MIN_VALUE;

  TimeSorter(Spool.Codec<T> codec) {
    this(codec, BUFFER_BYTES);
  }

  TimeSorter(Spool.Codec<T> codec, int bufferBytes) {
    this.codec = codec;
    this.bufferBytes = bufferBytes;
    runs.add(new Spool<>(scratch, codec));
  }

  void add(T row) {
    buffer.add(row);
    buffered += row.bytes();
    if (buffered > bufferBytes) {
      // The newer half stays, so that rows that come a little late still join this run.
      writeOldest((buffer.size() + 1) / 2);
    }
  }

  private void writeOldest(int count) {
    buffer.sort(ORDER);
    List<T> oldest = buffer.subList(0, count);
    for (T row : oldest) {
      if (row.time() < lastWritten) {
        lastRun().flush();
        runs.add(new Spool<>(scratch, codec));
      }
      lastRun().add(row);
      lastWritten = row.time();
      buffered -= row.bytes();
    }
    oldest.clear();
  }

  private Spool<T> lastRun() {
    return runs.get(runs.size() - 1);
  }

  Spool<T> finish() {
    writeOldest(buffer.size());
    lastRun().flush();
    while (runs.size() > 1) {
      ScratchFile merged = scratch;
      scratch = new ScratchFile();
      runs = Lists.partition(runs, RUNS_PER_MERGE).stream().map(this::merge).toList();
      merged.close();
    }
    return lastRun();
  }

  private Spool<T> merge(List<Spool<T>> some) {
    Spool<T> run = new Spool<>(scratch, codec);
    // The merge is stable: of equal rows, that of the earlier run comes first.
    Iterators.<T>mergeSorted(Lists.transform(some, Spool::iterator), ORDER)
        .forEachRemaining(run::add);
    run.flush();
    return run;
  }
}
