package io.asap.rules.summary;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.contract.Conversion;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryEstimate;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Traits;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;

/**
 * Estimates an aggregate from each family of sketches that can answer it.
 *
 * <pre>
 *   Aggregate(k; QUANTILE(x))  =&gt;  SummaryEstimate(QUANTILE) [rank]
 *                                    SummaryAgg[kll](k; x)
 * </pre>
 *
 * <p>It does not fire if every query that reads the aggregate wants it exact.
 */
public final class SketchRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          SketchRule::new,
          b -> b.operand(Aggregate.class).predicate(Measure::isSingle).anyInputs());

  private SketchRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Aggregate aggregate = call.rel(0);
    Measure measure = Measure.of(aggregate).orElseThrow();
    if (call.group().queries().stream().allMatch(query -> query.target().equals(Target.EXACT))) {
      return;
    }
    for (SketchFamily family : measure.sketches(call.deployment())) {
      if (!isAllowed(family, call)) {
        continue;
      }
      for (Statistic statistic : family.readouts(measure.statistic())) {
        RelNode estimate =
            SummaryEstimate.create(measure.build(family), statistic, measure.call().getType());
        for (ErrorMetric metric : metrics(family, call.group())) {
          ColumnMetrics metrics = ColumnMetrics.of(Map.of(aggregate.getGroupCount(), metric));
          call.transformTo(Traits.of(estimate).with(metrics).applyTo(estimate));
        }
      }
    }
  }

  /** Returns the family's own metric, and those asked for that evidence could convert it to. */
  private static Set<ErrorMetric> metrics(SketchFamily family, Group group) {
    return Stream.concat(
            Stream.of(family.metric()),
            group.queries().stream()
                .map(query -> query.target().metric())
                .filter(metric -> Conversion.exists(family.metric(), metric)))
        .collect(toImmutableSet());
  }

  /** Returns whether the deployment has a family, and records it if not. */
  static boolean isAllowed(SketchFamily family, MemoCall call) {
    boolean allowed = call.deployment().sketches().contains(family);
    if (!allowed) {
      call.prune(family.name(), "the family is switched off in this deployment");
    }
    return allowed;
  }
}
