package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimeWithTimeZoneString;
import org.apache.calcite.util.TimestampString;
import org.apache.calcite.util.TimestampWithTimeZoneString;

/** The values of literals. Numbers are text, which keeps every digit, NaN and the infinities. */
final class LiteralFormat {
  private record Kind(String name, Class<?> type, Function<String, Comparable<?>> parser) {}

  private static final ImmutableList<Kind> KINDS =
      ImmutableList.of(
          new Kind("boolean", Boolean.class, Boolean::valueOf),
          new Kind("decimal", BigDecimal.class, BigDecimal::new),
          new Kind("double", Double.class, Double::valueOf),
          new Kind("bytes", ByteString.class, text -> ByteString.of(text, 16)),
          new Kind("uuid", UUID.class, UUID::fromString),
          new Kind("date", DateString.class, DateString::new),
          new Kind("time", TimeString.class, TimeString::new),
          new Kind("timestamp", TimestampString.class, TimestampString::new),
          new Kind("zoned_time", TimeWithTimeZoneString.class, TimeWithTimeZoneString::new),
          new Kind(
              "zoned_timestamp",
              TimestampWithTimeZoneString.class,
              TimestampWithTimeZoneString::new));

  private LiteralFormat() {}

  static ObjectNode write(Object value) {
    if (value instanceof NlsString text) {
      return Json.object("text", text.getValue());
    } else if (value instanceof Enum<?> symbol) {
      return Json.object("symbol", symbol.name(), "of", symbol.getDeclaringClass().getName());
    } else if (value instanceof Sarg<?> sarg) {
      return Json.object(
          "ranges",
          Json.array(sarg.rangeSet.asRanges(), LiteralFormat::writeRange),
          "null_as",
          sarg.nullAs.name());
    }
    return Json.object(
        KINDS.stream()
            .filter(kind -> kind.type.isInstance(value))
            .map(Kind::name)
            .findFirst()
            .orElse(value.getClass().getSimpleName()),
        value.toString());
  }

  private static ObjectNode writeRange(Range<?> range) {
    ObjectNode json = Json.object();
    if (range.hasLowerBound()) {
      json.set(
          range.lowerBoundType() == BoundType.CLOSED ? "at_least" : "above",
          write(range.lowerEndpoint()));
    }
    if (range.hasUpperBound()) {
      json.set(
          range.upperBoundType() == BoundType.CLOSED ? "at_most" : "below",
          write(range.upperEndpoint()));
    }
    return json;
  }

  static Comparable<?> read(JsonNode json) {
    if (json.has("text")) {
      return new NlsString(
          Json.text(json, "text"), Json.find(json, "charset", String.class), SqlCollation.IMPLICIT);
    } else if (json.has("symbol")) {
      return symbol(Json.text(json, "of"), Json.text(json, "symbol"));
    } else if (json.has("ranges")) {
      return ranges(json);
    }
    return KINDS.stream()
        .filter(kind -> json.has(kind.name))
        .findFirst()
        .map(kind -> kind.parser.apply(Json.text(json, kind.name)))
        .orElseThrow(
            () -> new IllegalArgumentException("the literal " + json + " is of no known kind"));
  }

  private static <C extends Comparable<C>> Sarg<C> ranges(JsonNode json) {
    return Sarg.of(
        RexUnknownAs.valueOf(Json.text(json, "null_as")),
        ImmutableRangeSet.copyOf(Json.<Range<C>>list(json, "ranges", LiteralFormat::readRange)));
  }

  @SuppressWarnings("unchecked") // The ends of a range are of one comparable class.
  private static <C extends Comparable<C>> Range<C> readRange(JsonNode json) {
    Range<C> range = Range.all();
    for (Map.Entry<String, JsonNode> end : json.properties()) {
      C value = (C) read(end.getValue());
      range =
          range.intersection(
              switch (end.getKey()) {
                case "at_least" -> Range.atLeast(value);
                case "above" -> Range.greaterThan(value);
                case "at_most" -> Range.atMost(value);
                case "below" -> Range.lessThan(value);
                default -> throw new IllegalArgumentException(json + " is no range");
              });
    }
    return range;
  }

  private static Enum<?> symbol(String className, String name) {
    try {
      Class<?> type = Class.forName(className, false, LiteralFormat.class.getClassLoader());
      checkArgument(
          className.startsWith("org.apache.calcite.") && type.isEnum(),
          "%s holds none of Calcite's symbols",
          className);
      return Arrays.stream(type.getEnumConstants())
          .map(constant -> (Enum<?>) constant)
          .filter(constant -> constant.name().equals(name))
          .findFirst()
          .orElseThrow(() -> new IllegalArgumentException("the symbol " + name + " is unknown"));
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException("the symbols of " + className + " are unknown", e);
    }
  }
}
