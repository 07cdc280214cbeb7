package io.asap.normalize;

import com.google.common.collect.Maps;
import io.asap.rel.TimeRange;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Turns the conditions on an event table's time into a {@link TimeRange}.
 *
 * <pre>
 *   Filter(ts > CURRENT_TIMESTAMP - 1h AND x = 1)        Filter(x = 1)
 *     Scan                                         =>      TimeRange(t-1h, t]
 *                                                            Scan
 * </pre>
 *
 * <p>A span has one anchor, so where bounds of both kinds meet, the literal ones stay a filter.
 */
public final class TimeWindows {
  private TimeWindows() {}

  /** Returns the first column on which a filter starts a window relative to the evaluation time. */
  public static Optional<Integer> movingColumn(Filter filter) {
    RexBuilder rex = filter.getCluster().getRexBuilder();
    List<RexNode> conjuncts = RelOptUtil.conjunctions(filter.getCondition());
    return filter.getRowType().getFieldList().stream()
        .filter(field -> field.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP)
        .map(RelDataTypeField::getIndex)
        .filter(
            column ->
                conjuncts.stream()
                    .flatMap(conjunct -> TimeBound.of(conjunct, column, rex).stream())
                    .anyMatch(bound -> bound.at() == null && bound.lower()))
        .findFirst();
  }

  public static RelNode rewrite(Filter filter, Rewrites.Horizon horizon) {
    if (!(filter.getInput() instanceof TableScan scan) || EventTable.of(scan).isEmpty()) {
      return filter;
    }
    int time = EventTable.of(scan).orElseThrow().timeColumn();
    RexBuilder rex = filter.getCluster().getRexBuilder();
    Map<RexNode, List<TimeBound>> conjuncts =
        Maps.toMap(
            RelOptUtil.conjunctions(filter.getCondition()),
            conjunct -> TimeBound.of(conjunct, time, rex));
    boolean moving =
        conjuncts.values().stream().flatMap(List::stream).anyMatch(bound -> bound.at() == null);
    List<TimeBound> bounds =
        conjuncts.values().stream()
            .flatMap(List::stream)
            .filter(bound -> moving == (bound.at() == null))
            .toList();
    if (bounds.isEmpty()) {
      return filter;
    }
    Optional<TimeBound> start =
        bounds.stream().filter(TimeBound::lower).max(Comparator.comparingLong(TimeBound::least));
    Optional<TimeBound> end =
        bounds.stream()
            .filter(bound -> !bound.lower())
            .min(Comparator.comparingLong(TimeBound::most));
    Predicate<TimeBound> isMet =
        bound ->
            bound.isExact()
                && bounds.contains(bound)
                && bound.followsFrom((bound.lower() ? start : end).orElseThrow());
    Set<RexNode> rest =
        Maps.filterValues(conjuncts, own -> own.isEmpty() || !own.stream().allMatch(isMet))
            .keySet();
    Span span = span(start, end);
    RelNode range =
        TimeRange.create(
            scan, time, horizon == Rewrites.Horizon.EVALUATION_TIME ? span.closed() : span);
    return rest.isEmpty()
        ? range
        : filter.copy(filter.getTraitSet(), range, RexUtil.composeConjunction(rex, rest));
  }

  private static Span span(Optional<TimeBound> start, Optional<TimeBound> end) {
    Long at = end.or(() -> start).orElseThrow().at();
    return at == null
        ? Span.between(
            start.map(TimeBound::shift).orElse(null), end.map(TimeBound::shift).orElse(null))
        : new Span(
            start.map(bound -> bound.least() - at).orElse(-Span.FOREVER),
            end.map(bound -> bound.least() - at).orElse(Span.FOREVER),
            at);
  }
}
