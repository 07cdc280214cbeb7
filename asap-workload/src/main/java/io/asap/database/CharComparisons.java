package io.asap.database;

import com.google.common.base.Strings;
import io.asap.normalize.Rewrites;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Compares a CHAR with a constant as a database does: without the trailing blanks of either. */
final class CharComparisons extends RexShuttle {
  private final RexBuilder rex;
  private final boolean parameters;

  private CharComparisons(RexBuilder rex, boolean parameters) {
    this.rex = rex;
    this.parameters = parameters;
  }

  static RelNode rewrite(RelNode query) {
    return new CharComparisons(query.getCluster().getRexBuilder(), true).in(query);
  }

  /** Leaves parameters alone: a database compares them rightly, and can then use an index. */
  static RelNode rewriteLiterals(RelNode query) {
    return new CharComparisons(query.getCluster().getRexBuilder(), false).in(query);
  }

  private RelNode in(RelNode query) {
    return Rewrites.bottomUp(query, node -> node.accept(this));
  }

  @Override
  public RexNode visitSubQuery(RexSubQuery subquery) {
    RelNode rel = in(subquery.rel);
    return super.visitSubQuery(rel.equals(subquery.rel) ? subquery : subquery.clone(rel));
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
    if (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) {
      return call.equals(original) ? original : RexUtil.flatten(rex, call);
    }
    if (call.isA(SqlKind.SEARCH) && isChar(call.operands.get(0))) {
      RexNode expanded = RexUtil.expandSearch(rex, null, call);
      RexNode rewritten = expanded.accept(this);
      return rewritten.equals(expanded) ? call : rex.ensureType(call.getType(), rewritten, false);
    }
    return call.isA(SqlKind.BINARY_COMPARISON)
            && call.operands.stream().anyMatch(CharComparisons::isChar)
            && call.operands.stream().anyMatch(this::mayEndInBlank)
        ? call.clone(call.getType(), call.operands.stream().map(this::unpadded).toList())
        : call;
  }

  /** Calcite would pad a constant again when it folds a call of the type CHAR. */
  private RexNode unpadded(RexNode side) {
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType varying =
        types.createTypeWithNullability(
            types.createSqlType(SqlTypeName.VARCHAR), side.getType().isNullable());
    RexCall trimmed = (RexCall) trimmed(rex, side);
    return trimmed.clone(varying, trimmed.operands);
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

  private boolean mayEndInBlank(RexNode node) {
    RexNode constant = RexUtil.removeCast(node);
    return SqlTypeUtil.isCharacter(constant.getType())
        && ((parameters && constant instanceof RexDynamicParam)
            || (constant instanceof RexLiteral literal
                && Strings.nullToEmpty(literal.getValueAs(String.class)).endsWith(" ")));
  }
}
