package io.asap.importer;

import com.google.common.collect.ImmutableListMultimap;
import io.asap.cost.SourceStatistics;
import io.asap.input.Quantities;
import io.asap.input.YamlValue;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.load.Importer;
import io.asap.load.Provenance;
import io.asap.load.Settings;
import io.asap.load.SourceFile;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Imports the Prometheus queries of alert rules that Grafana exported for provisioning. */
final class GrafanaAlertImporter implements Importer {
  private static final String EXPRESSION = "__expr__";

  /** Grafana's default for the most points of a query. */
  private static final double POINTS = 43_200;

  @Override
  public boolean recognizes(SourceFile file) {
    return groups(file)
        .flatMap(group -> group.child("rules").items().stream())
        .anyMatch(rule -> rule.isMapping() && rule.get("data").isPresent());
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    for (YamlValue group : groups(file).toList()) {
      for (YamlValue rule : group.child("rules").items()) {
        String title = Fields.text(rule, "title").orElse("alert");
        List<YamlValue> queries =
            rule.child("data").items().stream().filter(query -> !isExpression(query)).toList();
        for (YamlValue query : queries) {
          String id = queries.size() == 1 ? "" : "/" + Fields.text(query, "refId").orElse("");
          declarations.add(declare(title + id, group, rule, query, defaults));
        }
      }
    }
  }

  private static Stream<YamlValue> groups(SourceFile file) {
    return file.documents().stream()
        .filter(YamlValue::isMapping)
        .flatMap(document -> document.child("groups").items().stream())
        .filter(YamlValue::isMapping);
  }

  /** Grafana itself computes reductions and thresholds. Old exports call their source -100. */
  private static boolean isExpression(YamlValue query) {
    return Set.of(EXPRESSION, "-100").contains(Fields.text(query, "datasourceUid").orElse(""));
  }

  private static DeclaredQuery declare(
      String name, YamlValue group, YamlValue rule, YamlValue query, Settings defaults) {
    YamlValue model = query.child("model");
    String place = model.child("expr").place();
    String text = Fields.text(model, "expr").orElse("");
    String type = Fields.text(model.child("datasource"), "type").orElse("prometheus");
    if (Fields.flag(rule, "isPaused")) {
      return DeclaredQuery.skipped(name, place, text, "it is paused");
    } else if (!type.matches(DashboardImporter.PROMETHEUS_PLUGINS)) {
      return DeclaredQuery.skipped(name, place, text, "its data source is " + type);
    } else if (text.isEmpty()) {
      return DeclaredQuery.skipped(
          name, place, text, "it has no 'expr', so it is not for Prometheus");
    } else if (QueryText.isLogql(text)) {
      return DeclaredQuery.skipped(name, place, text, "it is LogQL");
    }
    try {
      long every =
          Fields.scalar(group, "interval")
              .map(interval -> interval.as(Quantities::positiveMillis))
              .orElse(defaults.everyMillisOrDefault());
      long from = millis(query.child("relativeTimeRange"), "from");
      long to = millis(query.child("relativeTimeRange"), "to");
      long range = Math.max(1000, from - to);
      long scrape = SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS;
      GrafanaStep.Panel asking =
          new GrafanaStep.Panel(
              range,
              (long) Math.ceil(Fields.positive(model, "maxDataPoints").orElse(POINTS)),
              (long) Math.ceil(Fields.positive(model, "intervalMs").orElse((double) scrape)));
      GrafanaStep step =
          GrafanaStep.of(asking, Fields.text(model, "interval").orElse(""), 1, scrape);
      Map<String, String> builtIn =
          Map.of(
              "__range", Durations.format(range),
              "__range_s", String.valueOf(range / 1000),
              "__range_ms", String.valueOf(range),
              "__interval", GrafanaStep.format(step.stepMillis()),
              "__interval_ms", String.valueOf(step.stepMillis()),
              "__rate_interval", Durations.format(step.rateMillis()));
      DashboardVariables none = new DashboardVariables(rule, ImmutableListMultimap.of());
      long steps = range / step.stepMillis() + 1;
      Settings own =
          Fields.flag(model, "instant") && !Fields.flag(model, "range")
              ? new Settings(every, null, null, to, null, null, 1000.0 / every)
              : new Settings(
                  step.stepMillis(), null, null, from, null, null, steps * 1000.0 / every);
      return DeclaredQuery.promql(
          name,
          place,
          new Interpolation(none, builtIn).fillDefined(text),
          own,
          defaults,
          Provenance.NONE);
    } catch (InputException e) {
      return DeclaredQuery.promql(
          name, place, text, Settings.NONE, defaults, Provenance.NONE.refused(e));
    }
  }

  private static long millis(YamlValue range, String end) {
    return Math.round(1000 * Fields.positive(range, end).orElse(0.0));
  }
}
