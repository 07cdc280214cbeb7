package io.asap.promql;

import com.google.common.base.CharMatcher;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apiguardian.api.API;

/**
 * The text of a query, with its matchers' values taken out and nothing parsed. Given a valid query
 * whose selectors all name a metric, it tells whether another lowers to the same operators.
 *
 * @param outline the text with each such value as {@code ""}
 * @param matchers in the order written, less those on the metric's name
 */
@API(status = API.Status.INTERNAL)
public record PromqlOutline(String outline, List<LabelMatcher> matchers) {
  /** These begin comments and other kinds of string, in which a double quote begins nothing. */
  private static final String UNUSUAL = "#'`";

  private static final CharMatcher SPACE = CharMatcher.anyOf(" \t\r\n").precomputed();

  /** Returns nothing for a text that only the parser can read, or whose values are also results. */
  public static Optional<PromqlOutline> of(String text) {
    if (text.length() > Limits.LENGTH) {
      return Optional.empty();
    }
    StringBuilder outline = new StringBuilder(text.length());
    List<LabelMatcher> matchers = new ArrayList<>();
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      if (UNUSUAL.indexOf(text.charAt(at)) >= 0) {
        return Optional.empty();
      } else if (text.charAt(at) != '"') {
        continue;
      }
      StringBuilder value = new StringBuilder();
      int open = at;
      at = readString(text, open, value);
      if (at < 0) {
        return Optional.empty();
      }
      int operatorEnd = beforeSpace(text, open);
      int operator = operatorEnd;
      while (operator > 0 && "=!~".indexOf(text.charAt(operator - 1)) >= 0) {
        operator--;
      }
      if (operator == operatorEnd) {
        continue;
      }
      String name = nameBefore(text, operator);
      if (name.isEmpty()) {
        return Optional.empty();
      } else if (!name.equals(Labels.NAME)) {
        matchers.add(
            new LabelMatcher(name, text.substring(operator, operatorEnd), value.toString()));
        outline.append(text, copied, open + 1);
        copied = at;
      }
    }
    String rest = outline.append(text, copied, text.length()).toString();
    // The answer of absent() has the values as its labels.
    return rest.contains("absent")
        ? Optional.empty()
        : Optional.of(new PromqlOutline(rest, matchers));
  }

  /** Returns where a string ends, or -1 unless it escapes only backslashes and quotes. */
  private static int readString(String text, int open, StringBuilder value) {
    for (int at = open + 1; at < text.length(); at++) {
      char next = text.charAt(at);
      if (next == '"') {
        return at;
      } else if (next == '\\') {
        next = ++at < text.length() ? text.charAt(at) : 0;
        if (next != '\\' && next != '"') {
          return -1;
        }
      } else if (next < ' ' || Character.isSurrogate(next)) {
        return -1;
      }
      value.append(next);
    }
    return -1;
  }

  private static int beforeSpace(String text, int end) {
    int at = end;
    while (at > 0 && SPACE.matches(text.charAt(at - 1))) {
      at--;
    }
    return at;
  }

  /** Returns the plain name with which a matcher begins, or the empty string. */
  private static String nameBefore(String text, int operator) {
    int end = beforeSpace(text, operator);
    int start = end;
    while (start > 0
        && (text.charAt(start - 1) == '_' || Character.isLetterOrDigit(text.charAt(start - 1)))) {
      start--;
    }
    int before = beforeSpace(text, start) - 1;
    return before >= 0 && "{,".indexOf(text.charAt(before)) >= 0 ? text.substring(start, end) : "";
  }

  /**
   * Returns the matchers that a text of the same outline changes, and what they become. It returns
   * nothing if that text is invalid, or if its matchers may be merged or sorted in another way.
   */
  public Optional<Map<LabelMatcher, LabelMatcher>> bindingTo(PromqlOutline other) {
    Map<LabelMatcher, LabelMatcher> binding = new HashMap<>();
    for (int i = 0; i < matchers.size(); i++) {
      LabelMatcher own = matchers.get(i);
      LabelMatcher asked = other.matchers.get(i);
      if (!own.text().equals(asked.text()) && binding.put(own, asked) == null) {
        if (!changesAlike(own, asked, other) || !isValid(asked)) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(binding);
  }

  /** Returns whether all the matchers of one label and operator change in one way. */
  private boolean changesAlike(LabelMatcher own, LabelMatcher asked, PromqlOutline other) {
    for (int i = 0; i < matchers.size(); i++) {
      LabelMatcher like = matchers.get(i);
      if (like.name().equals(own.name())
          && like.operator().equals(own.operator())
          && !(like.text().equals(own.text())
              && other.matchers.get(i).text().equals(asked.text()))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isValid(LabelMatcher matcher) {
    try {
      if (matcher.listedValues().isEmpty()) {
        Regexes.compile(matcher.text(), Position.START);
      }
      return true;
    } catch (InputException e) {
      return false;
    }
  }
}
