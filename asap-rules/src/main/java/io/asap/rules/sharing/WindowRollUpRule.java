package io.asap.rules.sharing;

import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;

/**
 * Makes a longer range from two shorter ones that other readers need anyway.
 *
 * <pre>
 *   SummaryAgg[10m]  =&gt;  SummaryMerge
 *                          SummaryAgg[5m offset 5m]
 *                          SummaryAgg[5m]
 * </pre>
 *
 * <p>It does not fire if they leave a gap, or if they overlap and the family would count a row
 * twice.
 */
public final class WindowRollUpRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(WindowRollUpRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private WindowRollUpRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Span whole = state.slidingSpan().orElse(null);
    if (whole == null) {
      return;
    }
    List<Span> shorter =
        SharingCandidates.overTime(call)
            .flatMap(other -> other.coverage().flatMap(Coverage::slidingSpan).stream())
            .filter(span -> span.rangeMillis() < whole.rangeMillis())
            .toList();
    boolean mayOverlap = state.family().merging() == Family.Merging.OVERLAPPING;
    for (Span older : shorter) {
      for (Span newer : shorter) {
        if (older.startMillis() == whole.startMillis()
            && newer.endMillis() == whole.endMillis()
            && (mayOverlap
                ? newer.startMillis() <= older.endMillis()
                : newer.startMillis() == older.endMillis())) {
          call.transformTo(
              SummaryMerge.ofStates(
                  List.of(
                      state.during(Slice.all(older)).build(),
                      state.during(Slice.all(newer)).build())));
        }
      }
    }
  }
}
