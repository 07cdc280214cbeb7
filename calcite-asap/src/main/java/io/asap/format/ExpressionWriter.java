package io.asap.format;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlKind;

/**
 * Writes expressions, each with its type. Calcite's {@code RelJson} finds operators by their names
 * in SQL and derives types anew, so what it reads back is not always what was planned.
 */
final class ExpressionWriter {
  private final TypeFormat types;

  ExpressionWriter(TypeFormat types) {
    this.types = types;
  }

  ArrayNode write(List<? extends RexNode> expressions) {
    return Json.array(expressions, this::write);
  }

  ObjectNode write(RexNode expression) {
    return describe(expression).put("type", types.write(expression.getType()));
  }

  private ObjectNode describe(RexNode expression) {
    if (expression instanceof RexInputRef column) {
      return Json.object("column", column.getIndex());
    } else if (expression instanceof RexLiteral literal) {
      Object value = literal.getValueAs(Comparable.class);
      return Json.object(
          "literal",
          literal.getTypeName().name(),
          "value",
          value == null ? null : LiteralFormat.write(value));
    } else if (expression instanceof RexCall call && !(call instanceof RexSubQuery)) {
      return Json.object(
          "function", FunctionFormat.write(call.getOperator()),
          "operands", write(call.getOperands()),
          "over", call instanceof RexOver over ? window(over) : null);
    } else if (expression instanceof RexFieldAccess access) {
      return Json.object(
          "field", access.getField().getIndex(), "of", write(access.getReferenceExpr()));
    } else if (expression instanceof RexCorrelVariable variable) {
      return Json.object("variable", variable.id.getId());
    } else if (expression instanceof RexDynamicParam parameter) {
      return Json.object("parameter", parameter.getIndex());
    }
    return Json.object("other", expression.toString());
  }

  private ObjectNode window(RexOver over) {
    RexWindow window = over.getWindow();
    return Json.object(
        "partition", write(window.partitionKeys),
        "order",
            Json.array(
                window.orderKeys,
                key ->
                    Json.object(
                        "key",
                        write(key.left),
                        "flags",
                        key.right.stream().map(SqlKind::name).sorted().toList())),
        "lower", bound(window.getLowerBound()),
        "upper", bound(window.getUpperBound()),
        "exclude", window.getExclude().name(),
        "rows", window.isRows(),
        "distinct", over.isDistinct(),
        "ignore_nulls", over.ignoreNulls());
  }

  private ObjectNode bound(RexWindowBound bound) {
    RexNode offset = bound.getOffset();
    return Json.object(
        "side", bound.isCurrentRow() ? "current" : bound.isPreceding() ? "preceding" : "following",
        "offset", offset == null ? null : write(offset));
  }

  ObjectNode write(AggregateCall call) {
    return Json.object(
        "function", FunctionFormat.write(call.getAggregation()),
        "name", call.getName(),
        "type", types.write(call.getType()),
        "constants", write(call.rexList),
        "arguments", call.getArgList(),
        "filter", call.filterArg,
        "distinct", call.isDistinct(),
        "distinct_keys", call.distinctKeys == null ? null : call.distinctKeys.asList(),
        "approximate", call.isApproximate(),
        "ignore_nulls", call.ignoreNulls(),
        "order", write(call.getCollation()));
  }

  static ArrayNode write(RelCollation order) {
    return Json.array(
        order.getFieldCollations(),
        key ->
            Json.object(
                "column",
                key.getFieldIndex(),
                "direction",
                key.direction.name(),
                "nulls",
                key.nullDirection.name()));
  }
}
