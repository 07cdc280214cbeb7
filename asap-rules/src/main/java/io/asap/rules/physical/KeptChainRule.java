package io.asap.rules.physical;

import io.asap.coverage.ChainIdentity;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stage 2 for a query beside a running plan: query time only, and no chain but those it keeps. */
public final class KeptChainRule extends QueryTimeRule {
  private final Map<ChainIdentity, PlanNode> kept;

  private KeptChainRule(RuleConfig config, Map<ChainIdentity, PlanNode> kept) {
    super(config);
    this.kept = kept;
  }

  public static RuleConfig config(Map<ChainIdentity, PlanNode> kept) {
    return RuleConfig.of(config -> new KeptChainRule(config, kept), PhysicalRule::logical);
  }

  @Override
  void offerUnscheduled(MemoCall call, Lifetime lifetime, @Nullable Schedule grid) {
    if (call.matched().rel() instanceof SummaryTumblingWindowChain chain) {
      PlanNode node = kept.get(ChainIdentity.of(chain));
      if (node == null
          || (call.matched().traits().layout() == Layout.LEVELS
              && node.traits().layout() != Layout.LEVELS)) {
        call.prune(
            call.matched().traits().with(Timing.QUERY_TIME, lifetime, grid),
            "the running plan keeps no such chain");
        return;
      }
    }
    super.offerUnscheduled(call, lifetime, grid);
  }
}
