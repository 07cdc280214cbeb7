package io.asap.importer;

import io.asap.workload.InputException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What can be told from a query's text, and done to it, without parsing it. */
final class QueryText {
  /** A string literal of PromQL. */
  static final String STRING =
      "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|`[^`]*+`";

  static final String COMMENT = "#[^\\n]*+";

  private static final Pattern PROSE = Pattern.compile(STRING + "|" + COMMENT);
  private static final Pattern PIPELINE = Pattern.compile("\\}\\s*(?:\\||![=~]\\s*\"\")");
  private static final Pattern AT_START = Pattern.compile("@\\s*start\\s*\\(");
  private static final Pattern LABEL_LIST =
      Pattern.compile(
          "\\{[^}]*+\\}|\\[[^\\]]*+\\]"
              + "|\\b(?:by|without|on|ignoring|group_left|group_right)\\s*\\([^)]*+\\)");
  private static final Pattern NAME = Pattern.compile("(?<![\\w:.])[a-zA-Z_:][\\w:]*+(?!\\s*\\()");

  private static final String GAP = "(?:\\s|" + COMMENT + ")*+";
  private static final Pattern MATCHER =
      Pattern.compile("(%1$s|\\w++)\\s*+(?:=~|!~|!=|=)\\s*+(%1$s)".formatted(STRING));

  /** A selector, or else a piece of a query in which a name is no metric's. */
  private static final Pattern SELECTOR =
      Pattern.compile(
          String.join(
              "|",
              STRING,
              COMMENT,
              "\\[[^\\]]*+\\]",
              "\\d[\\w.]*+",
              "(?i:by|without|on|ignoring|group_left|group_right)%s\\((?:%s|%s|[^)])*+\\)"
                  .formatted(GAP, STRING, COMMENT),
              "(?i:and|or|unless|atan2|bool|offset|group_left|group_right|inf|nan)(?![\\w:])",
              "[\\w:]++(?=%s(?:\\(|(?i:by|without)\\b))".formatted(GAP),
              "(?<name>[\\w:]++|(?=\\{))(?:%s\\{(?<matchers>(?:%s|%s|[^}])*+)\\})?"
                  .formatted(GAP, STRING, COMMENT)));

  private QueryText() {}

  /** Adds a matcher to each selector that has none of its label and value, as Grafana does. */
  static String withMatcher(String text, String matcher) {
    List<List<String>> added = labelsAndValues(matcher);
    Matcher piece = SELECTOR.matcher(text);
    StringBuilder result = new StringBuilder();
    while (piece.find()) {
      if (piece.group("name") != null) {
        String own =
            PROSE
                .matcher(Objects.requireNonNullElse(piece.group("matchers"), ""))
                .replaceAll(found -> found.group().startsWith("#") ? "" : "$0")
                .strip()
                .replaceFirst("\\s*,$", "");
        if (Collections.disjoint(labelsAndValues(own), added)) {
          String all = own.isEmpty() ? matcher : own + ", " + matcher;
          piece.appendReplacement(result, "${name}" + Matcher.quoteReplacement("{" + all + "}"));
        }
      }
    }
    return piece.appendTail(result).toString();
  }

  private static List<List<String>> labelsAndValues(String matchers) {
    return MATCHER
        .matcher(matchers)
        .results()
        .map(it -> List.of(it.group(1), it.group(2).substring(1, it.group(2).length() - 1)))
        .toList();
  }

  /** Returns a text as it is written inside a string literal. */
  static String escape(String text, String literal) {
    String mark = literal.substring(0, 1);
    return mark.equals("`")
        ? text
        : text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n");
  }

  /** Returns whether a selector is followed by a stage of a log pipeline. */
  static boolean isLogql(String text) {
    return PIPELINE.matcher(code(text)).find();
  }

  /** Refuses what a graph cannot say as a series of instant queries. */
  static void checkGraphable(String text) {
    if (AT_START.matcher(code(text)).find()) {
      throw new InputException(
          "'@ start()' moves with the graph, so its steps have no fixed meaning; use an offset");
    }
  }

  /** Returns the first name that is neither a function's nor a label's. */
  static Optional<String> firstMetric(String text) {
    Matcher name = NAME.matcher(LABEL_LIST.matcher(code(text)).replaceAll(" "));
    return name.find() ? Optional.of(name.group()) : Optional.empty();
  }

  /** Empties strings and drops comments. */
  private static String code(String text) {
    return PROSE.matcher(text).replaceAll(found -> found.group().startsWith("#") ? "" : "\"\"");
  }
}
