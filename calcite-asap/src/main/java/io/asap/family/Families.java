package io.asap.family;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Sequential;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** The list of families. */
public final class Families {
  /** An exact family, with the statistics that it computes and the arguments that it takes. */
  private record Use(Family family, Predicate<Statistic> computes, Predicate<Domain> takes) {}

  private static final Predicate<Statistic> SUMS = oneOf(Plain.SUM, Plain.AVG);
  private static final Predicate<Statistic> EXTREMES = oneOf(Plain.MIN, Plain.MAX);
  private static final Predicate<Statistic> VARIANCES =
      oneOf(Plain.VAR_POP, Plain.VAR_SAMP, Plain.STDDEV_POP, Plain.STDDEV_SAMP);

  private static final Predicate<Domain> ANY = oneOf(Domain.values());
  private static final Predicate<Domain> NUMERIC = Domain::isNumeric;
  private static final Predicate<Domain> ORDERED = NUMERIC.or(oneOf(Domain.COMPARABLE));

  /** The first use that fits is taken. */
  private static final ImmutableList<Use> EXACT =
      ImmutableList.of(
          new Use(Count.INSTANCE, oneOf(Plain.COUNT), ANY),
          new Use(Sum.INSTANCE, SUMS, oneOf(Domain.FLOATING)),
          new Use(IntegerSum.INSTANCE, SUMS, oneOf(Domain.INTEGER, Domain.BIGINT)),
          new Use(DecimalSum.INSTANCE, SUMS, oneOf(Domain.DECIMAL)),
          new Use(MinMax.INSTANCE, EXTREMES, Domain::fitsDouble),
          new Use(ObjectMinMax.INSTANCE, EXTREMES, ORDERED),
          new Use(Variance.INSTANCE, VARIANCES, oneOf(Domain.FLOATING)),
          new Use(DecimalVariance.INSTANCE, VARIANCES, NUMERIC),
          new Use(FirstLast.INSTANCE, oneOf(Sequential.FIRST, Sequential.LAST), NUMERIC),
          new Use(Current.INSTANCE, oneOf(Sequential.CURRENT, Sequential.CURRENT_TIME), NUMERIC),
          new Use(Rate.INSTANCE, Statistic.Change.class::isInstance, NUMERIC),
          new Use(Changes.INSTANCE, oneOf(Sequential.CHANGES, Sequential.RESETS), NUMERIC),
          new Use(LastTwo.INSTANCE, oneOf(Sequential.IRATE, Sequential.IDELTA), NUMERIC),
          new Use(Regression.INSTANCE, oneOf(Sequential.DERIV, new Statistic.Intercept()), NUMERIC),
          new Use(AllNumbers.INSTANCE, Statistic.Quantile.class::isInstance, Domain::fitsDouble),
          new Use(AllObjects.INSTANCE, Families::picksValue, ORDERED),
          new Use(AllNumbers.INSTANCE, Statistic.Quantile.class::isInstance, NUMERIC),
          new Use(DistinctValues.INSTANCE, oneOf(Plain.COUNT_DISTINCT), ANY),
          new Use(AllRows.INSTANCE, Statistic.Collect.class::isInstance, ANY));

  private static final ImmutableList<SketchFamily> SKETCHES =
      ImmutableList.of(
          Kll.INSTANCE,
          DdSketch.INSTANCE,
          Hll.INSTANCE,
          Theta.INSTANCE,
          CountMin.INSTANCE,
          FrequentItems.INSTANCE);

  private Families() {}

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
    return EXACT.stream()
        .filter(use -> use.computes().test(statistic) && use.takes().test(domain))
        .map(Use::family)
        .findFirst();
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
    return Stream.concat(EXACT.stream().map(Use::family), SKETCHES.stream()).distinct().toList();
  }

  /** Returns the family, exact or not, that has a {@linkplain Family#name name}. */
  public static Optional<Family> named(String name) {
    return all().stream().filter(family -> family.name().equals(name)).findFirst();
  }

  private static boolean picksValue(Statistic statistic) {
    return statistic instanceof Statistic.Quantile quantile
        && !quantile.interpolated()
        && Ranked.isInRange(quantile);
  }

  @SafeVarargs
  private static <T> Predicate<T> oneOf(T... members) {
    return ImmutableSet.copyOf(members)::contains;
  }
}
