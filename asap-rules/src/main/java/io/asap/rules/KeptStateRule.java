package io.asap.rules;

import io.asap.coverage.ChainIdentity;
import io.asap.coverage.Coverage;
import io.asap.coverage.SelectProject;
import io.asap.memo.MemoCall;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryAgg;
import io.asap.time.Span;
import java.util.Map;

/**
 * Makes a state from a chain that a running plan keeps, for a query that the plan was not made for.
 * The chain may hold more keys, more rows and a longer range than the query needs.
 *
 * <pre>
 *   SummaryAgg(job)             SummaryMerge(drop code)
 *     TimeRange(7m)       =&gt;      Filter(code = 500)
 *       Filter(code = 500)          SummaryMerge of raw edges and kept windows by (job, code)
 * </pre>
 *
 * <p>At a time on the chain's grid both edges are empty, so no raw rows are needed.
 */
final class KeptStateRule extends MemoRule<SummaryAgg> {
  private final Map<ChainIdentity, PlanNode> kept;

  KeptStateRule(Map<ChainIdentity, PlanNode> kept) {
    super(SummaryAgg.class);
    this.kept = kept;
  }

  @Override
  void apply(SummaryAgg build, MemoCall call) {
    Coverage state = Coverage.of(build);
    Span span = state.slidingSpan().orElse(null);
    if (span == null) {
      return;
    }
    kept.forEach(
        (chain, node) -> {
          if (holds(chain, state)
              && span.rangeMillis() >= chain.grid().widthMillis()
              && -span.startMillis() <= node.retainedMillis()) {
            Coverage wider = state.withKeys(chain.keys()).withConditions(chain.conditions());
            if (wider.canFail() && !wider.equals(state)) {
              return;
            }
            wider
                .narrow(Windows.mergeWithEdges(wider, chain.grid()), state.conditions())
                .map(states -> wider.rollUp(states, state.keys()))
                .ifPresent(call::transformTo);
          }
        });
  }

  private static boolean holds(ChainIdentity chain, Coverage state) {
    return !chain.boundariesOnly()
        && chain.table().equals(SelectProject.of(state.base()).table().orElseThrow().name())
        && chain.family().equals(state.family())
        && chain.arguments().equals(state.arguments())
        && state.conditions().containsAll(chain.conditions())
        && chain.keys().containsAll(state.keys());
  }
}
