package io.asap.promql;

import static io.asap.promql.Position.START;
import static io.asap.promql.Shapes.as;
import static io.asap.promql.Shapes.calls;
import static io.asap.promql.Shapes.expect;
import static io.asap.promql.Shapes.index;
import static io.asap.promql.Shapes.operand;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.HistogramFunctions;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.RankFunctions;
import io.asap.series.RelabelFunctions;
import io.asap.series.SeriesSelector;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;

/** Reads aggregates and rankings back as selectors, range functions and aggregations. */
final class RaisedAggregates {
  private static final Map<Statistic, String> AGGREGATIONS =
      Map.of(
          Statistic.Plain.SUM, "sum",
          Statistic.Plain.COUNT, "count",
          Statistic.Plain.AVG, "avg",
          Statistic.Plain.MIN, "min",
          Statistic.Plain.MAX, "max",
          Statistic.Plain.STDDEV_POP, "stddev",
          Statistic.Plain.VAR_POP, "stdvar");

  private final Raising raising;
  private final PromqlOptions options;

  RaisedAggregates(Raising raising, PromqlOptions options) {
    this.raising = raising;
    this.options = options;
  }

  /** Returns the vector whose values are a column of an aggregate. */
  Expr measure(Aggregate aggregate, RexNode labels, int column) {
    expect(aggregate.getGroupCount() == 1 && aggregate.getAggCallList().size() == 1 && column == 1);
    Statistic statistic =
        Statistic.of(aggregate.getAggCallList().get(0)).orElseThrow(Shapes.Mismatch::new);
    if (statistic instanceof Statistic.Quantile quantile) {
      return named(aggregate, labels, "quantile", List.of(Raising.number(quantile.fraction())));
    } else if (!statistic.isOrdered()) {
      return named(aggregate, labels, as(String.class, AGGREGATIONS.get(statistic)), List.of());
    }
    Expr range = range(aggregate);
    if (statistic == Statistic.Sequential.CURRENT) {
      expect(labels instanceof RexInputRef);
      return selector(range);
    } else if (statistic == Statistic.Sequential.FIRST || statistic == Statistic.Sequential.LAST) {
      expect(labels instanceof RexInputRef);
      return Raising.call(lowerCase(statistic) + "_over_time", List.of(range));
    }
    expect(Shapes.withName(labels) instanceof RexInputRef);
    if (statistic == Statistic.Sequential.CURRENT_TIME) {
      return Raising.call("timestamp", List.of(selector(range)));
    }
    Object function =
        statistic instanceof Statistic.Change change
            ? change.kind()
            : as(Statistic.Sequential.class, statistic);
    return Raising.call(lowerCase(function).replace("_zero_first", ""), List.of(range));
  }

  /** Returns the vector that has 1 for each row of an aggregate. */
  Expr presence(Aggregate aggregate, RexNode labels) {
    return named(aggregate, labels, isOverTime(aggregate) ? "present" : "group", List.of());
  }

  /** Returns the vector of a function that is lowered as an expression over an aggregate. */
  Optional<Expr> readout(RelNode rel, RexNode labels, RexNode value) {
    boolean isHistogram =
        calls(value, HistogramFunctions.QUANTILE) || calls(value, HistogramFunctions.FRACTION);
    if (isHistogram || calls(value, RankFunctions.QUANTILE)) {
      Aggregate lists = as(Aggregate.class, Shapes.origin(rel, index(operand(value, 0))).rel());
      List<Expr> arguments = new ArrayList<>();
      Util.skip(((RexCall) value).getOperands())
          .forEach(it -> arguments.add(raising.scalar(rel, it)));
      if (!isHistogram) {
        return Optional.of(named(lists, labels, "quantile", arguments));
      }
      expect(Shapes.withName(labels) instanceof RexInputRef);
      arguments.add(raising.anyName(keyed(lists).vector));
      return Optional.of(
          Raising.call(
              arguments.size() == 2 ? "histogram_quantile" : "histogram_fraction", arguments));
    } else if (value.isA(SqlKind.PLUS)
        && operand(value, 0).isA(SqlKind.TIMES)
        && operand(value, 1) instanceof RexInputRef intercept
        && Shapes.origin(rel, intercept.getIndex()).rel() instanceof Aggregate lines
        && lines.getAggCallList().size() == 2) {
      expect(Shapes.withName(labels) instanceof RexInputRef);
      Expr seconds = raising.scalar(rel, operand(operand(value, 0), 1));
      return Optional.of(Raising.call("predict_linear", List.of(range(lines), seconds)));
    }
    return Optional.empty();
  }

  /** Returns {@code scalar()} of the rows whose greatest value a column is. */
  Expr onlyValue(Shapes.Column greatest) {
    Aggregate aggregate = as(Aggregate.class, greatest.rel());
    expect(aggregate.getGroupCount() == 0);
    int column = aggregate.getAggCallList().get(greatest.index()).getArgList().get(0);
    RelNode rows = Members.definition(aggregate.getInput());
    RexNode value = Algebra.column(rows, column);
    // Nothing reads the labels, so a projection has lost them.
    if (rows instanceof Project project && project.getProjects().size() == 1) {
      value = project.getProjects().get(0);
      rows = project.getInput();
    }
    Expr vector = raising.vector(rows, Algebra.column(rows, InstantVector.LABELS), value);
    return new Expr.Call(START, ResultType.SCALAR, "scalar", List.of(raising.anyName(vector)));
  }

