package io.asap.cost;

import io.asap.function.BucketGrids;
import io.asap.function.JavaFunction;
import io.asap.series.LabelFunctions;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
import org.jspecify.annotations.Nullable;

/** How conditions and expressions change the number of rows and of distinct values. */
final class Selectivity {
  private Selectivity() {}

  /** A parameter passes what a typical binding does, whatever stands in the query's text. */
  static Size filter(
      Size input,
      RexNode condition,
      Set<LabelMatcher> parameters,
      Function<RexNode, @Nullable Double> known) {
    double rows = input.rows();
    List<Cardinality> distinct = new ArrayList<>(input.distinct());
    for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
      ImmutableBitSet columns = RelOptUtil.InputFinder.bits(conjunct);
      LabelMatcher matcher = LabelMatcher.of(conjunct).orElse(null);
      double share;
      if (matcher == null) {
        share = Objects.requireNonNullElseGet(known.apply(conjunct), () -> share(input, conjunct));
      } else {
        // Somebody wrote the matcher for a series that there is.
        share =
            Math.max(
                columns.isEmpty() ? 1 : 1 / Math.max(1, distinct.get(columns.nth(0)).count()),
                parameters.contains(matcher)
                    ? typicalShare(input.source(), matcher)
                    : matcherShare(input.source(), matcher));
      }
      rows *= share;
      if (columns.cardinality() == 1) {
        Cardinality values = distinct.get(columns.nth(0));
        distinct.set(
            columns.nth(0),
            new Cardinality(
                Math.max(1, values.count() * Math.max(share, Double.MIN_NORMAL)), values.skew()));
      }
    }
    return input.withRows(rows).withColumns(distinct);
  }

  private static double typicalShare(SourceStatistics source, LabelMatcher parameter) {
    return parameter.isNegated() ? 1 : 1 / source.distinctValues(parameter.name());
  }

  private static double share(Size input, RexNode conjunct) {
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
    String operator = matcher.operator();
    String text = matcher.text();
    boolean negated = matcher.isNegated();
    boolean isPattern = operator.endsWith("~");
    if (text.isEmpty() || (isPattern && (text.equals(".*") || text.equals(".+")))) {
      return 1;
    }
    double values = source.distinctValues(matcher.name());
    double matched =
        Math.min(values, isPattern ? text.chars().filter(c -> c == '|').count() + 1.0 : 1);
    return (negated ? Math.max(1, values - matched) : matched) / values;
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
    Optional<Double> buckets = buckets(call, seconds);
    if (buckets.isPresent() && Double.isInfinite(combinations)) {
      return buckets.get();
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

  /** Returns how many values a part of the event time takes in some seconds. */
  private static Optional<Double> buckets(RexCall call, double seconds) {
    boolean extracts = call.isA(SqlKind.EXTRACT);
    ImmutableBitSet columns = RelOptUtil.InputFinder.bits(call);
    Optional<Long> width =
        columns.isEmpty() ? Optional.empty() : BucketGrids.lengthMillis(call, columns.nth(0));
    double most = extracts ? partValues(call.getOperands().get(0)) : Double.POSITIVE_INFINITY;
    return width.map(millis -> Math.min(most, Math.max(1, seconds * 1000 / millis)));
  }

  private static double partValues(RexNode unit) {
    Object part = unit instanceof RexLiteral literal ? literal.getValue() : null;
    if (part == TimeUnitRange.SECOND || part == TimeUnitRange.MINUTE) {
      return 60;
    } else if (part == TimeUnitRange.DOW || part == TimeUnitRange.ISODOW) {
      return 7;
    }
    return part == TimeUnitRange.HOUR ? 24 : Double.POSITIVE_INFINITY;
  }

  private static double labelValues(SourceStatistics source, RexCall call) {
    return texts(call).stream()
        .filter(label -> !label.equals(Labels.NAME))
        .mapToDouble(source::distinctValues)
        .reduce(1, (a, b) -> Math.min(a * b, Double.MAX_VALUE));
  }

  private static List<String> texts(RexCall call) {
    return call.getOperands().stream()
        .filter(
            operand -> operand instanceof RexLiteral && SqlTypeUtil.isCharacter(operand.getType()))
        .map(literal -> Objects.requireNonNullElse(RexLiteral.stringValue(literal), ""))
        .toList();
  }
}
