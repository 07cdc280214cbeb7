package io.asap.export.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import io.asap.input.YamlValue;
import io.asap.promql.PromqlDurations;
import io.asap.promql.PromqlOptions;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Durations;
import io.asap.time.Span;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Decides what can be recorded and by which group, and remembers the rules that it has offered. */
final class RuleCatalog {
  /** Grafana draws an hour in steps of 15 or 30 s, and its rate interval is at least twice this. */
  private static final long PANEL_INTERVAL_MILLIS = 30_000;

  /** A window of fewer parts is far off whenever an incident lies at its edge. */
  private static final int LEAST_PARTS = 30;

  private static final int SCRAPES_PER_PART = 4;
  private static final Set<String> PLAIN_GROUP =
      Set.of("name", "interval", "query_offset", "rules");
  private static final Pattern SUM_OF_RATES =
      Pattern.compile(
          "(?<sum>sum(?: (?:by|without) \\([^)]*\\) )?)\\((?<function>rate|increase)\\((?<selector>(?:%s|[^\"()\\[])++)\\[(?<range>\\w+)\\](?: offset (?<offset>\\w+))?\\)\\)"
              .formatted(Promql.STRING));

  private final SeriesCounts counts;
  private final LeakGuard guard;
  private final NewRule.Home panels;
  private final Map<YamlValue, NewRule.Home> groups = new HashMap<>();
  private final Map<NewRule, Boolean> offered = new HashMap<>();

  RuleCatalog(List<EditableQuery> queries, SeriesCounts counts, LeakGuard guard) {
    this.counts = counts;
    this.guard = guard;
    Multiset<String> names = HashMultiset.create();
    for (EditableQuery query : queries) {
      YamlValue group = query.group();
      if (group != null && !groups.containsKey(group)) {
        String name =
            query.file().getFileName()
                + ";"
                + group.get("name").filter(YamlValue::isScalar).map(YamlValue::text).orElse("");
        groups.put(
            group,
            new NewRule.Home(
                name + ";" + names.add(name, 1),
                query.schedule().intervalMillis(),
                query.offsetMillis(),
                group));
      }
    }
    panels = new NewRule.Home("asap.panels", PANEL_INTERVAL_MILLIS, lateness(queries), null);
  }

  /** A group's {@code query_offset} says that its metrics arrive late, for a new rule too. */
  private static long lateness(List<EditableQuery> queries) {
    List<EditableQuery> delayed = queries.stream().filter(it -> it.offsetMillis() > 0).toList();
    Set<String> drawn = new HashSet<>();
    queries.stream()
        .filter(it -> !delayed.isEmpty() && !it.isRule())
        .forEach(it -> drawn.addAll(metrics(it.printed())));
    return delayed.stream()
        .filter(rule -> !Collections.disjoint(drawn, metrics(rule.printed())))
        .mapToLong(EditableQuery::offsetMillis)
        .max()
        .orElse(0);
  }

  private static List<String> metrics(String query) {
    return Lists.transform(Promql.selectors(Promql.algebra(query)), SeriesSelector::metric);
  }

  /** Returns whether a relation's series are still the same once recorded and selected again. */
  static boolean canRecord(RelNode rel) {
    List<RelNode> all = Promql.operators(rel).toList();
    return SqlTypeUtil.isNumeric(rel.getRowType().getFieldList().get(1).getType())
        && all.stream().anyMatch(RuleCatalog::aggregates)
        && all.stream().anyMatch(TimeRange.class::isInstance)
        && all.stream().allMatch(RuleCatalog::readsNamedPast)
        && !isOrdered(rel);
  }

  private static boolean aggregates(RelNode rel) {
    return Promql.combinesSeries(rel)
        && ((Aggregate) rel)
            .getAggCallList().stream().allMatch(call -> call.getArgList().size() < 2);
  }

  private static boolean readsNamedPast(RelNode rel) {
    Span span =
        rel instanceof TimeRange range
            ? range.slice().span()
            : rel instanceof Subquery subquery ? subquery.span() : null;
    return (span == null || (span.at() == null && span.offsetMillis() >= 0))
        && (!(rel instanceof TimeRange) || Promql.selector(rel).isNamed());
  }

  private static boolean isOrdered(RelNode input) {
    RelNode rel = Members.definition(input);
    return rel instanceof PartitionedSort
        || (!(rel instanceof Aggregate)
            && rel.getInputs().stream().anyMatch(RuleCatalog::isOrdered));
  }

