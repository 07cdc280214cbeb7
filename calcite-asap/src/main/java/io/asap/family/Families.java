package io.asap.family;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.function.Statistic;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** The families on the class path, ASAP's own among them, as {@link ServiceLoader} finds them. */
public final class Families {
  private static final ImmutableList<ExactFamily> EXACT = load(ExactFamily.class);
  private static final ImmutableList<SketchFamily> SKETCHES = load(SketchFamily.class);
  private static final ImmutableMap<String, Family> BY_NAME =
      Maps.uniqueIndex(Iterables.<Family>concat(EXACT, SKETCHES), Family::name);

  private Families() {}

  private static <T extends Family> ImmutableList<T> load(Class<T> kind) {
    return ServiceLoader.load(kind, Families.class.getClassLoader()).stream()
        .map(provider -> checked(provider.get()))
        .collect(toImmutableList());
  }

  /**
   * Returns a family, having checked what the planner and the stored formats rely on.
   *
   * @throws IllegalArgumentException if its name or its sizes are not valid
   */
  public static <T extends Family> T checked(T family) {
    checkArgument(
        family.name().matches("[a-z][a-z0-9-]*"),
        "the name of a family has lower-case letters, digits and hyphens, unlike '%s'",
        family.name());
    if (family instanceof SketchFamily sketch) {
      checkArgument(
          !sketch.sizes().isEmpty() && !sketch.sizes().contains(Parameters.NONE),
          "the family %s must list at least one size, and each must have a parameter",
          family.name());
    }
    return family;
  }

  public static List<SketchFamily> sketches() {
    return SKETCHES;
  }

  /**
   * Returns the family that computes a statistic exactly, or nothing if only Calcite can compute it
   * for this type.
   *
   * @param argumentType the type of the first argument; null for {@code COUNT(*)}
   */
  public static Optional<Family> exact(Statistic statistic, @Nullable RelDataType argumentType) {
    Domain domain = Domain.of(argumentType);
    for (ExactFamily family : EXACT) {
      if (family.computes(statistic, domain)) {
        return Optional.of(family);
      }
    }
    return Optional.empty();
  }

  /** Returns the family that computes an aggregate's call exactly, if there is one. */
  public static Optional<Family> exact(Aggregate aggregate, AggregateCall call) {
    RelDataType argument =
        call.getArgList().isEmpty()
            ? null
            : aggregate
                .getInput()
                .getRowType()
                .getFieldList()
                .get(call.getArgList().get(0))
                .getType();
    return Statistic.of(call).flatMap(statistic -> exact(statistic, argument));
  }

  /** Returns every family, exact or not. */
  public static List<Family> all() {
    return BY_NAME.values().asList();
  }

  /** Returns the family, exact or not, that has a {@linkplain Family#name name}. */
  public static Optional<Family> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  /**
   * Returns the family that a plan file or a stored state names.
   *
   * @throws IllegalArgumentException if it is not on the class path
   */
  public static Family stored(String name) {
    Family family = BY_NAME.get(name);
    if (family == null) {
      throw new IllegalArgumentException(
          "the family %s is unknown; add the jar that lists it in META-INF/services/%s"
              .formatted(name, SketchFamily.class.getName()));
    }
    return family;
  }
}
