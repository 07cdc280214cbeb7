package io.asap.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.asap.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Turns the parts of one plan into JSON. Each type and table is written once, and named by its
 * position.
 */
final class JsonWriter {
  final ArrayNode types = Json.MAPPER.createArrayNode();
  final ArrayNode tables = Json.MAPPER.createArrayNode();
  private final Map<Object, JsonNode> positions = new HashMap<>();
  private final Map<List<String>, ImmutableBitSet> columnsRead;

  JsonWriter(Plan plan) {
    columnsRead =
        ColumnsRead.of(
            Lists.transform(plan.queries(), query -> plan.nodes().get(query.node()).rel()));
  }

  /** Writes a value by its {@link Coder}, or else as Jackson binds it. */
  JsonNode write(Object value) {
    if (value instanceof Map<?, ?> fields) {
      ObjectNode json = Json.MAPPER.createObjectNode();
      fields.forEach((key, field) -> json.set(key.toString(), write(field)));
      return json;
    } else if (value instanceof Iterable<?> elements && !(value instanceof JsonNode)) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(Streams.stream(elements).map(this::write).toList());
    } else if (value instanceof RelDataType type) {
      return position(types, type.getFullTypeString(), () -> TypeFormat.write(type));
    } else if (value instanceof RelOptTable table) {
      List<String> path = table.getQualifiedName();
      return position(
          tables, path, () -> TableFormat.write(table, requireNonNull(columnsRead.get(path))));
    }
    return Coder.write(ExpressionFormat.CODERS, value)
        .map(this::write)
        .orElseGet(() -> Json.MAPPER.valueToTree(value));
  }

  private JsonNode position(ArrayNode list, Object identity, Supplier<Object> parts) {
    JsonNode position = positions.get(identity);
    if (position == null) {
      position = IntNode.valueOf(list.add(write(parts.get())).size() - 1);
      positions.put(identity, position);
    }
    return position;
  }
}
