package io.asap.export.prometheus;

import com.google.common.base.Suppliers;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Offers each way that {@link RecordedSeriesRule} found again, with its rules derived from {@link
 * FinerRules}. It has a pass of its own, since it must know the rules of all queries.
 */
final class DerivationRule extends WorkloadRule {
  private final RecordedSeriesRule.Ways ways;
  private final Supplier<List<Map<NewRule, DerivedRule>>> steps;

  DerivationRule(RuleConfig config, RecordedSeriesRule.Ways ways, FinerRules finer) {
    super(config);
    this.ways = ways;
    this.steps = Suppliers.memoize(() -> finer.of(ways.rules()));
  }

  @Override
  protected void apply(MemoCall call) {
    Rewrite way = ways.of(call.matched().rel());
    steps.get().stream()
        .map(way::deriving)
        .filter(it -> !it.derived().isEmpty())
        .distinct()
        .forEach(it -> ways.offer(call, it));
  }
}
