package io.asap.data;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.asap.format.RowFormat;
import io.asap.input.Quantities;
import io.asap.series.Labels;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.Table;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one INSERT, as a line of JSON. Values go by column name, so they outlive a change of
 * the table's files: {@code {"table":"stores","rows":[{"store":"north","city":"Oslo"}]}}.
 */
public final class Insertion {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final RelDataTypeFactory TYPES = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);
  private static final String CURE = "correct or remove that line";

  private final Path file;
  private final long line;
  private final JsonNode statement;

  Insertion(Path file, long line, String text) {
    this.file = file;
    this.line = line;
    statement = parse(text);
    if (!statement.path("table").isTextual() || !statement.path("rows").isArray()) {
      throw new InputException("these are no inserted rows; " + CURE).at(file + ":" + line);
    }
  }

  static byte[] write(Table table, List<Object[]> rows) {
    String name = table instanceof EventTable events ? events.name() : ((StoredTable) table).name();
    RelDataType type = table.getRowType(TYPES);
    try {
      return JSON.writeValueAsBytes(
          ImmutableMap.of(
              "table", name, "rows", Lists.transform(rows, row -> RowFormat.named(row, type))));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isWhole(String line) {
    return parse(line).isObject();
  }

  private static JsonNode parse(String line) {
    try {
      return JSON.readTree(CharMatcher.is('\uFEFF').trimLeadingFrom(line));
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  /** Returns the name of the table or metric. */
  public String table() {
    return statement.get("table").asText();
  }

  /** Returns the warning for rows whose table is gone. */
  public String orphaned() {
    return "%s: it has rows of '%s', which the workload no longer declares"
        .formatted(file, table());
  }

  long place(Places places) {
    return places.add(file.toString()) + line;
  }

  /** Returns the rows in Calcite's internal form, with the columns that their table has now. */
  public List<Object[]> rows(RelProtoDataType columns, Consumer<String> warnings) {
    RelDataType type = columns.apply(TYPES);
    try {
      return Streams.stream(statement.get("rows"))
          .map(row -> row(row, table(), type, warning -> warnings.accept(file + ": " + warning)))
          .toList();
    } catch (InputException e) {
      throw e.at(file + ":" + line);
    }
  }

  private static Object[] row(
      JsonNode json, String table, RelDataType type, Consumer<String> warnings) {
    Object[] row = new Object[type.getFieldCount()];
    for (Map.Entry<String, JsonNode> cell : json.properties()) {
      RelDataTypeField column = type.getField(cell.getKey(), false, false);
      if (column == null) {
        warnings.accept(
            "it has values of %s.%s, which is no longer a column".formatted(table, cell.getKey()));
      } else if (!cell.getValue().isNull()) {
        row[column.getIndex()] = value(cell.getValue(), table, column);
      }
    }
    for (RelDataTypeField column : type.getFieldList()) {
      if (row[column.getIndex()] == null && !column.getType().isNullable()) {
        throw new InputException("a row has no %s.%s; %s".formatted(table, column.getName(), CURE));
      }
    }
    return row;
  }

  private static Object value(JsonNode json, String table, RelDataTypeField column) {
    SqlTypeName type = column.getType().getSqlTypeName();
    Object value =
        switch (type) {
          case BOOLEAN -> json.isBoolean() ? json.asBoolean() : null;
          case BIGINT ->
              json.canConvertToExactIntegral() && json.canConvertToLong() ? json.asLong() : null;
          case DOUBLE ->
              json.isNumber() ? (Double) json.asDouble() : Quantities.sampleValue(json.asText());
          case TIMESTAMP -> time(json.asText());
          case VARCHAR -> json.isValueNode() ? json.asText() : null;
          default -> json.isObject() ? labels(json) : null;
        };
    if (value == null) {
      throw new InputException(
          "%s.%s is a %s, which cannot hold the inserted %s; declare its type under 'columns', or %s"
              .formatted(table, column.getName(), type, json, CURE));
    }
    return value;
  }

  private static @Nullable Long time(String text) {
    try {
      return Instant.parse(text).toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  private static Labels labels(JsonNode json) {
    Map<String, String> labels = new HashMap<>();
    json.properties().forEach(label -> labels.put(label.getKey(), label.getValue().asText()));
    return Labels.copyOf(labels);
  }
}
