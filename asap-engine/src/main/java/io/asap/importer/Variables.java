package io.asap.importer;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import io.asap.input.YamlValue;
import io.asap.time.Durations;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A dashboard's template variables, with the values that its default view gives them. */
final class Variables {
  private static final String ALL = "$__all";
  private static final Splitter OPTIONS =
      Splitter.onPattern("(?<!\\\\),").trimResults().omitEmptyStrings();

  /** Variables of these types list their options in the dashboard, and not in the data. */
  private static final Set<String> LISTED = Set.of("custom", "interval");

  /**
   * What a variable stands for.
   *
   * @param texts none if only the data could tell
   * @param isPattern whether the text goes into a regular expression as it is, and not escaped
   * @param isFixed whether a viewer cannot choose another value
   * @param isAll whether "All" is chosen
   */
  record Value(List<String> texts, boolean isPattern, boolean isFixed, boolean isAll) {
    static final Value UNKNOWN = new Value(List.of(), false, false, false);

    static Value fixed(String text) {
      return new Value(List.of(text), true, true, false);
    }
  }

  private final ListMultimap<String, String> given;
  private final Map<String, YamlValue> declared = new HashMap<>();
  private final Map<String, YamlValue> inputs = new HashMap<>();
  private final Set<String> opened = new TreeSet<>();

  Variables(YamlValue dashboard, ListMultimap<String, String> given, Consumer<String> warnings) {
    this.given = given;
    for (YamlValue variable : dashboard.child("templating").child("list").items()) {
      Fields.text(variable, "name").ifPresent(name -> declared.put(name, variable));
      if (typeOf(variable).equals("adhoc") && !variable.child("filters").items().isEmpty()) {
        warnings.accept(variable.place() + ": ad hoc filters are not applied to the queries");
      }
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
      return Optional.of(new Value(given.get(name), given.get(name).size() == 1, false, false));
    }
    return Optional.ofNullable(builtIn.get(name))
        .or(() -> Optional.ofNullable(inputs.get(name)).flatMap(it -> Fields.text(it, "value")))
        .map(Value::fixed);
  }

  /** Returns the plugin of the data source that a reference such as {@code ${DS}} stands for. */
  Optional<String> sourceType(String reference) {
    String name = reference.replaceAll("[$\\[\\]{}]", "");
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

  private static Value valueOf(
      YamlValue variable, List<String> given, Map<String, String> builtIn) {
    String type = typeOf(variable);
    boolean offersAll = Fields.flag(variable, "includeAll");
    boolean isConstant = type.equals("constant");
    List<String> texts = given.isEmpty() ? saved(variable) : given;
    if (texts.isEmpty() && (isConstant || type.equals("textbox"))) {
      texts = List.of(Fields.text(variable, "query").orElse(""));
    } else if (texts.isEmpty()) {
      texts = offersAll ? List.of(ALL) : options(variable).limit(1).toList();
    }
    if (texts.contains(ALL) || (offersAll && texts.equals(List.of("All")))) {
      return Fields.text(variable, "allValue")
          .map(pattern -> new Value(List.of(pattern), true, false, true))
          .orElseGet(() -> new Value(options(variable).toList(), false, false, true));
    } else if (type.equals("interval")
        && texts.stream().anyMatch(t -> t.matches("auto|\\$__auto.*"))) {
      return Optional.ofNullable(builtIn.get("__range_ms"))
          .map(range -> Value.fixed(automatic(variable, Long.parseLong(range))))
          .orElse(Value.UNKNOWN);
    }
    boolean isSingle = !offersAll && !Fields.flag(variable, "multi") && texts.size() == 1;
    return new Value(texts, isSingle, isConstant, false);
  }

  private static List<String> saved(YamlValue variable) {
    YamlValue current = variable.child("current");
    return (current.isMapping() ? current.child("value") : current)
        .items().stream()
            .filter(YamlValue::isScalar)
            .map(YamlValue::text)
            .filter(text -> !text.isEmpty())
            .toList();
  }

  /** An option may be written {@code label : value}. */
  private static Stream<String> options(YamlValue variable) {
    return LISTED.contains(typeOf(variable))
        ? OPTIONS
            .splitToStream(Fields.text(variable, "query").orElse(""))
            .map(option -> option.replaceFirst("^.*\\s:\\s+", "").replace("\\,", ","))
        : Stream.empty();
  }

  private static String automatic(YamlValue variable, long rangeMillis) {
    long step = View.round(rangeMillis / Fields.positive(variable, "auto_count").orElse(30.0));
    long least = GrafanaTimes.millis(Fields.text(variable, "auto_min").orElse("10s"));
    return Durations.format(Math.max(step, least));
  }

  private static String typeOf(YamlValue variable) {
    return Fields.text(variable, "type").orElse("query");
  }
}
