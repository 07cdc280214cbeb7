package io.asap.format;

import io.asap.series.FloatText;
import io.asap.time.Durations;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Rows as they are shown outside: by column name, with times and numbers that JSON lacks as text.
 */
public final class RowFormat {
  private RowFormat() {}

  /** Converts a row in Calcite's internal form. */
  public static Map<String, @Nullable Object> named(@Nullable Object[] row, RelDataType rowType) {
    Map<String, @Nullable Object> named = new LinkedHashMap<>();
    for (RelDataTypeField field : rowType.getFieldList()) {
      Object value = row[field.getIndex()];
      named.put(field.getName(), value == null ? null : external(value, field.getType()));
    }
    return named;
  }

  private static Object external(Object value, RelDataType type) {
    RelDataType itemType = type.getComponentType();
    if (itemType != null && value instanceof List<?> items) {
      List<@Nullable Object> shown = new ArrayList<>();
      for (Object item : items) {
        shown.add(item == null ? null : external(item, itemType));
      }
      return shown;
    }
    if (!(value instanceof Number number)) {
      return value instanceof ByteString ? value.toString() : value;
    } else if (!Double.isFinite(number.doubleValue())) {
      return FloatText.format(number.doubleValue());
    } else if (SqlTypeName.DAY_INTERVAL_TYPES.contains(type.getSqlTypeName())) {
      return Durations.format(number.longValue());
    }
    return switch (type.getSqlTypeName()) {
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Instant.ofEpochMilli(number.longValue()).toString();
      case DATE -> LocalDate.ofEpochDay(number.longValue()).toString();
      case TIME -> LocalTime.ofNanoOfDay(number.longValue() * 1_000_000).toString();
      default -> value;
    };
  }
}
