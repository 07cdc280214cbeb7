package io.asap.rules.summary;

import io.asap.accuracy.ErrorMetric;
import io.asap.coverage.SelectProject;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.Ranking;
import java.util.List;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;

/** A rule for a {@link TopK} that some query reads with a frequency target. */
abstract class TopKRule extends WorkloadRule {
  TopKRule(RuleConfig config) {
    super(config);
  }

  static RelRule.Done ranking(RelRule.OperandBuilder b) {
    return b.operand(SingleRel.class).predicate(Ranking::isRanking).anyInputs();
  }

  abstract void offer(TopK top, MemoCall call);

  @Override
  protected final void apply(MemoCall call) {
    if (call.group().queries().stream()
        .anyMatch(query -> query.target().metric() == ErrorMetric.FREQUENCY)) {
      TopK.of(call.rel(0)).ifPresent(top -> offer(top, call));
    }
  }

  /** The queries that read one ranking share its candidates, so the strictest decides. */
  static boolean needsExactMembership(MemoCall call) {
    return call.group().queries().stream().anyMatch(query -> query.target().exactMembership());
  }

  /** Returns the families that can answer and that the deployment allows. */
  static List<SketchFamily> families(
      Statistic.TopK statistic, SelectProject weighted, MemoCall call) {
    RelDataType weight = Util.last(weighted.columns()).getType();
    return call.deployment().knownSketches().stream()
        .filter(family -> family.answers(statistic, weight) && SketchRule.isAllowed(family, call))
        .toList();
  }
}
