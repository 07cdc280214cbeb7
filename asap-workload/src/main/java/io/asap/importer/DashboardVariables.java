package io.asap.importer;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import io.asap.input.YamlValue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A dashboard's template variables, with the values that its default view gives them. */
final class DashboardVariables {
  private static final String ALL = "$__all";
  private static final Splitter OPTIONS =
      Splitter.onPattern("(?<!\\\\),").trimResults().omitEmptyStrings();

  /** Variables of these types list their options in the dashboard, and not in the data. */
  private static final Set<String> LISTED = Set.of("custom", "interval");

  /** How Grafana writes a value into a query. */
  enum Form {
    /** The only choice, which goes into a regular expression as it is. */
    SINGLE,
    /** Any number of choices, which a regular expression must match to the letter. */
    CHOICES,
    /** A piece of the query, which no format changes. */
    VERBATIM
  }

  /**
   * What a variable stands for.
   *
   * @param texts none if only the data could tell
   * @param titles what the viewer sees of them
   * @param isFixed whether a viewer cannot choose another value
   * @param isAll whether "All" is chosen
   */
  record Value(List<String> texts, List<String> titles, Form form, boolean isFixed, boolean isAll) {
    static final Value UNKNOWN = of(List.of(), Form.CHOICES, false);

    static Value of(List<String> texts, Form form, boolean isAll) {
      return new Value(texts, texts, form, false, isAll);
    }

    static Value fixed(String text) {
      return new Value(List.of(text), List.of(text), Form.SINGLE, true, false);
    }

    /** Returns one of several choices, as {@code ${name.0}} does. */
    Value at(int index) {
      return index < texts.size()
          ? new Value(List.of(texts.get(index)), titles, form, isFixed, isAll)
          : this;
    }
  }

  /** An option that a dashboard lists, which may be written {@code title : text}. */
  private record Option(String title, String text) {
    static Option parse(String option) {
      String plain = option.replace("\\,", ",");
      return new Option(
          plain.replaceFirst("^(.*\\S)\\s+:\\s.*", "$1"), plain.replaceFirst("^.*\\s:\\s+", ""));
    }
  }

  private final ListMultimap<String, String> given;
  private final Map<String, YamlValue> declared = new LinkedHashMap<>();
  private final Map<String, YamlValue> inputs = new HashMap<>();
  private final Set<String> opened = new TreeSet<>();

  DashboardVariables(YamlValue dashboard, ListMultimap<String, String> given) {
    this.given = given;
    for (YamlValue variable : dashboard.child("templating").child("list").items()) {
      Fields.text(variable, "name").ifPresent(name -> declared.put(name, variable));
    }
    for (YamlValue input : dashboard.child("__inputs").items()) {
      Fields.text(input, "name").ifPresent(name -> inputs.put(name, input));
    }
  }

  /** Returns the value that the caller gives a variable. */
  Optional<String> given(String name) {
    return given.get(name).stream().findFirst();
  }

  /** Returns a variable's value, unless nothing defines it. */
  Optional<Value> value(String name, Map<String, String> builtIn) {
    YamlValue variable = declared.get(name);
    if (variable != null) {
      return Optional.of(valueOf(variable, given.get(name), builtIn));
    } else if (given.containsKey(name)) {
      List<String> texts = given.get(name);
      return Optional.of(Value.of(texts, texts.size() == 1 ? Form.SINGLE : Form.CHOICES, false));
    }
    return Optional.ofNullable(builtIn.get(name))
        .or(() -> Optional.ofNullable(inputs.get(name)).flatMap(it -> Fields.text(it, "value")))
        .map(Value::fixed);
  }

  /** Returns the plugin of the data source that a reference such as {@code ${DS}} stands for. */
  Optional<String> sourceType(String reference) {
    String name = bare(reference);
    return Optional.ofNullable(declared.get(name))
        .filter(variable -> typeOf(variable).equals("datasource"))
        .flatMap(variable -> Fields.text(variable, "query"))
        .or(() -> Optional.ofNullable(inputs.get(name)).flatMap(it -> Fields.text(it, "pluginId")))
        .or(() -> Optional.of(name.toLowerCase(Locale.ROOT)).filter("loki"::equals));
  }

  /** Notes that a variable with no value was taken to match everything. */
  void open(String name) {
    opened.add(name);
  }

  Set<String> opened() {
    return opened;
  }

  /** Returns whether a viewer can have Grafana add matchers or a grouping to the queries. */
  boolean extendQueries() {
    return declared.values().stream().anyMatch(it -> typeOf(it).matches("adhoc|groupby"));
  }

