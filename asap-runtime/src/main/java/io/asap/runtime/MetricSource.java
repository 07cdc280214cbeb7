package io.asap.runtime;

import static java.util.Objects.requireNonNull;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * A metric. Lateness is judged per series, so each keeps its newest samples even where no scan
 * pulls them: to tell a duplicate, and to rebuild a window that must be fed in time order.
 */
final class MetricSource extends Source {
  private final Map<Labels, Series> seriesByLabels = new HashMap<>();
  private final SeriesLog log = new SeriesLog();
  private final BitSet ids = new BitSet();
  private final List<StateChain> orderedChains = new ArrayList<>();
  private final Run arriving = new Run();
  private final Run unpacked = new Run();
  private final Run found = new Run();
  private long widestOrderedMillis;
  private long labelBytes;

  /** No smaller id is free. */
  private int firstFreeId;

  /** Up to this time a plan of less lateness may have freed what a sample out of order needs. */
  private long closedThrough = Times.NEVER;

  private boolean reordering;
  private boolean keepsGapsOpen;

  MetricSource(String name, long latenessMillis) {
    super(name, latenessMillis);
  }

  /** Has a chain rebuild the window of each sample that comes out of order. */
  void registerOrdered(StateChain chain, long widthMillis) {
    orderedChains.add(chain);
    widestOrderedMillis = Math.max(widestOrderedMillis, widthMillis);
  }

  /** Returns whether the sample being pushed is older than the newest of its series. */
  boolean isReordering() {
    return reordering;
  }

  Ingested add(Labels labels, long[] times, double[] values, int from, int to) {
    Ingested result = Ingested.IGNORED;
    Series series = seriesByLabels.get(labels);
    for (int i = from; i < to; ) {
      if (series != null && times[i] <= series.newest()) {
        result =
            result.plus(addOutOfOrder(series, arriving.view(series.head, times, values, i, i + 1)));
        i++;
      } else if (times[i] <= horizon()) {
        turnedAway(times[i]);
        result = result.plus(Ingested.TOO_LATE);
        i++;
      } else {
        if (series == null) {
          series = newSeries(labels);
        }
        int start = i;
        do {
          i++;
        } while (i < to && times[i] > times[i - 1]);
        take(series, arriving.view(series.head, times, values, start, i));
        int count = i - start;
        result = result.plus(count == 1 ? Ingested.TAKEN : new Ingested(count, 0, 0, 0));
      }
    }
    return result;
  }

  /** A series whose older samples were freed may have had some at any earlier time. */
  Stream<Labels> series(Interval interval) {
    return seriesByLabels.entrySet().stream()
        .filter(
            entry ->
                entry.getValue().newest() > interval.start()
                    && (entry.getValue().oldest() <= interval.end()
                        || (firstTime() <= interval.end() && interval.start() < raw.horizon())))
        .map(Map.Entry::getKey);
  }

  /** Returns the oldest time at which a series may still get a sample out of order. */
  private long openFrom(Series series) {
    return (keepsGapsOpen ? Math.min(series.newest(), eventTime()) : series.newest())
        - latenessMillis;
  }

  void keepGapsOpen() {
    keepsGapsOpen = true;
  }

  void forEachPace(BiConsumer<Labels, Pace> action) {
    seriesByLabels.forEach((labels, series) -> action.accept(labels, Pace.of(series.head)));
  }

  private Series newSeries(Labels labels) {
    Run shape = new Run();
    shape.id = ids.nextClearBit(firstFreeId);
    shape.template = new Object[] {labels, null, null};
    shape.timeColumn = MetricTable.TIME;
    shape.valueColumn = MetricTable.VALUE;
    ids.set(shape.id);
    firstFreeId = shape.id + 1;
    Series series = log.of(shape);
    seriesByLabels.put(labels, series);
    labelBytes += Sizes.ofLabels(labels);
    return series;
  }

  private Ingested addOutOfOrder(Series series, Run sample) {
    long time = sample.times[sample.from];
    Run held = series.read(new Interval(time - 1, time), unpacked, found);
    if (held.size() > 0) {
      double first = held.values[held.from];
      double value = sample.values[sample.from];
      return Double.compare(first, value) == 0 && Run.isStale(first) == Run.isStale(value)
          ? Ingested.DUPLICATE
          : Ingested.CONFLICT;
    }
    if (time <= horizon()) {
      turnedAway(time);
      return Ingested.TOO_LATE;
    }
    if (time <= closedThrough || time < openFrom(series)) {
      return Ingested.TOO_LATE;
    }
    reordering = true;
    try {
      take(series, sample);
    } finally {
      reordering = false;
    }
    for (StateChain chain : orderedChains) {
      chain.rebuild(time, (window, sink) -> sink.run(series.read(window, unpacked, found)));
    }
    return Ingested.TAKEN;
  }

  private void take(Series series, Run samples) {
    series.add(samples);
    taken(samples.times[samples.from], samples.times[samples.to - 1]);
    scans().run(samples);
  }

  @Override
  void read(Interval interval, StreamSink sink) {
    log.read(interval, sink);
  }

  @Override
  void sweep() {
    dropped(log.dropThrough(this::latestUnneeded, this::forget));
  }

  private long latestUnneeded(Series series) {
    long newest = series.newest();
    if (newest <= horizon()) {
      return newest;
    }
    long open = openFrom(series) - widestOrderedMillis - 1;
    return isPulled() ? Math.min(open, raw.horizon()) : open;
  }

  private void forget(Series series) {
    Labels labels = (Labels) series.head.template[MetricTable.LABELS];
    seriesByLabels.remove(labels);
    labelBytes -= Sizes.ofLabels(labels);
    ids.clear(series.head.id);
    firstFreeId = Math.min(firstFreeId, series.head.id);
  }

  Labels labelsOf(int id) {
    return (Labels) log.get(id).head.template[MetricTable.LABELS];
  }

  /** Returns a run of a series that is held, with no samples. */
  Run emptyRun(Labels labels) {
    return requireNonNull(seriesByLabels.get(labels)).head.copy(0, 0);
  }

  @Override
  void write(Encoder out) {
    super.write(out);
    out.writeLong(closedThrough);
    out.writeLong(latenessMillis);
    out.writeEach(
        log.after(Times.NEVER),
        series -> {
          out.writeValue(labelsOf(series.head.id));
          series.write(Times.NEVER, out);
        });
  }

  @Override
  void restore(Decoder in) {
    super.restore(in);
    closedThrough = Math.max(closedThrough, in.readLong());
    long earlierLateness = in.readLong();
    if (earlierLateness < latenessMillis) {
      closedThrough =
          Math.max(
              closedThrough,
              Math.min(droppedThrough() + widestOrderedMillis, lastTime() - earlierLateness - 1));
    }
    in.readEach(() -> newSeries(in.readValue(Labels.class)).add(new Run().readSamples(in)));
  }

  @Override
  long bytes() {
    return log.bytes()
        + labelBytes
        + (long) (Sizes.MAP_ENTRY + 2 * Sizes.OBJECT) * seriesByLabels.size();
  }
}
