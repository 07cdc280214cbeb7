package io.asap.importer;

import com.google.common.collect.ListMultimap;
import com.google.common.io.MoreFiles;
import io.asap.cost.SourceStatistics;
import io.asap.input.YamlValue;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.load.Importer;
import io.asap.load.Provenance;
import io.asap.load.QuerySite;
import io.asap.load.Settings;
import io.asap.load.SourceFile;
import io.asap.sql.Dialect;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Imports the Prometheus and PostgreSQL targets of Grafana dashboards, as their default view asks
 * them.
 */
final class DashboardImporter implements Importer {
  private static final Pattern NOT_IN_NAMES = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

  private static final Pattern POSTGRES = Pattern.compile("(?i)postgres|timescale");

  /** The default of the PostgreSQL data source's "Min time interval". */
  private static final long LEAST_SQL_STEP_MILLIS = 60_000;

  /** Where each kind of data source keeps its query. */
  private static final List<String> QUERY_KEYS =
      List.of("expr", "rawSql", "rawSQL", "query", "target", "expression", "measurement");

  static final String PROMETHEUS_PLUGINS = ".*(prometheus|victoriametrics-(metrics-)?datasource).*";

  private final ListMultimap<String, String> givenVariables;

  DashboardImporter(ListMultimap<String, String> givenVariables) {
    this.givenVariables = givenVariables;
  }

  @Override
  public boolean recognizes(SourceFile file) {
    return dashboards(file).findAny().isPresent();
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    declarations.addDashboard(file.path());
    for (YamlValue yaml : dashboards(file).toList()) {
      String name = nameOf(yaml).orElse(MoreFiles.getNameWithoutExtension(file.path()));
      DashboardVariables variables = new DashboardVariables(yaml, givenVariables);
      Dashboard dashboard = new Dashboard(file.path(), name, yaml, variables, defaults);
      panels(yaml).flatMap(dashboard::queries).forEach(declarations::add);
      if (!variables.opened().isEmpty()) {
        declarations.warn(
            "%s: no value is saved for $%s, so every value matches; choose with --var NAME=VALUE"
                .formatted(file.path(), String.join(", $", variables.opened())));
      }
    }
  }

  private static Stream<YamlValue> dashboards(SourceFile file) {
    return file.documents().stream()
        .flatMap(document -> document.items().stream())
        .flatMap(DashboardSchemas::classic)
        .filter(
            yaml ->
                yaml.entries().containsKey("panels")
                    || yaml.child("rows").items().stream()
                        .anyMatch(row -> row.isMapping() && row.entries().containsKey("panels")));
  }

  private static Stream<YamlValue> panels(YamlValue parent) {
    return Stream.of("panels", "rows")
        .flatMap(key -> parent.child(key).items().stream())
        .filter(YamlValue::isMapping)
        .flatMap(panel -> Stream.concat(Stream.of(panel), panels(panel)));
  }

  private static Optional<String> nameOf(YamlValue titled) {
    return Fields.text(titled, "title")
        .map(title -> Normalizer.normalize(title, Normalizer.Form.NFC))
        .map(title -> NOT_IN_NAMES.matcher(title.toLowerCase(Locale.ROOT)).replaceAll(" ").strip())
        .filter(words -> !words.isEmpty())
        .map(words -> words.replace(' ', '-'));
  }

