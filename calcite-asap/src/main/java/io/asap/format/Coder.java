package io.asap.format;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of value is written to a plan file and read back.
 *
 * @param writer returns the {@link #fields} or other parts of a value, which are written in turn
 * @param matches tells this kind's JSON from that of the other kinds
 */
record Coder<T>(
    Class<T> type,
    Function<T, Object> writer,
    Predicate<JsonPart> matches,
    Function<JsonPart, ?> reader) {
  /** Returns a coder that only writes. */
  static <T> Coder<T> of(Class<T> type, Function<T, Object> writer) {
    return new Coder<>(type, writer, json -> false, json -> json);
  }

  Coder<T> reads(Function<JsonPart, ?> reader) {
    return new Coder<>(type, writer, json -> true, reader);
  }

  /** Reads the objects that have a key. */
  Coder<T> reads(String key, Function<JsonPart, ?> reader) {
    return new Coder<>(type, writer, json -> json.has(key), reader);
  }

  /** Returns the object of some keys and values in turn, less those whose value is null. */
  static Map<String, Object> fields(@Nullable Object... keysAndValues) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      if (keysAndValues[i + 1] != null) {
        fields.put((String) keysAndValues[i], keysAndValues[i + 1]);
      }
    }
    return fields;
  }

  /** Returns the parts of a value, by the first of some coders that takes it. */
  static Optional<Object> write(List<Coder<?>> coders, Object value) {
    for (Coder<?> coder : coders) {
      if (coder.type.isInstance(value)) {
        return Optional.of(coder.parts(value));
      }
    }
    return Optional.empty();
  }

  private Object parts(Object value) {
    return writer.apply(type.cast(value));
  }

  /** Reads a value by the first of some coders that matches. */
  static Object read(List<Coder<?>> coders, JsonPart json) {
    for (Coder<?> coder : coders) {
      if (coder.matches.test(json)) {
        return coder.reader.apply(json);
      }
    }
    throw new IllegalArgumentException(json.node() + " is of no known kind");
  }
}
