package io.asap.format;

import static io.asap.format.Coder.fields;

import com.google.common.collect.Lists;
import java.nio.charset.Charset;
import java.util.Map;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/** The types of a plan file. Each lies after its parts. */
final class TypeFormat {
  private TypeFormat() {}

  static Object write(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    Map<String, Object> json =
        fields(
            "name", name,
            "nullable", type.isNullable(),
            "element", type.getComponentType(),
            "key", type.getKeyType(),
            "value", type.getValueType());
    SqlIntervalQualifier interval = type.getIntervalQualifier();
    if (type.isStruct()) {
      json.put(
          "fields",
          Lists.transform(
              type.getFieldList(),
              field -> fields("name", field.getName(), "type", field.getType())));
    } else if (interval != null) {
      json.putAll(
          fields(
              "start", interval.getStartUnit(),
              "end", interval.getEndUnit(),
              "precision", interval.getStartPrecisionPreservingDefault(),
              "scale", interval.getFractionalSecondPrecisionPreservingDefault()));
    } else if (name.allowsPrec() && type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED) {
      json.put("precision", type.getPrecision());
      if (name.allowsScale() && type.getScale() != RelDataType.SCALE_NOT_SPECIFIED) {
        json.put("scale", type.getScale());
      }
    }
    return json;
  }

  static RelDataType read(JsonPart json) {
    RelDataTypeFactory factory = json.builder().getTypeFactory();
    return factory.enforceTypeWithNullability(read(json, factory), json.flag("nullable"));
  }

  private static RelDataType read(JsonPart json, RelDataTypeFactory factory) {
    SqlTypeName name = json.get("name", SqlTypeName.class);
    if (json.has("fields")) {
      return factory.createStructType(
          json.get("fields").map(field -> Map.entry(field.text("name"), field.type())));
    } else if (json.has("element")) {
      return name == SqlTypeName.MULTISET
          ? factory.createMultisetType(json.type("element"), -1)
          : factory.createArrayType(json.type("element"), -1);
    } else if (json.has("key")) {
      return factory.createMapType(json.type("key"), json.type("value"));
    } else if (json.has("start")) {
      return factory.createSqlIntervalType(
          new SqlIntervalQualifier(
              json.get("start", TimeUnit.class),
              json.integer("precision"),
              json.find("end", TimeUnit.class),
              json.integer("scale"),
              SqlParserPos.ZERO));
    }
    RelDataType type =
        json.has("scale")
            ? factory.createSqlType(name, json.integer("precision"), json.integer("scale"))
            : json.has("precision")
                ? factory.createSqlType(name, json.integer("precision"))
                : factory.createSqlType(name);
    return json.has("charset")
        ? factory.createTypeWithCharsetAndCollation(
            type, Charset.forName(json.text("charset")), SqlCollation.IMPLICIT)
        : type;
  }
}
