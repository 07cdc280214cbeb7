package io.asap.series;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The series of a metric that pass some matchers, as PromQL's <code>x{job="api"}</code> names them.
 *
 * @param metric that of {@link MetricTable#ALL} if the selector names none
 */
public record SeriesSelector(String metric, Set<LabelMatcher> matchers) {
  public SeriesSelector {
    matchers = ImmutableSet.copyOf(matchers);
  }

  public boolean isNamed() {
    return !metric.equals(MetricTable.ALL.name());
  }

  /** Returns its matchers, with one for the metric's name. */
  public List<LabelMatcher> allMatchers() {
    List<LabelMatcher> all = new ArrayList<>(matchers);
    if (isNamed()) {
      all.add(0, new LabelMatcher(Labels.NAME, "=", metric));
    }
    return all;
  }

  /** Returns whether its matchers show that it selects every series that another does. */
  public boolean includes(SeriesSelector other) {
    return (!isNamed() || metric.equals(other.metric)) && other.matchers.containsAll(matchers);
  }

  public Predicate<Labels> compile() {
    return LabelMatcher.compile(allMatchers());
  }

  /** Returns it in PromQL. */
  @Override
  public String toString() {
    return allMatchers().stream().map(SeriesSelector::text).collect(joining(",", "{", "}"));
  }

  /** Writes a matcher. Prometheus 2 knows no quoted names, so only those that must be are. */
  public static String text(LabelMatcher matcher) {
    return (matcher.name().matches("[a-zA-Z_]\\w*") ? matcher.name() : quote(matcher.name()))
        + matcher.operator()
        + quote(matcher.text());
  }

  private static String quote(String text) {
    return TextNode.valueOf(text).toString();
  }
}
