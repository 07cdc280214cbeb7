package io.asap.runtime.expression;

import io.asap.function.EvaluationException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.jspecify.annotations.Nullable;

/** {@code LIKE} and {@code ILIKE}, in time no longer than the text times the pattern. */
final class Wildcards {
  private static final int ANY_ONE = -1;
  private static final int ANY_NUMBER = -2;

  /** Each is a character's code or a wildcard. */
  private final int[] pattern;

  private final boolean ignoresCase;

  private Wildcards(String text, String escape, boolean ignoresCase) {
    this.ignoresCase = ignoresCase;
    IntArrayList codes = new IntArrayList();
    for (PrimitiveIterator.OfInt rest = text.codePoints().iterator(); rest.hasNext(); ) {
      int code = rest.nextInt();
      if (escape.isEmpty() || code != escape.codePointAt(0)) {
        codes.add(code == '%' ? ANY_NUMBER : code == '_' ? ANY_ONE : folded(code));
      } else if (rest.hasNext()) {
        codes.add(folded(rest.nextInt()));
      } else {
        throw new EvaluationException(
            "the pattern '%s' ends with its escape character; write that twice".formatted(text));
      }
    }
    this.pattern = codes.toIntArray();
  }

  /** Returns the test, or nothing if it is left to Calcite. */
  static Optional<Expression> of(RexCall call, ExpressionCompiler compiler) {
    String escape =
        call.operands.size() == 2
            ? ""
            : call.operands.get(2) instanceof RexLiteral literal
                ? literal.getValueAs(String.class)
                : null;
    if (!(call.op instanceof SqlLikeOperator like)
        || escape == null
        || escape.length() != call.operands.size() - 2) {
      return Optional.empty();
    }
    Expression subject = compiler.compile(call.operands.get(0));
    Expression pattern = compiler.compile(call.operands.get(1));
    AtomicReference<Map.@Nullable Entry<String, Wildcards>> last = new AtomicReference<>();
    return Optional.of(
        (row, context) -> {
          if (!(Leaves.valueOf(subject, row, context) instanceof String text
              && Leaves.valueOf(pattern, row, context) instanceof String wanted)) {
            return null;
          }
          Map.Entry<String, Wildcards> known = last.get();
          if (known == null || !known.getKey().equals(wanted)) {
            known = Map.entry(wanted, new Wildcards(wanted, escape, !like.isCaseSensitive()));
            last.set(known);
          }
          return known.getValue().matches(text) != like.isNegated();
        });
  }

  private int folded(int code) {
    return ignoresCase ? Character.toLowerCase(code) : code;
  }

  /** After a mismatch, the last {@code %} takes one more character. */
  private boolean matches(String text) {
    int position = 0;
    int afterWildcard = -1;
    int retryAt = 0;
    for (int at = 0; at < text.length(); ) {
      int code = text.codePointAt(at);
      if (position < pattern.length && pattern[position] == ANY_NUMBER) {
        afterWildcard = ++position;
        retryAt = at;
        if (position == pattern.length) {
          return true;
        }
      } else if (position < pattern.length
          && (pattern[position] == ANY_ONE || pattern[position] == folded(code))) {
        position++;
        at += Character.charCount(code);
      } else if (afterWildcard < 0) {
        return false;
      } else {
        position = afterWildcard;
        retryAt += Character.charCount(text.codePointAt(retryAt));
        at = retryAt;
      }
    }
    while (position < pattern.length && pattern[position] == ANY_NUMBER) {
      position++;
    }
    return position == pattern.length;
  }
}
