package io.asap.promql;

import io.asap.rel.TimeRange;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** Lowers a selector to {@code TimeRange(Filter(scan))}. */
final class Selectors {
  /** Selectors that differ only in the order of their matchers must give equal filters. */
  private static final Comparator<Expr.Matcher> ORDER =
      Comparator.comparing(Expr.Matcher::name)
          .thenComparing(Expr.Matcher::operator)
          .thenComparing(Expr.Matcher::text);

  private Selectors() {}

  static RangeVector lower(Algebra algebra, List<Expr.Matcher> matchers, Span span) {
    Set<Expr.Matcher> conditions = new TreeSet<>(ORDER);
    conditions.addAll(matchers);
    Optional<Expr.Matcher> name = conditions.stream().filter(Selectors::namesTable).findFirst();
    name.ifPresent(conditions::remove);
    RelNode rows = algebra.scan(name.map(it -> new MetricTable(it.text())).orElse(MetricTable.ALL));
    if (!conditions.isEmpty()) {
      List<RexNode> labels = List.of(Algebra.column(rows, MetricTable.LABELS));
      List<RexNode> tests = new ArrayList<>();
      for (Expr.Matcher matcher : conditions) {
        List<String> texts = List.of(matcher.name(), matcher.operator(), matcher.text());
        tests.add(algebra.call(LabelFunctions.MATCHES, labels, texts));
      }
      rows = algebra.filter(rows, algebra.and(tests));
    }
    LabelNames fixed =
        LabelNames.of(
            matchers.stream().filter(Expr.Matcher::isEquality).map(Expr.Matcher::name).toList());
    return new RangeVector(
        TimeRange.create(rows, MetricTable.TIME, span),
        MetricTable.VALUE,
        MetricTable.TIME,
        span,
        new LabelFacts(
            LabelNames.ALL,
            LabelNames.ALL.minus(name.isPresent() ? fixed.union(LabelNames.METADATA) : fixed)));
  }

  /** Returns the labels that {@code absent()} reports for an argument. */
  static Labels impliedLabels(Expr expr) {
    List<Expr.Matcher> matchers =
        expr instanceof Expr.Selector selector
            ? selector.matchers()
            : expr instanceof Expr.RangeSelector range ? range.matchers() : List.of();
    Map<String, String> labels = new HashMap<>();
    Set<String> seen = new HashSet<>(Set.of(Labels.NAME));
    for (Expr.Matcher matcher : matchers) {
      // The first equality gives a label its value, and any later matcher takes it away.
      if (matcher.isEquality() && seen.add(matcher.name())) {
        labels.put(matcher.name(), matcher.text());
      } else {
        labels.remove(matcher.name());
      }
    }
    return Labels.copyOf(labels);
  }

  private static boolean namesTable(Expr.Matcher matcher) {
    return matcher.isEquality()
        && matcher.name().equals(Labels.NAME)
        && !matcher.text().isEmpty()
        && !matcher.text().equals(MetricTable.ALL.name());
  }
}
