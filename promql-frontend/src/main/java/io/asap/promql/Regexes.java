package io.asap.promql;

import com.google.common.base.Strings;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Compiles a query's regular expressions. RE2/J recurses over groups and branches and unrolls
 * counted repeats without a bound of its own, so a pattern is measured first.
 */
final class Regexes {
  static final int MAX_BRANCHES = 3000;
  static final int MAX_SIZE = 200_000;

  /** One item: quoted text, an escape, a class, a counted repeat, or a single character. */
  private static final java.util.regex.Pattern ITEM =
      java.util.regex.Pattern.compile(
          "(?s)\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{\\^?\\w*+\\}|\\\\."
              + "|\\[\\^?+\\]?+(?:\\[:\\^?[a-z]++:\\]|\\\\.|[^\\]])*+\\]?"
              + "|\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}|.");

  /** What part of a pattern unrolls to. */
  private record Cost(long size, long branches) {
    static final Cost NONE = new Cost(0, 0);

    Cost plus(Cost other, int times) {
      return new Cost(size + other.size * times, branches + other.branches * times);
    }
  }

  private Regexes() {}

  static Pattern compile(String regex, Position position) {
    if (!isWithinLimits(regex, position)) {
      throw position.error(
          "the regular expression is too large: with repeats written out, the limits are "
              + MAX_SIZE
              + " characters and "
              + MAX_BRANCHES
              + " branches");
    }
    try {
      return Pattern.compile(regex, Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw position.error(
          Position.quote(regex) + " is not an RE2 regular expression: " + e.getDescription());
    }
  }

  private static boolean isWithinLimits(String regex, Position position) {
    Deque<Cost> beforeGroups = new ArrayDeque<>();
    Cost total = Cost.NONE;
    Cost previous = Cost.NONE;
    java.util.regex.Matcher item = ITEM.matcher(regex);
    while (item.find() && total.size <= MAX_SIZE) {
      char first = regex.charAt(item.start());
      if (item.group(1) != null) {
        int least = Integer.parseInt(item.group(1));
        int most = Strings.isNullOrEmpty(item.group(2)) ? least : Integer.parseInt(item.group(2));
        total =
            total
                .plus(previous, Math.max(0, most - 1))
                .plus(new Cost(0, 1), Math.abs(most - least));
        continue;
      }
      if (first == '(') {
        beforeGroups.push(total);
        Limits.checkDepth(beforeGroups.size(), position);
      }
      previous = new Cost(item.end() - item.start(), "|?*+()^$".indexOf(first) >= 0 ? 1 : 0);
      total = total.plus(previous, 1);
      if (first == ')' && !beforeGroups.isEmpty()) {
        previous = total.plus(beforeGroups.pop(), -1);
      }
    }
    return total.size <= MAX_SIZE && total.branches <= MAX_BRANCHES;
  }
}
