package io.asap.rules.physical;

import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.rel.OpaqueOperator;
import io.asap.rel.TimeRange;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/**
 * Offers an operator at ingestion time: as rows arrive, or as event time passes its schedule.
 *
 * <p>It does not fire for times that are not known in advance, nor on what reads stored rows.
 */
public final class IngestionTimeRule extends PhysicalRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(IngestionTimeRule::new, PhysicalRule::logical);

  private IngestionTimeRule(RuleConfig config) {
    super(config);
  }

  @Override
  void offerUnscheduled(MemoCall call, Lifetime lifetime, @Nullable Schedule grid) {
    offer(call, Timing.INGESTION_TIME, lifetime, grid);
  }

  @Override
  void offerScheduled(MemoCall call, Schedule schedule) {
    RelNode rel = call.matched().rel();
    if (!schedule.isPredictable()
        || schedule.historyMillis() == Span.FOREVER
        || rel instanceof TimeRange
        || rel instanceof TableScan
        || rel instanceof OpaqueOperator
        || rel instanceof TableFunctionScan) {
      return;
    }
    if (schedule.equals(schedule.ticks())) {
      offer(call, Timing.INGESTION_TIME, Lifetime.NONE, schedule);
    }
    offer(call, Timing.INGESTION_TIME, Lifetime.ACROSS_EVALUATIONS, schedule);
  }
}
