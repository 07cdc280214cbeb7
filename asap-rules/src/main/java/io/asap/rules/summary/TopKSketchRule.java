package io.asap.rules.summary;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * Ranks the items that a sketch holds, in place of every key of a sum or a count.
 *
 * <pre>
 *   PartitionedSort(job; s DESC; 2)            PartitionedSort(job; s DESC; 2)
 *     Aggregate(job, service; s = SUM(x))  =&gt;    Project
 *                                                  SummaryEstimate(TOP_SUMS[2]) [frequency]
 *                                                    SummaryAgg[count-min](job; service, x)
 * </pre>
 *
 * <p>The readout lacks most keys, so it is a group of its own: only the result cut to k joins the
 * query's group. A sum of sums also gets a {@linkplain Fusion fused} build over the inner rows.
 *
 * <p>It does not fire on an ascending order, an offset, a condition on the score, or if no query
 * that reads the ranking takes frequency error.
 */
public final class TopKSketchRule extends TopKRule {
  public static final RuleConfig DEFAULT = RuleConfig.of(TopKSketchRule::new, TopKRule::ranking);

  private TopKSketchRule(RuleConfig config) {
    super(config);
  }

  @Override
  void offer(TopK top, MemoCall call) {
    Statistic.TopK statistic =
        new Statistic.TopK(top.ranking().k(), top.isCounted(), needsExactMembership(call));
    List<SelectProject> inputs = new ArrayList<>(List.of(top.weighted()));
    if (!top.isCounted()) {
      Fusion.of(top.measure()).map(Fusion::rows).ifPresent(inputs::add);
    }
    for (SelectProject weighted : inputs) {
      if (top.mayRankNullFirst(weighted)) {
        call.prune("top-k sketch", "a NULL sum would rank first; order by it with NULLS LAST");
        continue;
      }
      for (SketchFamily family : families(statistic, weighted, call)) {
        TopK.Items items = top.items(family, weighted, statistic, true);
        RelNode readout = items.readout();
        List<RexNode> columns = new ArrayList<>(items.keys());
        columns.add(Util.last(Expressions.columnsOf(readout)));
        int score = readout.getRowType().getFieldCount() - 1;
        ColumnMetrics metrics = ColumnMetrics.of(Map.of(score, family.metric()));
        call.transformTo(top.over(Traits.of(readout).with(metrics).applyTo(readout), columns));
      }
    }
  }
}
