package io.asap.jdbc;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.asap.data.StoredTable;
import io.asap.format.RowFormat;
import io.asap.input.Quantities;
import io.asap.series.Labels;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.lookup.Named;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A statement's rows as JSON. Values go by column name, so they outlive a change of the table's
 * files: {@code {"table":"stores","rows":[{"store":"north","city":"Oslo"}]}}.
 */
final class InsertLines {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final String CURE = "correct or remove that line";

  private final SchemaPlus schema;
  private final RelDataTypeFactory types = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);

  InsertLines(SchemaPlus schema) {
    this.schema = schema;
  }

  byte[] write(Table table, List<Object[]> rows) {
    String name = table instanceof EventTable events ? events.name() : ((StoredTable) table).name();
    RelDataType type = table.getRowType(types);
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

  void read(String line, ListMultimap<Table, Object[]> rows, Consumer<String> warnings) {
    if (line.isBlank()) {
      return;
    }
    JsonNode statement = parse(line);
    if (!statement.path("table").isTextual() || !statement.path("rows").isArray()) {
      throw new InputException("these are no inserted rows; " + CURE);
    }
    String name = statement.get("table").asText();
    Optional<Table> table =
        Optional.ofNullable(schema.tables().get(name))
            .or(() -> Optional.ofNullable(schema.tables().getIgnoreCase(name)).map(Named::entity));
    if (table.isEmpty()) {
      warnings.accept("it has rows of '%s', which the workload no longer declares".formatted(name));
      return;
    }
    RelDataType type = table.get().getRowType(types);
    statement.get("rows").forEach(row -> rows.put(table.get(), row(row, name, type, warnings)));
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
