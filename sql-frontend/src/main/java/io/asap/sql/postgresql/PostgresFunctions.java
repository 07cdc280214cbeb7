package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.sql.macro.Macro;
import io.asap.sql.macro.MacroCall;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.SqlOperandTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.jspecify.annotations.Nullable;

/**
 * The functions of the dialect. One that is neither here nor in a schema is refused by name, since
 * Calcite's function of that name may mean something else.
 */
public final class PostgresFunctions {
  /**
   * Calcite's own operators of these names mean what PostgreSQL's do, or the validator sees to it.
   */
  private static final Set<String> STANDARD =
      Set.of(
          ("abs sign pi degrees radians sin cos tan asin acos atan atan2 cbrt upper lower ascii char_length character_length"
                  + " position substring trim replace coalesce nullif grouping count sum avg min max stddev stddev_pop stddev_samp variance"
                  + " var_pop var_samp every bit_and bit_or string_agg array_agg any_value percentile_cont percentile_disc"
                  + " approx_count_distinct covar_pop covar_samp regr_count regr_sxx regr_syy arg_min arg_max min_by max_by"
                  + " row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value"
                  + " tumble hop session")
              .split(" ", -1));

  /** Calcite's dialect has none of these, so they tell a statement's dialect. */
  private static final Set<String> OWN =
      Set.of(
          "now", "date_trunc", "date_bin", "date_part", "time_bucket", "to_timestamp", "to_char");

