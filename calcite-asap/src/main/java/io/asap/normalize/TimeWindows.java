package io.asap.normalize;

import io.asap.rel.TimeRange;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    Map<RexNode, List<TimeBound>> conjuncts = new LinkedHashMap<>();
    Set<RexNode> inexact = new HashSet<>();
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      List<TimeBound> exact = TimeBound.of(conjunct, time, rex);
      if (exact.isEmpty()) {
        inexact.add(conjunct);
      }
      conjuncts.put(conjunct, exact.isEmpty() ? TimeBound.impliedBy(conjunct, time, rex) : exact);
    }
    boolean moving =
        conjuncts.values().stream().flatMap(List::stream).anyMatch(bound -> bound.at() == null);
    List<TimeBound> bounds = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>();
    conjuncts.forEach(
        (conjunct, found) -> {
          boolean usable = !found.isEmpty() && !(moving && found.get(0).at() != null);
          if (usable) {
            bounds.addAll(found);
          }
          if (!usable || inexact.contains(conjunct)) {
            rest.add(conjunct);
          }
        });
    if (bounds.isEmpty()) {
      return filter;
    }
    RelNode range = TimeRange.create(scan, time, span(bounds, horizon));
    return rest.isEmpty()
        ? range
        : filter.copy(filter.getTraitSet(), range, RexUtil.composeConjunction(rex, rest));
  }

  private static Span span(List<TimeBound> bounds, Rewrites.Horizon horizon) {
    Comparator<TimeBound> order = Comparator.comparingLong(TimeBound::position);
    Optional<TimeBound> start = bounds.stream().filter(TimeBound::lower).max(order);
    Optional<TimeBound> end = bounds.stream().filter(bound -> !bound.lower()).min(order);
    Long at = end.or(() -> start).orElseThrow().at();
    long anchor = at == null ? 0 : at;
    boolean endsNow = at == null && horizon == Rewrites.Horizon.EVALUATION_TIME;
    return new Span(
        start.map(bound -> bound.position() - anchor).orElse(-Span.FOREVER),
        end.map(bound -> bound.position() - anchor).orElse(endsNow ? 0 : Span.FOREVER),
        at);
  }
}
