package io.asap.importer;

import static java.util.stream.Collectors.joining;

import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills a dashboard's variables into a query: {@code $a}, {@code ${a:format}} and {@code [[a]]}.
 */
final class Template {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_LENGTH = 1_000_000;
  private static final String ANYTHING = ".*";

  private static final String REFERENCE =
      "\\$\\w++|\\$\\{\\w++(?:\\.[^:}]++)?(?::[^}]++)?\\}|\\[\\[\\w++(?::\\w++)?\\]\\]";
  private static final Pattern REFERENCES = Pattern.compile(REFERENCE);
  private static final Pattern PARTS = Pattern.compile("(\\w++)[^:]*+(?::(\\w++))?");
  private static final Pattern TOKENS =
      Pattern.compile(
          "(?<![\\w.])(?<label>%2$s|(?:\\w|%1$s)++)\\s*+(?<operator>=~|!~|!=|=)\\s*+(?<text>%2$s)|(?<string>%2$s)|(?<reference>%1$s)|%3$s"
              .formatted(REFERENCE, QueryText.STRING, QueryText.COMMENT));
  private static final Pattern SPECIAL = Pattern.compile("[\\\\^$*+?.()|\\[\\]{}]");

  /** A special character as a string literal has it, or else another escape. */
  private static final Pattern SPECIAL_IN_STRING =
      Pattern.compile("(\\\\{2}|(?!\\\\)" + SPECIAL.pattern() + ")|\\\\.");

  /**
   * A query with no variables left.
   *
   * @param variableLabels the labels whose matchers a viewer can change
   */
  record Filled(String text, Set<String> variableLabels) {}

  private final Variables variables;
  private final Map<String, String> builtIn;
  private final Set<String> variableLabels = new HashSet<>();

  Template(Variables variables, Map<String, String> builtIn) {
    this.variables = variables;
    this.builtIn = builtIn;
  }

  Filled fill(String text) {
    return new Filled(code(text, 0), Set.copyOf(variableLabels));
  }

  private String code(String text, int depth) {
    Matcher token = TOKENS.matcher(text);
    StringBuilder filled = new StringBuilder();
    while (token.find()) {
      String replacement = token.group();
      if (token.group("label") != null && REFERENCES.matcher(replacement).find()) {
        replacement =
            matcher(
                code(token.group("label"), depth),
                token.group("operator"),
                token.group("text"),
                depth);
      } else if (token.group("string") != null) {
        replacement = string(replacement, depth);
      } else if (token.group("reference") != null) {
        Reference reference = new Reference(replacement, depth);
        replacement = code(reference.format(false), depth + 1);
      }
      token.appendReplacement(filled, Matcher.quoteReplacement(replacement));
      checkLength(filled);
    }
    return token.appendTail(filled).toString();
  }

  /** Outside a matcher, what names no variable is left alone: it may be a group of a pattern. */
  private String string(String literal, int depth) {
    return replace(
        literal,
        depth,
        reference ->
            reference.isDefined() ? escape(reference.format(false), literal) : reference.source);
  }

  private String matcher(String label, String operator, String literal, int depth) {
    List<Reference> references =
        REFERENCES
            .matcher(literal)
            .results()
            .map(found -> new Reference(found.group(), depth))
            .toList();
    if (references.stream().anyMatch(reference -> !reference.value.isFixed())) {
      variableLabels.add(label.replaceAll("^[\"'`]|[\"'`]$", ""));
    }
    List<Reference> unknown = references.stream().filter(Reference::isUnknown).toList();
    boolean isPattern = operator.endsWith("~");
    if (unknown.isEmpty() || label.equals(Labels.NAME)) {
      return label
          + operator
          + replace(literal, depth, it -> escape(it.format(isPattern), literal));
    }
    unknown.stream().filter(it -> !it.isAll()).forEach(it -> variables.open(it.name));
    if (operator.startsWith("!")) {
      return label + "=~\"" + ANYTHING + "\"";
    }
    StringBuilder pattern = new StringBuilder(label + "=~");
    List<String> between = List.of(REFERENCES.split(literal, -1));
    for (int i = 0; i < between.size(); i++) {
      pattern.append(isPattern ? between.get(i) : quoteWithin(between.get(i), literal));
      if (i < references.size()) {
        Reference reference = references.get(i);
        pattern.append(
            reference.isUnknown()
                ? ANYTHING
                : escape(
                    isPattern ? reference.format(true) : quote(reference.format(false)), literal));
      }
    }
    return pattern.toString();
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

  /** Returns the regular expression that matches just a text. */
  private static String quote(String text) {
    return SPECIAL.matcher(text).replaceAll("\\\\$0");
  }

  /** Like {@link #quote}, for a piece of a string literal, whose escapes must stay. */
  private static String quoteWithin(String piece, String literal) {
    if (literal.startsWith("`")) {
      return quote(piece);
    }
    return SPECIAL_IN_STRING
        .matcher(piece)
        .replaceAll(found -> found.group(1) == null ? "$0" : "\\\\\\\\$0");
  }

  /** Returns a text as it is written inside a string literal. */
  private static String escape(String text, String literal) {
    String mark = literal.substring(0, 1);
    return mark.equals("`")
        ? text
        : text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n");
  }

  /** One use of a variable. */
  private final class Reference {
    private final String source;
    private final String name;
    private final String format;
    private final int depth;
    private final Variables.Value value;

    Reference(String source, int depth) {
      MatchResult parts = PARTS.matcher(source).results().findFirst().orElseThrow();
      this.source = source;
      this.name = parts.group(1);
      this.format = Objects.requireNonNullElse(parts.group(2), "");
      this.depth = depth;
      this.value = variables.value(name, builtIn).orElse(Variables.Value.UNKNOWN);
      if (depth > MAX_DEPTH) {
        throw new InputException("$" + name + " is defined by itself; give it a plain value");
      }
    }

    boolean isDefined() {
      return variables.value(name, builtIn).isPresent();
    }

    boolean isUnknown() {
      return value.texts().isEmpty();
    }

    boolean isAll() {
      return value.isAll();
    }

    String format(boolean inPattern) {
      if (isUnknown()) {
        throw new InputException(
            "$%s has no value in the dashboard; give one with --var %s=VALUE"
                .formatted(name, name));
      }
      List<String> texts =
          value.texts().stream()
              .map(
                  text ->
                      replace(
                          text, depth + 1, it -> it.isDefined() ? it.format(inPattern) : it.source))
              .toList();
      if (value.isAll() && value.isPattern()) {
        return texts.get(0);
      }
      return switch (format) {
        case "" -> alternatives(texts, inPattern && !value.isPattern());
        case "regex" -> alternatives(texts, true);
        case "pipe" -> String.join("|", texts);
        case "csv", "raw" -> String.join(",", texts);
        case "text" -> String.join(" + ", texts);
        case "glob" -> texts.size() == 1 ? texts.get(0) : "{" + String.join(",", texts) + "}";
        case "singlequote" -> quoted(texts, "'");
        case "doublequote" -> quoted(texts, "\"");
        default ->
            throw new InputException(
                "the format of %s is not supported; use regex, pipe, csv, raw, text, glob, singlequote or doublequote"
                    .formatted(source));
      };
    }

    private static String alternatives(List<String> texts, boolean quoted) {
      String joined = texts.stream().map(text -> quoted ? quote(text) : text).collect(joining("|"));
      return texts.size() == 1 ? joined : "(" + joined + ")";
    }

    private static String quoted(List<String> texts, String mark) {
      return texts.stream().map(text -> mark + escape(text, mark) + mark).collect(joining(","));
    }
  }
}
