package io.asap.tests.promql;

import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.util.Util;

/** Says why a case is outside what ASAP supports, before it is run. */
final class Needs {
  static final String NATIVE_HISTOGRAMS = "native histograms";
  static final String EXPERIMENTAL = "feature flag promql-experimental-functions";
  static final String DELAYED_NAME_REMOVAL = "feature flag promql-delayed-name-removal";

  private static final Pattern NATIVE_FUNCTION =
      Pattern.compile("\\bhistogram_(avg|count|sum|stddev|stdvar)\\(");
  private static final Pattern EXPERIMENTAL_FUNCTION =
      Pattern.compile(
          "(?<!@ )\\b(limitk|limit_ratio|sort_by_label(_desc)?|double_exponential_smoothing"
              + "|mad_over_time|ts_of_\\w+|histogram_quantiles|start|end|step|range|m(in|ax)_of)"
              + "( by \\(\\w+\\))? ?\\(");

  /** The cases in which a name that a function drops still labels or separates series later. */
  private static final Map<String, Set<Integer>> READ_DROPPED_NAMES =
      Map.of("name_label_dropping.test", Set.of(49, 54, 59, 64, 75, 97, 101, 105));

  private Needs() {}

  /** Returns what a query needs that its text shows. The front end must refuse such a query. */
  static Optional<String> inText(String query) {
    if (EXPERIMENTAL_FUNCTION.matcher(query).find()) {
      return Optional.of(EXPERIMENTAL);
    }
    return Optional.of(NATIVE_HISTOGRAMS).filter(need -> NATIVE_FUNCTION.matcher(query).find());
  }

  /** Returns what a valid query needs in order to give the expected result on some data. */
  static Optional<String> onData(Script.Case test, RelNode rel, List<Script.Load> loads) {
    if (test.result().stream().anyMatch(ScriptSeries::hasHistograms)
        || readsHistogram(rel, test.steps().times(), loads)) {
      return Optional.of(NATIVE_HISTOGRAMS);
    }
    return Optional.of(DELAYED_NAME_REMOVAL)
        .filter(
            need -> READ_DROPPED_NAMES.getOrDefault(test.script(), Set.of()).contains(test.line()));
  }

  private static boolean readsHistogram(RelNode rel, long[] times, List<Script.Load> loads) {
    if (rel instanceof TimeRange range) {
      List<Interval> windows =
          LongStream.of(times).mapToObj(range.slice().span()::resolve).toList();
      return loads.stream().anyMatch(load -> hasHistogram(load, range.getInput(), windows));
    }
    long[] inputTimes =
        rel instanceof Subquery subquery
            ? LongStream.of(times).flatMap(time -> steps(subquery, time)).distinct().toArray()
            : times;
    return rel.getInputs().stream().anyMatch(input -> readsHistogram(input, inputTimes, loads));
  }

  private static LongStream steps(Subquery subquery, long time) {
    Interval window = subquery.span().resolve(time);
    long step = subquery.stepMillis();
    return LongStream.rangeClosed(
            Math.floorDiv(window.start(), step) + 1, Math.floorDiv(window.end(), step))
        .map(index -> index * step);
  }

  private static boolean hasHistogram(Script.Load load, RelNode selector, List<Interval> windows) {
    for (ScriptSeries series : load.series()) {
      String name = series.labels().getOrDefault(Labels.NAME, "");
      boolean converted = load.convertsBuckets() && name.endsWith("_bucket");
      Labels labels =
          converted
              ? series.labels().with("le", "").with(Labels.NAME, name.replaceAll("_bucket$", ""))
              : series.labels();
      if ((converted || series.hasHistograms()) && selects(selector, labels)) {
        for (int i = 0; i < series.points().size(); i++) {
          long time = i * load.stepMillis();
          if ((converted || series.points().get(i).kind() == ScriptSeries.Kind.HISTOGRAM)
              && windows.stream().anyMatch(window -> window.contains(time))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static boolean selects(RelNode selector, Labels labels) {
    if (selector instanceof Filter filter) {
      return selects(filter.getInput(), labels)
          && RelOptUtil.conjunctions(filter.getCondition()).stream()
              .allMatch(matcher -> matches((RexCall) matcher, labels));
    }
    String table = EventTable.of((TableScan) selector).orElseThrow().name();
    return table.equals(MetricTable.ALL.name()) || table.equals(labels.get(Labels.NAME));
  }

  private static boolean matches(RexCall matcher, Labels labels) {
    List<Object> operands = new ArrayList<>(List.of(labels));
    Util.skip(matcher.getOperands()).forEach(text -> operands.add(RexLiteral.stringValue(text)));
    return (Boolean) LabelFunctions.MATCHES.bind(operands).apply(operands.toArray());
  }
}
