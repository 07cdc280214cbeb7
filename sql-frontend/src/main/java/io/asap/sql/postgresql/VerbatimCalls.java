package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import io.asap.sql.macro.Macro;
import io.asap.sql.macro.SourcePositions;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * Keeps as written the calls whose meaning only the database knows, in a statement that goes back
 * to it. Calcite would simplify them by its own rules:
 *
 * <ul>
 *   <li>{@code level > 'info' AND level < 'fatal'} to FALSE, whatever the enum or the collation;
 *   <li>{@code level::text} to {@code level}, since an enum and JSON are texts to it;
 *   <li>{@code load > 0.3} to a comparison of two reals, where PostgreSQL compares doubles.
 * </ul>
 */
public record VerbatimCalls(SqlRexConvertletTable others) implements SqlRexConvertletTable {
  /** DuckDB's driver gives its four-byte numbers as FLOAT. */
  private static final Set<SqlTypeName> REALS = Set.of(SqlTypeName.REAL, SqlTypeName.FLOAT);

  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    String name = call.getOperator().getName();
    if (PostgresComparisons.isComparison(call)) {
      return this::comparison;
    } else if (call.getOperator() instanceof Macro
        && name.matches("::timestamp.*\\( [345] \\).*")) {
      throw SourcePositions.at(
          call.getParserPosition(), "a cast that rounds a time is not supported");
    } else if (call.getOperator() instanceof Macro
        && name.matches("->>?|::(text|varchar|jsonb?)")) {
      return this::ofText;
    }
    return others.get(call);
  }

  private RexNode comparison(SqlRexContext context, SqlCall call) {
    RexNode usual = usual(context, call);
    List<RexNode> operands = PostgresComparisons.operands(context, call);
    List<RelDataType> types = operands.stream().map(RexNode::getType).toList();
    boolean orders = call.isA(SqlKind.ORDER_COMPARISON) || call.getKind() == SqlKind.BETWEEN;
    boolean ordersTexts = orders && types.stream().allMatch(SqlTypeUtil::isCharacter);
    boolean roundsToReal =
        types.stream().anyMatch(type -> REALS.contains(type.getSqlTypeName()))
            && types.stream().anyMatch(SqlTypeUtil::isExactNumeric);
    if (!ordersTexts && !roundsToReal) {
      return usual;
    } else if (roundsToReal && !orders) {
      PostgresComparisons.checkRealEquality(call, operands);
    }
    String test = "#0 " + call.getOperator().getName().replace(" ASYMMETRIC", "") + " #1";
    return verbatim(context, usual, operands.size() == 3 ? test + " AND #2" : test, operands);
  }

  private RexNode ofText(SqlRexContext context, SqlCall call) {
    RexNode usual = usual(context, call);
    List<RexNode> operands = PostgresComparisons.operands(context, call);
    String name = call.getOperator().getName();
    if (operands.size() == 2) {
      return verbatim(context, usual, "#0 " + name + " #1", operands);
    }
    boolean isPlain =
        !SqlTypeUtil.isCharacter(operands.get(0).getType())
            || (operands.get(0) instanceof RexLiteral && !name.startsWith("::json"));
    return isPlain ? usual : verbatim(context, usual, "#0" + name, operands);
  }

  private RexNode usual(SqlRexContext context, SqlCall call) {
    return requireNonNull(others.get(call)).convertCall(context, call);
  }

  private static RexNode verbatim(
      SqlRexContext context, RexNode usual, String text, List<RexNode> operands) {
    return context.getRexBuilder().makeCall(usual.getType(), new SqlTemplate(text), operands);
  }
}
