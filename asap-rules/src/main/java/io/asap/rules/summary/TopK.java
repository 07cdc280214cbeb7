package io.asap.rules.summary;

import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import io.asap.rel.Ranking;
import io.asap.rel.SummaryEstimate;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * A ranking of the keys of a SUM or a COUNT by its result, highest first.
 *
 * @param outputs the rows that are ranked, in terms of the aggregate's keys and its result
 */
record TopK(RelNode sort, Ranking ranking, Measure measure, SelectProject outputs) {
  /**
   * Matches a ranking over projections and filters. The result must be the first sort key, and be
   * read only by columns that copy it and by a test that it is not NULL.
   */
  static Optional<TopK> of(RelNode sort) {
    Ranking ranking = Ranking.of(sort).orElse(null);
    SelectProject outputs = ranking == null ? null : Measure.outputs(sort.getInput(0)).orElse(null);
    if (ranking == null || outputs == null) {
      return Optional.empty();
    }
    return Measure.below(outputs)
        .map(measure -> new TopK(sort, ranking, measure, outputs))
        .filter(top -> top.isCounted() || top.measure.statistic() == Statistic.Plain.SUM)
        .filter(TopK::ranksByScore)
        .filter(TopK::identifiesItems);
  }

  boolean isCounted() {
    return measure.statistic() == Statistic.Plain.COUNT;
  }

  private boolean ranksByScore() {
    RelFieldCollation key = ranking.leadingKey();
    return key.direction.isDescending()
        && isScore(outputs.columns().get(key.getFieldIndex()))
        && outputs.columns().stream().allMatch(column -> isScore(column) || isOfKeys(column))
        && outputs.conditions().stream()
            .allMatch(test -> isOfKeys(test) || measure.isNotNullTest(test));
  }

  /** The partition must follow from the keys, and leave some key to tell its items apart. */
  private boolean identifiesItems() {
    List<RexNode> keys = Util.skipLast(Expressions.columnsOf(measure.aggregate()));
    return partition().stream().allMatch(this::isOfKeys) && !partition().containsAll(keys);
  }

  private List<RexNode> partition() {
    return ranking.partition().asList().stream().map(outputs.columns()::get).toList();
  }

  private boolean isScore(RexNode column) {
    boolean isWidened =
        column.isA(SqlKind.CAST)
            && (column.getType().getSqlTypeName() == SqlTypeName.DOUBLE
                || (SqlTypeUtil.isDecimal(column.getType())
                    && SqlTypeUtil.isIntType(((RexCall) column).getOperands().get(0).getType())));
    return (isWidened ? ((RexCall) column).getOperands().get(0) : column).equals(measure.result());
  }

  private boolean isOfKeys(RexNode node) {
    return measure.isOfKeys(node);
  }

  /** Returns the aggregate's input as its keys and then the weight that each row adds. */
  SelectProject weighted() {
    RexNode weight = isCounted() ? countOf(measure.arguments()) : measure.arguments().get(0);
    return SelectProject.of(measure.aggregate().getInput())
        .select(Expressions.concat(measure.keys(), List.of(weight)));
  }

  private RexNode countOf(List<RexNode> arguments) {
    RexBuilder rex = sort.getCluster().getRexBuilder();
    RexNode one = rex.makeExactLiteral(BigDecimal.ONE);
    return arguments.isEmpty() || !arguments.get(0).getType().isNullable()
        ? one
        : rex.makeCall(
            SqlStdOperatorTable.CASE,
            rex.makeCall(SqlStdOperatorTable.IS_NULL, arguments),
            rex.makeExactLiteral(BigDecimal.ZERO),
            one);
  }

  /** Returns whether an item with only NULL weights may occur, and would outrank all others. */
  boolean mayRankNullFirst(SelectProject weighted) {
    RexNode weight = Util.last(weighted.columns());
    return ranking.leadingKey().nullDirection != RelFieldCollation.NullDirection.LAST
        && weight.getType().isNullable()
        && !selected(weighted)
            .conditions()
            .contains(
                sort.getCluster()
                    .getRexBuilder()
                    .makeCall(SqlStdOperatorTable.IS_NOT_NULL, weight));
  }

  /** A sum is NULL just when all of its weights are, so the weight can stand in for the score. */
  private SelectProject selected(SelectProject weighted) {
    return weighted.where(List.copyOf(outputs.conditions()));
  }

  /**
   * A readout of sketches, one per partition.
   *
   * @param keys where each of the aggregate's keys is among its columns
   */
  record Items(SummaryEstimate readout, List<RexNode> keys) {}

  /** Returns the top items of some weighted rows, with or without a last column of scores. */
  Items items(
      SketchFamily family, SelectProject weighted, Statistic.TopK statistic, boolean scored) {
    SelectProject rows = selected(weighted);
    List<RexNode> keys = Util.skipLast(rows.columns());
    List<RexNode> partition = Expressions.inCanonicalOrder(rows.select(partition()).columns());
    List<RexNode> item =
        Expressions.inCanonicalOrder(
            keys.stream().filter(key -> !partition.contains(key)).toList());
    List<RexNode> arguments = Expressions.concat(item, List.of(Util.last(rows.columns())));
    Coverage state =
        new Coverage(rows.base(), family, partition, arguments, rows.conditions(), rows.slice());

    RelDataTypeFactory.Builder value = sort.getCluster().getTypeFactory().builder();
    item.forEach(column -> value.add("item", column.getType()));
    if (scored) {
      value.add("score", measure.call().getType());
    }
    SummaryEstimate readout =
        SummaryEstimate.create(state.build(), statistic, value.uniquify().build());
    List<RexNode> held = Expressions.concat(partition, item);
    return new Items(
        readout,
        keys.stream().map(held::indexOf).map(Expressions.columnsOf(readout)::get).toList());
  }

  /** Returns the ranking over an input that has the aggregate's columns among its own. */
  RelNode over(RelNode input, List<RexNode> aggregateColumns) {
    List<RexNode> columns =
        outputs.columns().stream()
            .map(column -> Expressions.inline(column, aggregateColumns))
            .toList();
    return sort.copy(sort.getTraitSet(), List.of(Expressions.project(input, columns)));
  }
}
