package io.asap.jdbc;

import com.google.common.collect.Maps;
import io.asap.data.Dataset;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.ObjectArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Every row of a workload's event tables and metrics, in time order. Not thread-safe. */
final class EventRows {
  private final Map<String, Rows> tables = new LinkedHashMap<>();
  private final Map<Labels, Samples> series = new LinkedHashMap<>();
  private long newest;

  EventRows(Dataset data) {
    data.eventTables()
        .forEach(table -> tables.put(table.name(), new Rows(table.timeColumn(), table.rows())));
    data.series()
        .forEach(
            one ->
                series.put(
                    one.labels(),
                    new Samples(
                        new LongArrayList(one.times()), new DoubleArrayList(one.values()))));
    newest =
        LongStream.concat(
                tables.values().stream().mapToLong(Rows::newest),
                series.values().stream().mapToLong(Samples::newest))
            .max()
            .orElse(Long.MIN_VALUE);
  }

  /** Returns the time of the newest row of all. */
  long newest() {
    return newest;
  }

  boolean hasRowsAfter(EventTable table, long time) {
    return table instanceof MetricTable
        ? series.entrySet().stream()
            .anyMatch(one -> holds(table.name(), one.getKey()) && one.getValue().newest() > time)
        : rowsOf(table.name()).newest() > time;
  }

  /** Adds a row, unless it is a sample at a time at which its series has one. */
  boolean add(EventTable table, Object[] row) {
    long time = (Long) row[table.timeColumn()];
    newest = Math.max(newest, time);
    if (table instanceof MetricTable) {
      return series
          .computeIfAbsent(
              (Labels) row[MetricTable.LABELS],
              labels -> new Samples(new LongArrayList(), new DoubleArrayList()))
          .add(time, row[MetricTable.VALUE] instanceof Double value ? value : PlanRuntime.STALE);
    }
    rowsOf(table.name()).add(time, row);
    return true;
  }

  /** Gives a runtime the rows of the named tables and metrics, each within an interval. */
  void load(Map<String, Interval> wanted, PlanRuntime runtime, Runnable checkpoint) {
    Maps.filterKeys(wanted, tables::containsKey)
        .forEach(
            (name, times) -> {
              List<Object[]> rows = rowsOf(name).lend(times);
              if (!runtime.lendRows(name, rows)) {
                for (Object[] row : rows) {
                  checkpoint.run();
                  runtime.addRow(name, row);
                }
              }
            });
    series.forEach(
        (labels, samples) ->
            Stream.of(labels.get(Labels.NAME), MetricTable.ALL.name())
                .flatMap(metric -> Stream.ofNullable(wanted.get(metric)))
                .reduce(Interval::hull)
                .ifPresent(
                    times -> {
                      checkpoint.run();
                      runtime.addSamples(
                          labels,
                          samples.times.elements(),
                          samples.values.elements(),
                          samples.after(times.start()),
                          samples.after(times.end()));
                    }));
  }

  private static boolean holds(String metric, Labels labels) {
    return metric.equals(MetricTable.ALL.name()) || metric.equals(labels.get(Labels.NAME));
  }

  private Rows rowsOf(String table) {
    Rows rows = tables.get(table);
    if (rows == null) {
      throw new InputException(
          "the event table '" + table + "' has no rows here; declare it in the workload's data");
    }
    return rows;
  }

  private static final class Rows {
    private final int timeColumn;
    private ObjectArrayList<Object[]> rows;

    /** So many of the first rows may have been lent, and must stay where they are. */
    private int lent;

    Rows(int timeColumn, List<Object[]> rows) {
      this.timeColumn = timeColumn;
      this.rows = ObjectArrayList.wrap(rows.toArray(Object[][]::new));
    }

    void add(long time, Object[] row) {
      int position = after(time);
      if (position < lent) {
        rows = ObjectArrayList.wrap(rows.elements().clone(), rows.size());
        lent = 0;
      }
      rows.add(position, row);
    }

    /** Returns the rows of an interval, in a list that never changes. */
    List<Object[]> lend(Interval times) {
      int end = after(times.end());
      lent = Math.max(lent, end);
      return Arrays.asList(rows.elements()).subList(after(times.start()), end);
    }

    private int after(long time) {
      return SortedTimes.after(time, rows.size(), this::timeOf);
    }

    long newest() {
      return rows.isEmpty() ? Long.MIN_VALUE : timeOf(rows.size() - 1);
    }

    private long timeOf(int row) {
      return (Long) rows.get(row)[timeColumn];
    }
  }

  private record Samples(LongArrayList times, DoubleArrayList values) {
    int after(long time) {
      return SortedTimes.after(time, times.size(), times::getLong);
    }

    long newest() {
      return times.getLong(times.size() - 1);
    }

    boolean add(long time, double value) {
      int position = after(time);
      if (position > 0 && times.getLong(position - 1) == time) {
        return false;
      }
      times.add(position, time);
      values.add(position, value);
      return true;
    }
  }
}
