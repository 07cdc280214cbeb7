package io.asap.runtime.evidence;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.StreamSink;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Watches the rows of a source for what would make one fact false. */
public sealed interface FactCheck extends StreamSink
    permits FactCheck.Limit, FactCheck.SeriesCount, DistinctCountCheck {
  /** Returns whether the fact is false of the rows at the times {@code (start, end]}. */
  boolean failsIn(long start, long end);

  /** Returns a count that adds up over shards. The fact is false if it is over what is allowed. */
  default long countIn(long start, long end) {
    return failsIn(start, end) ? 1 : 0;
  }

  default double allowed() {
    return 0;
  }

  long bytes();

  void write(Encoder out);

  /** Adds what a check of the same fact wrote. */
  void restore(Decoder in);

  /** A row that cannot be computed is the concern of its readers. */
  @Override
  default void fail(long time, EvaluationException error) {}

  /** Checks a least or a greatest value. NaN breaks either. */
  final class Limit implements FactCheck {
    /** Beyond this the oldest spans are joined, which can add a warning but never lose one. */
    private static final int MOST_SPANS = 1024;

    private final int column;
    private final double low;
    private final double high;

    /** The spans of time, first to last instant, in which a value lay outside. */
    private final NavigableMap<Long, Long> spans = new TreeMap<>();

    Limit(int column, double low, double high) {
      this.column = column;
      this.low = low;
      this.high = high;
    }

    @Override
    public synchronized void row(long time, Object[] row) {
      if (row[column] instanceof Number value && !allows(value.doubleValue())) {
        note(time);
      }
    }

    @Override
    public synchronized void run(SampleRun run) {
      for (int i = run.from; i < run.to; i++) {
        if (!allows(run.values[i]) && !SampleRun.isStale(run.values[i])) {
          note(run.times[i]);
        }
      }
    }

    private boolean allows(double value) {
      return value >= low && value <= high;
    }

    private void note(long time) {
      if (!failsIn(time - 1, time)) {
        spans.put(time, time);
      }
      if (spans.size() > MOST_SPANS) {
        long first = spans.pollFirstEntry().getKey();
        spans.put(first, spans.pollFirstEntry().getValue());
      }
    }

    @Override
    public synchronized boolean failsIn(long start, long end) {
      Map.Entry<Long, Long> span = spans.floorEntry(end);
      return span != null && span.getValue() > start;
    }

    @Override
    public synchronized long bytes() {
      return (long) (HeapSizes.MAP_ENTRY + 2 * HeapSizes.OBJECT) * spans.size();
    }

    @Override
    public void write(Encoder out) {
      out.writeEach(
          spans.entrySet(),
          span -> {
            out.writeLong(span.getKey());
            out.writeLong(span.getValue());
          });
    }

    @Override
    public void restore(Decoder in) {
      in.readEach(() -> spans.put(in.readLong(), in.readLong()));
    }
  }

  /** Checks a number of series. One counts from its first sample to its last. */
  final class SeriesCount implements FactCheck {
    private final Source source;
    private final double most;
    private final Map<Object, long[]> lives = new HashMap<>();
    private int sweepAt = 64;

    SeriesCount(Source source, double most) {
      this.source = source;
      this.most = most;
    }

    @Override
    public synchronized void row(long time, Object[] row) {
      note(row[MetricTable.LABELS], time, time);
    }

    @Override
    public synchronized void run(SampleRun run) {
      note(run.template[MetricTable.LABELS], run.times[run.from], run.times[run.to - 1]);
    }

    private void note(Object series, long first, long last) {
      long[] life = lives.computeIfAbsent(series, key -> new long[] {first, last});
      life[0] = Math.min(life[0], first);
      life[1] = Math.max(life[1], last);
      if (lives.size() > sweepAt) {
        lives.values().removeIf(old -> old[1] <= source.horizon());
        sweepAt = Math.max(sweepAt, 2 * lives.size());
      }
    }

    @Override
    public synchronized boolean failsIn(long start, long end) {
      return lives.size() > most && countIn(start, end) > most;
    }

    @Override
    public synchronized long countIn(long start, long end) {
      return lives.values().stream().filter(life -> life[0] <= end && life[1] > start).count();
    }

    @Override
    public double allowed() {
      return most;
    }

    @Override
    public synchronized long bytes() {
      return (long) (HeapSizes.MAP_ENTRY + HeapSizes.OBJECT) * lives.size();
    }

    @Override
    public void write(Encoder out) {
      out.writeEach(
          lives.entrySet(),
          life -> {
            out.writeValue(life.getKey());
            out.writeLong(life.getValue()[0]);
            out.writeLong(life.getValue()[1]);
          });
    }

    @Override
    public void restore(Decoder in) {
      in.readEach(() -> note(in.readValue(Labels.class), in.readLong(), in.readLong()));
    }
  }
}
