package io.asap.normalize;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.asap.family.catalog.Families;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mappings;

/**
 * Separates the measures that have a family from those that only Calcite computes, such as {@code
 * LISTAGG}, and gives a DISTINCT measure the distinct values as its input. A measure is then
 * computed in one way, whatever stands beside it.
 *
 * <pre>
 *   Aggregate(k; AVG(x), SUM(DISTINCT y))  =&gt;  Join(k)
 *                                                Aggregate(k; AVG(x))
 *                                                Aggregate(k; SUM(y))
 *                                                  Aggregate(k, y)
 * </pre>
 */
final class MixedMeasures {
  private MixedMeasures() {}

  /** Measures are computed together if these are equal. */
  private record Way(boolean hasFamily, ImmutableBitSet distinctColumns) {}

  static RelNode rewrite(RelNode node, RelBuilder builder) {
    if (!(node instanceof Aggregate aggregate)) {
      return node;
    }
    ListMultimap<Way, AggregateCall> ways =
        Multimaps.index(aggregate.getAggCallList(), call -> wayOf(aggregate, call));
    if ((ways.keySet().size() < 2
            && ways.keySet().stream().allMatch(way -> way.distinctColumns.isEmpty()))
        || !AggregateParts.canSplit(node)) {
      return node;
    }
    AggregateParts parts = new AggregateParts(aggregate, builder);
    Multimaps.asMap(ways)
        .forEach(
            (way, calls) ->
                parts.add(
                    way.distinctColumns.isEmpty()
                        ? parts.over(aggregate.getInput(), calls)
                        : ofDistinct(aggregate, way, calls),
                    calls,
                    true));
    return parts.finish(parts::column);
  }

  private static Way wayOf(Aggregate aggregate, AggregateCall call) {
    if (hasFamily(aggregate, call) || !hasFamily(aggregate, call.withDistinct(false))) {
      return new Way(hasFamily(aggregate, call), ImmutableBitSet.of());
    }
    return new Way(
        true, ImmutableBitSet.of(call.getArgList()).setIf(call.filterArg, call.hasFilter()));
  }

  private static boolean hasFamily(Aggregate aggregate, AggregateCall call) {
    return (call.getAggregation() instanceof Percentile || call.getAggregation().isPercentile())
        ? !call.isDistinct() || call.getAggregation().isPercentile()
        : Families.exact(aggregate, call.withFilter(-1)).isPresent();
  }

  /** The count is there so that the distinct values have a state. */
  private static RelNode ofDistinct(Aggregate aggregate, Way way, List<AggregateCall> calls) {
    RelNode input = aggregate.getInput();
    ImmutableBitSet kept = aggregate.getGroupSet().union(way.distinctColumns);
    Mappings.TargetMapping moved =
        Mappings.target(kept.asList(), input.getRowType().getFieldCount());
    return LogicalAggregate.create(
        LogicalAggregate.create(
            input, List.of(), kept, null, List.of(AggregateParts.countOfRows(input))),
        List.of(),
        aggregate.getGroupSet().permute(moved),
        null,
        calls.stream().map(call -> call.withDistinct(false).transform(moved)).toList());
  }
}
