package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.asap.function.AsapRexBuilder;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.RangeSets;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link ExpressionWriter} wrote. */
final class ExpressionReader {
  /** Makes literals as they were, with none of the conversions of Calcite's public methods. */
  static final class Builder extends AsapRexBuilder {
    Builder(RelDataTypeFactory types) {
      super(types);
    }

    RexLiteral literal(@Nullable Comparable<?> value, RelDataType type, SqlTypeName kind) {
      return value instanceof Sarg<?> sarg
          ? makeSearchArgumentLiteral(
              SqlTypeUtil.isCharacter(type) ? withCharset(sarg, type) : sarg, type)
          : makeLiteral(value, type, kind);
    }

    @SuppressWarnings("unchecked") // The type tells that the points are texts.
    private Sarg<NlsString> withCharset(Sarg<?> sarg, RelDataType type) {
      return Sarg.of(
          sarg.nullAs,
          RangeSets.<NlsString, NlsString>copy(
              ((Sarg<NlsString>) sarg).rangeSet,
              text ->
                  requireNonNull(
                      makeLiteral(text, type, SqlTypeName.CHAR).getValueAs(NlsString.class))));
    }
  }

  private final Builder rex;
  private final List<RelDataType> types;

  ExpressionReader(Builder rex, List<RelDataType> types) {
    this.rex = rex;
    this.types = types;
  }

  RelDataType type(JsonNode json, String key) {
    return types.get(Json.integer(json, key));
  }

  RexNode read(JsonNode json, String key) {
    return read(Json.get(json, key));
  }

  RexNode read(JsonNode json) {
    RelDataType type = type(json, "type");
    if (json.has("column")) {
      return new RexInputRef(Json.integer(json, "column"), type);
    } else if (json.has("literal")) {
      return rex.literal(
          json.has("value") ? LiteralFormat.read(json.get("value")) : null,
          type,
          SqlTypeName.valueOf(Json.text(json, "literal")));
    } else if (json.has("function")) {
      SqlOperator function = FunctionFormat.read(json.get("function"));
      List<RexNode> operands = Json.list(json, "operands", this::read);
      return json.has("over")
          ? over(type, (SqlAggFunction) function, operands, json.get("over"))
          : rex.makeCall(type, function, operands);
    } else if (json.has("field")) {
      return rex.makeFieldAccess(read(json, "of"), Json.integer(json, "field"));
    } else if (json.has("variable")) {
      return rex.makeCorrel(type, new CorrelationId(Json.integer(json, "variable")));
    }
    checkArgument(json.has("parameter"), "the expression %s is of no known kind", json);
    return rex.makeDynamicParam(type, Json.integer(json, "parameter"));
  }

  private RexNode over(
      RelDataType type, SqlAggFunction function, List<RexNode> operands, JsonNode window) {
    return rex.makeOver(
        type,
        function,
        operands,
        Json.list(window, "partition", this::read),
        Json.list(
            window,
            "order",
            key ->
                new RexFieldCollation(
                    read(key, "key"),
                    Set.copyOf(Json.list(key, "flags", flag -> SqlKind.valueOf(flag.asText()))))),
        bound(Json.get(window, "lower")),
        bound(Json.get(window, "upper")),
        RexWindowExclusion.valueOf(Json.text(window, "exclude")),
        Json.flag(window, "rows"),
        true,
        false,
        Json.flag(window, "distinct"),
        Json.flag(window, "ignore_nulls"));
  }

  private RexWindowBound bound(JsonNode json) {
    RexNode offset = json.has("offset") ? read(json, "offset") : null;
    return switch (Json.text(json, "side")) {
      case "current" -> RexWindowBounds.CURRENT_ROW;
      case "preceding" ->
          offset == null ? RexWindowBounds.UNBOUNDED_PRECEDING : RexWindowBounds.preceding(offset);
      case "following" ->
          offset == null ? RexWindowBounds.UNBOUNDED_FOLLOWING : RexWindowBounds.following(offset);
      default -> throw new IllegalArgumentException(json + " is no bound of a window");
    };
  }

  AggregateCall call(JsonNode json) {
    return AggregateCall.create(
        (SqlAggFunction) FunctionFormat.read(Json.get(json, "function")),
        Json.flag(json, "distinct"),
        Json.flag(json, "approximate"),
        Json.flag(json, "ignore_nulls"),
        Json.list(json, "constants", this::read),
        Json.integers(json, "arguments"),
        Json.integer(json, "filter"),
        json.has("distinct_keys") ? Json.bits(json, "distinct_keys") : null,
        order(json),
        type(json, "type"),
        Json.find(json, "name", String.class));
  }

  static RelCollation order(JsonNode json) {
    return RelCollations.of(
        Json.list(
            json,
            "order",
            key ->
                new RelFieldCollation(
                    Json.integer(key, "column"),
                    RelFieldCollation.Direction.valueOf(Json.text(key, "direction")),
                    RelFieldCollation.NullDirection.valueOf(Json.text(key, "nulls")))));
  }
}
