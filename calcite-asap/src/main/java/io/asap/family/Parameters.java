package io.asap.family;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import org.apiguardian.api.API;

/** The size θ of a sketch, such as {@code k=269}. */
@API(status = API.Status.STABLE)
public record Parameters(ImmutableMap<String, Number> values) {
  /** The parameters of an exact family. */
  public static final Parameters NONE = new Parameters(ImmutableMap.of());

  public static Parameters of(String name, Number value) {
    return new Parameters(ImmutableMap.of(name, value));
  }

  public Number get(String name) {
    return requireNonNull(values.get(name), name);
  }

  @Override
  public String toString() {
    return values.entrySet().stream().map(Object::toString).collect(joining(" "));
  }
}
