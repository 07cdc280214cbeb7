package io.asap.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/** The types of a plan file. Each is written once, after its parts, and named by its position. */
final class TypeFormat {
  private final Map<String, Integer> positions = new HashMap<>();
  private final ArrayNode written = Json.MAPPER.createArrayNode();

  int write(RelDataType type) {
    Integer position = positions.get(type.getFullTypeString());
    if (position == null) {
      written.add(describe(type));
      position = written.size() - 1;
      positions.put(type.getFullTypeString(), position);
    }
    return position;
  }

  ArrayNode written() {
    return written;
  }

  private ObjectNode describe(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    ObjectNode json = Json.object("name", name.name(), "nullable", type.isNullable());
    SqlIntervalQualifier interval = type.getIntervalQualifier();
    if (type.isStruct()) {
      json.set(
          "fields",
          Json.array(
              type.getFieldList(),
              field -> Json.object("name", field.getName(), "type", write(field.getType()))));
    } else if (type.getComponentType() != null) {
      json.put("element", write(type.getComponentType()));
    } else if (type.getKeyType() != null) {
      json.put("key", write(type.getKeyType()));
      json.put("value", write(requireNonNull(type.getValueType())));
    } else if (interval != null) {
      TimeUnit end = interval.getEndUnit();
      json.put("start", interval.getStartUnit().name());
      json.put("end", end == null ? null : end.name());
      json.put("precision", interval.getStartPrecisionPreservingDefault());
      json.put("scale", interval.getFractionalSecondPrecisionPreservingDefault());
    } else {
      if (name.allowsPrec() && type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED) {
        json.put("precision", type.getPrecision());
        if (name.allowsScale() && type.getScale() != RelDataType.SCALE_NOT_SPECIFIED) {
          json.put("scale", type.getScale());
        }
      }
    }
    return json;
  }

  static List<RelDataType> read(JsonNode array, RelDataTypeFactory factory) {
    List<RelDataType> types = new ArrayList<>();
    for (JsonNode json : array) {
      types.add(
          factory.enforceTypeWithNullability(
              read(json, types, factory), Json.flag(json, "nullable")));
    }
    return types;
  }

  private static RelDataType read(
      JsonNode json, List<RelDataType> earlier, RelDataTypeFactory factory) {
    SqlTypeName name = SqlTypeName.valueOf(Json.text(json, "name"));
    if (json.has("fields")) {
      return factory.createStructType(
          Json.list(
              json,
              "fields",
              field ->
                  Map.entry(Json.text(field, "name"), earlier.get(Json.integer(field, "type")))));
    } else if (json.has("element")) {
      RelDataType element = earlier.get(Json.integer(json, "element"));
      return name == SqlTypeName.MULTISET
          ? factory.createMultisetType(element, -1)
          : factory.createArrayType(element, -1);
    } else if (json.has("key")) {
      return factory.createMapType(
          earlier.get(Json.integer(json, "key")), earlier.get(Json.integer(json, "value")));
    } else if (json.has("start")) {
      return factory.createSqlIntervalType(
          new SqlIntervalQualifier(
              TimeUnit.valueOf(Json.text(json, "start")),
              Json.integer(json, "precision"),
              json.hasNonNull("end") ? TimeUnit.valueOf(Json.text(json, "end")) : null,
              Json.integer(json, "scale"),
              SqlParserPos.ZERO));
    }
    RelDataType type =
        json.has("scale")
            ? factory.createSqlType(
                name, Json.integer(json, "precision"), Json.integer(json, "scale"))
            : json.has("precision")
                ? factory.createSqlType(name, Json.integer(json, "precision"))
                : factory.createSqlType(name);
    return json.has("charset")
        ? factory.createTypeWithCharsetAndCollation(
            type, Charset.forName(Json.text(json, "charset")), SqlCollation.IMPLICIT)
        : type;
  }
}
