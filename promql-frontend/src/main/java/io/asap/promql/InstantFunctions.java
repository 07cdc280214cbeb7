package io.asap.promql;

import static java.util.Objects.requireNonNull;

import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import io.asap.rel.PartitionedSort;
import io.asap.series.CalendarFunctions;
import io.asap.series.FloatComparisons;
import io.asap.series.FloatFunctions;
import io.asap.series.HistogramFunctions;
import io.asap.series.Labels;
import io.asap.series.RelabelFunctions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Lowers the functions that give an instant vector and take no range vector. */
final class InstantFunctions {
  private final Lowering lowering;
  private final Algebra algebra;

  InstantFunctions(Lowering lowering, Algebra algebra) {
    this.lowering = lowering;
    this.algebra = algebra;
  }

  InstantVector lower(Expr.Call call) {
    String name = call.function();
    List<Expr> arguments = call.arguments();
    List<Scalar> scalars = lowering.scalars(arguments);
    if (name.equals("vector")) {
      return algebra.vector(scalars.get(0));
    }
    if (name.equals("timestamp") && arguments.get(0) instanceof Expr.Selector selector) {
      InstantVector times = lowering.newest(selector, Statistic.Sequential.CURRENT_TIME);
      return algebra.withoutName(times.rel(), times.facts(), times.value());
    }
    // A calendar function with no argument reads the evaluation time.
    InstantVector input =
        arguments.isEmpty()
            ? algebra.vector(new Scalar(null, algebra.time()))
            : lowering.vector(
                arguments.get(name.startsWith("histogram_") ? arguments.size() - 1 : 0));
    return switch (name) {
      case "timestamp" -> algebra.withoutName(input.rel(), input.facts(), algebra.time());
      case "absent" -> absent(arguments.get(0), input.rel());
      case "sort" -> sort(input, RelFieldCollation.Direction.ASCENDING);
      case "sort_desc" -> sort(input, RelFieldCollation.Direction.DESCENDING);
      case "clamp" -> clamp(input, scalars);
      case "clamp_min" -> map(input, FloatFunctions.GREATEST, scalars);
      case "clamp_max" -> map(input, FloatFunctions.LEAST, scalars);
      case "round" ->
          map(
              input,
              FloatFunctions.ROUND,
              scalars.isEmpty() ? List.of(new Scalar(null, algebra.number(1))) : scalars);
      case "histogram_quantile" -> histogram(input, HistogramFunctions.QUANTILE, scalars);
      case "histogram_fraction" -> histogram(input, HistogramFunctions.FRACTION, scalars);
      case "label_replace" -> {
        Regexes.compile(TypeChecks.text(arguments.get(4)), arguments.get(4).position());
        yield relabel(input, RelabelFunctions.REPLACE, arguments);
      }
      case "label_join" -> {
        arguments.subList(3, arguments.size()).forEach(TypeChecks::name);
        yield relabel(input, RelabelFunctions.JOIN, arguments);
      }
      default ->
          map(
              input,
              requireNonNull(
                  FloatFunctions.UNARY.getOrDefault(name, CalendarFunctions.FIELDS.get(name))),
              scalars);
    };
  }

  /** Returns one series if an argument's relation is empty, and none otherwise. */
  InstantVector absent(Expr argument, RelNode series) {
    Labels labels = Selectors.impliedLabels(argument);
    RelNode row = algebra.join(JoinRelType.ANTI, algebra.oneRow(), series);
    return new InstantVector(
        algebra.samples(row, algebra.constantLabels(labels), algebra.number(1)),
        new LabelFacts(LabelNames.of(labels.keySet()), LabelNames.NONE));
  }

  /** Replaces each value by a function of it and of some scalars. */
  private InstantVector map(InstantVector input, JavaFunction function, List<Scalar> scalars) {
    Algebra.Scope scope = algebra.scope(input.rel(), scalars);
    RexNode[] operands =
        Stream.concat(Stream.of(input.value()), scope.scalars().stream()).toArray(RexNode[]::new);
    return algebra.withoutName(scope.rel(), input.facts(), algebra.call(function, operands));
  }

  private InstantVector clamp(InstantVector input, List<Scalar> bounds) {
    Algebra.Scope scope = algebra.scope(input.rel(), bounds);
    RexNode min = scope.scalars().get(0);
    RexNode max = scope.scalars().get(1);
    RexNode crossed = algebra.call(FloatComparisons.LESS, max, min);
    return algebra.withoutName(
        algebra.filter(scope.rel(), algebra.call(SqlStdOperatorTable.NOT, crossed)),
        input.facts(),
        algebra.call(
            FloatFunctions.GREATEST, algebra.call(FloatFunctions.LEAST, input.value(), max), min));
  }

  /** Calcite's own sort has no place for NaN, so this is a ranking with no limit. */
  private InstantVector sort(InstantVector input, RelFieldCollation.Direction direction) {
    return new InstantVector(
        PartitionedSort.create(
            input.rel(),
            ImmutableBitSet.of(),
            Aggregations.byValue(direction),
            algebra.number(Double.POSITIVE_INFINITY)),
        input.facts());
  }

  private InstantVector histogram(
      InstantVector input, JavaFunction function, List<Scalar> scalars) {
    LabelNames key = LabelNames.ALL.minus(LabelNames.of(Set.of(HistogramFunctions.BOUND_LABEL)));
    RelNode buckets =
        algebra.project(
            input.rel(),
            List.of(
                algebra.retain(input.labels(), key),
                algebra.call(HistogramFunctions.BOUND, input.labels()),
                input.value()),
            List.of("labels", "bound", "val"));
    RelNode histograms =
        algebra.aggregateByLabels(
            algebra.filterNotNull(buckets, 1), Algebra.Measure.of(new Statistic.Collect(), 1, 2));
    return map(new InstantVector(histograms, input.facts().retain(key)), function, scalars);
  }

  private InstantVector relabel(InstantVector input, JavaFunction function, List<Expr> arguments) {
    LabelNames target = LabelNames.of(Set.of(TypeChecks.name(arguments.get(1))));
    List<String> texts = arguments.stream().skip(1).map(TypeChecks::text).toList();
    RelNode rel =
        algebra.samples(
            input.rel(), algebra.call(function, List.of(input.labels()), texts), input.value());
    return new InstantVector(
        input.facts().isKey(LabelNames.ALL.minus(target))
            ? rel
            : algebra.unique(rel, Algebra.DUPLICATE_SERIES, InstantVector.LABELS),
        input.facts().overwrite(target));
  }
}
