package io.asap.sql.postgresql;

import com.google.common.collect.ImmutableMap;
import io.asap.sql.macro.Macro;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.SourcePositions;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.workload.InputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** PostgreSQL's types, and its casts, which round where Calcite's cut. */
final class PostgresCasts {
  private static final Pattern SIZE = Pattern.compile(" \\( (\\d{1,4})(?: , (\\d{1,4}))? \\)");

  private static final ImmutableMap<String, String> INTERNAL_NAMES =
      ImmutableMap.<String, String>builder()
          .put("smallint", "int2")
          .put("int", "int4")
          .put("integer", "int4")
          .put("bigint", "int8")
          .put("real", "float4")
          .put("float", "float8")
          .put("double precision", "float8")
          .put("decimal", "numeric")
          .put("boolean", "bool")
          .put("character varying", "varchar")
          .put("timestamp without time zone", "timestamp")
          .put("timestamp with time zone", "timestamptz")
          .buildOrThrow();

  /** JSON is held as text. */
  private static final ImmutableMap<String, SqlTypeName> TYPES =
      ImmutableMap.<String, SqlTypeName>builder()
          .put("int2", SqlTypeName.SMALLINT)
          .put("int4", SqlTypeName.INTEGER)
          .put("int8", SqlTypeName.BIGINT)
          .put("float4", SqlTypeName.REAL)
          .put("float8", SqlTypeName.DOUBLE)
          .put("numeric", SqlTypeName.DECIMAL)
          .put("bool", SqlTypeName.BOOLEAN)
          .put("text", SqlTypeName.VARCHAR)
          .put("varchar", SqlTypeName.VARCHAR)
          .put("json", SqlTypeName.VARCHAR)
          .put("jsonb", SqlTypeName.VARCHAR)
          .put("date", SqlTypeName.DATE)
          .put("timestamp", SqlTypeName.TIMESTAMP)
          .put("timestamptz", SqlTypeName.TIMESTAMP)
          .put("interval", SqlTypeName.VARCHAR)
          .buildOrThrow();

  private PostgresCasts() {}

  /** Returns the name that PostgreSQL's catalog has for a type, whatever its size. */
  static String internalName(String type) {
    String name = SIZE.matcher(type).replaceAll("");
    return INTERNAL_NAMES.getOrDefault(name, name);
  }

  /** Returns the cast of a value to a type, whose words are separated by blanks. */
  static SqlNode call(SqlNode value, String type, SqlParserPos pos) {
    String name = internalName(type);
    SqlTypeName target = TYPES.get(name);
    Matcher size = SIZE.matcher(type);
    boolean isSized = size.find();
    if (target == null
        || (isSized
            && !name.equals("numeric")
            && !name.equals("varchar")
            && !(target == SqlTypeName.TIMESTAMP && Integer.parseInt(size.group(1)) >= 3))) {
      throw SourcePositions.at(
          pos, "a cast to %s is not supported".formatted(type.replaceAll(" ?(\\W) ?", "$1")));
    }
    int precision = isSized ? Integer.parseInt(size.group(1)) : RelDataType.PRECISION_NOT_SPECIFIED;
    int scale = isSized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
    return new Macro(
            "::" + type,
            1,
            1,
            (binding, result, operands) ->
                operands[0] =
                    new MacroCall(name, new RexBuilder(binding.getTypeFactory()), List.of())
                        .type(target),
            call -> cast(call, name, target, precision, scale))
        .createCall(pos, value);
  }

