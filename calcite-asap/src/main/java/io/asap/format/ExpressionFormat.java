package io.asap.format;

import static io.asap.format.Coder.fields;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelFieldCollation.Direction;
import org.apache.calcite.rel.RelFieldCollation.NullDirection;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/**
 * Expressions, each with its type, and the other arguments of operators. Calcite's {@code RelJson}
 * finds operators by their names in SQL and derives types anew, so what it reads back is not always
 * what was planned.
 */
final class ExpressionFormat {
  static final ImmutableList<Coder<?>> CODERS =
      ImmutableList.of(
          Coder.of(RexInputRef.class, column -> typed(column, "column", column.getIndex()))
              .reads("column", in -> new RexInputRef(in.integer("column"), in.type())),
          Coder.of(RexLiteral.class, LiteralFormat::write).reads("literal", LiteralFormat::read),
          Coder.of(RexSubQuery.class, other -> typed(other, "other", other.toString())),
          Coder.of(RexOver.class, ExpressionFormat::write).reads("over", ExpressionFormat::over),
          Coder.of(RexCall.class, rex -> typed(rex, "function", rex.op, "operands", rex.operands))
              .reads(
                  "function", in -> in.builder().makeCall(in.type(), function(in), operands(in))),
          Coder.of(RexFieldAccess.class, ExpressionFormat::write)
              .reads(
                  "field", in -> in.builder().makeFieldAccess(in.rex("of"), in.integer("field"))),
          Coder.of(RexCorrelVariable.class, variable -> typed(variable, "variable", variable.id))
              .reads(
                  "variable",
                  in -> in.builder().makeCorrel(in.type(), variable(in.get("variable")))),
          Coder.of(RexDynamicParam.class, rex -> typed(rex, "parameter", rex.getIndex()))
              .reads("parameter", in -> new RexDynamicParam(in.type(), in.integer("parameter"))),
          Coder.of(RexNode.class, other -> typed(other, "other", other.toString())),
          Coder.of(SqlOperator.class, FunctionFormat::write).reads(FunctionFormat::read),
          Coder.of(AggregateCall.class, ExpressionFormat::write).reads(ExpressionFormat::call),
          Coder.of(RexWindowBound.class, ExpressionFormat::write).reads(ExpressionFormat::bound),
          Coder.of(CorrelationId.class, CorrelationId::getId).reads(ExpressionFormat::variable),
          Coder.of(RexFieldCollation.class, key -> fields("key", key.left, "flags", key.right))
              .reads(in -> new RexFieldCollation(in.rex("key"), flags(in))),
          Coder.of(RelCollation.class, by -> Lists.transform(by.getFieldCollations(), SortKey::new))
              .reads(in -> RelCollations.of(in.map(key -> key.as(SortKey.class).collation()))));

  private record SortKey(int column, Direction direction, NullDirection nulls) {
    SortKey(RelFieldCollation key) {
      this(key.getFieldIndex(), key.direction, key.nullDirection);
    }

    RelFieldCollation collation() {
      return new RelFieldCollation(column, direction, nulls);
    }
  }

  private ExpressionFormat() {}

  static Object typed(RexNode expression, @Nullable Object... keysAndValues) {
    Map<String, Object> json = fields(keysAndValues);
    json.put("type", expression.getType());
    return json;
  }

  private static SqlOperator function(JsonPart json) {
    return json.get("function", SqlOperator.class);
  }

  private static List<RexNode> operands(JsonPart json) {
    return json.list("operands", RexNode.class);
  }

  private static Set<SqlKind> flags(JsonPart json) {
    return ImmutableSet.copyOf(json.list("flags", SqlKind.class));
  }

  private static CorrelationId variable(JsonPart json) {
    return new CorrelationId(json.as(Integer.class));
  }

  private static Object write(RexFieldAccess access) {
    return typed(access, "field", access.getField().getIndex(), "of", access.getReferenceExpr());
  }

  private static Object write(RexOver over) {
    RexWindow window = over.getWindow();
    Map<String, Object> frame =
        fields(
            "partition", window.partitionKeys,
            "order", window.orderKeys,
            "lower", window.getLowerBound(),
            "upper", window.getUpperBound(),
            "exclude", window.getExclude().name(),
            "rows", window.isRows(),
            "distinct", over.isDistinct(),
            "ignore_nulls", over.ignoreNulls());
    return typed(over, "function", over.op, "operands", over.operands, "over", frame);
  }

  private static RexNode over(JsonPart json) {
    JsonPart frame = json.get("over");
    return json.builder()
        .makeOver(
            json.type(),
            (SqlAggFunction) function(json),
            operands(json),
            frame.list("partition", RexNode.class),
            frame.list("order", RexFieldCollation.class),
            frame.get("lower", RexWindowBound.class),
            frame.get("upper", RexWindowBound.class),
            RexWindowExclusion.valueOf(frame.text("exclude")),
            frame.flag("rows"),
            true,
            false,
            frame.flag("distinct"),
            frame.flag("ignore_nulls"));
  }

  private static Object write(RexWindowBound bound) {
    String side =
        bound.isCurrentRow() ? "current" : bound.isPreceding() ? "preceding" : "following";
    return fields("side", side, "offset", bound.getOffset());
  }

  private static RexWindowBound bound(JsonPart json) {
    RexNode offset = json.find("offset", RexNode.class);
    return switch (json.text("side")) {
      case "current" -> RexWindowBounds.CURRENT_ROW;
      case "preceding" ->
          offset == null ? RexWindowBounds.UNBOUNDED_PRECEDING : RexWindowBounds.preceding(offset);
      case "following" ->
          offset == null ? RexWindowBounds.UNBOUNDED_FOLLOWING : RexWindowBounds.following(offset);
      default -> throw new IllegalArgumentException(json.node() + " is no bound of a window");
    };
  }

  private static Object write(AggregateCall call) {
    return fields(
        "function", call.getAggregation(),
        "name", call.getName(),
        "type", call.getType(),
        "constants", call.rexList,
        "arguments", call.getArgList(),
        "filter", call.filterArg,
        "distinct", call.isDistinct(),
        "distinct_keys", call.distinctKeys,
        "approximate", call.isApproximate(),
        "ignore_nulls", call.ignoreNulls(),
        "order", call.getCollation());
  }

  private static AggregateCall call(JsonPart json) {
    return AggregateCall.create(
        (SqlAggFunction) function(json),
        json.flag("distinct"),
        json.flag("approximate"),
        json.flag("ignore_nulls"),
        json.list("constants", RexNode.class),
        json.list("arguments", Integer.class),
        json.integer("filter"),
        json.has("distinct_keys") ? json.bits("distinct_keys") : null,
        json.order(),
        json.type(),
        json.find("name", String.class));
  }
}
