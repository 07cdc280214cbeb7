package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static io.asap.format.Coder.fields;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import io.asap.function.AsapRexBuilder;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.RangeSets;
import org.apache.calcite.util.Sarg;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimeWithTimeZoneString;
import org.apache.calcite.util.TimestampString;
import org.apache.calcite.util.TimestampWithTimeZoneString;
import org.jspecify.annotations.Nullable;

/** Literals. Numbers are text, which keeps every digit, NaN and the infinities. */
final class LiteralFormat {
  private static final ImmutableList<Coder<?>> VALUES =
      ImmutableList.of(
          text("boolean", Boolean.class, Boolean::valueOf),
          text("decimal", BigDecimal.class, BigDecimal::new),
          text("double", Double.class, Double::valueOf),
          text("bytes", ByteString.class, text -> ByteString.of(text, 16)),
          text("uuid", UUID.class, UUID::fromString),
          text("date", DateString.class, DateString::new),
          text("time", TimeString.class, TimeString::new),
          text("timestamp", TimestampString.class, TimestampString::new),
          text("zoned_time", TimeWithTimeZoneString.class, TimeWithTimeZoneString::new),
          text(
              "zoned_timestamp",
              TimestampWithTimeZoneString.class,
              TimestampWithTimeZoneString::new),
          Coder.of(NlsString.class, text -> fields("text", text.getValue()))
              .reads("text", LiteralFormat::readText),
          Coder.of(Enum.class, it -> fields("symbol", it.name(), "of", it.getDeclaringClass()))
              .reads("symbol", in -> symbol(in.text("of"), in.text("symbol"))),
          Coder.of(Sarg.class, LiteralFormat::writeRanges)
              .reads("ranges", LiteralFormat::readRanges));

  /** Makes literals as they were, with none of the conversions of Calcite's public methods. */
  static final class Builder extends AsapRexBuilder {
    Builder(RelDataTypeFactory types) {
      super(types);
    }

    RexLiteral literal(@Nullable Comparable<?> value, RelDataType type, SqlTypeName kind) {
      return value instanceof Sarg<?> sarg
          ? makeSearchArgumentLiteral(
              SqlTypeUtil.isCharacter(type) ? withCharset(sarg, type) : sarg, type)
          : makeLiteral(value, type, kind);
    }

    @SuppressWarnings("unchecked") // The type tells that the points are texts.
    private Sarg<NlsString> withCharset(Sarg<?> sarg, RelDataType type) {
      return Sarg.of(
          sarg.nullAs,
          RangeSets.<NlsString, NlsString>copy(
              ((Sarg<NlsString>) sarg).rangeSet,
              text ->
                  requireNonNull(
                      makeLiteral(text, type, SqlTypeName.CHAR).getValueAs(NlsString.class))));
    }
  }

  private LiteralFormat() {}

  private static <T> Coder<T> text(String key, Class<T> type, Function<String, T> parser) {
    return Coder.of(type, value -> fields(key, value.toString()))
        .reads(key, json -> parser.apply(json.text(key)));
  }

  static Object write(RexLiteral literal) {
    Object value = literal.getValueAs(Comparable.class);
    return ExpressionFormat.typed(
        literal,
        "literal",
        literal.getTypeName(),
        "value",
        value == null ? null : writeValue(value));
  }

  static RexLiteral read(JsonPart json) {
    Comparable<?> value =
        json.has("value") ? (Comparable<?>) Coder.read(VALUES, json.get("value")) : null;
    return ((Builder) json.builder())
        .literal(value, json.type(), json.get("literal", SqlTypeName.class));
  }

  private static NlsString readText(JsonPart json) {
    return new NlsString(
        json.text("text"), json.find("charset", String.class), SqlCollation.IMPLICIT);
  }

  private static Object writeValue(Object value) {
    return Coder.write(VALUES, value)
        .orElseGet(() -> fields(value.getClass().getSimpleName(), value.toString()));
  }

  private static Object writeRanges(Sarg<?> sarg) {
    return fields(
        "ranges",
        Iterables.transform(sarg.rangeSet.asRanges(), LiteralFormat::writeRange),
        "null_as",
        sarg.nullAs);
  }

  private static Object writeRange(Range<?> range) {
    Map<String, Object> ends = new LinkedHashMap<>();
    if (range.hasLowerBound()) {
      ends.put(
          range.lowerBoundType() == BoundType.CLOSED ? "at_least" : "above",
          writeValue(range.lowerEndpoint()));
    }
    if (range.hasUpperBound()) {
      ends.put(
          range.upperBoundType() == BoundType.CLOSED ? "at_most" : "below",
          writeValue(range.upperEndpoint()));
    }
    return ends;
  }

  private static <C extends Comparable<C>> Sarg<C> readRanges(JsonPart json) {
    List<Range<C>> ranges = json.get("ranges").map(LiteralFormat::readRange);
    return Sarg.of(json.get("null_as", RexUnknownAs.class), ImmutableRangeSet.copyOf(ranges));
  }

  @SuppressWarnings("unchecked") // The ends of a range are of one comparable class.
  private static <C extends Comparable<C>> Range<C> readRange(JsonPart json) {
    Range<C> range = Range.all();
    for (Map.Entry<String, JsonNode> end : json.node().properties()) {
      C value = (C) Coder.read(VALUES, json.get(end.getKey()));
      range =
          range.intersection(
              switch (end.getKey()) {
                case "at_least" -> Range.atLeast(value);
                case "above" -> Range.greaterThan(value);
                case "at_most" -> Range.atMost(value);
                case "below" -> Range.lessThan(value);
                default -> throw new IllegalArgumentException(json.node() + " is no range");
              });
    }
    return range;
  }

  @SuppressWarnings("unchecked") // The class is an enum.
  private static Object symbol(String className, String name) {
    checkArgument(className.startsWith("org.apache.calcite."), "%s is not Calcite's", className);
    try {
      return Enum.valueOf(
          Class.forName(className, false, Sarg.class.getClassLoader()).asSubclass(Enum.class),
          name);
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException("the symbols of " + className + " are unknown", e);
    }
  }
}
