package io.asap.runtime.shard;

import static java.util.Objects.requireNonNull;

import io.asap.runtime.Event;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.storage.EventClock;
import io.asap.runtime.storage.TableSource;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Checks events and packs them into a batch for each shard. A batch also tells of the first and the
 * last time that the router has seen, by which the shards know when to start and to stop.
 */
public final class Router {
  /** Takes batches for {@link Shard#accept}. */
  @FunctionalInterface
  public interface Batches {
    void send(int shard, byte[] batch);
  }

  private final Partitioning partitioning;
  private final Set<String> metrics = new HashSet<>();
  private final Map<String, TableSource> tables = new HashMap<>();
  private final Map<String, Integer> timeColumns = new HashMap<>();
  private final Backlog[] backlogs;
  private long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;
  private int size;

  public Router(DistributedPlan cut) {
    partitioning = cut.partitioning();
    cut.plan()
        .eventScans()
        .forEach(
            (name, scan) -> {
              EventTable table = EventTable.of(scan).orElseThrow();
              if (table instanceof MetricTable) {
                metrics.add(name);
              } else {
                tables.put(name, new TableSource(table, scan.getRowType(), 0, new EventClock()));
                timeColumns.put(name, table.timeColumn());
              }
            });
    backlogs = new Backlog[partitioning.shards()];
    Arrays.setAll(backlogs, shard -> new Backlog());
  }

  /**
   * Adds an event. Of one that the plan does not read, only the time counts.
   *
   * @throws InputException if it does not fit its table
   */
  public void add(Event event) {
    add(event, event.time());
  }

  /** Adds an event that counts as being at another time for when to start and to stop. */
  public void add(Event event, long countsAt) {
    TimeLimits.check(event.time());
    if (event instanceof Event.Row row) {
      addRow(row);
    } else if (event instanceof Event.Sample sample
        && (metrics.contains(sample.series().get(Labels.NAME))
            || metrics.contains(MetricTable.ALL.name()))) {
      backlogs[partitioning.shardOf(sample.series())].add(sample);
    }
    first = Math.min(first, countsAt);
    last = Math.max(last, countsAt);
    size++;
  }

  private void addRow(Event.Row row) {
    TableSource table = tables.get(row.table());
    if (table != null) {
      Object[] values = row.values().toArray();
      table.check(values);
      Object time = values[requireNonNull(timeColumns.get(row.table()))];
      if (!time.equals(row.time())) {
        throw new InputException(
            "a row of %s at %d has %s in its time column; give one time for both"
                .formatted(row.table(), row.time(), time));
      }
      backlogs[partitioning.shardOf(row.table(), values)].add(row);
    } else if (metrics.contains(row.table())) {
      throw new InputException(row.table() + " is a metric; give it samples, not rows");
    }
  }

  /** Returns how many events were added since the last flush. */
  public int size() {
    return size;
  }

  /** Sends what waits. It must come before a watermark is passed on. */
  public void flush(Batches batches) {
    flush(batches, false);
  }

  /** Sends a batch to every shard. It must come before a checkpoint, and before the end. */
  public void flushToAll(Batches batches) {
    flush(batches, true);
  }

  private void flush(Batches batches, boolean toAll) {
    for (int shard = 0; shard < backlogs.length; shard++) {
      Backlog backlog = backlogs[shard];
      // Some shard must learn that the stream has begun, even if the plan reads none of it.
      if (toAll || !backlog.isEmpty() || (shard == 0 && size > 0)) {
        backlogs[shard] = new Backlog();
        batches.send(
            shard,
            Bytes.of(
                out -> {
                  out.writeLong(first);
                  out.writeLong(last);
                  backlog.write(out);
                }));
      }
    }
    size = 0;
  }
}
