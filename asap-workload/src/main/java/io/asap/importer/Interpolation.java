package io.asap.importer;

import com.google.common.base.Splitter;
import io.asap.importer.DashboardVariables.Form;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills a dashboard's variables into a query: {@code $a}, {@code ${a:format}} and {@code [[a]]}.
 */
final class Interpolation {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_LENGTH = 1_000_000;

  // Noncharacters hold the place of a value that only the data could tell.
  private static final String EVERY_VALUE = "\uFFFE";
  private static final String SOME_VALUE = "\uFFFF";

  private static final String REFERENCE =
      "\\$\\w++|\\$\\{\\w++(?:\\.[^:}]++)?(?::[^}]++)?\\}|\\[\\[\\w++(?::\\w++)?\\]\\]";
  private static final Pattern REFERENCES = Pattern.compile(REFERENCE);
  private static final Pattern PARTS =
      Pattern.compile("(\\w++)(?:\\.(\\d{1,6})(?=[:}]))?[^:]*+(?::(.+?)(?:}|]])$)?");
  private static final Pattern TOKENS =
      Pattern.compile(
          "(?<![\\w.])(?<label>%2$s|(?:\\w|%1$s)++)\\s*+(?<operator>=~|!~|!=|=)\\s*+(?<text>%2$s)|(?<string>%2$s)|(?<reference>%1$s)|%3$s"
              .formatted(REFERENCE, QueryText.STRING, QueryText.COMMENT));

  /** A column that SQL compares with a variable, or a variable anywhere else. */
  private static final Pattern SQL_TOKENS =
      Pattern.compile(
          ("(?i)(?<![\\w.\"$:])(?<column>(?:\\w++\\.)?\"?(?<name>\\w++)\"?)"
                  + "(?:\\s++IN\\s*+\\(\\s*+'?(?:%1$s)'?\\s*+\\)|\\s*+=\\s*+(?:'(?:%1$s)'|%1$s)"
                  + "|(?<other>\\s*+(?:NOT\\s++IN\\s*+\\(|<>|!=|[<>]=?|!?~\\*?|(?:NOT\\s++)?I?LIKE)[\\s'%%^(]*+(?:%1$s)))|%1$s")
              .formatted(REFERENCE));

  /** A special character as a string literal has it, or else another escape. */
  private static final Pattern SPECIAL_IN_STRING =
      Pattern.compile("(\\\\{2}|(?!\\\\)" + VariableFormats.SPECIAL.pattern() + ")|\\\\.");

  /**
   * A query with no variables left.
   *
   * @param variableLabels the labels whose matchers a viewer can change
   */
  record Filled(String text, Set<String> variableLabels) {}

  private final DashboardVariables variables;
  private final Map<String, String> builtIn;
  private final Set<String> variableLabels = new HashSet<>();

  /** The references that were filled in so far, also those within values. */
  private final List<Reference> used = new ArrayList<>();

  Interpolation(DashboardVariables variables, Map<String, String> builtIn) {
    this.variables = variables;
    this.builtIn = builtIn;
  }

  Filled fill(String text, List<AdHocFilter> filters) {
    String filled = code(text, 0, false);
    for (AdHocFilter filter : filters) {
      filled = QueryText.withMatcher(filled, code(filter.matcher(), 0, true));
    }
    return new Filled(filled, Set.copyOf(variableLabels));
  }

  /** Fills in SQL, but for its macros. The labels of the result are columns. */
  Filled fillSql(String text) {
    Matcher token = SQL_TOKENS.matcher(text);
    StringBuilder filled = new StringBuilder();
    while (token.find()) {
      token.appendReplacement(filled, Matcher.quoteReplacement(sql(token)));
      checkLength(filled);
    }
    return new Filled(token.appendTail(filled).toString(), Set.copyOf(variableLabels));
  }