  private static RexNode cast(
      MacroCall call, String name, SqlTypeName target, int precision, int scale) {
    boolean fromText = SqlTypeUtil.isCharacter(call.typeOf(0));
    if (name.equals("interval")) {
      return fromText && !call.isUntyped(0)
          ? call.call(PostgresScalars.TEXT_TO_INTERVAL, call.get(0))
          : call.interval(0);
    }
    return switch (target) {
      case VARCHAR ->
          call.cast(toText(call, 0), call.rex().getTypeFactory().createSqlType(target, precision));
      case BOOLEAN ->
          fromText
              ? call.call(PostgresScalars.TEXT_TO_BOOLEAN, call.get(0))
              : call.is(0, target)
                  ? call.get(0)
                  : call.call(SqlStdOperatorTable.NOT_EQUALS, call.integer(0), call.literal(0));
      case DATE -> call.cast(toTime(call, false), call.type(target));
      case TIMESTAMP ->
          name.equals("timestamptz")
              ? PostgresZones.zoned(call, toTime(call, true))
              : PostgresZones.unzoned(call, toTime(call, false));
      case DECIMAL -> toNumeric(call, precision, scale);
      case REAL, DOUBLE -> call.cast(fromText ? call.get(0) : call.number(0), call.type(target));
      default -> call.cast(fromText ? call.get(0) : toWhole(call), call.type(target));
    };
  }

  private static RexNode toTime(MacroCall call, boolean isZoned) {
    if (!SqlTypeUtil.isCharacter(call.typeOf(0)) || (!isZoned && call.isUntyped(0))) {
      return call.time(0);
    }
    return isZoned
        ? TimeArithmetic.fromText(call, call.type(SqlTypeName.TIMESTAMP))
        : call.call(PostgresScalars.TEXT_TO_TIMESTAMP, call.get(0));
  }

  private static RexNode toWhole(MacroCall call) {
    if (call.is(0, SqlTypeName.BOOLEAN)) {
      RexNode none = call.rex().makeNullLiteral(call.type(SqlTypeName.INTEGER));
      return call.call(
          SqlStdOperatorTable.CASE,
          call.get(0),
          call.literal(1),
          call.call(SqlStdOperatorTable.NOT, call.get(0)),
          call.literal(0),
          none);
    } else if (call.isFloating(0)) {
      return call.call(PostgresScalars.ROUND_HALF_EVEN, call.floating(0));
    }
    return SqlTypeUtil.isDecimal(call.typeOf(0)) && call.typeOf(0).getScale() > 0
        ? call.call(SqlStdOperatorTable.ROUND, call.get(0))
        : call.number(0);
  }

  /** Returns an operand as a decimal. A double gives its first 15 digits. */
  static RexNode toDecimal(MacroCall call, int position) {
    if (call.isFloating(position) || SqlTypeUtil.isCharacter(call.typeOf(position))) {
      return call.call(
          call.type(SqlTypeName.DECIMAL), PostgresScalars.TO_NUMERIC, call.get(position));
    }
    RexNode number = call.number(position);
    return call.cast(number, call.rex().getTypeFactory().decimalOf(number.getType()));
  }

  private static RexNode toNumeric(MacroCall call, int precision, int scale) {
    RexNode number = toDecimal(call, 0);
    if (precision == RelDataType.PRECISION_NOT_SPECIFIED) {
      return number;
    } else if (precision < 1 || scale > precision) {
      throw new InputException("a numeric needs at least one digit, and no fewer than its scale");
    }
    return call.cast(
        call.call(SqlStdOperatorTable.ROUND, number, call.literal(scale)),
        call.rex().getTypeFactory().createSqlType(SqlTypeName.DECIMAL, precision, scale));
  }

  /** Returns an operand as PostgreSQL prints it. */
  static RexNode toText(MacroCall call, int position) {
    RexNode value = call.get(position);
    if (call.isInterval(position) || !SqlTypeUtil.isAtomic(value.getType())) {
      throw new InputException("a cast of %s to text is not supported".formatted(value.getType()));
    } else if (call.is(position, SqlTypeName.TIMESTAMP)) {
      return call.call(PostgresScalars.TIMESTAMP_TO_TEXT, value);
    }
    return call.isFloating(position)
            || call.is(position, SqlTypeName.BOOLEAN)
            || SqlTypeUtil.isDecimal(value.getType())
        ? call.call(PostgresScalars.TO_TEXT, value)
        : call.cast(value, call.type(SqlTypeName.VARCHAR));
  }
}
