package io.asap.export.prometheus.query;

import static java.util.stream.Collectors.joining;

import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;

/**
 * Carries a variable's label up through the joins and aggregations below an outer aggregation, so
 * that its filter can be pulled up through them.
 *
 * <pre>
 *   sum(a{c="$c"} and on (pod) max by (pod) (b{c="$c"}))
 *   sum(a{c="$c"} and on (c, pod) max by (c, pod) (b{c="$c"}))
 * </pre>
 *
 * <p>If every selector has the same equality, all series agree in that label. So grouping and
 * matching on it change nothing, and the outer aggregation drops it again. An outer mean or
 * deviation is then one series for each key, so {@code avg(a{c="$c"})} is {@code sum(avg by (c)
 * (a{c="$c"}))}.
 */
public final class CarriedLabels {
  private static final Pattern TOKENS =
      Pattern.compile(
          Promql.STRING
              + "|(?<![\\w:])(?<outer>sum|count|min|max|avg|stddev|stdvar)(?: by \\((?<keys>[^)]*)\\) )?\\(|[()]");
  private static final Pattern LISTS =
      Pattern.compile(Promql.STRING + "| (?<word>by|on) \\((?<labels>[^)]*)\\)");

  private static final Pattern ON = Pattern.compile(" on \\(([^)]*)\\)");

  /** What drops, sets or invents labels. An aggregation with no keys is among it. */
  private static final Pattern OTHER_LABELS =
      Pattern.compile(
          "without|ignoring|group_|label_|absent|vector|scalar|count_values|histogram_|\\(\\)"
              + "|(?<![\\w:])(sum|count|min|max|avg|group|stddev|stdvar|quantile|topk|bottomk)\\(");

  private CarriedLabels() {}

  /** Returns a printed query with the same answer for every value of its variables. */
  public static String widen(String printed) {
    StringBuilder result = new StringBuilder();
    Matcher token = TOKENS.matcher(printed);
    int position = 0;
    while (token.find()) {
      if (token.group("outer") != null) {
        String keys = token.group("keys") == null ? "" : token.group("keys");
        String outer = token.group("outer");
        int head = token.start();
        int start = token.end();
        for (int depth = 1; depth > 0 && token.find(); ) {
          depth += token.group().equals(")") ? -1 : token.group().endsWith("(") ? 1 : 0;
        }
        String input = printed.substring(start, token.start());
        Set<String> carried = carried(input, keys);
        result.append(printed, position, head);
        if (outer.matches("sum|count|min|max")) {
          result.append(printed, head, start).append(carry(input, carried));
        } else if (carried.isEmpty()) {
          result.append(printed, head, start).append(widen(input));
        } else {
          result.append(
              "sum by (%s) (%s by (%s) (%s)"
                  .formatted(keys, outer, widened(keys, carried), carry(input, carried)));
        }
        position = token.start();
      }
    }
    return result.append(printed, position, printed.length()).toString();
  }

  private static Set<String> carried(String input, String outerKeys) {
    if (OTHER_LABELS.matcher(Promql.code(input)).find() || !input.contains("{")) {
      return Set.of();
    }
    RelNode rel = Promql.algebra(input);
    List<String> matchedOn =
        ON.matcher(Promql.code(input)).results().map(it -> it.group(1)).toList();
    // A join that already matches on the label would notice it on a side that had lost it.
    if (Promql.operators(rel).filter(Join.class::isInstance).count() != matchedOn.size()) {
      return Set.of();
    }
    List<SeriesSelector> selectors = Promql.selectors(rel);
    Set<String> carried = new TreeSet<>();
    for (LabelMatcher matcher : selectors.get(0).matchers()) {
      if (PanelTemplate.isEquality(matcher)
          && matcher.name().matches("[a-zA-Z_]\\w*")
          && !lists(outerKeys, matcher.name())
          && matchedOn.stream().noneMatch(labels -> lists(labels, matcher.name()))
          && selectors.stream().allMatch(it -> it.matchers().contains(matcher))) {
        carried.add(matcher.name());
      }
    }
    return carried;
  }

  private static String carry(String input, Set<String> carried) {
    Matcher list = LISTS.matcher(input);
    StringBuilder text = new StringBuilder();
    while (list.find()) {
      if (list.group("word") != null) {
        String labels = widened(list.group("labels"), carried);
        list.appendReplacement(
            text, Matcher.quoteReplacement(" " + list.group("word") + " (" + labels + ")"));
      }
    }
    return list.appendTail(text).toString();
  }

  private static String widened(String labels, Set<String> carried) {
    return Stream.concat(
            carried.stream().filter(it -> !lists(labels, it)),
            Stream.of(labels).filter(it -> !it.isEmpty()))
        .collect(joining(", "));
  }

  private static boolean lists(String labels, String label) {
    return (", " + labels + ", ").contains(", " + label + ", ");
  }
}