  private String sql(Matcher token) {
    int before = used.size();
    Supplier<String> filling =
        () -> replace(token.group(), 0, it -> it.isDefined() ? it.inSql() : it.source);
    String column = token.group("column");
    String filled = column == null || token.group("other") != null ? known(filling) : filling.get();
    if (column != null && variesSince(before)) {
      variableLabels.add(token.group("name"));
    }
    List<Reference> unknown = unknownSince(before);
    unknown.stream().filter(it -> !it.value.isAll()).forEach(it -> variables.open(it.name));
    return unknown.isEmpty() ? filled : column + " IS NOT NULL";
  }

  /** Fills in a text that is no query, and leaves the names that nothing defines. */
  String fillDefined(String text) {
    return known(() -> replace(text, 0, it -> it.isDefined() ? it.expand(false) : it.source));
  }

  /** Fills in PromQL. Where that is the value of a variable, all its matchers may vary. */
  private String code(String text, int depth, boolean varies) {
    Matcher token = TOKENS.matcher(text);
    StringBuilder filled = new StringBuilder();
    while (token.find()) {
      String replacement = token.group();
      if (token.group("label") != null) {
        replacement = matcher(token, depth, varies);
      } else if (token.group("string") != null) {
        replacement = string(replacement, depth);
      } else if (token.group("reference") != null) {
        Reference reference = new Reference(replacement, depth);
        int before = used.size();
        String value = known(() -> reference.expand(false));
        replacement = code(value, depth + 1, varies || variesSince(before));
      }
      token.appendReplacement(filled, Matcher.quoteReplacement(replacement));
      checkLength(filled);
    }
    return token.appendTail(filled).toString();
  }

  /** Outside a matcher, what names no variable is left alone: it may be a group of a pattern. */
  private String string(String literal, int depth) {
    return known(
        () ->
            replace(literal, depth, it -> it.isDefined() ? it.within(literal, false) : it.source));
  }

  private String matcher(Matcher token, int depth, boolean varies) {
    int before = used.size();
    String label = code(token.group("label"), depth, false);
    String operator = token.group("operator");
    String literal = token.group("text");
    boolean isPattern = operator.endsWith("~");
    Supplier<String> filling = () -> replace(literal, depth, it -> it.within(literal, isPattern));
    String name = label.replaceAll("^[\"'`]|[\"'`]$", "");
    String filled = name.equals(Labels.NAME) ? known(filling) : filling.get();
    if (varies || variesSince(before)) {
      variableLabels.add(name);
    }
    List<Reference> unknown = unknownSince(before);
    if (unknown.isEmpty()) {
      return used.size() == before ? token.group() : label + operator + filled;
    }
    unknown.stream().filter(it -> !it.value.isAll()).forEach(it -> variables.open(it.name));
    String pattern = isPattern ? filled : quoteWithin(filled, literal);
    if (!operator.startsWith("!")) {
      return label + "=~" + pattern.replace(EVERY_VALUE, ".*").replace(SOME_VALUE, ".*");
    }
    // "All" lists every value but the empty one. Only a pattern can exclude them all.
    String nothing = QueryText.escape("[^\\s\\S]", literal);
    return label
        + "!~"
        + pattern.replace(EVERY_VALUE, isPattern ? ".+" : nothing).replace(SOME_VALUE, nothing);
  }

  /** Returns a text that has no room for a value that only the data could tell. */
  private String known(Supplier<String> filling) {
    int before = used.size();
    String filled = filling.get();
    List<Reference> unknown = unknownSince(before);
    if (unknown.isEmpty()) {
      return filled;
    }
    String name = unknown.get(0).name;
    throw new InputException(
        "$%s %s; give one with --var %s=VALUE"
            .formatted(
                name,
                name.matches("__from|__to")
                    ? "moves with the clock, so it has no fixed value"
                    : "has no value in the dashboard",
                name));
  }

  private List<Reference> unknownSince(int count) {
    return used.subList(count, used.size()).stream().filter(Reference::isUnknown).toList();
  }

  private boolean variesSince(int count) {
    return used.subList(count, used.size()).stream().anyMatch(it -> !it.value.isFixed());
  }

