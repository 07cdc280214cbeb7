package io.asap.rules;

import io.asap.function.Statistic;
import io.asap.memo.MemoCall;
import java.util.Set;
import org.apache.calcite.rel.core.Aggregate;

/**
 * Skips an inner aggregate whose results the outer one only combines, so that there is one state
 * per outer key.
 *
 * <pre>
 *   Aggregate(job; SUM(s))                FinalizeExactAccumulator(SUM)
 *     Aggregate(series; s = SUM(x))  =&gt;     SummaryAgg[sum](job; x)
 *       TimeRange                             TimeRange
 * </pre>
 *
 * <p>It fires on a sum of sums and on a minimum or maximum of the same, and not on {@code avg} of
 * sums or {@code sum} of rates. The fused state is a group of its own: it counts rows where the
 * outer one counts series, so an average could tell them apart.
 */
final class FusedBuildRule extends MemoRule<Aggregate> {
  private static final Set<Statistic> SELF_COMBINING =
      Set.of(Statistic.Plain.SUM, Statistic.Plain.MIN, Statistic.Plain.MAX);

  FusedBuildRule() {
    super(Aggregate.class);
  }

  @Override
  void apply(Aggregate aggregate, MemoCall call) {
    Measure outer =
        Measure.of(aggregate)
            .filter(measure -> SELF_COMBINING.contains(measure.statistic()))
            .orElse(null);
    if (outer != null) {
      Fusion.of(outer).map(Fusion::toRel).ifPresent(call::transformTo);
    }
  }
}
