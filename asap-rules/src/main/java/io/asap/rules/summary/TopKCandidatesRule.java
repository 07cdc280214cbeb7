package io.asap.rules.summary;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.util.Util;

/**
 * Counts exactly, but only the items that a sketch proposes. It serves a query with exact
 * membership that needs exact scores too, such as one that compares them or does not show them.
 *
 * <pre>
 *   Sort(n DESC; 3)                       Sort(n DESC; 3)
 *     Aggregate(path; n = COUNT())   =&gt;     Aggregate(path; n = COUNT())
 *       rows                                  SemiJoin(path IS NOT DISTINCT FROM item)
 *                                               rows
 *                                               SummaryEstimate(TOP_COUNTS[3, exact])
 *                                                 SummaryAgg[frequent-items](path, 1)
 * </pre>
 *
 * <p>The result passes for exact, so the candidates must surely be the top k. That takes evidence
 * of a gap after rank k, and a family whose bound never fails: a Count-Min proposes none.
 */
public final class TopKCandidatesRule extends TopKRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(TopKCandidatesRule::new, TopKRule::ranking);

  private TopKCandidatesRule(RuleConfig config) {
    super(config);
  }

  @Override
  void offer(TopK top, MemoCall call) {
    if (!needsExactMembership(call)) {
      return;
    }
    Statistic.TopK statistic = new Statistic.TopK(top.ranking().k(), top.isCounted(), true);
    SelectProject weighted = top.weighted();
    for (SketchFamily family : families(statistic, weighted, call)) {
      if (family.bound(Util.last(family.sizes()), statistic).failureProbability() == 0) {
        Aggregate aggregate = top.measure().aggregate();
        TopK.Items items = top.items(family, weighted, statistic, false);
        RelNode proposed =
            Expressions.joinOnKeys(
                JoinRelType.SEMI,
                aggregate.getInput(),
                top.measure().keys(),
                items.readout(),
                items.keys());
        RelNode counts = aggregate.copy(aggregate.getTraitSet(), List.of(proposed));
        call.transformTo(top.over(counts, Expressions.columnsOf(counts)));
      }
    }
  }
}
