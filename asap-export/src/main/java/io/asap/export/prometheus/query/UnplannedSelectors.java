package io.asap.export.prometheus.query;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.input.TextFiles;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.load.DeclaredQuery;
import io.asap.load.QuerySite;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the selectors that name no metric in PromQL that Prometheus is asked, but that has no
 * algebra: refused queries, those in alerts' templates, and a dashboard's hidden targets,
 * annotations and {@code query_result} variables.
 */
public final class UnplannedSelectors {
  private static final String VARIABLE = "\\$\\{[^}]*+\\}";
  private static final Pattern TOKENS =
      Pattern.compile(
          "%1$s|#[^\\n]*+|(?<word>(?:%2$s|[\\w:$])*+)\\s*+(?<matchers>\\{(?:%1$s|%2$s|[^}])*+\\})?"
              .formatted(Promql.STRING, VARIABLE));
  private static final Pattern NO_METRIC =
      Pattern.compile("(?i)|and|or|unless|atan2|bool|group_left|group_right");
  private static final Pattern MATCHER =
      Pattern.compile(
          "(?<![\\w$])(?:\\w++|%1$s)\\s*+(?:=~|!~|!=|=)\\s*+(?:%1$s)".formatted(Promql.STRING));
  private static final Pattern QUOTED_METRIC =
      Pattern.compile("\\{\\s*+(?:%s)\\s*+[,}]".formatted(Promql.STRING));

  private static final Pattern ACTION =
      Pattern.compile("\\{\\{(?:%s|(?!}})[\\s\\S])*+}}".formatted(Promql.STRING));
  private static final Pattern STRING = Pattern.compile(Promql.STRING);
  private static final Pattern ASKS = Pattern.compile("(?<![\\w.$])query\\b");

  private final ListMultimap<String, List<LabelMatcher>> found = LinkedListMultimap.create();

  private UnplannedSelectors() {}

  /** Returns the matchers of each selector, by the name or the place of its query. */
  public static ListMultimap<String, List<LabelMatcher>> of(
      List<DeclaredQuery> declared, List<Path> dashboards, Set<String> planned) {
    UnplannedSelectors selectors = new UnplannedSelectors();
    Set<YamlValue> groups = new LinkedHashSet<>();
    for (DeclaredQuery query : declared) {
      if (query.language() == DeclaredQuery.Language.PROMQL && !planned.contains(query.name())) {
        selectors.scan(query.name(), query.text());
      }
      if (query.provenance().site() instanceof QuerySite.InRule rule) {
        groups.add(rule.group());
      }
    }
    groups.forEach(selectors::visitTemplates);
    for (Path file : dashboards) {
      Yaml.parse(file, TextFiles.read(file)).forEach(it -> selectors.visit("", it, false));
    }
    return selectors.found;
  }

  /** Only the targets that are not planned count, which are annotations and hidden ones. */
  private void visit(String key, YamlValue value, boolean isUnplanned) {
    if (value.isScalar()) {
      if ((isUnplanned && key.equals("expr"))
          || (key.equals("query") && value.text().strip().startsWith("query_result"))) {
        scan(value.place(), value.text());
      }
    } else if (!value.isMapping()) {
      value.items().forEach(item -> visit(key, item, isUnplanned));
    } else if (!asksLoki(value)) {
      boolean isHidden =
          Stream.of(value.child("hide"), value.child("hidden"))
              .anyMatch(it -> it.isScalar() && it.text().equalsIgnoreCase("true"));
      value
          .entries()
          .forEach(
              (name, child) ->
                  visit(name, child, isUnplanned || isHidden || name.equals("annotations")));
    }
  }

  /**
   * A template may build a query from pieces in one action and ask it in another. So if it asks
   * any, the strings of each action are read as one, with a variable for whatever lies between.
   */
  private void visitTemplates(YamlValue value) {
    if (!value.isScalar()) {
      (value.isMapping() ? value.entries().values() : value.items()).forEach(this::visitTemplates);
      return;
    }
    List<String> actions = ACTION.matcher(value.text()).results().map(MatchResult::group).toList();
    if (actions.stream().anyMatch(action -> ASKS.matcher(Promql.code(action)).find())) {
      for (String action : actions) {
        scan(
            value.place(),
            STRING
                .matcher(action)
                .results()
                .map(it -> unquoted(it.group()).replaceAll("%[a-z]", "\\$v"))
                .collect(joining("$v")));
      }
    }
  }

  private static String unquoted(String literal) {
    String text = literal.substring(1, literal.length() - 1);
    return literal.startsWith("`") ? text : text.replaceAll("\\\\([\"\\\\])", "$1");
  }

  /** LogQL's selectors look the same. Schema v2 has the plugin as a query's group or kind. */
  private static boolean asksLoki(YamlValue owner) {
    YamlValue source = owner.child("datasource");
    return Stream.of(
            source.isMapping() ? source.child("type") : source,
            owner.child("group"),
            owner.child("kind"))
        .anyMatch(it -> it.isScalar() && it.text().matches("(?i).*loki.*"));
  }

  private void scan(String name, String query) {
    Matcher token = TOKENS.matcher(query);
    while (token.find()) {
      String matchers = token.group("matchers");
      if (matchers != null
          && NO_METRIC.matcher(token.group("word")).matches()
          && !QUOTED_METRIC.matcher(matchers).lookingAt()) {
        found.put(
            name,
            MATCHER
                .matcher(matchers)
                .results()
                .map(MatchResult::group)
                .flatMap(UnplannedSelectors::narrowing)
                .toList());
      }
    }
  }

  /** A matcher that cannot be read, or whose pattern a viewer chooses, may pass anything. */
  private static Stream<LabelMatcher> narrowing(String text) {
    try {
      // A selector needs a matcher that fails on an empty label.
      return Promql.FRONTEND.selector("{" + text + ", __asap__=\"1\"}").stream()
          .filter(it -> !it.name().equals("__asap__"))
          .filter(
              it ->
                  !PanelTemplate.hasVariable(it.text())
                      || it.operator().equals("=")
                      || it.name().equals(Labels.NAME));
    } catch (InputException e) {
      return Stream.empty();
    }
  }
}
