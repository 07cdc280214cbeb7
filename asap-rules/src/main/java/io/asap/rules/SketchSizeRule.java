package io.asap.rules;

import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.memo.MemoCall;
import io.asap.rel.SummaryAgg;
import io.asap.trait.StateType;
import org.apache.calcite.rel.RelNode;

/**
 * Offers an operator on sketches in each listed size that some reading query could use. Sizes are
 * candidates of one group, so two readers may pick different ones.
 */
final class SketchSizeRule extends MemoRule<RelNode> {
  SketchSizeRule() {
    super(RelNode.class);
  }

  @Override
  void apply(RelNode rel, MemoCall call) {
    if (!(StateType.familyOf(rel).orElse(null) instanceof SketchFamily family)) {
      return;
    }
    for (Parameters size : family.sizes()) {
      if (call.memo().errors().isUsable(call.group(), size)) {
        call.vary(call.matched().traits().with(size));
      } else if (rel instanceof SummaryAgg) {
        call.prune(size, call.memo().errors().whyUnusable(call.group(), size));
      }
    }
  }
}
