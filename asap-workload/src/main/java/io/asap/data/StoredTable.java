package io.asap.data;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import io.asap.cost.SourceStatistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/** A table from files, which stock Calcite can scan. Without event time, it is held in memory. */
public sealed class StoredTable extends AbstractTable implements ScannableTable
    permits StoredEventTable {
  private final String name;
  private final Map<String, ColumnType> columns;
  private final Map<String, NonNumbers> nonNumbers;
  private volatile List<@Nullable Object[]> rows;

  StoredTable(
      String name,
      Map<String, ColumnType> columns,
      Map<String, NonNumbers> nonNumbers,
      List<@Nullable Object[]> rows) {
    this.nonNumbers = ImmutableMap.copyOf(nonNumbers);
    this.name = name;
    this.columns = ImmutableMap.copyOf(columns);
    this.rows = Collections.unmodifiableList(rows);
  }

  public String name() {
    return name;
  }

  public Map<String, ColumnType> columns() {
    return columns;
  }

  /** Returns the rows in Calcite's internal form. They are shared, and must not be changed. */
  public List<@Nullable Object[]> rows() {
    return rows;
  }

  /** Adds rows to a table without event time. Scans that are under way do not see them. */
  public synchronized void append(List<Object[]> added) {
    checkState(!(this instanceof StoredEventTable), "an event table's rows stay in time order");
    List<@Nullable Object[]> all = new ArrayList<>(rows);
    all.addAll(added);
    rows = Collections.unmodifiableList(all);
  }

  Optional<NonNumbers> nonNumbers(String column) {
    return Optional.ofNullable(nonNumbers.get(column));
  }

  /** Measures the table, if it has rows. */
  Optional<SourceStatistics> profile() {
    TableProfiler profiler = new TableProfiler(columns.keySet());
    rows.forEach(profiler::add);
    return rows.isEmpty() ? Optional.empty() : Optional.of(profiler.statistics());
  }

  /** Returns the type of rows in which all but the time, if there is one, may be NULL. */
  static RelProtoDataType rowType(Map<String, ColumnType> columns, int timeColumn) {
    return types -> {
      RelDataTypeFactory.Builder fields = types.builder();
      columns.forEach(
          (column, type) ->
              fields
                  .add(column, type.toSql(types))
                  .nullable(fields.getFieldCount() - 1 != timeColumn));
      return fields.build();
    };
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return rowType(columns, -1).apply(types);
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of(rows.size(), List.of());
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return Linq4j.asEnumerable(rows);
  }
}
