package io.asap.rules;

import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.family.Family;
import io.asap.memo.MemoCall;
import io.asap.rel.SummaryAgg;

/**
 * Makes a coarser grouping from a finer state that another reader needs anyway.
 *
 * <pre>
 *   SummaryAgg(origin)  =&gt;  SummaryMerge(drop carrier)
 *                             SummaryAgg(origin, carrier)
 * </pre>
 *
 * <p>It does not fire on states that follow one series through time, such as a rate's, nor on those
 * that never merge, nor if computing one of the further keys can fail.
 */
final class KeyRollUpRule extends MemoRule<SummaryAgg> {
  KeyRollUpRule() {
    super(SummaryAgg.class);
  }

  @Override
  void apply(SummaryAgg build, MemoCall call) {
    Coverage state = Coverage.of(build);
    Family.Merging merging = state.family().merging();
    if (merging == Family.Merging.ORDERED || merging == Family.Merging.NEVER) {
      return;
    }
    Relatives.of(state, call)
        .map(Relatives.Reader::state)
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
