package io.asap.rules.physical;

import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import org.jspecify.annotations.Nullable;

/**
 * Offers an operator at query time: for a single reader, and kept for all readers of an evaluation.
 * The evaluations of a query that is asked at any time have no readers but its own.
 */
public class QueryTimeRule extends PhysicalRule {
  public static final RuleConfig DEFAULT = RuleConfig.of(QueryTimeRule::new, PhysicalRule::logical);

  QueryTimeRule(RuleConfig config) {
    super(config);
  }

  @Override
  void offerUnscheduled(MemoCall call, Lifetime lifetime, @Nullable Schedule grid) {
    offer(call, Timing.QUERY_TIME, lifetime, grid);
  }

  @Override
  void offerScheduled(MemoCall call, Schedule schedule) {
    offer(call, Timing.QUERY_TIME, Lifetime.NONE, schedule);
    if (schedule.requester() == 0 || call.memo().mayBeReadTwice(call.group(), schedule)) {
      offer(call, Timing.QUERY_TIME, Lifetime.ONE_EVALUATION, schedule);
    }
  }
}
