package io.asap.rules.physical;

import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.rel.Members;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import org.jspecify.annotations.Nullable;

/**
 * Keeps finished results, so that a graph or a subquery computes only its newest step.
 *
 * <p>It does not fire if no result is ever asked for twice, nor on raw rows, which are kept anyway.
 * Of a graph that is asked at any time and step, only rows are kept, and no states.
 */
public final class KeptResultRule extends PhysicalRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(KeptResultRule::new, PhysicalRule::logical);

  private KeptResultRule(RuleConfig config) {
    super(config);
  }

  @Override
  void offerUnscheduled(MemoCall call, Lifetime lifetime, @Nullable Schedule grid) {}

  @Override
  void offerScheduled(MemoCall call, Schedule schedule) {
    if (schedule.repeatsResults()
        && schedule.historyMillis() < Span.FOREVER
        && !(schedule.anyTime() && call.group().kind() == ResultKind.STATE)
        && Members.find(call.group().subset(), TimeRange.class).isEmpty()) {
      offer(call, Timing.QUERY_TIME, Lifetime.ACROSS_EVALUATIONS, schedule);
    }
  }
}
