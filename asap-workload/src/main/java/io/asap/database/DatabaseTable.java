package io.asap.database;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A table of a database, read in Calcite's internal form. A time without a zone is in UTC. */
final class DatabaseTable extends AbstractTable implements ScannableTable {
  private final JdbcTable table;
  private final List<String> path;
  private final RelDataType rowType;
  private final Supplier<ImmutableBitSet> fetched;

  /**
   * Creates a table, given which columns are fetched. The others hold stand-ins that nothing reads.
   */
  DatabaseTable(TableScan scan, Supplier<ImmutableBitSet> fetched) {
    this.fetched = fetched;
    table = scan.getTable().unwrapOrThrow(JdbcTable.class);
    path = scan.getTable().getQualifiedName();
    rowType = scan.getRowType();
  }

  RelNode scanIn(RelOptCluster cluster) {
    return LogicalTableScan.create(
        cluster, RelOptTableImpl.create(null, rowType, path, this, type -> null), List.of());
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types.copyType(rowType);
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return select("", List.of()).rows(Cursors.of(root)).select(widening()::apply);
  }

  String name() {
    return String.join(".", path);
  }

  /** Returns whether this thread sees no change of the table. */
  boolean isInSnapshot() {
    return table.jdbcSchema.getDataSource() instanceof Pool pool && pool.isInSnapshot();
  }

  String quoted(int column) {
    return table.jdbcSchema.dialect.quoteIdentifier(rowType.getFieldNames().get(column));
  }

  /** Reads the rows that pass a WHERE clause, whose parameters are times. */
  void read(String where, List<Long> times, Cursors cursors, Consumer<Object[]> rows) {
    UnaryOperator<Object[]> widening = widening();
    select(where, times).forEachRow(cursors, row -> rows.accept(widening.apply(row)));
  }

  private DatabaseQuery select(String where, List<Long> times) {
    List<Integer> columns = fetched.get().asList();
    return query(
        columns.isEmpty() ? "1" : columns.stream().map(this::quoted).collect(joining(", ")),
        where,
        times,
        columns.stream().map(RelOptUtil.getFieldTypeList(rowType)::get).toList());
  }

  /** Returns what makes a row of the table from the columns that were fetched. */
  private UnaryOperator<Object[]> widening() {
    int[] columns = fetched.get().toArray();
    Object[] standIns =
        RelOptUtil.getFieldTypeList(rowType).stream().map(DatabaseTable::standIn).toArray();
    return values -> {
      Object[] row = standIns.clone();
      for (int i = 0; i < columns.length; i++) {
        row[columns[i]] = values[i];
      }
      return unpadded(row);
    };
  }

  private static @Nullable Object standIn(RelDataType type) {
    return type.isNullable()
        ? null
        : switch (type.getSqlTypeName()) {
          case BOOLEAN -> false;
          case TINYINT -> (byte) 0;
          case SMALLINT -> (short) 0;
          case INTEGER, DATE, TIME -> 0;
          case BIGINT, TIMESTAMP -> 0L;
          case REAL -> 0f;
          case FLOAT, DOUBLE -> 0d;
          case DECIMAL -> BigDecimal.ZERO;
          case BINARY, VARBINARY -> ByteString.EMPTY;
          default -> "";
        };
  }

  DatabaseQuery query(String columns, String where, List<Long> times, List<RelDataType> types) {
    String from = table.tableName().toSqlString(table.jdbcSchema.dialect).getSql();
    return new DatabaseQuery(
        table.jdbcSchema.getDataSource(),
        name(),
        "SELECT " + columns + " FROM " + from + where,
        times.stream().map(ResultRows::timestamp).toList(),
        types,
        ZoneOffset.UTC,
        false);
  }

  /** A database ignores the padding of a CHAR when it compares, and Calcite does not. */
  private Object[] unpadded(Object[] row) {
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof String text
          && rowType.getFieldList().get(i).getType().getSqlTypeName() == SqlTypeName.CHAR) {
        row[i] = SqlFunctions.rtrim(text);
      }
    }
    return row;
  }
}
