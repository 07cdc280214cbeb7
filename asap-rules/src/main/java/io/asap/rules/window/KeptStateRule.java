package io.asap.rules.window;

import io.asap.coverage.BucketedState;
import io.asap.coverage.ChainIdentity;
import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.memo.RuleConfig;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryAgg;
import io.asap.series.MetricTable;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rex.RexNode;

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
    Span span =
        (state.table().orElse(null) instanceof MetricTable
                ? state.slidingSpan()
                : state.boundedSpan())
            .orElse(null);
    if (span == null) {
      return;
    }
    Optional<BucketedState> bucketed = BucketedState.of(state);
    kept.forEach(
        (chain, node) -> {
          List<RexNode> keys =
              bucketed.isEmpty()
                  ? chain.keys()
                  : bucketed.get().keysFrom(chain.keys(), chain.grid()).orElse(null);
          if (keys != null
              && keys.containsAll(state.keys())
              && holds(chain, state)
              && Slice.canCut(span, chain.grid())
              && -span.startMillis() <= node.retainedMillis()) {
            Coverage wider =
                state
                    .withKeys(Expressions.inCanonicalOrder(keys))
                    .withConditions(chain.conditions());
            // A chain that has buckets as its keys cannot be regrouped.
            if ((wider.canFail() && !wider.equals(state))
                || BucketedState.of(state.withKeys(chain.keys())).isPresent()) {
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
        && state.conditions().containsAll(chain.conditions());
  }
}
