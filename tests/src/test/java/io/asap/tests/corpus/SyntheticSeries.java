package io.asap.tests.corpus;

import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.Util;

/** Makes up series that a query's selectors match, and whose labels pair up across selectors. */
final class SyntheticSeries {
  private static final List<String> BOUNDS = List.of("0.1", "1", "10", "100", "+Inf");

  /** A selector's metric, and its matchers. */
  private record Selection(String metric, List<Condition> conditions) {}

  private record Condition(String label, String operator, String text) {
    boolean accepts(String value) {
      boolean matches =
          operator.endsWith("~")
              ? com.google.re2j.Pattern.matches(text, value)
              : text.equals(value);
      return matches != operator.startsWith("!");
    }

    /** Guesses a value that passes, from the first branch of a pattern. */
    String example() {
      if (!operator.equals("=~")) {
        return operator.equals("=") ? text : "other";
      }
      String example = text.replaceAll("\\(\\?[a-z]*\\)", "").replaceAll("\\(\\?[a-z]*:", "(");
      for (int depth = 0; depth < 3; depth++) {
        example = example.replaceAll("(?<!\\\\)\\(([^()|]*)[^()]*\\)", "$1");
      }
      return example
          .replaceAll("(?<!\\\\)\\|.*", "")
          .replaceAll("\\[\\^[^\\]]*\\]|\\\\[dw]|(?<!\\\\)\\.", "0")
          .replaceAll("\\[(.)[^\\]]*\\]", "$1")
          .replaceAll("(.)\\{2\\}", "$1$1")
          .replaceAll("(?<!\\\\)[*+?^$]", "")
          .replaceAll("\\\\(.)", "$1");
    }
  }

  private final Set<Selection> selections = new LinkedHashSet<>();
  private final Set<String> labels = new TreeSet<>(Set.of("instance"));

  SyntheticSeries(RelNode query) {
    visit(query, List.of());
    labels.removeAll(Set.of(Labels.NAME, "le"));
  }

  private void visit(RelNode rel, List<Condition> above) {
    if (rel instanceof TableScan scan) {
      selections.add(new Selection(EventTable.of(scan).orElseThrow().name(), above));
    }
    List<Condition> conditions = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (call.getOperator().equals(LabelFunctions.MATCHES)) {
              List<String> texts = texts(call);
              conditions.add(new Condition(texts.get(0), texts.get(1), texts.get(2)));
              labels.add(texts.get(0));
            } else if (call.getOperator().equals(LabelFunctions.KEEP)) {
              labels.addAll(texts(call));
            }
            return super.visitCall(call);
          }
        });
    rel.getInputs().forEach(input -> visit(input, conditions));
  }

  private static List<String> texts(RexCall call) {
    return Util.skip(call.getOperands()).stream().map(RexLiteral::stringValue).toList();
  }

  /** Returns for each selector a number of series, or of histograms, as far as they can differ. */
  Set<Labels> series(int count) {
    Set<Labels> all = new LinkedHashSet<>();
    for (Selection selection : selections) {
      for (int n = 0; n < count; n++) {
        Map<String, String> values = new HashMap<>();
        for (String label : labels) {
          values.put(label, value(selection, label, label + n));
        }
        String metric =
            selection.metric.equals(MetricTable.ALL.name())
                ? value(selection, Labels.NAME, "metric")
                : selection.metric;
        values.put(Labels.NAME, metric);
        for (String bound : metric.contains("_bucket") ? BOUNDS : List.of("")) {
          values.put("le", value(selection, "le", bound));
          all.add(Labels.copyOf(values));
        }
      }
    }
    return all;
  }

  /** Returns the share of a histogram that a bucket holds, or 1 for any other series. */
  static double share(Labels series) {
    int bucket = BOUNDS.indexOf(series.getOrDefault("le", ""));
    return bucket < 0 ? 1 : (bucket + 1.0) / BOUNDS.size();
  }

  /** Prefers a value that every selector accepts, so that their series match each other. */
  private String value(Selection selection, String label, String usual) {
    List<Condition> own = conditions(Stream.of(selection), label);
    List<Condition> all = label.equals("le") ? own : conditions(selections.stream(), label);
    List<String> candidates =
        Stream.concat(Stream.of(usual), all.stream().map(Condition::example)).toList();
    return Stream.of(all, own)
        .flatMap(
            conditions ->
                candidates.stream()
                    .filter(value -> conditions.stream().allMatch(it -> it.accepts(value))))
        .findFirst()
        .orElse(usual);
  }

  private static List<Condition> conditions(Stream<Selection> selections, String label) {
    return selections
        .flatMap(selection -> selection.conditions.stream())
        .filter(condition -> condition.label.equals(label))
        .toList();
  }
}
