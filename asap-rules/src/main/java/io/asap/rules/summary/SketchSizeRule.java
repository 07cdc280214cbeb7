package io.asap.rules.summary;

import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import org.apache.calcite.rel.RelNode;

/**
 * Offers an operator on sketches in each listed size that some reading query could use. Sizes are
 * candidates of one group, so two readers may pick different ones.
 */
public final class SketchSizeRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          SketchSizeRule::new,
          b -> b.operand(RelNode.class).predicate(SketchSizeRule::lacksSize).anyInputs());

  private SketchSizeRule(RuleConfig config) {
    super(config);
  }

  private static boolean lacksSize(RelNode rel) {
    return StateType.familyOf(rel).orElse(null) instanceof SketchFamily
        && Traits.of(rel).parameters().equals(Parameters.NONE);
  }

  @Override
  protected void apply(MemoCall call) {
    for (Parameters size : call.group().sizes()) {
      if (call.memo().errors().isUsable(call.group(), size)) {
        call.vary(call.matched().traits().with(size));
      } else if (call.rel(0) instanceof SummaryAgg) {
        call.prune(size, call.memo().errors().whyUnusable(call.group(), size));
      }
    }
  }
}
