package io.asap.data;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;

/**
 * The rows of an event table, in blocks that are found by time. They lie in a temporary file, and
 * the blocks that were read last in a cache of bounded size. Thread-safe.
 */
public final class EventBlocks {
  /** So many rows that were added wait in memory for their block. */
  private static final int MOST_WAITING = 4096;

  private static final long CACHE_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** All tables share one budget. A table that is gone takes its entries along. */
  private static final Cache<Block, Object[][]> CACHE =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakKeys()
          .maximumWeight(CACHE_BYTES)
          .<Block, Object[][]>weigher((block, rows) -> block.bytes)
          .build();

  /** Rows in time order, from one time through another. */
  private record Block(long first, long last, int bytes, Supplier<List<EventRow>> rows) {}

  private final int timeColumn;
  private final Spool<EventRow> spool;
  private volatile Snapshot latest;

  /** Indexes a spool whose rows are in time order, and hands each to a visitor. */
  EventBlocks(Spool<EventRow> spool, int timeColumn, Consumer<EventRow> visitor) {
    this.spool = spool;
    this.timeColumn = timeColumn;
    List<Block> blocks = index(0, visitor);
    latest =
        new Snapshot(
            blocks,
            List.of(),
            new Object[MOST_WAITING][],
            0,
            blocks.isEmpty() ? Long.MIN_VALUE : Util.last(blocks).last);
  }

  private List<Block> index(int from, Consumer<EventRow> visitor) {
    List<Block> blocks = new ArrayList<>();
    for (Supplier<List<EventRow>> block : spool.blocks(from)) {
      List<EventRow> rows = block.get();
      rows.forEach(visitor);
      blocks.add(
          new Block(
              rows.get(0).time(),
              Util.last(rows).time(),
              rows.stream().mapToInt(EventRow::bytes).sum(),
              block));
    }
    return blocks;
  }

  /** Returns the rows as they are now. */
  public Snapshot snapshot() {
    return latest;
  }

  /** Adds rows of any times, which a snapshot has all or none of. */
  public synchronized void add(List<Object[]> rows) {
    Snapshot grown = latest;
    for (Object[] row : rows) {
      grown = grown.count == MOST_WAITING ? seal(grown) : grown;
      grown.waiting[grown.count] = row;
      grown =
          new Snapshot(
              grown.ordered,
              grown.late,
              grown.waiting,
              grown.count + 1,
              Math.max(grown.newest, timeOf(row)));
    }
    latest = grown;
  }

  private Snapshot seal(Snapshot full) {
    Stream.of(full.waiting)
        .sorted(Comparator.comparingLong(this::timeOf))
        .forEach(row -> spool.add(new EventRow(timeOf(row), 0, row)));
    int before = full.ordered.size() + full.late.size();
    spool.flush();
    List<Block> ordered = new ArrayList<>(full.ordered);
    List<Block> late = new ArrayList<>(full.late);
    for (Block block : index(before, row -> {})) {
      (ordered.isEmpty() || Util.last(ordered).last <= block.first ? ordered : late).add(block);
    }
    return new Snapshot(ordered, late, new Object[MOST_WAITING][], 0, full.newest);
  }

  private long timeOf(Object[] row) {
    return (Long) row[timeColumn];
  }

  /** The rows at one moment. */
  public final class Snapshot {
    /** Each of these blocks starts where the one before ends, or later. */
    private final List<Block> ordered;

    private final List<Block> late;

    /** Only so many of the first are this snapshot's. */
    private final Object[][] waiting;

    private final int count;
    private final long newest;

    private Snapshot(
        List<Block> ordered, List<Block> late, Object[][] waiting, int count, long newest) {
      this.ordered = ordered;
      this.late = late;
      this.waiting = waiting;
      this.count = count;
      this.newest = newest;
    }

    /** Returns the time of the newest row, or the least long if there is none. */
    public long newest() {
      return newest;
    }

    /**
     * Returns the rows of an interval in lists, those of the files first and in time order. The
     * lists must not be changed.
     *
     * @param again whether they may soon be read again, and so are worth caching if they fit
     */
    public Iterable<List<Object[]>> read(Interval interval, boolean again) {
      int from =
          SortedTimes.after(interval.start(), ordered.size(), block -> ordered.get(block).last);
      int to = SortedTimes.after(interval.end(), ordered.size(), block -> ordered.get(block).first);
      List<Block> blocks = new ArrayList<>(ordered.subList(from, Math.max(from, to)));
      late.stream()
          .filter(block -> block.last > interval.start() && block.first <= interval.end())
          .forEach(blocks::add);
      boolean caches = again && blocks.stream().mapToLong(Block::bytes).sum() <= CACHE_BYTES;
      List<Object[]> added = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        if (interval.contains(timeOf(waiting[i]))) {
          added.add(waiting[i]);
        }
      }
      return Iterables.concat(
          Iterables.transform(blocks, block -> within(interval, rowsOf(block, caches))),
          List.of(added));
    }

    private Object[][] rowsOf(Block block, boolean caches) {
      Object[][] rows = CACHE.getIfPresent(block);
      if (rows == null) {
        rows = block.rows.get().stream().map(EventRow::values).toArray(Object[][]::new);
        if (caches) {
          CACHE.put(block, rows);
        }
      }
      return rows;
    }

    private List<Object[]> within(Interval interval, Object[][] rows) {
      int from = SortedTimes.after(interval.start(), rows.length, row -> timeOf(rows[row]));
      int to = SortedTimes.after(interval.end(), rows.length, row -> timeOf(rows[row]));
      return Arrays.asList(
          to - from == rows.length ? rows : Arrays.copyOfRange(rows, from, Math.max(from, to)));
    }
  }
}
