package io.asap.database;

import com.google.common.base.Strings;
import io.asap.sql.SqlRewrites;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Compares a CHAR with a constant as a database does: without the trailing blanks of either. */
final class CharComparisons extends RexShuttle {
  private final RexBuilder rex;

  private CharComparisons(RexBuilder rex) {
    this.rex = rex;
  }

  static RelNode rewrite(RelNode query) {
    RexShuttle comparisons = new CharComparisons(query.getCluster().getRexBuilder());
    return SqlRewrites.bottomUp(query, node -> node.accept(comparisons));
  }

  static RexNode trimmed(RexBuilder rex, RexNode text) {
    return rex.makeCall(
        text.getType(),
        SqlStdOperatorTable.TRIM,
        List.of(rex.makeFlag(SqlTrimFunction.Flag.TRAILING), rex.makeLiteral(" "), text));
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    if (call.isA(SqlKind.SEARCH) && isChar(call.operands.get(0))) {
      RexNode expanded = RexUtil.expandSearch(rex, null, call);
      RexNode rewritten = expanded.accept(this);
      return rewritten.equals(expanded) ? call : rex.ensureType(call.getType(), rewritten, false);
    }
    return call.isA(SqlKind.BINARY_COMPARISON)
            && call.operands.stream().anyMatch(CharComparisons::isChar)
            && call.operands.stream().anyMatch(CharComparisons::mayEndInBlank)
        ? call.clone(
            call.getType(), call.operands.stream().map(side -> trimmed(rex, side)).toList())
        : call;
  }

  /** Looks through the casts to a bounded VARCHAR with which Calcite evens out lengths. */
  private static boolean isChar(RexNode node) {
    RelDataType type = node.getType();
    if (node instanceof RexLiteral
        || node instanceof RexDynamicParam
        || !SqlTypeUtil.isCharacter(type)
        || type.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED) {
      return false;
    }
    return type.getSqlTypeName() == SqlTypeName.CHAR
        || (node instanceof RexCall call
            && (call.isA(SqlKind.CAST) || call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE))
            && call.operands.stream().anyMatch(CharComparisons::isChar));
  }

  private static boolean mayEndInBlank(RexNode node) {
    RexNode constant = RexUtil.removeCast(node);
    return SqlTypeUtil.isCharacter(constant.getType())
        && (constant instanceof RexDynamicParam
            || (constant instanceof RexLiteral literal
                && Strings.nullToEmpty(literal.getValueAs(String.class)).endsWith(" ")));
  }
}
