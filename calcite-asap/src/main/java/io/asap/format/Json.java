package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.asap.time.CalendarShift;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.io.IOException;
import java.util.function.Function;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Reads and writes the plain parts of a plan file. A part that is missing or odd is an error. */
final class Json {
  /** A record's components are its keys, so renaming one changes the format. */
  static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .addMixIn(Span.class, SpanFields.class)
          .addModule(new SimpleModule().addDeserializer(Span.class, new SpanReader()))
          .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
          .enable(
              DeserializationFeature.READ_ENUMS_USING_TO_STRING,
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .addMixIn(Schedule.class, ScheduleKeys.class)
          .build();

  /** A schedule has a requester only in the memo, so no file has that key. */
  @JsonIgnoreProperties("requester")
  @SuppressWarnings("unused") // Jackson reads the annotations.
  private abstract static class ScheduleKeys {
    @JsonCreator
    ScheduleKeys(
        @JsonProperty("interval_millis") long intervalMillis,
        @JsonProperty("phase_millis") long phaseMillis,
        @JsonProperty("history_millis") long historyMillis,
        @JsonProperty("any_time") boolean anyTime,
        @JsonProperty("per_second") double perSecond) {}
  }

  private Json() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** Returns an object of keys and values in turn, less those whose value is null. */
  static ObjectNode object(@Nullable Object... keysAndValues) {
    ObjectNode json = object();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (value != null) {
        json.set(
            (String) keysAndValues[i],
            value instanceof JsonNode node ? node : MAPPER.valueToTree(value));
      }
    }
    return json;
  }

  static <T> ArrayNode array(Iterable<T> elements, Function<T, JsonNode> writer) {
    ArrayNode json = MAPPER.createArrayNode();
    elements.forEach(element -> json.add(writer.apply(element)));
    return json;
  }

  static JsonNode get(JsonNode json, String key) {
    checkArgument(json.hasNonNull(key), "'%s' is missing", key);
    return json.get(key);
  }

  static <T> T get(JsonNode json, String key, Class<T> type) {
    return as(get(json, key), type);
  }

  static <T> @Nullable T find(JsonNode json, String key, Class<T> type) {
    return json.hasNonNull(key) ? get(json, key, type) : null;
  }

  static <T> T as(JsonNode json, Class<T> type) {
    try {
      return requireNonNull(MAPPER.treeToValue(json, type), "a value is null");
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(json + " is no valid " + type.getSimpleName(), e);
    }
  }

  static String text(JsonNode json, String key) {
    return get(json, key, String.class);
  }

  static int integer(JsonNode json, String key) {
    return get(json, key, Integer.class);
  }

  static double number(JsonNode json, String key) {
    return get(json, key, Double.class);
  }

  static boolean flag(JsonNode json, String key) {
    return get(json, key, Boolean.class);
  }

  static <T> ImmutableList<T> list(JsonNode json, String key, Function<JsonNode, T> reader) {
    return list(get(json, key), reader);
  }

  static <T> ImmutableList<T> list(JsonNode array, Function<JsonNode, T> reader) {
    checkArgument(array.isArray(), "%s is no list", array);
    return Streams.stream(array).map(reader).collect(toImmutableList());
  }

  static ImmutableList<Integer> integers(JsonNode json, String key) {
    return list(json, key, element -> as(element, Integer.class));
  }

  static ImmutableBitSet bits(JsonNode json, String key) {
    return ImmutableBitSet.of(integers(json, key));
  }

  /** Only a span that follows the calendar has shifts in its file. */
  interface SpanFields {
    @JsonInclude(JsonInclude.Include.NON_NULL)
    CalendarShift startShift();

    @JsonInclude(JsonInclude.Include.NON_NULL)
    CalendarShift endShift();
  }

  private static final class SpanReader extends JsonDeserializer<Span> {
    @Override
    public Span deserialize(JsonParser parser, DeserializationContext context) throws IOException {
      JsonNode json = context.readTree(parser);
      return new Span(
          get(json, "start_millis", Long.class),
          get(json, "end_millis", Long.class),
          json.hasNonNull("at") ? get(json, "at", Long.class) : null,
          find(json, "start_shift", CalendarShift.class),
          find(json, "end_shift", CalendarShift.class));
    }
  }
}
