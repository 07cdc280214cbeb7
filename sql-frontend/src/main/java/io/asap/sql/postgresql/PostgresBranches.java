package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Gives a quoted literal in {@code CASE} or {@code coalesce} the type of the other branches.
 * Calcite would make texts of those.
 */
public final class PostgresBranches {
  private PostgresBranches() {}

  /** Casts the quoted literals among the results, in place. */
  public static void coerce(
      SqlCase choice, Function<SqlNode, RelDataType> typeOf, RelDataTypeFactory types) {
    SqlNodeList results = choice.getThenOperands();
    SqlNode otherwise = requireNonNull(choice.getElseOperand());
    List<SqlNode> typed = new ArrayList<>(results);
    typed.add(otherwise);
    if (!typed.removeIf(SqlCharStringLiteral.class::isInstance)) {
      return;
    }
    typed.removeIf(node -> SqlUtil.isNullLiteral(node, false) || node instanceof SqlDynamicParam);
    RelDataType type =
        typed.isEmpty() ? null : types.leastRestrictive(typed.stream().map(typeOf).toList());
    if (type != null) {
      UnaryOperator<SqlNode> cast =
          node -> node instanceof SqlCharStringLiteral ? cast(node, type) : node;
      for (int i = 0; i < results.size(); i++) {
        results.set(i, cast.apply(results.get(i)));
      }
      choice.setOperand(choice.operandCount() - 1, cast.apply(otherwise));
    }
  }

  private static SqlNode cast(SqlNode literal, RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case SMALLINT, INTEGER, BIGINT, REAL, FLOAT, DOUBLE, DECIMAL, BOOLEAN, DATE ->
          PostgresCasts.call(
              literal,
              type.getSqlTypeName().name().toLowerCase(Locale.ROOT).replace("double", "float8"),
              literal.getParserPosition());
      // Whether an offset counts is settled once the other branches' zones are known.
      case TIMESTAMP ->
          SqlStdOperatorTable.CAST.createCall(
              literal.getParserPosition(), literal, SqlTypeUtil.convertTypeToSpec(type));
      default -> literal;
    };
  }
}
