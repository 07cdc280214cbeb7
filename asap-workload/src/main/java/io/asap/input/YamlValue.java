package io.asap.input;

import io.asap.workload.InputException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value in a YAML or JSON file, which knows its place. A scalar stays text until its reader says
 * what it should be, so {@code no} and {@code 1e3} never change type by accident.
 */
public final class YamlValue {
  /** What a value holds. */
  sealed interface Content {}

  record Absent() implements Content {}

  record Scalar(String text) implements Content {}

  record Sequence(List<YamlValue> items) implements Content {}

  record Mapping(Map<String, YamlValue> entries) implements Content {}

  /** A stretch of the text that {@link TextFiles#read} gives, in code points. */
  public record Extent(int start, int end) {}

  private final String place;
  private final String name;
  private final Content content;
  private final @Nullable Extent extent;

  /** Creates a value; {@code name} is how messages call it. */
  YamlValue(String place, String name, Content content) {
    this(place, name, content, null);
  }

  YamlValue(String place, String name, Content content, @Nullable Extent extent) {
    this.extent = extent;
    this.place = place;
    this.name = name;
    this.content = content;
  }

  /** Returns {@code file:line}; for the value of a key, the line is the key's. */
  public String place() {
    return place;
  }

  /**
   * Returns where a scalar is written, or where a collection starts. A value under an anchor has no
   * extent, since its text stands for its aliases too.
   */
  public Optional<Extent> extent() {
    return Optional.ofNullable(extent);
  }

  /** Returns this mapping with a value for a key, unless that value is absent. */
  public YamlValue with(String key, YamlValue value) {
    Map<String, YamlValue> all = new LinkedHashMap<>(entries());
    all.put(key, value);
    return value.isAbsent() ? this : new YamlValue(place, name, new Mapping(all));
  }

  /** Returns a list in this value's place. */
  public YamlValue withItems(List<YamlValue> items) {
    return new YamlValue(place, name, new Sequence(items));
  }

  /** Returns a scalar in this value's place. */
  public YamlValue withText(String text) {
    return new YamlValue(place, name, new Scalar(text));
  }

  public boolean isAbsent() {
    return content instanceof Absent;
  }

  public boolean isScalar() {
    return content instanceof Scalar;
  }

  public boolean isMapping() {
    return content instanceof Mapping;
  }

  public String text() {
    if (content instanceof Scalar scalar) {
      return scalar.text();
    }
    throw fault(
        isAbsent()
            ? name + " has no value; give one"
            : name + " must be a single value; put it in quotes if it starts with { or [");
  }

  /** Parses the text, and gives a fault in it this value's place. */
  public <T> T as(Function<String, T> parser) {
    String text = text().strip();
    return locate(() -> parser.apply(text));
  }

  /** Runs a step whose faults, failed argument checks among them, lie in this value. */
  public <T> T locate(Supplier<T> step) {
    try {
      return step.get();
    } catch (InputException | IllegalArgumentException e) {
      throw new InputException(place + ": " + name + ": " + e.getMessage(), e);
    }
  }

  public double number() {
    return as(Quantities::number);
  }

  /** Returns a number that is not below a limit. */
  public double atLeast(int least) {
    if (number() < least) {
      throw fault(name + " must be at least " + least + ", but is " + text());
    }
    return number();
  }

  public long millis() {
    return as(Quantities::millis);
  }

  public boolean isTrue() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw fault(name + " must be true or false, but is '" + text() + "'");
    };
  }

  /** Returns the items of a list. Any other value stands for a list of itself. */
  public List<YamlValue> items() {
    if (content instanceof Sequence sequence) {
      return sequence.items();
    }
    return isAbsent() ? List.of() : List.of(this);
  }

  /** Returns the keys and values of a mapping, in the file's order. */
  public Map<String, YamlValue> entries() {
    if (content instanceof Mapping mapping) {
      return mapping.entries();
    } else if (isAbsent()) {
      return Map.of();
    }
    throw fault(name + " must hold keys and values, written as 'key: value'");
  }

  /** Returns the value of a key, unless the key is missing or has none. */
  public Optional<YamlValue> get(String key) {
    return Optional.ofNullable(entries().get(key)).filter(value -> !value.isAbsent());
  }

  /** Returns the value of a key, which is absent if the key is missing. */
  public YamlValue child(String key) {
    return get(key).orElseGet(() -> new YamlValue(place, "'" + key + "'", new Absent()));
  }

  public YamlValue require(String key) {
    return get(key).orElseThrow(() -> fault(name + " needs '" + key + "'; add it"));
  }

  /** Checks that every key is known. */
  public void allowKeys(Collection<String> known) {
    entries()
        .forEach(
            (key, value) -> {
              if (!known.contains(key)) {
                throw Names.unknown("key", key, known).at(value.place);
              }
            });
  }

  public void allowKeys(String... known) {
    allowKeys(List.of(known));
  }

  /** Returns which one of several keys is given. */
  public String oneOf(List<String> keys) {
    List<String> given = keys.stream().filter(key -> get(key).isPresent()).toList();
    if (given.size() != 1) {
      throw fault(name + " needs exactly one of " + String.join(", ", keys));
    }
    return given.get(0);
  }

  public InputException fault(String message) {
    return new InputException(message).at(place);
  }
}
