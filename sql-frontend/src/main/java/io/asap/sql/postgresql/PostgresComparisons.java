package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.function.JavaFunction;
import io.asap.function.SqlOrder;
import io.asap.sql.macro.Macro;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.SourcePositions;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.StandardConvertletTable;

/**
 * The comparisons that Calcite would change. It would simplify {@code level > 'info' AND level <
 * 'fatal'} to FALSE whatever the enum or the collation, and round a number to the {@code real}
 * beside it.
 */
public final class PostgresComparisons {
  static final JavaFunction TEXT_LESS = ofTexts("TEXT_LESS", 0);
  static final JavaFunction TEXT_AT_MOST = ofTexts("TEXT_AT_MOST", 1);

  /** A cast that changes nothing here, but makes a database order an enum by its text. */
  static final JavaFunction AS_TEXT =
      JavaFunction.strict("AS_TEXT", ReturnTypes.ARG0, texts -> texts[0]);

  private PostgresComparisons() {}

  /** Converts {@code x::text}. */
  public static RexNode castToText(SqlRexContext context, SqlCall call) {
    RexNode usual = ((Macro) call.getOperator()).convert(context, call);
    RexNode operand =
        SqlUtil.isNullLiteral(call.operand(0), false)
            ? usual
            : context.convertExpression(call.operand(0));
    return operand.getType().getSqlTypeName() == SqlTypeName.VARCHAR
            && operand instanceof RexInputRef
        ? context.getRexBuilder().makeCall(usual.getType(), AS_TEXT, List.of(operand))
        : usual;
  }

  private static JavaFunction ofTexts(String name, int limit) {
    return JavaFunction.strict(
        name, ReturnTypes.BOOLEAN, texts -> SqlOrder.compare(texts[0], texts[1]) < limit);
  }

  public static boolean isComparison(SqlCall call) {
    return call.isA(SqlKind.BINARY_COMPARISON) || call.getOperator() instanceof SqlBetweenOperator;
  }

  /** Converts a comparison. */
  public static RexNode convert(SqlRexContext context, SqlCall call) {
    RexBuilder rex = context.getRexBuilder();
    boolean orders =
        call.isA(SqlKind.ORDER_COMPARISON)
            || (call.getOperator() instanceof SqlBetweenOperator between
                && between.flag == SqlBetweenOperator.Flag.ASYMMETRIC);
    List<RelDataType> types =
        Lists.transform(
            bare(call), operand -> context.getValidator().getValidatedNodeTypeIfKnown(operand));
    if (types.stream().allMatch(type -> type != null && SqlTypeUtil.isCharacter(type))) {
      // A CHAR's blanks are dealt with in plain comparisons.
      if (orders
          && operands(context, call).stream()
              .allMatch(
                  it ->
                      it instanceof RexLiteral
                          || it.getType().getSqlTypeName() != SqlTypeName.CHAR)) {
        return ordered(rex, call, operands(context, call), TEXT_LESS, TEXT_AT_MOST);
      }
    } else if (types.stream()
            .anyMatch(type -> type != null && type.getSqlTypeName() == SqlTypeName.REAL)
        && types.stream().allMatch(type -> type != null && SqlTypeUtil.isNumeric(type))) {
      if (orders) {
        RelDataType wide = rex.getTypeFactory().createSqlType(SqlTypeName.DOUBLE);
        return ordered(
            rex,
            call,
            Lists.transform(
                operands(context, call), operand -> rex.ensureType(wide, operand, true)),
            SqlStdOperatorTable.LESS_THAN,
            SqlStdOperatorTable.LESS_THAN_OR_EQUAL);
      }
      checkRealEquality(call, operands(context, call));
    }
    return requireNonNull(StandardConvertletTable.INSTANCE.get(call)).convertCall(context, call);
  }

  /** PostgreSQL rounds the numbers of an IN list and no others, but by now both look the same. */
  static void checkRealEquality(SqlCall call, List<RexNode> operands) {
    if (operands.stream()
        .flatMap(operand -> MacroCall.valueOf(operand).stream())
        .anyMatch(number -> number.compareTo(new BigDecimal(number.floatValue())) != 0)) {
      throw SourcePositions.at(
          call.getParserPosition(),
          "a real is tested for equality with a number that no real holds; cast that to real");
    }
  }

  private static RexNode ordered(
      RexBuilder rex, SqlCall call, List<RexNode> operands, SqlOperator less, SqlOperator atMost) {
    RexNode first = operands.get(0);
    RexNode second = operands.get(1);
    return switch (call.getKind()) {
      case LESS_THAN -> rex.makeCall(less, first, second);
      case LESS_THAN_OR_EQUAL -> rex.makeCall(atMost, first, second);
      case GREATER_THAN -> rex.makeCall(less, second, first);
      case GREATER_THAN_OR_EQUAL -> rex.makeCall(atMost, second, first);
      default -> {
        RexNode within =
            rex.makeCall(
                SqlStdOperatorTable.AND,
                rex.makeCall(atMost, second, first),
                rex.makeCall(atMost, first, operands.get(2)));
        yield ((SqlBetweenOperator) call.getOperator()).isNegated()
            ? rex.makeCall(SqlStdOperatorTable.NOT, within)
            : within;
      }
    };
  }

  static List<RexNode> operands(SqlRexContext context, SqlCall call) {
    return bare(call).stream().map(context::convertExpression).toList();
  }

  /** Returns the operands without the validator's casts. A statement's own casts are macros. */
  private static List<SqlNode> bare(SqlCall call) {
    return call.getOperandList().stream()
        .<SqlNode>map(node -> node.getKind() == SqlKind.CAST ? ((SqlCall) node).operand(0) : node)
        .toList();
  }
}
