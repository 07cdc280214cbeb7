package io.asap.rules.summary;

import com.google.common.collect.ImmutableList;
import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.family.Family;
import io.asap.rel.FinalizeExactAccumulator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * An aggregate of an aggregate, rewritten over the inner one's rows.
 *
 * @param rows the outer keys and then the inner argument, as columns of the inner aggregate's input
 */
record Fusion(Measure outer, Family family, SelectProject rows) {
  /**
   * Looks through projections, and a filter that only drops NULL results, for the same statistic.
   */
  static Optional<Fusion> of(Measure outer) {
    return Measure.outputs(outer.aggregate().getInput())
        .flatMap(
            outputs ->
                Measure.below(outputs)
                    .filter(inner -> inner.statistic().equals(outer.statistic()))
                    .flatMap(
                        inner ->
                            of(
                                outer,
                                outputs.columns(),
                                List.copyOf(outputs.conditions()),
                                inner)));
  }

  private static Optional<Fusion> of(
      Measure outer, List<RexNode> columns, List<RexNode> conditions, Measure inner) {
    Aggregate below = inner.aggregate();
    RexNode result = inner.result();
    List<RexNode> keys =
        outer.aggregate().getGroupSet().asList().stream().map(columns::get).toList();
    SelectProject rows = SelectProject.of(below.getInput());
    if (rows.slice() == null
        // With no keys the inner aggregate makes a row of no rows, and so a group of the outer one.
        || (below.getGroupCount() == 0 && !keys.isEmpty())
        || inner.accumulator().isEmpty()
        || !columns.get(outer.call().getArgList().get(0)).equals(result)
        || !conditions.stream().allMatch(inner::isNotNullTest)
        || !keys.stream().allMatch(inner::isOfKeys)) {
      return Optional.empty();
    }
    // In place of the inner result stands its argument, which is NULL in every row just when it is.
    List<RexNode> belowInput = Expressions.columnsOf(below.getInput());
    SelectProject unaggregated =
        rows.select(
            Stream.concat(below.getGroupSet().asList().stream(), inner.call().getArgList().stream())
                .map(belowInput::get)
                .toList());
    SelectProject fused =
        unaggregated
            .where(conditions)
            .select(ImmutableList.<RexNode>builder().addAll(keys).add(result).build());
    return Optional.of(new Fusion(outer, inner.accumulator().orElseThrow(), fused));
  }

  RelNode toRel() {
    List<RexNode> keys = Util.skipLast(rows.columns());
    List<RexNode> ordered = Expressions.inCanonicalOrder(keys);
    Coverage state =
        new Coverage(
            rows.base(),
            family,
            ordered,
            List.of(Util.last(rows.columns())),
            rows.conditions(),
            rows.slice());
    RelNode readout =
        FinalizeExactAccumulator.create(state.build(), outer.statistic(), outer.call().getType());
    List<RexNode> outputs = Expressions.columnsOf(readout);
    return Expressions.project(
        readout,
        Stream.concat(keys.stream().map(ordered::indexOf), Stream.of(ordered.size()))
            .map(outputs::get)
            .toList());
  }
}
