package io.asap.export.prometheus.query;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what a printed query compares, which has values even while an alert does not fire. Of
 * {@code 1 - a / b > 0.01 and c > d}, those are {@code 1 - a / b}, {@code 0.01}, {@code c} and
 * {@code d}.
 */
public final class ComparedOperands {
  private static final String MATCHING =
      "(?:(?:on|ignoring) \\([^)]*\\) )?(?:group_(?:left|right) (?:\\([^)]*\\) )?)?";
  private static final Pattern TOKENS =
      Pattern.compile(
          "%1$s|\\{(?:%1$s|[^}])*+}|(?<open>\\()|(?<close>\\))|(?<comparison> (?:[<>]=?|[=!]=) (?:bool )?%2$s)|(?<looser>, | (?:and|or|unless) %2$s)"
              .formatted(Promql.STRING, MATCHING));

  /** The operand that is being read, and whether a comparison stands before it. */
  private record Operand(int start, boolean isCompared) {}

  private ComparedOperands() {}

  public static List<String> of(String printed) {
    String text = printed + ")";
    List<String> found = new ArrayList<>();
    Deque<Operand> open = new ArrayDeque<>(List.of(new Operand(0, false)));
    Matcher token = TOKENS.matcher(text);
    while (token.find()) {
      boolean compares = token.group("comparison") != null;
      if (token.group("open") != null) {
        open.push(new Operand(token.end(), false));
      } else if (compares || token.group("close") != null || token.group("looser") != null) {
        Operand ended = open.pop();
        if (compares || ended.isCompared) {
          found.add(text.substring(ended.start, token.start()));
        }
        if (token.group("close") == null) {
          open.push(new Operand(token.end(), compares));
        }
      }
    }
    return found;
  }
}
