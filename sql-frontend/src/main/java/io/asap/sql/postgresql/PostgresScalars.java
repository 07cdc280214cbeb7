package io.asap.sql.postgresql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import io.asap.function.EvaluationException;
import io.asap.function.JavaFunction;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.TimeText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.jspecify.annotations.Nullable;

/** The scalar functions of PostgreSQL that Calcite lacks, or gives another meaning. */
public final class PostgresScalars {
  private static final SqlReturnTypeInference TIMESTAMP =
      binding -> binding.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3);
  private static final SqlReturnTypeInference INTERVAL =
      binding -> IntervalText.millisType(binding.getTypeFactory());

  /** The digits of a double that a cast to numeric keeps. */
  private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

  private static final DateTimeFormatter TIME_FORMAT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 3, true)
          .toFormatter(Locale.ROOT);

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  public static final JavaFunction FLOAT_DIVIDE =
      new JavaFunction(
          "FLOAT_DIVIDE",
          SqlKind.DIVIDE,
          ReturnTypes.DOUBLE_NULLABLE,
          literals ->
              new JavaFunction.OfDoubles(
                  (a, b) -> check(b != 0 || Double.isNaN(a), a / b, "division by zero")));

  public static final JavaFunction ROUND_HALF_EVEN = ofDouble("ROUND_HALF_EVEN", Math::rint);

  public static final JavaFunction SQUARE_ROOT =
      ofDouble(
          "SQUARE_ROOT",
          x -> check(!(x < 0), Math.sqrt(x), "a negative number has no square root"));

  public static final JavaFunction TRUNCATE_FRACTION =
      ofDouble("TRUNCATE_FRACTION", x -> x < 0 ? Math.ceil(x) : Math.floor(x));

  /** Has the base 10. */
  public static final JavaFunction LOGARITHM =
      ofDouble(
          "LOGARITHM",
          x -> check(!(x <= 0), Math.log10(x), "only a positive number has a logarithm"));

  /** Gives the first characters of a text or, for a negative count, all but the last. */
  public static final JavaFunction LEFT_PART =
      JavaFunction.strict(
          "LEFT_PART",
          ReturnTypes.VARCHAR,
          arguments -> end((String) arguments[0], (Integer) arguments[1], true));

  public static final JavaFunction RIGHT_PART =
      JavaFunction.strict(
          "RIGHT_PART",
          ReturnTypes.VARCHAR,
          arguments -> end((String) arguments[0], (Integer) arguments[1], false));

  /** Gives one of the parts between delimiters, counted from 1 or from the end. */
  public static final JavaFunction SPLIT_PART =
      JavaFunction.strict(
          "DELIMITED_PART",
          ReturnTypes.VARCHAR,
          arguments -> part((String) arguments[0], (String) arguments[1], (Integer) arguments[2]));

  /** Takes a double or a text. */
  public static final JavaFunction TO_NUMERIC =
      JavaFunction.strict(
          "TO_NUMERIC",
          ReturnTypes.explicit(SqlTypeName.DECIMAL),
          arguments -> numeric(arguments[0]));

  /** Takes a double, a decimal or a truth value. */
  public static final JavaFunction TO_TEXT =
      JavaFunction.strict("TO_TEXT", ReturnTypes.VARCHAR, arguments -> text(arguments[0]));

  public static final JavaFunction TIMESTAMP_TO_TEXT =
      JavaFunction.strict(
          "TIMESTAMP_TO_TEXT",
          ReturnTypes.VARCHAR,
          arguments -> TIME_FORMAT.format(local((Long) arguments[0])));

  /** Ignores an offset, as a timestamp without a zone does. */
  public static final JavaFunction TEXT_TO_TIMESTAMP =
      JavaFunction.strict(
          "TEXT_TO_TIMESTAMP",
          TIMESTAMP,
          arguments -> TimeText.parse((String) arguments[0]).shown());

  public static final JavaFunction TEXT_TO_INTERVAL =
      JavaFunction.strict(
          "TEXT_TO_INTERVAL", INTERVAL, arguments -> interval((String) arguments[0]));

  public static final JavaFunction TEXT_TO_BOOLEAN =
      JavaFunction.strict(
          "TEXT_TO_BOOLEAN", ReturnTypes.BOOLEAN, arguments -> truth((String) arguments[0]));

  /** Gives the interval from its second time to its first. */
  public static final JavaFunction TIME_BETWEEN =
      JavaFunction.strict(
          "TIME_BETWEEN", INTERVAL, arguments -> (Long) arguments[0] - (Long) arguments[1]);

  /** Gives the time of some seconds since 1970. */
  public static final JavaFunction FROM_EPOCH =
      JavaFunction.strict("FROM_EPOCH", TIMESTAMP, arguments -> fromEpoch((Double) arguments[0]));

  /** Takes the name of a whole field, such as {@code isodow}, and a time. */
  public static final JavaFunction TIME_FIELD =
      JavaFunction.strict(
          "TIME_FIELD",
          ReturnTypes.BIGINT,
          arguments -> field((String) arguments[0], local((Long) arguments[1])));

  /** Gives the milliseconds of an interval of days or less, or of a time since 1970. */
  public static final JavaFunction MILLISECONDS =
      JavaFunction.strict("MILLISECONDS", ReturnTypes.BIGINT, arguments -> arguments[0]);

  /** Takes a JSON text and a key or an index, and gives that member as JSON. */
  public static final JavaFunction JSON_MEMBER = json("JSON_MEMBER", JsonNode::toString);

  public static final JavaFunction JSON_MEMBER_TEXT =
      json(
          "JSON_MEMBER_TEXT",
          member ->
              member.isNull() ? null : member.isTextual() ? member.asText() : member.toString());

  private PostgresScalars() {}

  private static JavaFunction ofDouble(String name, DoubleUnaryOperator operator) {
    return new JavaFunction(
        name, ReturnTypes.DOUBLE_NULLABLE, literals -> new JavaFunction.OfDouble(operator));
  }

  private static double check(boolean isDefined, double result, String fault) {
    if (!isDefined) {
      throw new EvaluationException(fault);
    }
    return result;
  }

  private static String end(String text, int count, boolean isLeft) {
    int[] characters = text.codePoints().toArray();
    int length =
        count < 0 ? Math.max(0, characters.length + count) : Math.min(count, characters.length);
    return new String(characters, isLeft ? 0 : characters.length - length, length);
  }

  private static String part(String text, String delimiter, int position) {
    if (position == 0) {
      throw new EvaluationException("the parts of a text are counted from 1");
    }
    List<String> parts =
        delimiter.isEmpty() ? List.of(text) : Splitter.on(delimiter).splitToList(text);
    int index = position < 0 ? parts.size() + position : position - 1;
    return index >= 0 && index < parts.size() ? parts.get(index) : "";
  }

  private static BigDecimal numeric(Object value) {
    try {
      BigDecimal number =
          value instanceof Number floating
              ? new BigDecimal(
                      floating.doubleValue(),
                      value instanceof Float ? new MathContext(6) : DOUBLE_DIGITS)
                  .stripTrailingZeros()
              : new BigDecimal(value.toString().strip());
      if (Math.abs(number.scale()) > 1000) {
        throw new NumberFormatException("too many digits");
      }
      return number.setScale(Math.max(0, number.scale()), RoundingMode.UNNECESSARY);
    } catch (NumberFormatException e) {
      throw new EvaluationException(
          "'%s' is not a finite number, so it cannot be a numeric".formatted(value), e);
    }
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (!(value instanceof Number number) || !Double.isFinite(number.doubleValue())) {
      return value.toString();
    } else if (number.doubleValue() == 0) {
      return value.toString().replace(".0", "");
    }
    BigDecimal shortest =
        new BigDecimal(
                value instanceof Float real
                    ? NumberOutput.toString(real, true)
                    : NumberOutput.toString((Double) value, true))
            .stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    return exponent >= -4 && exponent < (value instanceof Float ? 6 : 15)
        ? shortest.toPlainString()
        : String.format(
            Locale.ROOT,
            "%se%+03d",
            shortest.scaleByPowerOfTen(-exponent).toPlainString(),
            exponent);
  }

  private static long interval(String text) {
    IntervalText interval = IntervalText.parse(text);
    if (interval.months() != 0) {
      throw new EvaluationException(
          "months, as in '%s', are supported only in a literal interval".formatted(text));
    }
    return interval.millis();
  }

  private static boolean truth(String text) {
    String word = text.strip().toLowerCase(Locale.ROOT);
    boolean isTrue = word.matches("t|tr|tru|true|y|ye|yes|on|1");
    if (!isTrue && !word.matches("f|fa|fal|fals|false|n|no|of|off|0")) {
      throw new EvaluationException("'%s' is not a boolean; write true or false".formatted(text));
    }
    return isTrue;
  }

  /** PostgreSQL rounds to a microsecond. */
  static long fromEpoch(double seconds) {
    return Math.floorDiv(
        Math.round(check(Math.abs(seconds) < 1e12, seconds, "the timestamp is out of range") * 1e6),
        1000);
  }

  private static long field(String name, LocalDateTime time) {
    return switch (name) {
      case "minute" -> time.getMinute();
      case "hour" -> time.getHour();
      case "day" -> time.getDayOfMonth();
      case "dow" -> time.getDayOfWeek().getValue() % 7;
      case "isodow" -> time.getDayOfWeek().getValue();
      case "doy" -> time.getDayOfYear();
      case "week" -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
      case "month" -> time.getMonthValue();
      case "quarter" -> time.get(IsoFields.QUARTER_OF_YEAR);
      case "year" -> time.getYear();
      case "isoyear" -> time.get(IsoFields.WEEK_BASED_YEAR);
      default -> throw new IllegalArgumentException(name + " is no field");
    };
  }

  private static LocalDateTime local(long millis) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  private static JavaFunction json(String name, Function<JsonNode, @Nullable String> text) {
    return JavaFunction.strict(
        name,
        ReturnTypes.VARCHAR.andThen(SqlTypeTransforms.FORCE_NULLABLE),
        arguments -> {
          try {
            JsonNode json = JSON.readTree((String) arguments[0]);
            JsonNode member =
                arguments[1] instanceof Integer index
                    ? json.get(index < 0 ? json.size() + index : index)
                    : json.get((String) arguments[1]);
            return member == null ? null : text.apply(member);
          } catch (JsonProcessingException e) {
            throw new EvaluationException("a text is not JSON: " + e.getOriginalMessage(), e);
          }
        });
  }
}