  private String replace(String text, int depth, Function<Reference, String> replacement) {
    Matcher found = REFERENCES.matcher(text);
    StringBuilder filled = new StringBuilder();
    while (found.find()) {
      found.appendReplacement(
          filled, Matcher.quoteReplacement(replacement.apply(new Reference(found.group(), depth))));
      checkLength(filled);
    }
    return found.appendTail(filled).toString();
  }

  private static void checkLength(CharSequence filled) {
    if (filled.length() > MAX_LENGTH) {
      throw new InputException(
          "its variables make it longer than " + MAX_LENGTH + " characters; choose fewer values");
    }
  }

  /**
   * Like {@link VariableFormats#quote}, for a piece of a string literal, whose escapes must stay.
   */
  private static String quoteWithin(String piece, String literal) {
    if (literal.startsWith("`")) {
      return VariableFormats.quote(piece);
    }
    return SPECIAL_IN_STRING
        .matcher(piece)
        .replaceAll(found -> found.group(1) == null ? "$0" : "\\\\\\\\$0");
  }

  /** One use of a variable. */
  private final class Reference {
    private final String source;
    private final String name;
    private final List<String> format;
    private final int depth;
    private final DashboardVariables.Value value;

    Reference(String source, int depth) {
      MatchResult parts = PARTS.matcher(source).results().findFirst().orElseThrow();
      this.source = source;
      this.name = parts.group(1);
      this.format = Splitter.on(':').splitToList(Objects.requireNonNullElse(parts.group(3), ""));
      this.depth = depth;
      DashboardVariables.Value whole =
          variables.value(name, builtIn).orElse(DashboardVariables.Value.UNKNOWN);
      this.value = parts.group(2) == null ? whole : whole.at(Integer.parseInt(parts.group(2)));
      if (depth > MAX_DEPTH) {
        throw new InputException("$" + name + " is defined by itself; give it a plain value");
      }
    }

    boolean isDefined() {
      return variables.value(name, builtIn).isPresent();
    }

    boolean isUnknown() {
      return value.texts().isEmpty() && !(value.isAll() && has("text"));
    }

    private boolean has(String formatName) {
      return format.get(0).equals(formatName);
    }

    /** Grafana escapes a value for a string only if the author has not said how to write it. */
    String within(String literal, boolean inPattern) {
      String text = expand(inPattern);
      return value.form() != Form.VERBATIM && (has("") || has("regex"))
          ? QueryText.escape(text, literal)
          : text;
    }

    /** Grafana quotes the values of a variable that can have several. */
    String inSql() {
      return has("")
          ? expand(
              texts ->
                  value.form() == Form.CHOICES
                      ? VariableFormats.sqlStrings(texts)
                      : texts.get(0).replace("'", "''"))
          : expand(false);
    }

    String expand(boolean inPattern) {
      if (has("")) {
        boolean quotes = inPattern && value.form() == Form.CHOICES;
        return expand(texts -> VariableFormats.alternatives(texts, quotes));
      }
      return expand(texts -> VariableFormats.apply(format, texts, source));
    }

    private String expand(Function<List<String>, String> formatting) {
      used.add(this);
      if (used.size() > MAX_LENGTH) {
        throw new InputException("its variables refer to each other too often; give plain values");
      } else if (isUnknown()) {
        return value.isAll() ? EVERY_VALUE : SOME_VALUE;
      } else if (has("text")) {
        return value.isAll() ? "All" : String.join(" + ", value.titles());
      }
      List<String> texts =
          value.texts().stream().map(text -> replace(text, depth + 1, Reference::nested)).toList();
      return value.form() == Form.VERBATIM ? texts.get(0) : formatting.apply(texts);
    }

    /** Within the value of another variable, Grafana's format is glob unless one is given. */
    private String nested() {
      if (!isDefined()) {
        return source;
      }
      return expand(
          texts -> VariableFormats.apply(has("") ? List.of("glob") : format, texts, source));
    }
  }
}
