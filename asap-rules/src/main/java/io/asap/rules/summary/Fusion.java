package io.asap.rules.summary;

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
    SelectProject outputs = Measure.outputs(outer.aggregate().getInput()).orElse(null);
    Measure inner = outputs == null ? null : Measure.below(outputs).orElse(null);
    if (outputs == null || inner == null || !inner.statistic().equals(outer.statistic())) {
      return Optional.empty();
    }
    List<RexNode> columns = outputs.columns();
    List<RexNode> conditions = List.copyOf(outputs.conditions());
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
    SelectProject fused =
        rows.select(Expressions.concat(inner.keys(), inner.arguments()))
            .where(conditions)
            .select(Expressions.concat(keys, List.of(result)));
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
