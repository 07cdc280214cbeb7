package io.asap.export.prometheus;

import com.google.common.base.Suppliers;
import com.google.common.collect.Multimaps;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.util.Util;

/**
 * Offers each way that {@link RecordedSeriesRule} found again, with its rules derived from {@link
 * FinerRules} or {@link InnerRules}. It has a pass of its own, since it must know the rules of all
 * queries.
 */
final class DerivationRule extends WorkloadRule {
  private final RecordedSeriesRule.Ways ways;
  private final Supplier<List<Map<RecordingRule, DerivedRule>>> alternatives;

  DerivationRule(RuleConfig config, RecordedSeriesRule.Ways ways, FinerRules finer) {
    super(config);
    this.ways = ways;
    this.alternatives = Suppliers.memoize(() -> derivations(ways.rules(), finer));
  }

  /** Returns some alternative ways to derive those of some rules that go into the export's file. */
  private static List<Map<RecordingRule, DerivedRule>> derivations(
      Set<RecordingRule> all, FinerRules finer) {
    List<RecordingRule> rules = all.stream().filter(rule -> rule.home().group() == null).toList();
    List<Map<RecordingRule, DerivedRule>> alternatives = new ArrayList<>(finer.of(rules));
    Map<RecordingRule, DerivedRule> withInner = new HashMap<>(Util.last(alternatives));
    Multimaps.index(rules, RecordingRule::home)
        .asMap()
        .values()
        .forEach(group -> withInner.putAll(InnerRules.of(group)));
    alternatives.add(withInner);
    return alternatives;
  }

  @Override
  protected void apply(MemoCall call) {
    Rewrite way = ways.of(call.matched().rel());
    alternatives.get().stream()
        .map(way::deriving)
        .filter(it -> !it.derived().isEmpty())
        .distinct()
        .forEach(it -> ways.offer(call, it));
  }
}
