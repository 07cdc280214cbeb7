package io.asap.export.prometheus;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.asap.export.prometheus.query.Promql;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;

/**
 * A printed query that is a sum, count, minimum or maximum, and so can be rolled up from a finer
 * one. Here the keys are {@code a}, the matcher is {@code b="1"}, and the rest is the {@link
 * Input}:
 *
 * <pre>
 *   count by (a) (rate(x{b="1"}[5m]))  =  sum by (a) ((count by (a, b) (rate(x[5m]))){b="1"})
 * </pre>
 *
 * @param matchers those that may as well be applied to the aggregated series
 */
record GroupedQuery(Input input, Set<String> keys, Set<LabelMatcher> matchers) {
  private static final String LABEL = "[a-zA-Z_]\\w*";
  private static final Pattern AGGREGATE =
      Pattern.compile(
          "(?<function>sum|count|min|max)(?: by \\((?<keys>%1$s(?:, %1$s)*)\\) )?\\((?<input>.*)\\)"
              .formatted(LABEL));

  /** What two queries must have in common: the function, and the text around the matchers. */
  record Input(String function, String before, String after) {}

  static Optional<GroupedQuery> of(String printed) {
    Matcher parts = AGGREGATE.matcher(printed);
    if (!parts.matches() || !isBalanced(parts.group("input"))) {
      return Optional.empty();
    }
    String input = parts.group("input");
    String function = parts.group("function");
    Set<String> keys =
        ImmutableSortedSet.copyOf(
            Splitter.on(", ").omitEmptyStrings().split(Strings.nullToEmpty(parts.group("keys"))));
    SeriesSelector selector = labelSource(Promql.algebra(input)).orElse(null);
    if (selector != null
        && !Promql.code(input).contains("label_")
        && selector.matchers().stream()
            .allMatch(it -> it.name().matches(LABEL) && !it.name().startsWith("__"))) {
      // Only functions, numbers and operators stand before it.
      Matcher first =
          Pattern.compile(
                  "(?<name>[^\"{]*?(?<![\\w:])%s)(?![\\w:(])(?:\\{(?:%s|[^}])*+})?"
                      .formatted(Pattern.quote(selector.metric()), Promql.STRING))
              .matcher(input);
      if (first.lookingAt()) {
        Input around = new Input(function, first.group("name"), input.substring(first.end()));
        return Optional.of(new GroupedQuery(around, keys, selector.matchers()));
      }
    }
    return Optional.of(new GroupedQuery(new Input(function, input, ""), keys, Set.of()));
  }

  private static boolean isBalanced(String text) {
    int depth = 0;
    for (char next : Promql.code(text).toCharArray()) {
      depth += next == '(' ? 1 : next == ')' ? -1 : 0;
      if (depth < 0) {
        return false;
      }
    }
    return true;
  }

  /** Returns the selector whose series a vector has, if each passes on its own, with its labels. */
  private static Optional<SeriesSelector> labelSource(RelNode rel) {
    if (rel instanceof TimeRange) {
      return Optional.of(Promql.selector(rel));
    }
    boolean passesSeries =
        rel instanceof Project
            || rel instanceof Filter
            || (rel instanceof Aggregate && !Promql.combinesSeries(rel))
            || (rel instanceof Join join && !join.getJoinType().projectsRight());
    return passesSeries ? labelSource(rel.getInput(0)) : Optional.empty();
  }

  /** Returns the coarsest query from which both this and another of its input roll up. */
  GroupedQuery union(GroupedQuery other) {
    Set<String> all = new TreeSet<>(Sets.union(keys, other.keys));
    Sets.symmetricDifference(matchers, other.matchers).forEach(it -> all.add(it.name()));
    return new GroupedQuery(
        input, all, Sets.intersection(matchers, other.matchers).immutableCopy());
  }

  /** Returns the query whose series it aggregates. */
  String aggregated() {
    return input.before + braced(matchers) + input.after;
  }

  String printed() {
    return Promql.PRINTER.print(Promql.algebra(over(input.function, aggregated()))).orElseThrow();
  }

  /** Returns whether it rolls up from another query, and is not the same. */
  boolean isCoarserThan(GroupedQuery other) {
    return input.equals(other.input) && !equals(other) && union(other).equals(other);
  }

  /** Returns it as a query on a finer one, which a rule has recorded in the same tick. */
  String rolledUpFrom(GroupedQuery finer, RecordingRule source) {
    return over(
        input.function.equals("count") ? "sum" : input.function,
        DerivedRule.thisTick(source.name() + braced(Sets.difference(matchers, finer.matchers))));
  }

  private String over(String function, String vector) {
    return keys.isEmpty()
        ? "%s(%s)".formatted(function, vector)
        : "%s by (%s) (%s)".formatted(function, String.join(", ", keys), vector);
  }

  private static String braced(Set<LabelMatcher> matchers) {
    return matchers.isEmpty()
        ? ""
        : matchers.stream().map(SeriesSelector::text).sorted().collect(joining(", ", "{", "}"));
  }
}