  /** Returns the ad hoc filters that Grafana adds to the queries of a data source. */
  List<AdHocFilter> filters(Optional<String> source) {
    return declared.values().stream()
        .filter(variable -> typeOf(variable).equals("adhoc"))
        .filter(variable -> !Fields.text(variable, "applyMode").equals(Optional.of("manual")))
        .filter(
            variable ->
                source.isEmpty() || sourceId(variable).map(source.get()::equals).orElse(true))
        .flatMap(variable -> AdHocFilter.listedIn(variable).stream())
        .toList();
  }

  /**
   * Returns what tells the data source of a panel, target or variable, unless it is the default.
   */
  Optional<String> sourceId(YamlValue owner) {
    return Fields.text(owner.child("datasource"), "uid")
        .or(() -> Fields.text(owner, "datasource"))
        .map(DashboardVariables::bare)
        .map(
            name ->
                Optional.ofNullable(declared.get(name))
                    .flatMap(variable -> saved(variable, "value").stream().findFirst())
                    .orElse(name))
        .filter(id -> !id.equals("default") && !id.equals("-- Mixed --"));
  }

  private static String bare(String reference) {
    return reference.replaceAll("[$\\[\\]{}]", "");
  }

  private static Value valueOf(
      YamlValue variable, List<String> given, Map<String, String> builtIn) {
    String type = typeOf(variable);
    if (type.equals("adhoc")) {
      String matchers =
          AdHocFilter.listedIn(variable).stream().map(AdHocFilter::matcher).collect(joining(","));
      return Value.of(given.isEmpty() ? List.of(matchers) : given, Form.VERBATIM, false);
    }
    boolean offersAll = Fields.flag(variable, "includeAll");
    boolean isConstant = type.equals("constant");
    List<String> listed = options(variable).map(Option::text).toList();
    List<String> texts = given.isEmpty() ? saved(variable, "value") : given;
    if (texts.isEmpty() && (isConstant || type.equals("textbox"))) {
      texts = List.of(Fields.text(variable, "query").orElse(""));
    } else if (texts.isEmpty()) {
      texts = offersAll ? List.of(ALL) : listed.stream().limit(1).toList();
    }
    if (texts.contains(ALL) || (offersAll && texts.equals(List.of("All")))) {
      return Fields.text(variable, "allValue")
          .map(pattern -> Value.of(List.of(pattern), Form.VERBATIM, true))
          .orElseGet(() -> Value.of(listed, Form.CHOICES, true));
    } else if (type.equals("interval")
        && texts.stream().anyMatch(t -> t.matches("auto|\\$__auto.*"))) {
      return Optional.ofNullable(builtIn.get("__range_ms"))
          .map(range -> Value.fixed(automatic(variable, Long.parseLong(range))))
          .orElse(Value.UNKNOWN);
    }
    boolean isSingle = !offersAll && !Fields.flag(variable, "multi") && texts.size() == 1;
    return new Value(
        texts, titles(variable, texts), isSingle ? Form.SINGLE : Form.CHOICES, isConstant, false);
  }

  private static List<String> titles(YamlValue variable, List<String> texts) {
    Map<String, String> titles = new HashMap<>();
    List<String> savedTexts = saved(variable, "value");
    List<String> savedTitles = saved(variable, "text");
    if (savedTexts.size() == savedTitles.size()) {
      IntStream.range(0, savedTexts.size())
          .forEach(i -> titles.put(savedTexts.get(i), savedTitles.get(i)));
    }
    options(variable).forEach(option -> titles.put(option.text, option.title));
    return texts.stream().map(text -> titles.getOrDefault(text, text)).toList();
  }

  private static List<String> saved(YamlValue variable, String key) {
    YamlValue current = variable.child("current");
    return (current.isMapping() ? current.child(key) : current)
        .items().stream()
            .filter(YamlValue::isScalar)
            .map(YamlValue::text)
            .filter(text -> !text.isEmpty())
            .toList();
  }

  private static Stream<Option> options(YamlValue variable) {
    return LISTED.contains(typeOf(variable))
        ? OPTIONS.splitToStream(Fields.text(variable, "query").orElse("")).map(Option::parse)
        : Stream.empty();
  }

  private static String automatic(YamlValue variable, long rangeMillis) {
    long step =
        GrafanaStep.round(rangeMillis / Fields.positive(variable, "auto_count").orElse(30.0));
    long least = GrafanaTimes.millis(Fields.text(variable, "auto_min").orElse("10s"));
    return GrafanaStep.format(Math.max(step, least));
  }

  private static String typeOf(YamlValue variable) {
    return Fields.text(variable, "type").orElse("query");
  }
}