  /** Returns how a query can read an expression of its own as it was recorded. */
  Optional<RecordedVector.Read> whole(EditableQuery query, String expression, String filter) {
    NewRule.Home home = query.isRule() ? requireNonNull(groups.get(query.group())) : panels;
    if (query.template().hasPlaceholder(expression)
        || (home.group() != null && !canJoin(home.group(), expression))) {
      return Optional.empty();
    }
    return offer(expression, home)
        .map(rule -> new RecordedVector.Read(rule, rule.name() + filter, 0, null));
  }

  /**
   * A group's labels and limit would apply to the new rule. And as that comes first, it must not
   * read what the group writes.
   */
  private static boolean canJoin(YamlValue group, String expression) {
    List<YamlValue> rules = group.child("rules").items();
    Set<String> written = Sets.newHashSet("ALERTS", "ALERTS_FOR_STATE");
    rules.stream()
        .filter(YamlValue::isMapping)
        .forEach(
            rule ->
                rule.get("record")
                    .filter(YamlValue::isScalar)
                    .ifPresent(name -> written.add(name.text())));
    return PLAIN_GROUP.containsAll(group.entries().keySet())
        && !group.child("rules").isMapping()
        && rules.get(0).extent().isPresent()
        && Collections.disjoint(written, metrics(expression));
  }

  /** Returns how a query can estimate a sum of rates from recorded sums of shorter ones. */
  Optional<RecordedVector.Read> parts(EditableQuery query, String expression, String filter) {
    Matcher it = SUM_OF_RATES.matcher(expression);
    YamlValue group = query.group();
    // With keys of Mimir's or Thanos's, a group may read other data than the new rules would.
    if (!it.matches()
        || query.template().hasPlaceholder(it.group("selector"))
        || (group != null
            && !Sets.union(PLAIN_GROUP, Set.of("labels", "limit"))
                .containsAll(group.entries().keySet()))) {
      return Optional.empty();
    }
    long window = PromqlDurations.parseMillis(it.group("range"));
    String offset = it.group("offset");
    String range = "[" + it.group("range") + "]" + (offset == null ? "" : " offset " + offset);
    long scrapeSeconds =
        Math.max(1, Math.round(counts.scrapeMillis(metrics(expression).get(0)) / 1000));
    long least = SCRAPES_PER_PART * scrapeSeconds * 1000;
    boolean isRate = it.group("function").equals("rate");
    long part;
    NewRule.Home home;
    UnaryOperator<String> combined;
    if (isRate && query.template().restore(it.group("range")).matches("\\$\\{?__rate_interval}?")) {
      part = Math.max(least, PANEL_INTERVAL_MILLIS);
      home = panels;
      combined = series -> "avg_over_time(" + series + range + ")";
    } else {
      part = LongMath.divide(least, 60_000, RoundingMode.CEILING) * 60_000;
      if (query.template().hasPlaceholder(it.group("range"))
          || window % part != 0
          || window < LEAST_PARTS * part) {
        return Optional.empty();
      }
      long late = query.isRule() ? query.offsetMillis() : panels.offsetMillis();
      String name =
          "asap.parts."
              + Durations.format(part)
              + (late == 0 ? "" : ".late." + Durations.format(late));
      home = new NewRule.Home(name, part, late, null);
      // A mean would count a new series as if it had been there for the whole window.
      combined =
          series ->
              "sum_over_time("
                  + series
                  + range
                  + ")"
                  + (isRate ? " / " + window / part : " * " + part / 1000);
    }
    long reach = window + (offset == null ? 0 : PromqlDurations.parseMillis(offset));
    return offer(
            "%s(rate(%s[%s]))"
                .formatted(it.group("sum"), it.group("selector"), Durations.format(part)),
            home)
        .map(
            rule ->
                new RecordedVector.Read(
                    rule,
                    combined.apply(rule.name() + filter),
                    reach,
                    new RuleManifest.Texts(expression, combined.apply(rule.name()))));
  }

  private Optional<NewRule> offer(String expression, NewRule.Home home) {
    // A panel reads the newest sample, so that must be younger than the lookback.
    if (home.equals(panels)
        && home.offsetMillis() + 2 * home.intervalMillis()
            > PromqlOptions.DEFAULT.lookbackMillis()) {
      return Optional.empty();
    }
    return Optional.of(NewRule.of(expression, home))
        .filter(
            rule ->
                offered.computeIfAbsent(
                    rule,
                    any ->
                        !Promql.FRONTEND.possibleLabels(expression).test(Labels.NAME)
                            && guard.allows(rule)
                            && counts.add(rule)));
  }
}
