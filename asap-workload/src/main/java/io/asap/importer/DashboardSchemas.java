package io.asap.importer;

import io.asap.input.YamlValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a dashboard in its wrappers, and puts one of schema v2 in the classic form. */
final class DashboardSchemas {
  private DashboardSchemas() {}

  /** Returns the dashboards of an API's answer, a Grafana resource, or a list of those. */
  static Stream<YamlValue> classic(YamlValue yaml) {
    if (!yaml.isMapping()) {
      return Stream.empty();
    } else if (Fields.text(yaml, "kind").filter(kind -> kind.endsWith("List")).isPresent()) {
      return yaml.child("items").items().stream().flatMap(DashboardSchemas::classic);
    }
    YamlValue dashboard =
        Stream.of("dashboard", "spec")
            .map(yaml::child)
            .filter(YamlValue::isMapping)
            .findFirst()
            .orElse(yaml);
    return Stream.of(
        dashboard.child("elements").isMapping() && dashboard.get("layout").isPresent()
            ? fromSecond(dashboard)
            : dashboard);
  }

  private static YamlValue fromSecond(YamlValue dashboard) {
    Map<String, YamlValue> widths = new HashMap<>();
    addWidths(dashboard.child("layout"), widths);
    List<YamlValue> panels = new ArrayList<>();
    dashboard
        .child("elements")
        .entries()
        .forEach((name, element) -> panels.add(panel(element.child("spec"), widths.get(name))));
    YamlValue variables = dashboard.child("variables");
    YamlValue list =
        variables.withItems(variables.items().stream().map(DashboardSchemas::variable).toList());
    return dashboard
        .with("panels", dashboard.withItems(panels))
        .with("time", dashboard.child("timeSettings"))
        .with("refresh", dashboard.child("timeSettings").child("autoRefresh"))
        .with("templating", dashboard.child("templating").with("list", list));
  }

  /** Rows and tabs each hold a layout, to any depth. */
  private static void addWidths(YamlValue layout, Map<String, YamlValue> widths) {
    for (String key : List.of("items", "rows", "tabs")) {
      for (YamlValue item : layout.child("spec").child(key).items()) {
        YamlValue spec = item.child("spec");
        Fields.text(spec.child("element"), "name")
            .ifPresent(name -> widths.put(name, spec.child("width")));
        addWidths(spec.child("layout"), widths);
      }
    }
  }

  private static YamlValue panel(YamlValue spec, @Nullable YamlValue width) {
    YamlValue data = spec.child("data").child("spec");
    List<YamlValue> targets =
        data.child("queries").items().stream().map(query -> target(query.child("spec"))).toList();
    YamlValue panel = spec.with("targets", data.withItems(targets));
    for (Map.Entry<String, YamlValue> option : data.child("queryOptions").entries().entrySet()) {
      panel = panel.with(option.getKey(), option.getValue());
    }
    return width == null ? panel : panel.with("gridPos", spec.child("gridPos").with("w", width));
  }

  private static YamlValue target(YamlValue spec) {
    YamlValue query = spec.child("query");
    // The alpha has the plugin as the query's kind, and the data source beside the query.
    YamlValue source =
        query.get("group").isEmpty()
            ? spec.child("datasource").with("type", query.child("kind"))
            : source(query);
    return query
        .child("spec")
        .with("refId", spec.child("refId"))
        .with("hide", spec.child("hidden"))
        .with("datasource", source);
  }

  private static YamlValue source(YamlValue owner) {
    YamlValue source = owner.child("datasource");
    return source.with("type", owner.child("group")).with("uid", source.child("name"));
  }

  private static YamlValue variable(YamlValue variable) {
    String kind = Fields.text(variable, "kind").orElse("").replace("Variable", "");
    String type = kind.equals("Text") ? "textbox" : kind.toLowerCase(Locale.ROOT);
    YamlValue spec = variable.child("spec").with("type", variable.withText(type));
    if (variable.get("group").isPresent()) {
      return spec.with("datasource", source(variable));
    }
    return type.equals("datasource") ? spec.with("query", spec.child("pluginId")) : spec;
  }
}
