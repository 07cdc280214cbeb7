package io.asap.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.common.base.CaseFormat;
import io.asap.function.Statistic;
import io.asap.time.CalendarShift;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.io.IOException;
import java.util.stream.Stream;

/** Binds ASAP's records. A record's components are its keys, so renaming one changes the format. */
final class Json {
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
          .addMixIn(Statistic.class, StatisticKind.class)
          .registerSubtypes(
              Stream.of(Statistic.class.getPermittedSubclasses())
                  .map(Json::named)
                  .toArray(NamedType[]::new))
          .build();

  private Json() {}

  private static NamedType named(Class<?> kind) {
    return new NamedType(
        kind, CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, kind.getSimpleName()));
  }

  /** A statistic lies under the name of its class, as in <code>{"top_k": ...}</code>. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  interface StatisticKind {}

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
      JsonPart json = new JsonPart(context.readTree(parser), null);
      return new Span(
          json.get("start_millis", Long.class),
          json.get("end_millis", Long.class),
          json.find("at", Long.class),
          json.find("start_shift", CalendarShift.class),
          json.find("end_shift", CalendarShift.class));
    }
  }
}
