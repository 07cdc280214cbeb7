package io.asap.runtime.index;

import static java.util.Objects.requireNonNull;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SlotTable;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The dictionary of the series held, and their postings: for each label and value, the ids of the
 * series that have it. One thread at a time may change it, and any may select.
 *
 * @param <T> what is held of a series
 */
public final class SeriesIndex<T> {
  private static final int POSTINGS_BYTES = 200;

  private final SlotTable ids = new SlotTable(8);
  private final List<@Nullable T> entries = new ArrayList<>();
  private final IntArrayList freeIds = new IntArrayList();
  private final Map<String, Map<String, RoaringBitmap>> postings = new HashMap<>();
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private volatile long bytes;

  /** Finds a series. It is for the thread that changes the index. */
  public @Nullable T get(Labels labels) {
    int id = ids.find(labels, SlotTable.hash(labels));
    return id == SlotTable.ABSENT ? null : entries.get(id);
  }

  /** Returns the series that has an id, to the thread that changes the index. */
  public T get(int id) {
    return requireNonNull(entries.get(id));
  }

  /** Adds a series that it does not have. Ids are small, and those of removed series come again. */
  public T add(Labels labels, IntFunction<T> create) {
    lock.writeLock().lock();
    try {
      if (freeIds.isEmpty()) {
        freeIds.add(entries.size());
        entries.add(null);
      }
      int id = freeIds.popInt();
      T entry = create.apply(id);
      entries.set(id, entry);
      ids.add(labels, SlotTable.hash(labels), id);
      long added = bytesOf(labels);
      for (int i = 0; i < labels.size(); i++) {
        RoaringBitmap series =
            postings
                .computeIfAbsent(labels.name(i), name -> new HashMap<>())
                .computeIfAbsent(labels.value(i), value -> new RoaringBitmap());
        added += series.isEmpty() ? POSTINGS_BYTES + labels.value(i).length() : 0;
        series.add(id);
      }
      resize(added);
      return entry;
    } finally {
      lock.writeLock().unlock();
    }
  }

  public void remove(Labels labels, int id) {
    lock.writeLock().lock();
    try {
      ids.remove(id);
      entries.set(id, null);
      freeIds.add(id);
      long freed = bytesOf(labels);
      for (int i = 0; i < labels.size(); i++) {
        Map<String, RoaringBitmap> values = requireNonNull(postings.get(labels.name(i)));
        RoaringBitmap series = requireNonNull(values.get(labels.value(i)));
        series.remove(id);
        if (series.isEmpty()) {
          freed += POSTINGS_BYTES + labels.value(i).length();
          values.remove(labels.value(i));
        }
        if (values.isEmpty()) {
          postings.remove(labels.name(i));
        }
      }
      resize(-freed);
    } finally {
      lock.writeLock().unlock();
    }
  }

  @SuppressWarnings({
    "NonAtomicVolatileUpdate",
    "NonAtomicOperationOnVolatileField"
  }) // One thread writes.
  private void resize(long change) {
    bytes += change;
  }

  /** A label set, its place in the dictionary, and two bytes in each of its postings. */
  private static long bytesOf(Labels labels) {
    return 5L * HeapSizes.OBJECT + (2L * HeapSizes.REFERENCE + 2) * labels.size();
  }

  /**
   * Returns the series that pass those of some matchers which list their values. The caller applies
   * the others, such as {@code a=~"b.*"}, to what is left.
   */
  public List<T> candidates(List<LabelMatcher> matchers) {
    lock.readLock().lock();
    try {
      RoaringBitmap found = null;
      for (LabelMatcher matcher : matchers) {
        Set<String> values = matcher.listedValues().orElse(Set.of(""));
        if (!matcher.isNegated() && !values.contains("")) {
          Map<String, RoaringBitmap> known = postings.getOrDefault(matcher.name(), Map.of());
          List<RoaringBitmap> lists =
              values.stream().map(known::get).filter(Objects::nonNull).toList();
          RoaringBitmap any = lists.size() == 1 ? lists.get(0) : RoaringBitmap.or(lists.iterator());
          found = found == null ? any : RoaringBitmap.and(found, any);
        }
      }
      List<T> series = new ArrayList<>();
      if (found == null) {
        entries.stream().filter(Objects::nonNull).forEach(series::add);
      } else {
        for (int id : found.toArray()) {
          series.add(get(id));
        }
      }
      return series;
    } finally {
      lock.readLock().unlock();
    }
  }

  public long bytes() {
    return bytes;
  }
}
