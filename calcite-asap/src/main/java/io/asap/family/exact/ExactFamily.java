package io.asap.family.exact;

import static io.asap.family.AbstractFamily.Feature.DISTINCT;
import static io.asap.family.AbstractFamily.Feature.SUBTRACTS;
import static io.asap.family.Family.Merging.DISJOINT;
import static io.asap.family.Family.Merging.ORDERED;
import static io.asap.family.Family.Merging.OVERLAPPING;
import static io.asap.family.Footprint.BOX;
import static io.asap.family.Footprint.DECIMAL;
import static io.asap.family.Footprint.OBJECT;
import static io.asap.family.Footprint.REFERENCE;

import com.google.common.base.Predicates;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.asap.family.AbstractFamily;
import io.asap.family.Domain;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.family.distinct.DistinctValues;
import io.asap.family.quantile.AllNumbers;
import io.asap.family.quantile.AllObjects;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Sequential;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A family whose answers are exact, up to the order of floating-point operations. */
public final class ExactFamily extends AbstractFamily {
  /** The bytes of an empty collection. */
  private static final int COLLECTION = 60;

  /** A whole number in a set. The cost model adds the object of any other member. */
  private static final int MEMBER = 2 * Long.BYTES;

  private static final Predicate<Domain> ANY = Predicates.alwaysTrue();
  private static final Predicate<Domain> NUMBERS = Domain::isNumeric;
  private static final Statistic[] SUMS = {Plain.SUM, Plain.AVG};
  private static final Statistic[] EXTREMES = {Plain.MIN, Plain.MAX};
  private static final Statistic[] VARIANCES = {
    Plain.VAR_POP, Plain.VAR_SAMP, Plain.STDDEV_POP, Plain.STDDEV_SAMP
  };

  /** What each family computes, and of which values. Where several could, the first is used. */
  private static final ImmutableList<Use> USES =
      ImmutableList.of(
          flat("count", DISJOINT, Count::new, SUBTRACTS).computes(ANY, Plain.COUNT),
          flat("sum", DISJOINT, Sum::new).computes(Domain.FLOATING::equals, SUMS),
          flat("integer-sum", DISJOINT, IntegerSum::new, SUBTRACTS)
              .computes(Set.of(Domain.INTEGER, Domain.BIGINT)::contains, SUMS),
          boxed("decimal-sum", DISJOINT, DecimalSums::new, DECIMAL, 0, SUBTRACTS)
              .computes(Domain.DECIMAL::equals, SUMS),
          flat("min-max", OVERLAPPING, MinMax::new).computes(Domain::fitsDouble, EXTREMES),
          boxed("object-min-max", OVERLAPPING, ObjectMinMax::new, 2 * BOX, 0)
              .computes(Domain::isOrdered, EXTREMES),
          flat("variance", DISJOINT, Variance::new).computes(Domain.FLOATING::equals, VARIANCES),
          boxed("decimal-variance", DISJOINT, DecimalSums::withSquares, 2 * DECIMAL, 0)
              .computes(NUMBERS, VARIANCES),
          flat("first-last", ORDERED, FirstLast::new)
              .computes(NUMBERS, Sequential.FIRST, Sequential.LAST),
          flat("current", ORDERED, Current::new)
              .computes(NUMBERS, Sequential.CURRENT, Sequential.CURRENT_TIME),
          flat("rate", ORDERED, Rate::new).computes(NUMBERS, Statistic.Change.class::isInstance),
          flat("changes", ORDERED, Changes::new)
              .computes(NUMBERS, Sequential.CHANGES, Sequential.RESETS),
          flat("last-two", ORDERED, LastTwo::new)
              .computes(NUMBERS, Sequential.IRATE, Sequential.IDELTA),
          flat("regression", ORDERED, Regression::new)
              .computes(NUMBERS, Sequential.DERIV, new Statistic.Intercept()),
          boxed("all-objects", DISJOINT, AllObjects::new, COLLECTION, REFERENCE + BOX)
              .computes(domain -> domain.isOrdered() && !domain.fitsDouble(), AllObjects::answers),
          boxed("all-numbers", DISJOINT, AllNumbers::new, OBJECT + BOX, 1.2 * Double.BYTES)
              .computes(NUMBERS, Statistic.Quantile.class::isInstance),
          boxed("distinct-values", OVERLAPPING, DistinctValues::new, COLLECTION, MEMBER, DISTINCT)
              .computes(ANY, Plain.COUNT_DISTINCT),
          // A row is priced as a list of two numbers.
          boxed("all-rows", DISJOINT, AllRows::new, COLLECTION, REFERENCE + 4 * BOX)
              .computes(ANY, new Statistic.Collect()),
          flat("covariance", DISJOINT, Covariance::new)
              .computes(NUMBERS, Statistic.Paired.class::isInstance),
          boxed("outermost", OVERLAPPING, OutermostRows::new, OBJECT + 2 * BOX, 0)
              .computes(ANY, Statistic.Outermost.values()));

  private record Use(Family family, Predicate<Domain> domains, Predicate<Statistic> statistics) {}

  private final Supplier<? extends States> columns;
  private final int bytes;
  private final double bytesPerRow;

  private ExactFamily(
      String name,
      Merging merging,
      Supplier<? extends States> columns,
      int bytes,
      double bytesPerRow,
      Feature... features) {
    super(name, merging, features);
    this.columns = columns;
    this.bytes = bytes;
    this.bytesPerRow = bytesPerRow;
  }

  private static ExactFamily flat(
      String name, Merging merging, Supplier<FlatStates> columns, Feature... features) {
    return new ExactFamily(name, merging, columns, Long.BYTES * columns.get().width, 0, features);
  }

  /** Returns a family whose state is an object that refers to so many bytes, and more per row. */
  private static <S extends SummaryState<S>> ExactFamily boxed(
      String name,
      Merging merging,
      Supplier<S> empty,
      int bytes,
      double perRow,
      Feature... features) {
    return new ExactFamily(
        name, merging, () -> States.of(empty), REFERENCE + OBJECT + bytes, perRow, features);
  }

  private Use computes(Predicate<Domain> domains, Statistic... statistics) {
    return computes(domains, List.of(statistics)::contains);
  }

  private Use computes(Predicate<Domain> domains, Predicate<Statistic> statistics) {
    return new Use(this, domains, statistics);
  }

  public static List<Family> all() {
    return Lists.transform(USES, Use::family);
  }

  /** Returns the family to use for a statistic of some values, if there is one. */
  public static Optional<Family> of(Statistic statistic, Domain domain) {
    return USES.stream()
        .filter(use -> use.domains.test(domain) && use.statistics.test(statistic))
        .map(Use::family)
        .findFirst();
  }

  @Override
  public boolean isBounded() {
    return bytesPerRow == 0;
  }

  @Override
  public States create(Parameters parameters) {
    return columns.get();
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    return isBounded() ? bytes : bytes + bytesPerRow * rows;
  }
}
