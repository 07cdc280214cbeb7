package io.asap.runtime.storage;

import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.time.Interval;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Moves the old samples of a store's series to the disk, group by group. It is the writer's. */
final class SeriesSealer {
  /** A pass over all series is made this often in the time that counts as long. */
  private static final int PASSES_PER_LONG_TIME = 36;

  /** Samples that fill no page are sealed once they are this many long times old. */
  private static final int LONG_TIMES_IN_MEMORY = 4;

  /** Samples that come while event time stands still cause a pass once they fill this many. */
  private static final int PAGES_PER_PASS = 256;

  /** What the series of a group have in common. */
  private record Kind(String metric, long heldMillis) {}

  final ChunkStore chunks;
  private final SeriesStore store;
  private final Map<SeriesGroup, Kind> groups = new LinkedHashMap<>();
  private final Map<Kind, SeriesGroup> newestGroups = new HashMap<>();
  private long groupsMade;
  private long passedAt = TimeLimits.NEVER;
  private long passedBytes;

  SeriesSealer(SeriesStore store, ChunkStore chunks) {
    this.store = store;
    this.chunks = chunks;
  }

  void sealIfDue(long eventTime) {
    ChunkStore.Sizes sizes = chunks.sizes();
    passedBytes = Math.min(passedBytes, store.bytes());
    if (eventTime - passedAt <= sizes.longMillis() / PASSES_PER_LONG_TIME
        && store.bytes() - passedBytes < (long) PAGES_PER_PASS * sizes.pageBytes()) {
      return;
    }
    for (Series series : store.all()) {
      if (series.group == null && series.head().chunks.length > 0) {
        SeriesGroup newest = newestGroups.get(kindOf(series));
        SeriesGroup group =
            newest == null || newest.isFull() ? newGroup(PageList.EMPTY, series) : newest;
        change(group, it -> it.add(series));
      }
    }
    long oldThrough = eventTime - LONG_TIMES_IN_MEMORY * sizes.longMillis();
    groups.forEach(
        (group, kind) ->
            change(
                group, it -> it.seal(store::closedThrough, oldThrough, store.isRead(kind.metric))));
    passedAt = eventTime;
    passedBytes = store.bytes();
  }

  private Kind kindOf(Series series) {
    return new Kind(series.metric == null ? "" : series.metric.name, store.heldMillis(series));
  }

  /** Starts a group for series like a given one, with the pages that they have. */
  SeriesGroup newGroup(PageList pages, Series like) {
    SeriesGroup group = new SeriesGroup(chunks, pages, groupsMade++ << Integer.SIZE);
    Kind kind = kindOf(like);
    groups.put(group, kind);
    if (!group.isFull()) {
      newestGroups.put(kind, group);
    }
    store.resize(group.bytes());
    return group;
  }

  private void change(SeriesGroup group, Consumer<SeriesGroup> change) {
    long before = group.bytes();
    change.accept(group);
    store.resize(group.bytes() - before);
  }

  /** Gives series other samples in an interval. */
  void splice(Interval interval, Map<Series, SampleRun> samples) {
    Map<SeriesGroup, Map<Series, SampleRun>> byGroup = new LinkedHashMap<>();
    samples.forEach(
        (series, run) -> {
          if (series.group == null) {
            series.splice(interval, run, null);
          } else {
            byGroup.computeIfAbsent(series.group, group -> new HashMap<>()).put(series, run);
          }
        });
    byGroup.forEach((group, own) -> change(group, it -> it.splice(interval, own)));
  }

  /** Frees the pages that nobody needs, in the groups of some series. */
  void expire(List<Series> series) {
    series.stream()
        .map(it -> it.group)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(group -> change(group, it -> it.expire(store::unneededThrough, store::dropped)));
  }

  /** Takes a series that has expired out of its group. */
  void remove(Series series) {
    SeriesGroup group = series.group;
    series.group = null;
    if (group != null && group.remove(series)) {
      newestGroups.remove(groups.remove(group), group);
      group.pages().entries.forEach(entry -> entry.page().release());
      store.resize(-group.bytes());
    }
  }

  void forEachChunk(Consumer<SealedChunk<?>> action) {
    for (SeriesGroup group : groups.keySet()) {
      group.pages().entries.forEach(entry -> action.accept(entry.page()));
    }
  }
}
