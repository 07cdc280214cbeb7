package io.asap.importer;

import io.asap.workload.InputException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What can be told from a query's text without parsing it. */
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

  private QueryText() {}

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
