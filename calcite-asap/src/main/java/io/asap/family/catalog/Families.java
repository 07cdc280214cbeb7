package io.asap.family.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.family.Domain;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.exact.ExactFamily;
import io.asap.function.Statistic;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The exact families, and the sketches that {@link ServiceLoader} finds, ASAP's own among them. */
public final class Families {
  private static final ImmutableList<SketchFamily> SKETCHES =
      ServiceLoader.load(SketchFamily.class, Families.class.getClassLoader()).stream()
          .map(provider -> checked(provider.get()))
          .collect(toImmutableList());
  private static final ImmutableMap<String, Family> BY_NAME =
      Maps.uniqueIndex(Iterables.concat(ExactFamily.all(), SKETCHES), Family::name);

  public static final Family DISTINCT_VALUES = stored("distinct-values");

  private Families() {}

  /**
   * Returns a family, having checked what the planner and the stored formats rely on.
   *
   * @throws IllegalArgumentException if its name or its sizes are not valid
   */
  public static SketchFamily checked(SketchFamily family) {
    checkArgument(
        family.name().matches("[a-z][a-z0-9-]*"),
        "the name of a family has lower-case letters, digits and hyphens, unlike '%s'",
        family.name());
    checkArgument(
        !family.sizes().isEmpty() && !family.sizes().contains(Parameters.NONE),
        "the family %s must list at least one size, and each must have a parameter",
        family.name());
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
    return ExactFamily.of(statistic, Domain.of(argumentType));
  }

  /** Returns the family that computes an aggregate's call exactly, if there is one. */
  public static Optional<Family> exact(Aggregate aggregate, AggregateCall call) {
    RelDataType argument =
        Iterables.getFirst(
            SqlTypeUtil.projectTypes(aggregate.getInput().getRowType(), call.getArgList()), null);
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
