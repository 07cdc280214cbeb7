package io.asap.rules.sharing;

import com.google.common.collect.Sets;
import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * Applies conditions on key columns to the states rather than to the rows, so that differently
 * filtered readers share one state.
 *
 * <pre>
 *   SummaryAgg(series)               Filter(code = 500)
 *     TimeRange                =&gt;      SummaryAgg(series)
 *       Filter(code = 500)               TimeRange
 * </pre>
 *
 * <p>It keeps below the state just the conditions that another reader has too, and none that
 * varies. It does not fire for a lone reader of fixed conditions, or lift a condition that reads
 * anything but keys. Nor does it lift one that may guard an expression, such as {@code 100 / km},
 * from the rows on which it fails.
 */
public final class LiftFilterRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(LiftFilterRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private LiftFilterRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Set<RexNode> own = state.conditions();
    Set<RexNode> fixed = Sets.difference(own, call.varying(own));
    List<Set<RexNode>> shared =
        SharingCandidates.of(call)
            .filter(other -> other.keys().equals(state.keys()))
            .<Set<RexNode>>map(
                other -> Sets.intersection(fixed, other.conditions()).immutableCopy())
            .distinct()
            .filter(kept -> kept.size() < own.size())
            .filter(
                kept ->
                    Sets.difference(own, kept).stream()
                        .allMatch(lifted -> state.overKeys(lifted).isPresent()))
            .filter(kept -> !state.withConditions(kept).canFail())
            .sorted(Comparator.comparingInt(Set::size))
            .toList();
    // Only the widest and the narrowest: those between multiply the memo and seldom win.
    for (Set<RexNode> kept :
        shared.size() <= 2 ? shared : List.of(shared.get(0), Util.last(shared))) {
      Coverage wider = state.withConditions(kept);
      call.transformTo(wider.narrow(wider.build(), own).orElseThrow());
    }
  }
}