  private record Dashboard(
      Path file, String name, YamlValue yaml, DashboardVariables variables, Settings defaults) {
    Stream<DeclaredQuery> queries(YamlValue panel) {
      String panelName =
          name + "/" + nameOf(panel).orElse("panel" + Fields.text(panel, "id").orElse(""));
      List<YamlValue> targets =
          panel.child("targets").items().stream().filter(t -> !textOf(t).isEmpty()).toList();
      if (targets.isEmpty() && panel.get("libraryPanel").isPresent()) {
        return Stream.of(
            DeclaredQuery.skipped(
                panelName, panel.place(), "", "a library panel keeps its queries in Grafana"));
      }
      return IntStream.range(0, targets.size())
          .mapToObj(
              i -> {
                String id = Fields.text(targets.get(i), "refId").orElse(String.valueOf(i + 1));
                return query(
                    targets.size() == 1 ? panelName : panelName + "/" + id, panel, targets.get(i));
              });
    }

    private DeclaredQuery query(String queryName, YamlValue panel, YamlValue target) {
      boolean isSql = isSql(panel, target);
      String place = target.child(isSql ? "rawSql" : "expr").place();
      String text = textOf(target);
      try {
        Optional<String> objection = whyNotAsked(panel, target);
        if (objection.isPresent()) {
          return DeclaredQuery.skipped(queryName, place, text, objection.get());
        }
        if (isSql) {
          return sql(queryName, place, panel, target);
        }
        View view =
            View.of(
                yaml,
                panel,
                target,
                variables,
                defaults,
                SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS);
        List<AdHocFilter> filters =
            variables.filters(variables.sourceId(target).or(() -> variables.sourceId(panel)));
        Interpolation.Filled filled =
            new Interpolation(variables, view.variables()).fill(text, filters);
        if (QueryText.isLogql(filled.text())) {
          return DeclaredQuery.skipped(queryName, place, text, "it is LogQL");
        } else if (view.isGraph()) {
          QueryText.checkGraphable(filled.text());
        }
        QuerySite site =
            new QuerySite.InPanel(
                file,
                target.child("expr"),
                promql ->
                    new Interpolation(variables, view.variables()).fill(promql, List.of()).text(),
                variables.extendQueries());
        return DeclaredQuery.promql(
            queryName,
            place,
            filled.text(),
            view.settings(),
            defaults,
            Provenance.NONE.varying(filled.variableLabels()).at(site));
      } catch (InputException e) {
        return new DeclaredQuery(
            queryName,
            place,
            isSql ? DeclaredQuery.Language.SQL : DeclaredQuery.Language.PROMQL,
            text,
            true,
            Settings.NONE,
            defaults,
            Provenance.NONE.refused(e));
      }
    }

    /** A statement has its range in it, so it is asked once a refresh. */
    private DeclaredQuery sql(String queryName, String place, YamlValue panel, YamlValue target) {
      View view = View.of(yaml, panel, target, variables, defaults, LEAST_SQL_STEP_MILLIS);
      Interpolation.Filled filled =
          new Interpolation(variables, view.variables()).fillSql(target.child("rawSql").text());
      QuerySite site =
          new QuerySite.InPanel(
              file,
              target.child("rawSql"),
              sql ->
                  new SqlMacros(view)
                      .expand(new Interpolation(variables, view.variables()).fillSql(sql).text()),
              false);
      return new DeclaredQuery(
          queryName,
          place,
          DeclaredQuery.Language.SQL,
          new SqlMacros(view).expand(filled.text()),
          true,
          new Settings(
              view.refreshMillis(), null, null, null, null, null, null, Dialect.POSTGRESQL),
          defaults,
          Provenance.NONE.varying(filled.variableLabels()).at(site));
    }

    /** An older dashboard has only the name of its data source. */
    private boolean isSql(YamlValue panel, YamlValue target) {
      return Fields.text(target, "rawSql").isPresent()
          && sourceType(target)
              .or(() -> sourceType(panel))
              .or(() -> variables.sourceId(target))
              .or(() -> variables.sourceId(panel))
              .filter(POSTGRES.asPredicate())
              .isPresent();
    }

    private Optional<String> whyNotAsked(YamlValue panel, YamlValue target) {
      return (isSql(panel, target) ? Optional.<String>empty() : whyNotPromql(panel, target))
          .or(() -> whyHidden(panel, target));
    }

    private Optional<String> whyNotPromql(YamlValue panel, YamlValue target) {
      Optional<String> type = sourceType(target).or(() -> sourceType(panel));
      if (type.isPresent() && !type.get().matches(PROMETHEUS_PLUGINS)) {
        return Optional.of("its data source is " + type.get());
      } else if (Fields.text(target, "expr").isEmpty()) {
        return Optional.of("it has no 'expr', so it is not for Prometheus");
      }
      return Optional.empty();
    }

    private Optional<String> whyHidden(YamlValue panel, YamlValue target) {
      // Grafana still runs a hidden target if the panel has expressions, which may read it.
      boolean feedsExpression =
          panel.child("targets").items().stream()
              .anyMatch(other -> sourceType(other).equals(Optional.of("__expr__")));
      return Fields.flag(target, "hide") && !feedsExpression
          ? Optional.of("it is hidden, so Grafana does not ask it")
          : Optional.empty();
    }

    /** Returns the plugin of a data source, unless only its name is known or it is "Mixed". */
    private Optional<String> sourceType(YamlValue owner) {
      if (!owner.isMapping()) {
        return Optional.empty();
      }
      YamlValue source = owner.child("datasource");
      return Fields.text(source, "type")
          .or(() -> Fields.text(source, "uid").flatMap(variables::sourceType))
          .or(() -> Fields.text(owner, "datasource").flatMap(variables::sourceType))
          .filter(type -> !type.equals("datasource") && !type.startsWith("$"));
    }

    private static String textOf(YamlValue target) {
      return QUERY_KEYS.stream()
          .flatMap(key -> Fields.text(target, key).stream())
          .findFirst()
          .orElse("");
    }
  }
}
