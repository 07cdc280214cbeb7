package io.asap.export.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.EmptyTerms;
import io.asap.export.prometheus.query.PanelTemplate;
import io.asap.export.prometheus.query.Promql;
import io.asap.export.prometheus.verify.RuleManifest;
import io.asap.input.YamlValue;
import io.asap.promql.PromqlDurations;
import io.asap.promql.PromqlOptions;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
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
import java.util.TreeMap;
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
  private static final long MINUTE_MILLIS = 60_000;
  private static final Set<String> PLAIN_GROUP =
      Set.of("name", "interval", "query_offset", "rules");
  private static final Pattern AGGREGATED_RATES =
      Pattern.compile(
          "(?<outer>(?:(?:sum|avg)(?: (?:by|without) \\([^)]*\\) )?\\()+)(?<function>rate|increase)\\((?<selector>(?:%s|[^\"()\\[])++)\\[(?<range>\\w+)\\](?<offset>(?: offset \\w+)?)\\)(?<end>\\)+)"
              .formatted(Promql.STRING));

  private final SeriesCounts counts;
  private final LeakGuard guard;
  private final RecordingRule.Home panels;
  private final Map<String, RecordingRule.Home> groupsByRule = new HashMap<>();
  private final Map<RecordingRule, Boolean> offered = new HashMap<>();

  RuleCatalog(List<EditableQuery> queries, SeriesCounts counts, LeakGuard guard) {
    this.counts = counts;
    this.guard = guard;
    Multiset<String> names = HashMultiset.create();
    for (EditableQuery query : queries) {
      YamlValue group = query.group();
      if (group != null) {
        String name = identity(query, group);
        groupsByRule.put(
            query.name(),
            new RecordingRule.Home(
                name + ";" + names.add(name, 1),
                query.schedule().intervalMillis(),
                query.offsetMillis(),
                group));
      }
    }
    panels =
        new RecordingRule.Home(
            RecordingRule.PANELS, PANEL_INTERVAL_MILLIS, lateness(queries), null);
  }

  /**
   * Two groups must not record one metric, even if they are exported apart. Teams often give their
   * files and groups the same names, so the name and the labels of a rule tell them apart.
   */
  private static String identity(EditableQuery query, YamlValue group) {
    YamlValue rule =
        group.child("rules").items().stream()
            .filter(
                it ->
                    it.isMapping() && it.child("expr").extent().equals(query.expression().extent()))
            .findFirst()
            .orElseThrow();
    Map<String, String> labels = new TreeMap<>();
    if (rule.child("labels").isMapping()) {
      rule.child("labels").entries().forEach((name, value) -> labels.put(name, textOf(value)));
    }
    return String.join(
        ";",
        String.valueOf(query.file().getFileName()),
        textOf(group.child("name")),
        textOf(rule.child("record")) + textOf(rule.child("alert")) + labels);
  }

  private static String textOf(YamlValue value) {
    return value.isScalar() ? value.text() : "";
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

  static List<String> metrics(String query) {
    return Lists.transform(Promql.selectors(Promql.algebra(query)), SeriesSelector::metric);
  }

  /** Returns the group of the export's file that has a name. */
  Optional<RecordingRule.Home> home(String name) {
    return name.equals(panels.name()) ? Optional.of(panels) : RecordingRule.Home.ofParts(name);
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

  /**
   * Returns how an expression can be read as it was recorded.
   *
   * @param query the panel that has it, or the first of a group's rules that share it
   */
  Optional<RecordedVector.Read> whole(EditableQuery query, String expression, String filter) {
    RecordingRule.Home home =
        query.isRule() ? requireNonNull(groupsByRule.get(query.name())) : panels;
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
  static boolean canJoin(YamlValue group, String expression) {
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

  /**
   * Returns whether a rule's aggregated rates have no series, as those of errors that never
   * occurred, and may stay as they are. They cost next to nothing, and the error of their parts
   * could not be measured.
   */
  boolean isEmptyTerm(EditableQuery query, String expression) {
    return query.isRule()
        && AGGREGATED_RATES.matcher(expression).matches()
        && !EmptyTerms.isSubtracted(query.printed(), expression)
        && counts.isEmpty(expression);
  }

  /** Returns whether an expression has a window that is long enough to be summed from parts. */
  static boolean hasLongWindow(String expression) {
    return Promql.operators(Promql.algebra(expression))
        .anyMatch(
            rel ->
                rel instanceof TimeRange range
                    && range.slice().span().rangeMillis() >= LEAST_PARTS * MINUTE_MILLIS);
  }

  /** Returns how a query can estimate aggregated rates from recorded ones over a fixed range. */
  Optional<RecordedVector.Read> parts(EditableQuery query, String expression, String filter) {
    Matcher it = AGGREGATED_RATES.matcher(expression);
    YamlValue group = query.group();
    // With keys of Mimir's or Thanos's, a group may read other data than the new rules would.
    if (!it.matches()
        || query.template().hasPlaceholder(it.group("selector"))
        || isEmptyTerm(query, expression)
        || (group != null
            && !Sets.union(PLAIN_GROUP, Set.of("labels", "limit"))
                .containsAll(group.entries().keySet()))) {
      return Optional.empty();
    }
    long scrapeSeconds =
        Math.max(1, Math.round(counts.scrapeMillis(metrics(expression).get(0)) / 1000));
    return query.template().isRateInterval(it.group("range"))
        ? followingZoom(query.template(), it, SCRAPES_PER_PART * scrapeSeconds * 1000, filter)
        : longWindow(query, it, scrapeSeconds * 1000, filter);
  }

  /**
   * A rate interval covers one step and some scrapes before it, and so do the parts that were
   * recorded within one step. Until a viewer zooms out, that is the one part of the last tick,
   * which has the panel's own range. A step may also be too short to hold a tick.
   */
  private Optional<RecordedVector.Read> followingZoom(
      PanelTemplate template, Matcher rates, long leastMillis, String filter) {
    long window = template.rateIntervalMillis();
    long beyondTick = Math.max(0, template.intervalMillis() - PANEL_INTERVAL_MILLIS);
    long part =
        Math.min(
            window, Math.max(Math.max(leastMillis, PANEL_INTERVAL_MILLIS), window - beyondTick));
    String factor = rates.group("function").equals("rate") ? "1" : template.rateIntervalSeconds();
    return estimate(
        rates,
        part,
        panels,
        filter,
        series ->
            "(avg_over_time(%1$s[%2$s]%3$s) or %1$s%3$s) * %4$s"
                .formatted(series, template.interval(), rates.group("offset"), factor));
  }

  /**
   * A part's range is its interval and one scrape, so it starts with the sample that ended the part
   * before it. Otherwise no part would see what a counter gained between the two.
   */
  private Optional<RecordedVector.Read> longWindow(
      EditableQuery query, Matcher rates, long scrapeMillis, String filter) {
    long window = PromqlDurations.parseMillis(rates.group("range"));
    long part =
        LongMath.divide(SCRAPES_PER_PART * scrapeMillis, MINUTE_MILLIS, RoundingMode.CEILING)
            * MINUTE_MILLIS;
    if (!rates.group("outer").startsWith("sum")
        || !rates.group("end").equals(")")
        || query.template().hasPlaceholder(rates.group("range"))
        || window % part != 0
        || window < LEAST_PARTS * part) {
      return Optional.empty();
    }
    long late = query.isRule() ? query.offsetMillis() : panels.offsetMillis();
    // A mean would count a new series as if it had been there for the whole window.
    String factor =
        rates.group("function").equals("rate") ? " / " + window / part : " * " + part / 1000;
    return estimate(
        rates,
        part + scrapeMillis,
        RecordingRule.Home.ofParts(part, late),
        filter,
        series ->
            "sum_over_time(%s[%s]%s)%s"
                .formatted(series, rates.group("range"), rates.group("offset"), factor));
  }

  private Optional<RecordedVector.Read> estimate(
      Matcher rates,
      long rangeMillis,
      RecordingRule.Home home,
      String filter,
      UnaryOperator<String> combined) {
    String offset = rates.group("offset").replace(" offset ", "");
    long reach =
        PromqlDurations.parseMillis(rates.group("range"))
            + (offset.isEmpty() ? 0 : PromqlDurations.parseMillis(offset));
    String part =
        "%srate(%s[%s])%s"
            .formatted(
                rates.group("outer"),
                rates.group("selector"),
                Durations.format(rangeMillis),
                rates.group("end"));
    return offer(part, home)
        .map(
            rule ->
                new RecordedVector.Read(
                    rule,
                    combined.apply(rule.name() + filter),
                    reach,
                    new RuleManifest.Texts(rates.group(), combined.apply(rule.name()))));
  }

  /** Returns the rule for an expression, if it may be written and the server can evaluate it. */
  Optional<RecordingRule> offer(String expression, RecordingRule.Home home) {
    // A panel reads the newest sample, so that must be younger than the lookback.
    if (home.equals(panels)
        && home.offsetMillis() + 2 * home.intervalMillis()
            > PromqlOptions.DEFAULT.lookbackMillis()) {
      return Optional.empty();
    }
    return Optional.of(RecordingRule.of(expression, home))
        .filter(
            rule ->
                offered.computeIfAbsent(
                    rule,
                    any ->
                        !Promql.mayHaveName(expression) && guard.allows(rule) && counts.add(rule)));
  }
}