  Expr ranking(PartitionedSort sort) {
    boolean descends = sort.order().getFieldCollations().get(0).getDirection().isDescending();
    Expr input = raising.vector(sort.getInput());
    if (sort.partition().isEmpty()) {
      expect(Shapes.isNumber(sort.limit(), Double.POSITIVE_INFINITY));
      return Raising.call(descends ? "sort_desc" : "sort", List.of(input));
    }
    RexNode key = Shapes.projected(sort.getInput()).columns().get(sort.partition().nth(0));
    Expr limit = raising.scalar(sort.getInput(), sort.limit());
    return new Expr.Aggregation(
        START, descends ? "topk" : "bottomk", Shapes.grouping(key), List.of(limit, input));
  }

  /** Returns the range vector that an aggregate by series reads. */
  Expr range(Aggregate aggregate) {
    RelNode rows = Members.definition(aggregate.getInput());
    if (rows instanceof Subquery subquery) {
      Span span = subquery.span();
      return new Expr.Subquery(
          START,
          raising.vector(subquery.getInput()),
          rangeMillis(span),
          subquery.stepMillis(),
          shift(span));
    }
    Span span = as(TimeRange.class, rows).slice().span();
    SelectProject selected = SelectProject.of(rows);
    expect(
        span.rangeMillis() < Span.FOREVER
            && selected.columns().equals(Expressions.columnsOf(selected.base())));
    List<LabelMatcher> matchers = new ArrayList<>();
    selected
        .conditions()
        .forEach(it -> matchers.add(LabelMatcher.of(it).orElseThrow(Shapes.Mismatch::new)));
    String metric = as(MetricTable.class, selected.table().orElse(null)).name();
    List<Expr.Matcher> all =
        new SeriesSelector(metric, new LinkedHashSet<>(matchers))
            .allMatchers().stream()
                .map(it -> new Expr.Matcher(it.name(), it.operator(), it.text()))
                .toList();
    expect(!all.isEmpty());
    return new Expr.RangeSelector(START, all, rangeMillis(span), shift(span));
  }

  private Expr named(Aggregate aggregate, RexNode labels, String name, List<Expr> parameters) {
    List<Expr> arguments = new ArrayList<>(parameters);
    if (isOverTime(aggregate)) {
      expect(Shapes.withName(labels) instanceof RexInputRef);
      arguments.add(range(aggregate));
      return Raising.call(name + "_over_time", arguments);
    }
    expect(labels instanceof RexInputRef);
    Keyed rows = keyed(aggregate);
    Expr.Grouping grouping = Shapes.grouping(rows.key);
    boolean countsValues = calls(operand(rows.key, 0), RelabelFunctions.FROM_VALUE);
    if (countsValues) {
      String label = Shapes.texts(operand(rows.key, 0), 2).get(0);
      arguments.add(new Expr.StringLiteral(START, label));
      expect(name.equals("count") && (grouping.excludes() || grouping.names().contains(label)));
    }
    arguments.add(
        grouping.names().contains(Labels.NAME) ? rows.vector : raising.aggregated(rows.vector));
    return new Expr.Aggregation(START, countsValues ? "count_values" : name, grouping, arguments);
  }

  /** The input of an aggregate across series, and what it is grouped by. */
  private record Keyed(RexNode key, Expr vector) {}

  private Keyed keyed(Aggregate aggregate) {
    expect(aggregate.getGroupCount() == 1);
    SelectProject rows = Shapes.projected(aggregate.getInput());
    RexNode key = rows.columns().get(aggregate.getGroupSet().nth(0));
    RexNode labels = operand(key, 0);
    RexNode value = rows.columns().get(Util.last(aggregate.getAggCallList().get(0).getArgList()));
    return new Keyed(
        key,
        raising.vector(
            rows.base(),
            calls(labels, RelabelFunctions.FROM_VALUE) ? operand(labels, 0) : labels,
            value));
  }

  private static boolean isOverTime(Aggregate aggregate) {
    RelNode rows = Members.definition(aggregate.getInput());
    return rows instanceof TimeRange || rows instanceof Subquery;
  }

  private Expr selector(Expr range) {
    Expr.RangeSelector lookback = as(Expr.RangeSelector.class, range);
    expect(lookback.rangeMillis() == options.lookbackMillis());
    return new Expr.Selector(START, lookback.matchers(), lookback.shift());
  }

  private long rangeMillis(Span span) {
    return span.rangeMillis() - (options.release() == PromqlOptions.Release.V3 ? 0 : 1);
  }

  private static Expr.Shift shift(Span span) {
    return new Expr.Shift(
        span.offsetMillis() == 0 ? null : Long.valueOf(span.offsetMillis()),
        span.at() == null ? null : new Expr.Anchor(START, span.at()));
  }

  private static String lowerCase(Object constant) {
    return constant.toString().toLowerCase(Locale.ROOT);
  }
}
