package io.asap.database;

import static java.util.stream.Collectors.joining;

import io.asap.workload.InputException;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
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
import org.jspecify.annotations.Nullable;

/** A table of a database, read in Calcite's internal form. A time without a zone is in UTC. */
final class DatabaseTable extends AbstractTable implements ScannableTable {
  private static final int FETCH_SIZE = 10_000;
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);

  private final JdbcTable table;
  private final List<String> path;
  private final RelDataType rowType;

  DatabaseTable(TableScan scan) {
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
    List<@Nullable Object[]> rows = new ArrayList<>();
    select("", List.of(), rows::add);
    return Linq4j.asEnumerable(rows);
  }

  String quoted(int column) {
    return table.jdbcSchema.dialect.quoteIdentifier(rowType.getFieldNames().get(column));
  }

  /** Reads the rows that pass a WHERE clause, whose parameters are times. */
  void select(String where, List<Long> times, Consumer<Object[]> rows) {
    String columns =
        IntStream.range(0, rowType.getFieldCount()).mapToObj(this::quoted).collect(joining(", "));
    query(columns, where, times, RelOptUtil.getFieldTypeList(rowType), rows);
  }

  void query(
      String columns,
      String where,
      List<Long> times,
      List<RelDataType> types,
      Consumer<Object[]> rows) {
    String from = table.tableName().toSqlString(table.jdbcSchema.dialect).getSql();
    Calendar utc = Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    try (Connection connection = table.jdbcSchema.getDataSource().getConnection();
        PreparedStatement statement =
            connection.prepareStatement("SELECT " + columns + " FROM " + from + where)) {
      // PostgreSQL sends a result in parts only within a transaction. The pool ends it.
      connection.setAutoCommit(false);
      statement.setFetchSize(FETCH_SIZE);
      for (int i = 0; i < times.size(); i++) {
        statement.setTimestamp(i + 1, new Timestamp(times.get(i)), utc);
      }
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          Object[] row = new Object[types.size()];
          for (int i = 0; i < row.length; i++) {
            Object value = read(result, i + 1, types.get(i), utc);
            row[i] = result.wasNull() ? null : value;
          }
          rows.accept(row);
        }
      }
    } catch (SQLException e) {
      throw new InputException(
          "cannot read %s: %s; check the database"
              .formatted(String.join(".", path), e.getMessage()),
          e);
    }
  }

  private static @Nullable Object read(ResultSet result, int column, RelDataType type, Calendar utc)
      throws SQLException {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> result.getBoolean(column);
      case TINYINT -> result.getByte(column);
      case SMALLINT -> result.getShort(column);
      case INTEGER -> result.getInt(column);
      case BIGINT -> result.getLong(column);
      case REAL -> result.getFloat(column);
      case FLOAT, DOUBLE -> result.getDouble(column);
      case DECIMAL -> result.getBigDecimal(column);
      // A database ignores the padding when it compares, and Calcite does not.
      case CHAR -> ifPresent(result.getString(column), SqlFunctions::rtrim);
      case VARCHAR -> result.getString(column);
      case BINARY, VARBINARY -> ifPresent(result.getBytes(column), ByteString::new);
      case TIMESTAMP -> ifPresent(result.getTimestamp(column, utc), Timestamp::getTime);
      case TIME ->
          ifPresent(
              result.getTime(column, utc), time -> (int) Math.floorMod(time.getTime(), DAY_MILLIS));
      case DATE ->
          ifPresent(
              result.getDate(column, utc), date -> (int) Math.floorDiv(date.getTime(), DAY_MILLIS));
      default -> {
        Object value = result.getObject(column);
        yield value instanceof Array array ? SqlFunctions.arrayToList(array) : value;
      }
    };
  }

  private static <T> @Nullable Object ifPresent(@Nullable T value, Function<T, Object> convert) {
    return value == null ? null : convert.apply(value);
  }
}
