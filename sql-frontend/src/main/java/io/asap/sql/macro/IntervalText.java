package io.asap.sql.macro;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.asap.function.EvaluationException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * An interval as PostgreSQL writes it: {@code 1 hour}, {@code 1d 12h ago}, {@code 01:30}, {@code
 * PT5M}.
 */
public record IntervalText(long months, long millis) {
  private static final long DAY = 86_400_000;
  private static final int DIGITS = 9;

  private static final SqlIntervalQualifier MILLIS =
      new SqlIntervalQualifier(TimeUnit.DAY, DIGITS, TimeUnit.SECOND, 3, SqlParserPos.ZERO);
  private static final SqlIntervalQualifier MONTHS =
      new SqlIntervalQualifier(
          TimeUnit.MONTH, DIGITS, null, RelDataType.PRECISION_NOT_SPECIFIED, SqlParserPos.ZERO);

  private static final Pattern PART =
      Pattern.compile(
          "\\G[\\s,]*([-+]?)\\s*(?:(\\d+):(\\d\\d?)(?::(\\d\\d?(?:\\.\\d*)?))?|(\\d+\\.?\\d*|\\.\\d+)\\s*([a-z]+|$))");

  private static final ImmutableMap<String, IntervalText> UNITS =
      ImmutableMap.of(
          "ms|msecs?|milliseconds?", new IntervalText(0, 1),
          "|s|secs?|seconds?", new IntervalText(0, 1000),
          "m|mins?|minutes?", new IntervalText(0, 60_000),
          "h|hrs?|hours?", new IntervalText(0, 3_600_000),
          "d|days?", new IntervalText(0, DAY),
          "w|weeks?", new IntervalText(0, 7 * DAY),
          "mons?|months?", new IntervalText(1, 0),
          "y|yrs?|years?", new IntervalText(12, 0),
          "decades?", new IntervalText(120, 0));

  /** Returns one of a unit, given by any of its names. */
  public static Optional<IntervalText> unit(String name) {
    return UNITS.entrySet().stream()
        .filter(unit -> name.toLowerCase(Locale.ROOT).matches(unit.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  public static IntervalText parse(String text) {
    String plain = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^@", "");
    if (plain.startsWith("p")) {
      // In ISO 8601, M is a month before the T and a minute after it.
      plain = plain.substring(1).replaceFirst("^([^t]*\\d)m", "$1mon").replace('t', ' ').strip();
    }
    int sign = plain.endsWith(" ago") ? -1 : 1;
    plain = plain.replaceFirst("\\s+ago$", "");
    BigDecimal months = BigDecimal.ZERO;
    BigDecimal millis = BigDecimal.ZERO;
    int end = 0;
    for (Matcher part = PART.matcher(plain); part.find(); end = part.end()) {
      IntervalText unit = unit(Strings.nullToEmpty(part.group(6))).orElseThrow(() -> invalid(text));
      BigDecimal count =
          part.group(2) == null
              ? new BigDecimal(part.group(5))
              : new BigDecimal(part.group(2))
                  .multiply(BigDecimal.valueOf(3600))
                  .add(BigDecimal.valueOf(60 * Long.parseLong(part.group(3))))
                  .add(new BigDecimal(Objects.requireNonNullElse(part.group(4), "0")));
      count = part.group(1).equals("-") ? count.negate() : count;
      months = months.add(count.multiply(BigDecimal.valueOf(unit.months)));
      millis = millis.add(count.multiply(BigDecimal.valueOf(unit.millis)));
    }
    if (end == 0
        || end < plain.length()
        || millis.abs().doubleValue() > 1e8 * DAY
        || months.abs().doubleValue() > 1e6) {
      throw invalid(text);
    } else if (months.stripTrailingZeros().scale() > 0) {
      throw new EvaluationException(
          "a fraction of a month, as in '%s', is not supported; write days".formatted(text));
    }
    return new IntervalText(sign * months.longValue(), sign * millis.longValue());
  }

  private static EvaluationException invalid(String text) {
    return new EvaluationException(
        "'%s' is not an interval; write one such as '90 minutes'".formatted(text));
  }

  public static RelDataType millisType(RelDataTypeFactory types) {
    return types.createSqlIntervalType(MILLIS);
  }

  public static boolean isMonths(RexNode interval) {
    return SqlTypeName.YEAR_INTERVAL_TYPES.contains(interval.getType().getSqlTypeName());
  }

  /** Returns whether it has both months and days or less, which no interval of Calcite's has. */
  public boolean isMixed() {
    return months != 0 && millis != 0;
  }

  public RexNode toRex(RexBuilder rex) {
    checkUnmixed();
    return rex.makeIntervalLiteral(
        BigDecimal.valueOf(months + millis), months == 0 ? MILLIS : MONTHS);
  }

  public SqlLiteral toLiteral(SqlParserPos pos) {
    checkUnmixed();
    Duration length = Duration.ofMillis(millis).abs();
    return months != 0
        ? SqlLiteral.createInterval(
            Long.signum(months), String.valueOf(Math.abs(months)), MONTHS, pos)
        : SqlLiteral.createInterval(
            millis < 0 ? -1 : 1,
            String.format(
                Locale.ROOT,
                "%d %02d:%02d:%02d.%03d",
                length.toDays(),
                length.toHoursPart(),
                length.toMinutesPart(),
                length.toSecondsPart(),
                length.toMillisPart()),
            MILLIS,
            pos);
  }

  private void checkUnmixed() {
    if (isMixed()) {
      throw new EvaluationException(
          "an interval of both months and days is supported only where it is added to a time or taken from one");
    }
  }
}
