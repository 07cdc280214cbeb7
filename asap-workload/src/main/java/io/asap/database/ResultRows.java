package io.asap.database;

import com.google.common.collect.Comparators;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a JDBC result in Calcite's internal form, whatever the zone of the JVM. */
final class ResultRows {
  /** SQL's least and greatest timestamp. A database's infinities, and all beyond, become these. */
  static final LocalDateTime LEAST = LocalDateTime.of(1, 1, 1, 0, 0);

  static final LocalDateTime GREATEST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_000_000);

  private final ResultSet result;
  private final List<RelDataType> columns;
  private final ZoneId zone;

  /** The types as the database sends them. Its sum of a date and an interval is a timestamp. */
  private final int[] sent;

  ResultRows(ResultSet result, List<RelDataType> columns, ZoneId zone) throws SQLException {
    this.result = result;
    this.columns = columns;
    this.zone = zone;
    sent = new int[columns.size()];
    ResultSetMetaData described = result.getMetaData();
    for (int i = 0; i < sent.length; i++) {
      if (SqlTypeUtil.isDatetime(columns.get(i))) {
        sent[i] =
            switch (described.getColumnTypeName(i + 1)) {
              // PostgreSQL's driver gives these the codes of the types without a zone.
              case "timestamptz" -> java.sql.Types.TIMESTAMP_WITH_TIMEZONE;
              case "timetz" -> java.sql.Types.TIME_WITH_TIMEZONE;
              default -> described.getColumnType(i + 1);
            };
      }
    }
  }

  boolean next() throws SQLException {
    return result.next();
  }

  Object[] row() throws SQLException {
    Object[] row = new Object[columns.size()];
    for (int i = 0; i < row.length; i++) {
      Object value = read(i + 1, columns.get(i));
      row[i] = result.wasNull() ? null : value;
    }
    return row;
  }

  private @Nullable Object read(int column, RelDataType type) throws SQLException {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> result.getBoolean(column);
      case TINYINT -> result.getByte(column);
      case SMALLINT -> result.getShort(column);
      case INTEGER -> result.getInt(column);
      case BIGINT -> result.getLong(column);
      case REAL -> result.getFloat(column);
      case FLOAT, DOUBLE -> result.getDouble(column);
      case DECIMAL -> result.getBigDecimal(column);
      case CHAR, VARCHAR -> result.getString(column);
      case BINARY, VARBINARY -> ifPresent(result.getBytes(column), ByteString::new);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ifPresent(time(column), ResultRows::millis);
      case TIME -> ifPresent(time(column), time -> time.get(ChronoField.MILLI_OF_DAY));
      case DATE -> ifPresent(time(column), time -> (int) time.toLocalDate().toEpochDay());
      default -> {
        Object value = result.getObject(column);
        yield value instanceof Array array ? SqlFunctions.arrayToList(array) : value;
      }
    };
  }

  private @Nullable LocalDateTime time(int column) throws SQLException {
    LocalDateTime time =
        switch (sent[column - 1]) {
          case java.sql.Types.TIMESTAMP_WITH_TIMEZONE ->
              ifPresent(result.getObject(column, OffsetDateTime.class), this::inZone);
          case java.sql.Types.TIME_WITH_TIMEZONE ->
              ifPresent(
                  result.getObject(column, OffsetTime.class),
                  clock -> inZone(clock.atDate(LocalDate.EPOCH)));
          case java.sql.Types.TIME ->
              ifPresent(result.getObject(column, LocalTime.class), LocalDate.EPOCH::atTime);
          case java.sql.Types.DATE ->
              ifPresent(result.getObject(column, LocalDate.class), LocalDate::atStartOfDay);
          default -> result.getObject(column, LocalDateTime.class);
        };
    return ifPresent(time, any -> Comparators.max(LEAST, Comparators.min(any, GREATEST)));
  }

  private LocalDateTime inZone(OffsetDateTime time) {
    // An infinity is at the very end of Java's range, where another offset would overflow.
    return Math.abs(time.getYear()) > GREATEST.getYear() + 1
        ? time.toLocalDateTime()
        : time.atZoneSameInstant(zone).toLocalDateTime();
  }

  static long millis(LocalDateTime time) {
    return time.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  static LocalDateTime timestamp(long millis) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  private static <T, R> @Nullable R ifPresent(@Nullable T value, Function<T, R> convert) {
    return value == null ? null : convert.apply(value);
  }
}
