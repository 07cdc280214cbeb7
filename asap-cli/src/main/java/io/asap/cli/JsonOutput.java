package io.asap.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableMap;
import io.asap.accuracy.Guarantee;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes maps, lists and records as JSON. NaN and the infinities become strings. */
final class JsonOutput {
  private static final ObjectWriter WRITER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(
              JsonGenerator.Feature.AUTO_CLOSE_TARGET, JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
          .disable(SerializationFeature.WRAP_EXCEPTIONS)
          .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
          .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build()
          .writer();

  private JsonOutput() {}

  /** Starts a document with the version of its format. */
  static Map<String, Object> document() {
    return new LinkedHashMap<>(Map.of("version", 1));
  }

  static Map<String, Object> of(Guarantee guarantee) {
    return ImmutableMap.of(
        "metric", guarantee.metric(),
        "error", guarantee.error(),
        "failure_probability", guarantee.failureProbability());
  }

  static void printLine(Object value, PrintWriter out) {
    print(WRITER, value, out);
  }

  static void printIndented(Object value, PrintWriter out) {
    print(WRITER.withDefaultPrettyPrinter(), value, out);
  }

  private static void print(ObjectWriter writer, Object value, PrintWriter out) {
    try {
      writer.writeValue(out, value);
      out.println();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
