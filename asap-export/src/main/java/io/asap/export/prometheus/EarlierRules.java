package io.asap.export.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.Promql;
import io.asap.input.YamlValue;
import io.asap.load.DeclaredQuery;
import io.asap.load.Recording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets a rule read what one of the user's own rules has just recorded, earlier in the same group.
 * That takes no new rule, so it pays even where the result is too large to record for its own sake.
 *
 * <pre>
 *   record: job:errors:ratio   sum(errors) / sum(total)
 *   alert:  Errors             sum(errors) / sum(total) &gt; 0.2   =&gt;   job:errors:ratio * 1 &gt; 0.2
 * </pre>
 */
final class EarlierRules {
  /** A smaller saving is not worth a line in the user's diff. */
  private static final double LEAST_SAVING = 0.25;

  /** No label or function has such a name, so it is a metric wherever it stands in a query. */
  private static final Pattern CONVENTIONAL_NAME = Pattern.compile("([a-zA-Z_]\\w*)?:[\\w:]*");

  private final Map<String, Recording> recordings = new HashMap<>();
  private final Multiset<String> metrics = HashMultiset.create();
  private final ListMultimap<List<Object>, EditableQuery> byExpression = ArrayListMultimap.create();
  private final @Nullable DeployedRules deployed;
  private final SeriesCounts counts;
  private final PrometheusCosts costs;

  /** It reads no rule unless a server has listed that rule among its own. */
  EarlierRules(
      List<DeclaredQuery> declared,
      List<EditableQuery> queries,
      @Nullable DeployedRules deployed,
      SeriesCounts counts,
      PrometheusCosts costs) {
    this.deployed = deployed;
    this.counts = counts;
    this.costs = costs;
    for (DeclaredQuery query : declared) {
      Recording recording = query.provenance().recording();
      if (recording != null) {
        recordings.put(query.name(), recording);
        metrics.add(recording.metric());
      }
    }
    for (EditableQuery query : queries) {
      if (query.group() != null && recordings.containsKey(query.name())) {
        byExpression.put(List.of(query.group(), query.printed()), query);
      }
    }
  }

  /** Returns a rule that reads all the earlier ones that it can, which may be none. */
  Rewrite readBy(EditableQuery reader, Predicate<EditableQuery> mayEstimate) {
    YamlValue group = requireNonNull(reader.group());
    List<RecordedVector.Read> reads = new ArrayList<>();
    String text =
        Promql.substitute(
            reader.printed(),
            part -> {
              Optional<RecordingRule> source =
                  byExpression.get(List.of(group, part)).stream()
                      .filter(rule -> rule.position() < reader.position())
                      // What reads an estimate is not exact.
                      .filter(rule -> !(mayEstimate.test(rule) && RuleCatalog.hasLongWindow(part)))
                      .flatMap(rule -> readable(rule, group).stream())
                      .filter(rule -> !RuleCatalog.metrics(reader.printed()).contains(rule.name()))
                      .findFirst();
              source.ifPresent(
                  rule -> reads.add(new RecordedVector.Read(rule, rule.name(), 0, null)));
              return source.map(RecordingRule::name);
            });
    return new Rewrite(
        reader, reads.isEmpty() ? reader.printed() : text, reads, List.of(), List.of());
  }

  /** Returns a rule whose metric holds the series of its expression, and no others. */
  private Optional<RecordingRule> readable(EditableQuery query, YamlValue group) {
    Recording recording = requireNonNull(recordings.get(query.name()));
    String expression = query.printed();
    RecordingRule rule =
        new RecordingRule(
            recording.metric(),
            expression,
            new RecordingRule.Home(
                query.name(), query.schedule().intervalMillis(), query.offsetMillis(), group));
    boolean isReadable =
        recording.labels().isEmpty()
            && metrics.count(rule.name()) == 1
            && CONVENTIONAL_NAME.matcher(rule.name()).matches()
            && RuleCatalog.canRecord(Promql.algebra(expression))
            && RuleCatalog.canJoin(group, expression)
            && !Promql.mayHaveName(expression)
            && deployed != null
            && deployed.isOnlyWriter(rule, group)
            && counts.hasNoOtherSeries(rule)
            && counts.add(rule)
            && cost(rule.name(), query) < (1 - LEAST_SAVING) * cost(expression, query);
    return isReadable ? Optional.of(rule) : Optional.empty();
  }

  private double cost(String expression, EditableQuery rule) {
    return costs.ofQuery(Promql.algebra(expression), rule.schedule());
  }
}
