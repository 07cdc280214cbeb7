package io.asap.rules;

import io.asap.coverage.ChainIdentity;
import io.asap.memo.MemoCall;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stage 2 for a query beside a running plan: query time only, and no chain but those it keeps. */
final class BorrowedChainRule extends QueryTimeRule {
  private final Map<ChainIdentity, PlanNode> kept;

  BorrowedChainRule(Map<ChainIdentity, PlanNode> kept) {
    this.kept = kept;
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
