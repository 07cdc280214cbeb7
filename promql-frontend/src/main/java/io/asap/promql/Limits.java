package io.asap.promql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;

/** The limits that keep parsing, planning and evaluation within bounded stack and time. */
final class Limits {
  static final int LENGTH = 100_000;
  static final int LENGTH_WITH_STRINGS = 1_000_000;
  static final int DEPTH = 128;
  static final int OPERATORS = 50_000;
  static final int SUBQUERY_STEPS = 10_000_000;

  private static final Pattern STRING = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?");

  private Limits() {}

  /** Quoted text, such as all the values of a dashboard's variable, costs little to read. */
  static void checkLength(String text) {
    if (text.length() > LENGTH
        && (text.length() > LENGTH_WITH_STRINGS
            || STRING.matcher(text).replaceAll("").length() > LENGTH)) {
      throw Position.START.error(
          "the query has %d characters; the limit is %d, or %d with its quoted strings"
              .formatted(text.length(), LENGTH, LENGTH_WITH_STRINGS));
    }
  }

  static void checkDepth(int depth, Position position) {
    if (depth > DEPTH) {
      throw position.error(
          "expressions are nested or chained more than " + DEPTH + " deep; split the query");
    }
  }

  static void checkSubquerySteps(double steps, Position position) {
    if (steps > SUBQUERY_STEPS) {
      throw position.error(
          "the subquery takes more than " + SUBQUERY_STEPS + " steps; use a longer step");
    }
  }

  /** Refuses algebra that is too large once each shared operand is counted per use. */
  static void checkOperators(RelNode root) {
    Deque<RelNode> pending = new ArrayDeque<>(List.of(root));
    for (int count = 1; !pending.isEmpty(); count++) {
      if (count > OPERATORS) {
        throw Position.START.error(
            "the query needs more than " + OPERATORS + " relational operators; split it");
      }
      pending.addAll(pending.removeLast().getInputs());
    }
  }
}
