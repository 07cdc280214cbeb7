package io.asap.export.sql;

import com.google.common.collect.Sets;
import io.asap.function.TimeBuckets;
import io.asap.sql.postgresql.SqlTemplate;
import io.asap.workload.InputException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Where DuckDB needs other SQL than PostgreSQL. A statement is read as PostgreSQL reads it, so one
 * that DuckDB may read otherwise is refused.
 */
final class DuckDbSpelling {
  private static final Pattern READ_OTHERWISE =
      Pattern.compile("(?i)\\b(?:numeric|decimal|float|real|desc\\s+nulls\\s+first)\\b|\\\\|~");

  private static final Set<SqlKind> SAME_KINDS =
      Sets.union(
          SqlKind.BINARY_COMPARISON,
          EnumSet.of(
              SqlKind.AND,
              SqlKind.OR,
              SqlKind.NOT,
              SqlKind.SEARCH,
              SqlKind.CASE,
              SqlKind.COALESCE,
              SqlKind.IS_NULL,
              SqlKind.IS_NOT_NULL,
              SqlKind.IS_TRUE,
              SqlKind.IS_NOT_TRUE,
              SqlKind.IS_FALSE,
              SqlKind.IS_NOT_FALSE,
              SqlKind.PLUS,
              SqlKind.MINUS,
              SqlKind.TIMES,
              SqlKind.MINUS_PREFIX,
              SqlKind.MOD,
              SqlKind.FLOOR,
              SqlKind.CEIL,
              SqlKind.LIKE,
              SqlKind.EXTRACT,
              SqlKind.CHAR_LENGTH));

  private static final Set<SqlOperator> SAME =
      Set.of(
          SqlStdOperatorTable.CONCAT,
          SqlStdOperatorTable.UPPER,
          SqlStdOperatorTable.LOWER,
          SqlStdOperatorTable.ABS,
          SqlStdOperatorTable.SIGN,
          SqlStdOperatorTable.LN,
          SqlStdOperatorTable.EXP,
          SqlStdOperatorTable.POWER,
          SqlStdOperatorTable.CURRENT_DATE,
          TimeBuckets.TO_ZONE,
          TimeBuckets.FROM_ZONE);

  private static final Set<String> SAME_FIELDS =
      Set.of("minute", "hour", "day", "dow", "isodow", "doy", "week", "month", "quarter", "year");

  /** What a statement has where its algebra has one of the dialect's own functions. */
  private static final Map<String, String> AS_WRITTEN =
      Map.of(
          "TIME_FIELD", "extract",
          "TIME_BETWEEN", "- between times",
          "FLOAT_DIVIDE", "/ by a double",
          "ROUND_HALF_EVEN", "rounding a double",
          "TO_NUMERIC", "rounding a double",
          "TO_TEXT", "a cast to text",
          "TIMESTAMP_TO_TEXT", "a cast to text");

  private DuckDbSpelling() {}

  /** Refuses a statement for a word whose meaning its algebra no longer shows. */
  static void check(String statement) {
    Matcher word = READ_OTHERWISE.matcher(statement);
    if (word.find()) {
      throw differs(word.group());
    }
  }

  /** Returns the SQL of a call, or nothing if PostgreSQL's will do. */
  static Optional<String> of(RexCall call) {
    RelDataType type = call.getType();
    String name = call.op.getName();
    if (call.isA(SqlKind.BINARY_ARITHMETIC)
        && call.operands.stream().anyMatch(DuckDbSpelling::widensReal)) {
      throw differs("arithmetic on a FLOAT");
    } else if (name.equals("TIME_FIELD")
        && call.operands.get(0) instanceof RexLiteral field
        && SAME_FIELDS.contains(field.getValueAs(String.class))) {
      return Optional.of("date_part(#0, #1)");
    } else if (call.isA(SqlKind.DIVIDE)) {
      if (SqlTypeUtil.isIntType(type)) {
        throw differs("/ between integers");
      }
      return Optional.of("#0 / #1");
    } else if (call.isA(SqlKind.CAST)) {
      RelDataType from = call.operands.get(0).getType();
      if (SqlTypeUtil.isIntType(type)
          && !SqlTypeUtil.isIntType(from)
          && !call.operands.get(0).isA(SqlKind.FLOOR)) {
        throw differs("a cast to an integer");
      }
      return Optional.of("#0").filter(any -> SqlTypeUtil.isDecimal(type));
    } else if (call.op.equals(SqlStdOperatorTable.ROUND)) {
      return Optional.of(call.operands.size() == 1 ? "round(#0)" : "round(#0, #1)");
    } else if (call.op.equals(TimeBuckets.EPOCH_SECONDS)) {
      return Optional.of("epoch(#0)");
    } else if (call.op.equals(TimeBuckets.MONTH_START)) {
      return Optional.of("time_bucket(to_months(#1), #0::timestamp)");
    } else if (!call.isA(SAME_KINDS)
        && !SAME.contains(call.op)
        && !(call.op instanceof SqlTemplate)) {
      throw differs(AS_WRITTEN.getOrDefault(name, name.toLowerCase(Locale.ROOT)));
    }
    return Optional.empty();
  }

  /** DuckDB computes with a four-byte number in four bytes. */
  private static boolean widensReal(RexNode operand) {
    return operand.isA(SqlKind.CAST)
        && ((RexCall) operand).operands.get(0).getType().getSqlTypeName() == SqlTypeName.FLOAT;
  }

  private static InputException differs(String what) {
    return new InputException("DuckDB and PostgreSQL may differ on '%s'".formatted(what));
  }
}
