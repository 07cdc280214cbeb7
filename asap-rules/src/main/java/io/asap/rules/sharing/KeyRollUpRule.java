package io.asap.rules.sharing;

import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;

/**
 * Makes a coarser grouping from a finer state that another reader needs anyway.
 *
 * <pre>
 *   SummaryAgg(city)    =&gt;  SummaryMerge(drop driver)
 *                             SummaryAgg(city, driver)
 * </pre>
 *
 * <p>It does not fire on states that follow one series through time, such as a rate's, nor on those
 * that never merge, nor if computing one of the further keys can fail.
 */
public final class KeyRollUpRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          KeyRollUpRule::new,
          b -> b.operand(SummaryAgg.class).predicate(SummaryAgg::mergesInAnyOrder).anyInputs());

  private KeyRollUpRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();

    SharingCandidates.of(call)
        .filter(other -> other.conditions().equals(state.conditions()))
        .map(Coverage::keys)
        .filter(finer -> finer.size() > state.keys().size() && finer.containsAll(state.keys()))
        .filter(
            finer -> finer.stream().filter(Expressions::canFail).allMatch(state.keys()::contains))
        .distinct()
        .map(state::withKeys)
        .forEach(finer -> call.transformTo(finer.rollUp(finer.build(), state.keys())));
  }
}
