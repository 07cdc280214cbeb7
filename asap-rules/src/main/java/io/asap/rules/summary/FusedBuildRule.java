package io.asap.rules.summary;

import io.asap.function.Statistic;
import io.asap.memo.RuleConfig;
import java.util.Set;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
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
public final class FusedBuildRule extends RelRule<RuleConfig> {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          FusedBuildRule::new,
          b -> b.operand(Aggregate.class).predicate(FusedBuildRule::combinesItself).anyInputs());

  private static final Set<Statistic> SELF_COMBINING =
      Set.of(Statistic.Plain.SUM, Statistic.Plain.MIN, Statistic.Plain.MAX);

  private FusedBuildRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Measure.of(call.rel(0)).flatMap(Fusion::of).map(Fusion::toRel).ifPresent(call::transformTo);
  }

  private static boolean combinesItself(Aggregate aggregate) {
    return Measure.of(aggregate)
        .map(Measure::statistic)
        .filter(SELF_COMBINING::contains)
        .isPresent();
  }
}
