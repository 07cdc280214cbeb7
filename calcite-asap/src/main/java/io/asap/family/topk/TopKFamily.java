package io.asap.family.topk;

import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.UpperBounds;
import io.asap.family.AbstractFamily;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * A sketch of the heaviest items. Its arguments are an item's columns, any of which may be NULL,
 * and then a weight.
 */
abstract class TopKFamily extends AbstractFamily implements SketchFamily {
  TopKFamily(String name, Merging merging) {
    super(name, merging);
  }

  /** Returns the share of the total weight by which a score may be too high. */
  abstract double error(Parameters parameters);

  /** Returns the chance that the score of one item, named in advance, is further off. */
  abstract double failureProbability(Parameters parameters);

  /** Returns how many items a state can always return, if it was given so many. */
  final int capacity(Parameters parameters) {
    return (int) Math.ceil(1 / error(parameters));
  }

  @Override
  public final ErrorMetric metric() {
    return ErrorMetric.FREQUENCY;
  }

  @Override
  public final Optional<List<Integer>> itemOf(List<Integer> arguments) {
    return Optional.of(Util.skipLast(arguments));
  }

  /** A size that holds fewer than k items has no bound. */
  @Override
  public final Guarantee bound(Parameters parameters, Statistic statistic) {
    boolean fits = ((Statistic.TopK) statistic).k() <= capacity(parameters);
    return new Guarantee(
        metric(),
        fits ? error(parameters) : Double.POSITIVE_INFINITY,
        failureProbability(parameters));
  }

  /**
   * The items are chosen by their scores, so a bound that can fail must hold for all of them at
   * once. Exact membership needs a gap of more than twice the error, which is also what certifies
   * an answer: one that is not certified shows that the declared gap is not there.
   */
  @Override
  public final Claim<Guarantee> bound(Parameters parameters, Statistic statistic, Summarized data) {
    Statistic.TopK top = (Statistic.TopK) statistic;
    Guarantee one = bound(parameters, top);
    int weight = data.rows().columns().size() - 1;
    Basis basis = data.rows().column(weight).range().nonNegative();
    if (top.k() > capacity(parameters)) {
      basis = Basis.rejected("it holds fewer than " + top.k() + " items");
    } else if (top.exactMembership()) {
      basis = basis.and(separation(data, top.k(), one.error()));
    }
    Claim<Double> pairs =
        one.failureProbability() == 0
            ? Claim.of(1.0)
            : UpperBounds.finite(
                data.rows().distinct(ImmutableBitSet.range(weight)), "the number of items");
    double failure = one.failureProbability() * (top.exactMembership() ? 2 : 1);
    return pairs.given(basis).map(count -> new Guarantee(metric(), one.error(), count * failure));
  }

  /** A gap is declared of the metric or the column that the item's first column comes from. */
  private static Basis separation(Summarized data, int k, double error) {
    String subject = data.argument(0).subject().orElse(null);
    if (subject == null) {
      return Basis.rejected("no evidence can show a gap after rank " + k + " for these items");
    }
    Claim<Double> gap = data.evidence().claim(subject, Evidence.Fact.RANK_GAP);
    return gap.value() > 2 * error || gap.basis().isRejected()
        ? gap.basis()
        : Basis.rejected(
            "a rank_gap of %s is too narrow for an error of %s"
                .formatted(Guarantee.brief(gap.value()), Guarantee.brief(error)));
  }
}
