package io.asap.promql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/** The limits that keep parsing, planning and evaluation within bounded stack and time. */
final class Limits {
  static final int LENGTH = 100_000;
  static final int DEPTH = 128;
  static final int OPERATORS = 50_000;
  static final int SUBQUERY_STEPS = 10_000_000;

  private Limits() {}

  static void checkLength(String text) {
    if (text.length() > LENGTH) {
      throw Position.START.error(
          "the query has " + text.length() + " characters; the limit is " + LENGTH);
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
