package io.asap.rules.physical;

import static java.util.Objects.requireNonNull;

import io.asap.memo.Demands;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.RawDataMerge;
import io.asap.rel.ResultKind;
import io.asap.rel.Sliced;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.time.Durations;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.trait.Windowed;
import io.asap.workload.Deployment;
import java.util.Optional;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** A Stage 2 rule: gives a logical candidate a timing, a lifetime and a schedule. */
abstract class PhysicalRule extends WorkloadRule {
  PhysicalRule(RuleConfig config) {
    super(config);
  }

  /** The operand of every such rule: any operator that has no timing yet. */
  static RelRule.Done logical(RelRule.OperandBuilder b) {
    return b.operand(RelNode.class).predicate(rel -> !Traits.of(rel).isPhysical()).anyInputs();
  }

  /** Offers an operator that works on rows as they pass, or that keeps a chain. */
  abstract void offerUnscheduled(MemoCall call, Lifetime lifetime, @Nullable Schedule grid);

  /** Offers an operator that has one result per evaluation. */
  abstract void offerScheduled(MemoCall call, Schedule schedule);

  @Override
  protected final void apply(MemoCall call) {
    if (call.matched().isAnchor()) {
      return;
    }
    if (call.rel(0) instanceof WindowChain chain) {
      Grid grid = chain.grid();
      offerUnscheduled(
          call,
          Lifetime.ACROSS_EVALUATIONS,
          Schedule.every(grid.widthMillis(), grid.phaseMillis()));
    } else if (call.group().kind() == ResultKind.STREAM) {
      offerUnscheduled(call, Lifetime.NONE, null);
    } else {
      call.schedules().forEach(schedule -> offerScheduled(call, schedule));
    }
  }

  /** Adds the matched operator with these properties, or records why it cannot have them. */
  static void offer(MemoCall call, Timing timing, Lifetime lifetime, @Nullable Schedule schedule) {
    // Steps that are kept on a grid are the same whichever query asked for them first.
    boolean isAnybodys =
        lifetime == Lifetime.ACROSS_EVALUATIONS && schedule != null && schedule.isPredictable();
    Schedule offered = isAnybodys ? requireNonNull(schedule).withRequester(0) : schedule;
    Traits traits = call.matched().traits().with(timing, lifetime, offered);
    objection(call.matched().rel(), traits, call)
        .ifPresentOrElse(reason -> call.prune(traits, reason), () -> call.vary(traits));
  }

  private static Optional<String> objection(RelNode rel, Traits traits, MemoCall call) {
    Deployment deployment = call.deployment();
    boolean scheduled = call.group().kind().isScheduled();
    if ((traits.timing() == Timing.INGESTION_TIME
            || traits.lifetime() == Lifetime.ACROSS_EVALUATIONS)
        && call.memo().readsParameter(call.group())) {
      return Optional.of("it reads a parameter, so it would serve one binding only");
    } else if (traits.timing() == Timing.INGESTION_TIME
        && !deployment.can(Deployment.Capability.INGESTION)) {
      return Optional.of("the deployment has no ingestion pipeline");
    } else if (scheduled
        && traits.lifetime() == Lifetime.ACROSS_EVALUATIONS
        && !deployment.can(Deployment.Capability.KEPT_RESULTS)) {
      return Optional.of("the deployment keeps no query results");
    } else if (rel instanceof SummaryMerge merge
        && merge.layouts().size() > 1
        && !deployment.layouts().contains(requireNonNull(traits.layout()))) {
      return Optional.of("the layout is switched off in this deployment");
    } else if (scheduled && !isAligned(rel, Demands.workSchedule(traits))) {
      return Optional.of("the windows do not line up with the reader's schedule");
    }
    long limit = deployment.maxRawRetentionMillis();
    if (limit < Long.MAX_VALUE
        && (rel instanceof TimeRange || rel instanceof RawDataMerge || rel instanceof WindowChain)
        && Demands.heldMillis(rel, traits).orElse(0) > limit) {
      return Optional.of(
          "raw rows are retained for at most " + Durations.format(limit) + " (max_raw_retention)");
    }
    return Optional.empty();
  }

  /** Windows make up a span or its edge only if the span ends on their grid at every evaluation. */
  private static boolean isAligned(RelNode rel, Schedule schedule) {
    Grid grid = rel instanceof Windowed windowed ? windowed.grid() : null;
    Slice slice = rel instanceof Sliced sliced ? sliced.slice() : null;
    return grid == null
        || slice == null
        || slice.part() == Slice.Part.WHOLE_WINDOWS
        || schedule.isAlignedTo(grid, slice.span().endMillis());
  }
}
