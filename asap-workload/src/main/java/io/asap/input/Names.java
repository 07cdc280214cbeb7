package io.asap.input;

import io.asap.sql.Spelling;
import io.asap.workload.InputException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Looks up names that people type, and suggests the nearest when one is unknown. */
public final class Names {
  private Names() {}

  /** Returns the known name that is equal, or else the first that is equal but for its case. */
  public static Optional<String> find(String name, Collection<String> known) {
    return known.contains(name)
        ? Optional.of(name)
        : known.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  /** Returns the known spelling of a name; {@code kind} says in the error what it should name. */
  public static String resolve(String kind, String name, Collection<String> known) {
    return find(name, known).orElseThrow(() -> unknown(kind, name, known));
  }

  /** Returns the constant of an enum whose name, in lower case, is given. */
  public static <E extends Enum<E>> E constant(String kind, String name, Class<E> type) {
    return Enum.valueOf(type, resolve(kind, name, of(type)).toUpperCase(Locale.ROOT));
  }

  /** Returns the names of an enum's constants in lower case. */
  public static List<String> of(Class<? extends Enum<?>> type) {
    return Arrays.stream(type.getEnumConstants())
        .map(constant -> constant.name().toLowerCase(Locale.ROOT))
        .toList();
  }

  /** Returns the fault of an unknown name, with the nearest known one or else all of them. */
  public static InputException unknown(String kind, String name, Collection<String> known) {
    String cure =
        Spelling.nearest(name, known)
            .filter(nearest -> Spelling.distance(name, nearest) <= Math.max(2, name.length() / 2))
            .map(nearest -> "did you mean '" + nearest + "'?")
            .orElse("expected one of " + String.join(", ", known));
    return new InputException("unknown " + kind + " '" + name + "'; " + cure);
  }
}
