package io.asap.rules.window;

import io.asap.coverage.ChainIdentity;
import io.asap.coverage.Coverage;
import io.asap.memo.RuleConfig;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryAgg;
import io.asap.time.Span;
import java.util.Map;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;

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
public final class KeptStateRule extends RelRule<RuleConfig> {
  private final Map<ChainIdentity, PlanNode> kept;

  private KeptStateRule(RuleConfig config, Map<ChainIdentity, PlanNode> kept) {
    super(config);
    this.kept = kept;
  }

  public static RuleConfig config(Map<ChainIdentity, PlanNode> kept) {
    return RuleConfig.of(
        config -> new KeptStateRule(config, kept), b -> b.operand(SummaryAgg.class).anyInputs());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Coverage state = Coverage.of(call.rel(0));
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
        && chain.table().equals(state.table().orElseThrow().name())
        && chain.family().equals(state.family())
        && chain.arguments().equals(state.arguments())
        && state.conditions().containsAll(chain.conditions())
        && chain.keys().containsAll(state.keys());
  }
}
