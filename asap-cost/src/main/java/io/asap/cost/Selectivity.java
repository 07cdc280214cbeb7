package io.asap.cost;

import com.google.common.collect.ImmutableMap;
import io.asap.function.BucketGrids;
import io.asap.function.JavaFunction;
import io.asap.series.LabelFunctions;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** How conditions and expressions change the number of rows and of distinct values. */
final class Selectivity {
  private static final ImmutableMap<TimeUnitRange, Double> PART_VALUES =
      ImmutableMap.of(
          TimeUnitRange.SECOND,
          60.0,
          TimeUnitRange.MINUTE,
          60.0,
          TimeUnitRange.HOUR,
          24.0,
          TimeUnitRange.DOW,
          7.0,
          TimeUnitRange.ISODOW,
          7.0);

  private Selectivity() {}

  /** Returns what is left of some rows if a share of them pass a condition. */
  static Size narrowed(Size input, RexNode conjunct, double share) {
    List<Integer> columns = RelOptUtil.InputFinder.bits(conjunct).asList();
    List<Cardinality> distinct = new ArrayList<>(input.distinct());
    if (columns.size() == 1) {
      Cardinality values = distinct.get(columns.get(0));
      if (LabelMatcher.of(conjunct).isPresent()) {
        // Somebody wrote the matcher for a series that there is.
        share = Math.max(share, 1 / Math.max(1, values.count()));
      }
      double count = Math.max(1, values.count() * Math.max(share, Double.MIN_NORMAL));
      distinct.set(columns.get(0), new Cardinality(count, values.skew()));
    }
    return input
        .withRows(input.rows() * share)
        .withSeries(input.series() * share)
        .withColumns(distinct);
  }

  /** A parameter passes what a typical binding does, whatever stands in the query's text. */
  static double parameterShare(SourceStatistics source, LabelMatcher parameter) {
    return parameter.isNegated() ? 1 : 1 / source.distinctValues(parameter.name());
  }

  static double share(Size input, RexNode conjunct) {
    if (!(conjunct instanceof RexCall call)) {
      return RelMdUtil.guessSelectivity(conjunct);
    } else if (call.isA(SqlKind.EQUALS)) {
      double values =
          call.getOperands().stream()
              .mapToDouble(side -> distinct(input, side, SizeEstimator.HORIZON_MILLIS / 1000.0))
              .max()
              .orElseThrow();
      return 1 / (Double.isFinite(values) ? values : SourceStatistics.DEFAULT_DISTINCT);
    }
    // Tests for NULL and PromQL's comparisons mostly pass; guessing high never hides a cost.
    return call.isA(SqlKind.IS_NOT_NULL) || call.getOperator() instanceof JavaFunction
        ? 1
        : RelMdUtil.guessSelectivity(call);
  }

  static double matcherShare(SourceStatistics source, LabelMatcher matcher) {
    String text = matcher.text();
    boolean isPattern = matcher.operator().endsWith("~");
    if (text.isEmpty() || (isPattern && (text.equals(".*") || text.equals(".+")))) {
      return 1;
    }
    double values = source.distinctValues(matcher.name());
    double matched =
        Math.min(values, isPattern ? text.chars().filter(c -> c == '|').count() + 1.0 : 1);
    return (matcher.isNegated() ? Math.max(1, values - matched) : matched) / values;
  }

  /** Returns the values that an expression takes in the rows of some seconds. */
  static Cardinality values(Size input, RexNode node, double seconds) {
    return node instanceof RexInputRef column
        ? input.distinct().get(column.getIndex())
        : Cardinality.even(distinct(input, node, seconds));
  }

  private static double distinct(Size input, RexNode node, double seconds) {
    if (node instanceof RexInputRef column) {
      return input.distinct().get(column.getIndex()).count();
    }
    if (!(node instanceof RexCall call)) {
      return 1;
    }
    double combinations =
        call.getOperands().stream()
            .mapToDouble(operand -> distinct(input, operand, seconds))
            .reduce(1, (a, b) -> a * b);
    Optional<Long> bucketMillis =
        Double.isInfinite(combinations) ? bucketMillis(call) : Optional.empty();
    if (bucketMillis.isPresent()) {
      return Math.min(partValues(call), Math.max(1, seconds * 1000 / bucketMillis.get()));
    } else if (call.getOperator().equals(LabelFunctions.KEEP) || call.isA(SqlKind.ITEM)) {
      return Math.min(combinations, labelValues(input.source(), call));
    } else if (call.getOperator().equals(LabelFunctions.DROP)) {
      return Math.max(1, combinations / labelValues(input.source(), call));
    }
    return call.getType().getSqlTypeName() == SqlTypeName.BOOLEAN
        ? 2
        : Math.max(Math.min(combinations, Math.sqrt(combinations)), combinations / binWidth(call));
  }

  /** Returns the width of the bins into which a call such as {@code FLOOR(x / 50)} puts numbers. */
  private static double binWidth(RexCall call) {
    RexNode rounded =
        call.isA(SqlKind.FLOOR) || call.isA(SqlKind.CEIL)
            ? call.getOperands().get(0)
            : SqlTypeUtil.isIntType(call.getType()) ? call : null;
    return rounded instanceof RexCall quotient
            && quotient.isA(SqlKind.DIVIDE)
            && RexUtil.removeCast(quotient.getOperands().get(1)) instanceof RexLiteral divisor
            && divisor.getValue() instanceof Number width
        ? Math.max(1, width.doubleValue())
        : 1;
  }

  private static Optional<Long> bucketMillis(RexCall call) {
    ImmutableBitSet columns = RelOptUtil.InputFinder.bits(call);
    return columns.isEmpty() ? Optional.empty() : BucketGrids.lengthMillis(call, columns.nth(0));
  }

  /** Returns how many values a call has if it extracts a part of a time, such as the hour. */
  private static double partValues(RexCall call) {
    return call.isA(SqlKind.EXTRACT) && call.getOperands().get(0) instanceof RexLiteral unit
        ? PART_VALUES.getOrDefault(unit.getValue(), Double.POSITIVE_INFINITY)
        : Double.POSITIVE_INFINITY;
  }

  /** Returns how many combinations there are of the labels that a call names. */
  private static double labelValues(SourceStatistics source, RexCall call) {
    return call.getOperands().stream()
        .filter(label -> label instanceof RexLiteral && SqlTypeUtil.isCharacter(label.getType()))
        .map(RexLiteral::stringValue)
        .filter(label -> label != null && !label.equals(Labels.NAME))
        .mapToDouble(source::distinctValues)
        .reduce(1, (a, b) -> Math.min(a * b, Double.MAX_VALUE));
  }
}
