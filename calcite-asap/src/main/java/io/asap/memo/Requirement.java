package io.asap.memo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.family.Parameters;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import io.asap.series.LabelMatcher;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * What one input requires of a producer: the required properties, in Cascades.
 *
 * @param metrics the columns that may be approximate
 * @param refusal why the reader can take no producer at all
 * @param refusedSizes why each size that will not do is refused
 * @param needsWindows whether states that are built from raw samples on the spot will not do
 * @param timing the reader's; null if it is logical
 * @param schedule when the result is needed; null if the reader is logical or the group unscheduled
 */
record Requirement(
    Group group,
    ColumnMetrics metrics,
    Optional<String> refusal,
    Map<Parameters, String> refusedSizes,
    boolean needsLevels,
    boolean needsWindows,
    @Nullable Timing timing,
    @Nullable Schedule schedule) {

  static Requirement of(Candidate consumer, int input, ErrorFlow errors, EvidenceMode mode) {
    Group group = consumer.inputs().get(input);
    Traits traits = consumer.traits();
    Map<Parameters, String> refusedSizes = new HashMap<>();
    for (Parameters size : group.sizes()) {
      if (consumer.rel() instanceof SummaryEstimate) {
        errors.refusal(consumer, size, mode).ifPresent(reason -> refusedSizes.put(size, reason));
      } else if (!size.equals(traits.parameters())) {
        refusedSizes.put(size, "states keep their size through a merge or a filter");
      }
    }
    return new Requirement(
        group,
        errors.contract(consumer, mode).inputs().get(input),
        errors.refusal(consumer, mode),
        refusedSizes,
        consumer.rel() instanceof SummaryMerge && traits.layout() == Layout.LEVELS,
        matchesLabelsAtAnyTime(consumer),
        traits.timing(),
        traits.isPhysical() && group.kind().isScheduled()
            ? Demands.inputSchedule(consumer.rel(), Demands.workSchedule(traits))
            : null);
  }

  private static boolean matchesLabelsAtAnyTime(Candidate consumer) {
    Schedule schedule = consumer.traits().schedule();
    return schedule != null
        && schedule.anyTime()
        && consumer.group().kind() == ResultKind.STATE
        && consumer.rel() instanceof Filter filter
        && RelOptUtil.conjunctions(filter.getCondition()).stream()
            .allMatch(condition -> LabelMatcher.of(condition).isPresent());
  }

  /** A query reads its answer as a query-time operator would. */
  static Requirement ofAnswer(Memo memo, int position) {
    Query query = memo.workload().queries().get(position);
    Group root = memo.roots().get(position);
    ColumnMetrics metrics =
        ColumnMetrics.of(
            Maps.toMap(
                ImmutableBitSet.range(root.rowType().getFieldCount()),
                column -> query.target().metric()));
    return new Requirement(
        root,
        metrics,
        Optional.empty(),
        Map.of(),
        false,
        false,
        Timing.QUERY_TIME,
        memo.demand(position));
  }

  List<Candidate> producers() {
    return timing == null ? group.logical() : group.physical();
  }

  List<Candidate> admitted() {
    return producers().stream()
        .filter(
            producer ->
                physicalRejection(producer).isEmpty() && logicalRejection(producer).isEmpty())
        .toList();
  }

  Optional<String> logicalRejection(Candidate producer) {
    if (refusal.isPresent()) {
      return refusal;
    }
    Traits traits = producer.traits();
    for (Map.Entry<Integer, ErrorMetric> column : traits.metrics().approximate().entrySet()) {
      ErrorMetric taken = metrics.get(column.getKey());
      if (taken != column.getValue()) {
        return Optional.of(
            "metric rule: $"
                + column.getKey()
                + " has "
                + column.getValue()
                + " error, and this reader "
                + (taken == ErrorMetric.EXACT
                    ? "needs it exact"
                    : "cannot convert that to " + taken));
      }
    }
    if (needsLevels && traits.layout() != Layout.LEVELS) {
      return Optional.of("the chain keeps no levels");
    }
    return Optional.ofNullable(refusedSizes.get(traits.parameters()));
  }

  Optional<String> physicalRejection(Candidate producer) {
    Traits traits = producer.traits();
    if (timing == Timing.INGESTION_TIME && traits.timing() == Timing.QUERY_TIME) {
      return Optional.of("ingestion cannot wait for a query-time producer");
    } else if (timing == Timing.QUERY_TIME
        && traits.timing() == Timing.INGESTION_TIME
        && traits.lifetime() != Lifetime.ACROSS_EVALUATIONS) {
      return Optional.of(
          "an ingestion-time result reaches a query only if it is kept AcrossEvaluations");
    } else if (needsWindows && producer.rel() instanceof SummaryAgg) {
      return Optional.of(
          "the index finds the matching series without a state for each of the rest");
    } else if (schedule == null || schedule.equals(traits.schedule())) {
      return Optional.empty();
    } else if (traits.lifetime() == Lifetime.NONE) {
      return Optional.of("a result that is not kept must have its reader's schedule");
    }
    Schedule offered = requireNonNull(traits.schedule());
    if (offered.requester() != schedule.requester()) {
      if (traits.lifetime() == Lifetime.ONE_EVALUATION) {
        return Optional.of("a query that is asked at any time shares no evaluation with another");
      } else if (schedule.anyTime() && schedule.historyMillis() < schedule.intervalMillis()) {
        return Optional.of("a single time off the grid is not among the steps that are kept");
      }
    }
    // Two graphs share their past steps only if those are kept.
    boolean sharesSteps =
        traits.lifetime() == Lifetime.ACROSS_EVALUATIONS || offered.historyMillis() == 0;
    return sharesSteps && offered.includes(schedule)
        ? Optional.empty()
        : Optional.of("the producer does not deliver on the reader's schedule");
  }
}