  private static final SqlOperandTypeInference OF_TIMES =
      (binding, result, operands) ->
          Arrays.fill(operands, binding.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3));

  private static final SqlOperandTypeInference OF_NUMBERS =
      (binding, result, operands) ->
          Arrays.fill(operands, binding.getTypeFactory().createSqlType(SqlTypeName.DOUBLE));

  private static final ImmutableMap<String, SqlOperator> FUNCTIONS =
      ImmutableMap.<String, SqlOperator>builder()
          .putAll(
              Maps.uniqueIndex(
                  Iterables.concat(ofTimes(), ofNumbers(), ofTexts()), SqlOperator::getName))
          .put("greatest", SqlLibraryOperators.GREATEST_PG)
          .put("least", SqlLibraryOperators.LEAST_PG)
          .put("bool_and", SqlStdOperatorTable.EVERY)
          .put("bool_or", SqlStdOperatorTable.SOME)
          .put("random", SqlStdOperatorTable.RAND)
          .put("first", SqlStdOperatorTable.ARG_MIN)
          .put("last", SqlStdOperatorTable.ARG_MAX)
          .buildOrThrow();

  private PostgresFunctions() {}

  private static List<Macro> ofTimes() {
    return List.of(
        new Macro("now", 0, 0, PostgresTimes::now),
        new Macro("transaction_timestamp", 0, 0, PostgresTimes::now),
        new Macro("statement_timestamp", 0, 0, PostgresTimes::now),
        new Macro(
            "date", 1, 1, OF_TIMES, call -> call.cast(call.time(0), call.type(SqlTypeName.DATE))),
        new Macro("date_trunc", 2, 3, OF_TIMES, PostgresTimes::truncate),
        new Macro("date_bin", 3, 3, OF_TIMES, PostgresTimes::bin),
        new Macro("time_bucket", 2, 3, OF_TIMES, PostgresTimes::bucket),
        new Macro("extract", 2, 2, OF_TIMES, PostgresTimes::extract),
        new Macro(
            "date_part",
            2,
            2,
            OF_TIMES,
            call -> call.cast(PostgresTimes.extract(call), call.type(SqlTypeName.DOUBLE))),
        new Macro("to_timestamp", 1, 1, OF_NUMBERS, PostgresTimes::fromEpoch),
        new Macro("to_char", 2, 2, OF_TIMES, PostgresTimes::format),
        new Macro("at time zone", 2, 2, OF_TIMES, call -> PostgresZones.atTimeZone(call, 0, 1)),
        new Macro("timezone", 2, 2, OF_TIMES, call -> PostgresZones.atTimeZone(call, 1, 0)));
  }

  private static List<Macro> ofNumbers() {
    return List.of(
        new Macro(
            "floor", 1, 1, OF_NUMBERS, call -> call.call(SqlStdOperatorTable.FLOOR, rounded(call))),
        new Macro(
            "ceil", 1, 1, OF_NUMBERS, call -> call.call(SqlStdOperatorTable.CEIL, rounded(call))),
        new Macro(
            "ceiling",
            1,
            1,
            OF_NUMBERS,
            call -> call.call(SqlStdOperatorTable.CEIL, rounded(call))),
        new Macro(
            "round",
            1,
            2,
            OF_NUMBERS,
            call -> toDigits(call, SqlStdOperatorTable.ROUND, PostgresScalars.ROUND_HALF_EVEN)),
        new Macro(
            "trunc",
            1,
            2,
            OF_NUMBERS,
            call ->
                toDigits(call, SqlStdOperatorTable.TRUNCATE, PostgresScalars.TRUNCATE_FRACTION)),
        new Macro("mod", 2, 2, PostgresOperators::remainder),
        new Macro(
            "sqrt",
            1,
            1,
            OF_NUMBERS,
            call -> call.call(PostgresScalars.SQUARE_ROOT, call.floating(0))),
        new Macro(
            "exp", 1, 1, OF_NUMBERS, call -> call.call(SqlStdOperatorTable.EXP, call.floating(0))),
        new Macro(
            "ln", 1, 1, OF_NUMBERS, call -> call.call(SqlStdOperatorTable.LN, call.floating(0))),
        new Macro("log", 1, 2, OF_NUMBERS, PostgresFunctions::logarithm),
        new Macro("log10", 1, 1, OF_NUMBERS, PostgresFunctions::logarithm),
        new Macro(
            "power",
            2,
            2,
            OF_NUMBERS,
            call -> call.call(SqlStdOperatorTable.POWER, call.floating(0), call.floating(1))),
        new Macro(
            "pow",
            2,
            2,
            OF_NUMBERS,
            call -> call.call(SqlStdOperatorTable.POWER, call.floating(0), call.floating(1))));
  }

  private static List<Macro> ofTexts() {
    return List.of(
        new Macro(
            "concat", 1, Integer.MAX_VALUE, InferTypes.VARCHAR_1024, PostgresFunctions::concat),
        new Macro(
            "->", 2, 2, InferTypes.VARCHAR_1024, call -> member(call, PostgresScalars.JSON_MEMBER)),
        new Macro(
            "->>",
            2,
            2,
            InferTypes.VARCHAR_1024,
            call -> member(call, PostgresScalars.JSON_MEMBER_TEXT)),
        new Macro(
            "length",
            1,
            1,
            InferTypes.VARCHAR_1024,
            call -> call.call(SqlStdOperatorTable.CHAR_LENGTH, call.text(0))),
        new Macro(
            "strpos",
            2,
            2,
            InferTypes.VARCHAR_1024,
            call -> call.call(SqlStdOperatorTable.POSITION, call.text(1), call.text(0))),
        new Macro(
            "starts_with",
            2,
            2,
            InferTypes.VARCHAR_1024,
            call -> call.call(SqlLibraryOperators.STARTS_WITH, call.text(0), call.text(1))),
        library("substr", SqlStdOperatorTable.SUBSTRING, 2, "tii"),
        library("split_part", PostgresScalars.SPLIT_PART, 3, "tti"),
        library("left", PostgresScalars.LEFT_PART, 2, "ti"),
        library("right", PostgresScalars.RIGHT_PART, 2, "ti"),
        library("lpad", SqlLibraryOperators.LPAD, 2, "tit"),
        library("rpad", SqlLibraryOperators.RPAD, 2, "tit"),
        library("repeat", SqlLibraryOperators.REPEAT, 2, "ti"),
        library("md5", SqlLibraryOperators.MD5, 1, "t"),
        library("regexp_replace", SqlLibraryOperators.REGEXP_REPLACE_PG_3, 3, "tttt"));
  }

  /** Returns a function that gives a text. Each letter of its signature is a text or an integer. */
  private static Macro library(String name, SqlOperator operator, int fewest, String signature) {
    return new Macro(
        name,
        fewest,
        signature.length(),
        InferTypes.VARCHAR_1024,
        call ->
            call.call(
                call.type(SqlTypeName.VARCHAR),
                call.size() == 4 ? SqlLibraryOperators.REGEXP_REPLACE_PG_4 : operator,
                IntStream.range(0, call.size())
                    .mapToObj(i -> signature.charAt(i) == 't' ? call.text(i) : call.integer(i))
                    .toArray(RexNode[]::new)));
  }

  /** An integer is rounded as a double. */
  private static RexNode rounded(MacroCall call) {
    return SqlTypeUtil.isDecimal(call.typeOf(0)) ? call.get(0) : call.floating(0);
  }

  private static RexNode toDigits(MacroCall call, SqlOperator ofDecimal, SqlOperator ofDouble) {
    if (call.size() == 2) {
      return call.call(
          call.type(SqlTypeName.DECIMAL),
          ofDecimal,
          PostgresCasts.toDecimal(call, 0),
          call.integer(1));
    }
    return call.call(SqlTypeUtil.isDecimal(call.typeOf(0)) ? ofDecimal : ofDouble, rounded(call));
  }

  private static RexNode logarithm(MacroCall call) {
    RexNode last = call.call(PostgresScalars.LOGARITHM, call.floating(call.size() - 1));
    return call.size() == 1
        ? last
        : call.call(
            PostgresScalars.FLOAT_DIVIDE,
            last,
            call.call(PostgresScalars.LOGARITHM, call.floating(0)));
  }

  /** Leaves out the operands that are NULL. A truth value is one letter. */
  private static RexNode concat(MacroCall call) {
    RelDataType text = call.type(SqlTypeName.VARCHAR);
    RexNode empty = call.cast(call.literal(""), text);
    return IntStream.range(0, call.size())
        .mapToObj(
            i ->
                call.is(i, SqlTypeName.BOOLEAN)
                    ? call.call(
                        text,
                        PostgresScalars.LEFT_PART,
                        PostgresCasts.toText(call, i),
                        call.literal(1))
                    : PostgresCasts.toText(call, i))
        .map(part -> call.rex().makeCall(text, SqlStdOperatorTable.COALESCE, List.of(part, empty)))
        .reduce((left, right) -> call.call(text, SqlStdOperatorTable.CONCAT, left, right))
        .orElseThrow();
  }

  private static RexNode member(MacroCall call, SqlOperator function) {
    return call.call(function, call.text(0), call.isInteger(1) ? call.integer(1) : call.text(1));
  }

  static boolean has(String name) {
    return FUNCTIONS.containsKey(name);
  }

  static boolean isStandard(String name) {
    return STANDARD.contains(name);
  }

  static boolean isCalcites(String name) {
    return SqlStdOperatorTable.instance().getOperatorList().stream()
        .anyMatch(operator -> operator.getName().equalsIgnoreCase(name));
  }

  static boolean isOwn(String name) {
    return OWN.contains(name);
  }

  static SqlCall call(
      String name, @Nullable SqlLiteral quantifier, SqlParserPos pos, List<SqlNode> operands) {
    return requireNonNull(FUNCTIONS.get(name)).createCall(quantifier, pos, operands);
  }

  /** Returns the operators that the validator must be able to look up. */
  public static SqlOperatorTable table() {
    return SqlOperatorTables.of(
        SqlLibraryOperators.GREATEST_PG,
        SqlLibraryOperators.LEAST_PG,
        SqlLibraryOperators.STRING_AGG,
        SqlLibraryOperators.ARRAY_AGG);
  }
}
