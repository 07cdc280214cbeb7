package io.asap.normalize;

import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.tools.RelBuilder;

/**
 * Rewrites aggregate calls into the forms that the optimizer knows.
 *
 * <p>A percentile becomes a {@link StatisticFunction}, unless it stands in a window or in an
 * aggregate that only Calcite can run. A sum, average or variance that is wider than its argument
 * gets the argument cast, so that the call has the same type under any type system.
 */
final class Measures {
  private Measures() {}

  static RelNode rewrite(Aggregate aggregate, boolean planned, RelBuilder builder) {
    RexBuilder rex = builder.getRexBuilder();
    List<RexNode> columns = new ArrayList<>(builder.push(aggregate.getInput()).fields());
    List<AggregateCall> measures =
        aggregate.getAggCallList().stream()
            .map(
                call ->
                    call.getAggregation().isPercentile()
                        ? executable(call, aggregate.getInput())
                        : call)
            .toList();
    boolean summarized =
        planned
            && Aggregate.isSimple(aggregate)
            && measures.stream().allMatch(call -> hasFamily(call, columns));
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : measures) {
      calls.add(rewrite(call, summarized, columns, rex));
    }
    RelNode input = builder.project(columns).build();
    builder.push(
        aggregate.copy(
            aggregate.getTraitSet(),
            input,
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls));
    List<RexNode> results = new ArrayList<>(builder.fields());
    int column = aggregate.getGroupCount();
    for (AggregateCall call : measures) {
      if (call.getAggregation() instanceof Percentile percentile) {
        results.set(column, percentile.result(results.get(column), call.getType(), rex));
      }
      column++;
    }
    return builder.project(results, aggregate.getRowType().getFieldNames()).build();
  }

  /** Calcite's own percentile takes the fraction as its argument, and the values as its order. */
  private static AggregateCall executable(AggregateCall call, RelNode input) {
    RexNode constant =
        input
            .getCluster()
            .getMetadataQuery()
            .getPulledUpPredicates(input)
            .constantMap
            .get(RexInputRef.of(call.getArgList().get(0), input.getRowType()));
    BigDecimal fraction =
        constant instanceof RexLiteral literal && literal.getValue() instanceof Number number
            ? new BigDecimal(number.toString())
            : null;
    if (fraction == null
        || fraction.signum() < 0
        || fraction.compareTo(BigDecimal.ONE) > 0
        || call.getCollation().getKeys().size() != 1) {
      throw new InputException(
          "a percentile needs a constant fraction from 0 to 1, and one column to order by");
    }
    RelFieldCollation order = call.getCollation().getFieldCollations().get(0);
    return AggregateCall.create(
        call.getParserPosition(),
        Percentile.of(
            fraction,
            call.getAggregation().getKind() == SqlKind.PERCENTILE_CONT,
            order.direction.isDescending()),
        call.isDistinct(),
        false,
        false,
        List.of(),
        List.of(order.getFieldIndex()),
        call.filterArg,
        call.distinctKeys,
        RelCollations.EMPTY,
        call.getType(),
        call.getName());
  }

  private static AggregateCall rewrite(
      AggregateCall call, boolean summarized, List<RexNode> columns, RexBuilder rex) {
    if (call.getArgList().size() != 1) {
      return call.withApproximate(false);
    }
    SqlAggFunction function = call.getAggregation();
    RelDataType type = call.getType();
    RexNode argument = columns.get(call.getArgList().get(0));
    if (function instanceof Percentile percentile) {
      function = summarized ? percentile.statistic() : percentile.ascending();
      argument = percentile.argument(argument, rex);
      type = percentile.statisticType(argument, rex);
    } else if (function.getKind() == SqlKind.SUM) {
      argument = rex.ensureType(type, argument, true);
    } else if (SqlKind.AVG_AGG_FUNCTIONS.contains(function.getKind())) {
      argument = rex.ensureType(type, argument, false);
    }
    if (!columns.contains(argument)) {
      columns.add(argument);
    }
    return AggregateCall.create(
        call.getParserPosition(),
        function,
        call.isDistinct(),
        false,
        call.ignoreNulls(),
        call.rexList,
        List.of(columns.indexOf(argument)),
        call.filterArg,
        call.distinctKeys,
        call.getCollation(),
        type,
        call.getName());
  }

  /** Returns the rewrite of the percentiles that have an OVER clause. */
  static RexShuttle windowed(RexBuilder rex) {
    return new RexShuttle() {
      @Override
      public RexNode visitOver(RexOver over) {
        if (!(over.getAggOperator() instanceof Percentile percentile)) {
          return over;
        }
        RexNode argument = percentile.argument(over.getOperands().get(0), rex);
        RexWindow window = over.getWindow();
        RexNode statistic =
            rex.makeOver(
                percentile.statisticType(argument, rex),
                percentile.ascending(),
                List.of(argument),
                window.partitionKeys,
                window.orderKeys,
                window.getLowerBound(),
                window.getUpperBound(),
                window.getExclude(),
                window.isRows(),
                true,
                false,
                over.isDistinct(),
                over.ignoreNulls());
        return percentile.result(statistic, over.getType(), rex);
      }
    };
  }

  private static boolean hasFamily(AggregateCall call, List<RexNode> columns) {
    if (call.getAggregation() instanceof Percentile) {
      return !call.isDistinct() && call.distinctKeys == null;
    }
    RelDataType argument =
        call.getArgList().isEmpty() ? null : columns.get(call.getArgList().get(0)).getType();
    return Statistic.of(call.withFilter(-1))
        .flatMap(statistic -> Families.exact(statistic, argument))
        .isPresent();
  }
}
