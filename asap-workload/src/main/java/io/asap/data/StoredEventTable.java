package io.asap.data;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import io.asap.cost.SourceStatistics;
import io.asap.time.Span;
import io.asap.time.Timeline;
import io.asap.workload.ArchivedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * A stored table with event time. Its rows are in time order, and otherwise in the files' order.
 * They are held in a spool, not in memory.
 */
public final class StoredEventTable extends StoredTable implements ArchivedTable {
  /** To find a row's block, and now and then to decode it. */
  private static final double NANOS_PER_ROW = 50;

  private final int timeColumn;
  private final EventBlocks blocks;
  private final Supplier<List<@Nullable Object[]>> inMemory =
      Suppliers.memoize(() -> ImmutableList.copyOf(inTimeOrder()));
  private final long size;
  private final Optional<Range<Long>> times;
  private final boolean hasStrays;
  private final Optional<SourceStatistics> profile;

  StoredEventTable(
      String name,
      Map<String, ColumnType> columns,
      Map<String, NonNumbers> nonNumbers,
      int timeColumn,
      Spool<EventRow> spool,
      Places places,
      Consumer<String> warnings) {
    super(name, columns, nonNumbers, List.of());
    this.timeColumn = timeColumn;

    Timeline timeline = new Timeline();
    TableProfiler all = new TableProfiler(columns.keySet());
    AtomicLong rows = new AtomicLong();
    blocks =
        new EventBlocks(
            spool,
            timeColumn,
            row -> {
              timeline.add(row.time(), row.place());
              all.add(row.values(), row.time());
              rows.incrementAndGet();
            });
    size = rows.get();
    times =
        size == 0 ? Optional.empty() : Optional.of(timeline.withoutStrays(places::name, warnings));
    hasStrays = times.isPresent() && !times.get().equals(timeline.all());
    profile = times.map(usual -> (hasStrays ? profileWithin(usual) : all).statistics());
  }

  private TableProfiler profileWithin(Range<Long> usual) {
    TableProfiler profiler = new TableProfiler(columns().keySet());
    for (Object[] row : inTimeOrder()) {
      if (usual.contains(timeOf(row))) {
        profiler.add(row, timeOf(row));
      }
    }
    return profiler;
  }

  @Override
  public int timeColumn() {
    return timeColumn;
  }

  /** Returns the rows, in Calcite's internal form. Each iterator reads them anew. */
  public Iterable<@Nullable Object[]> inTimeOrder() {
    return Iterables.concat(blocks.snapshot().read(Span.ALL.resolve(0), false));
  }

  /** Returns the rows by time. Those that are added to it are no longer in time order. */
  public EventBlocks blocks() {
    return blocks;
  }

  @Override
  public double nanosPerRow() {
    return NANOS_PER_ROW;
  }

  /** Reads all rows into memory, once. A caller that needs each row only once streams them. */
  @Override
  public List<@Nullable Object[]> rows() {
    return inMemory.get();
  }

  /** Returns the event time of one of this table's rows. */
  public long timeOf(@Nullable Object[] row) {
    return (Long) requireNonNull(row[timeColumn]);
  }

  /** Returns the times from the first row to the last, but for stray rows. */
  Optional<Range<Long>> times() {
    return times;
  }

  boolean hasStrays() {
    return hasStrays;
  }

  @Override
  Optional<SourceStatistics> profile() {
    return profile;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return rowType(columns(), timeColumn).apply(types);
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of((double) size, List.of());
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return Linq4j.asEnumerable(inTimeOrder());
  }
}
