package io.asap.export.prometheus.query;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads how a printed query uses aggregated rates that have no series. */
public final class EmptyTerms {
  private static final Pattern TOKENS = Pattern.compile("[()]| [+-] ");

  private EmptyTerms() {}

  /**
   * Returns whether a term is part of what is subtracted, as {@code t} is in {@code a - (b + t)}.
   * Once it has series, it may cancel most of {@code a} but none of its error.
   */
  public static boolean isSubtracted(String printed, String term) {
    return Pattern.compile(Pattern.quote(term))
        .matcher(printed)
        .results()
        .anyMatch(found -> endsInSubtrahend(Promql.code(printed.substring(0, found.start()))));
  }

  private static boolean endsInSubtrahend(String code) {
    // The last sign within each open parenthesis.
    Deque<String> signs = new ArrayDeque<>(List.of("+"));
    Matcher token = TOKENS.matcher(code);
    while (token.find()) {
      if (!token.group().equals("(")) {
        signs.pop();
      }
      if (!token.group().equals(")")) {
        signs.push(token.group().strip());
      }
    }
    return signs.contains("-");
  }

  /**
   * One empty term empties a sum. With 0 in its place, the sum is as when its series first appear.
   * A factor or divisor stays, since a 0 there would hide the error of the other operand.
   */
  public static String withZeros(String printed, List<String> terms) {
    String result = printed;
    for (String term : terms) {
      result =
          result.replaceAll(
              "(?<= \\+ )%1$s(?! [*/%%^] )|(?<![\\w:-]| [*/%%^] )%1$s(?= [+-] )"
                  .formatted(Pattern.quote(term)),
              "0");
    }
    return result;
  }
}
