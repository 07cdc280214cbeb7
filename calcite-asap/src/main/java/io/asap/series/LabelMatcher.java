package io.asap.series;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Pattern;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/**
 * A PromQL condition on one label. A missing label matches as the empty string. A template's
 * parameter is known by this alone, wherever a plan puts it.
 *
 * @param operator one of {@code = != =~ !~}
 */
public record LabelMatcher(String name, String operator, String text) {
  private static final String SPECIAL = "\\.+*?()|[]{}^$";
  private static final String ESCAPED = SPECIAL + "'-/:";
  private static final int REMEMBERED_VALUES = 64;

  private record Verdict(String value, boolean matches) {}

  /** Returns the matcher that an expression is, if it calls {@link LabelFunctions#MATCHES}. */
  public static Optional<LabelMatcher> of(RexNode node) {
    return node instanceof RexCall call && call.getOperator().equals(LabelFunctions.MATCHES)
        ? Optional.of(new LabelMatcher(text(call, 1), text(call, 2), text(call, 3)))
        : Optional.empty();
  }

  /** Returns the matchers among the conjuncts of a condition. */
  public static List<LabelMatcher> in(RexNode condition) {
    List<LabelMatcher> matchers = new ArrayList<>();
    RelOptUtil.conjunctions(condition).forEach(part -> of(part).ifPresent(matchers::add));
    return matchers;
  }

  /** Returns whether a request for a query may put another condition in the place of this one. */
  public static boolean isParameter(RexNode condition, Query query) {
    Optional<LabelMatcher> matcher = of(condition);
    return matcher.isEmpty()
        ? query.varying().contains(condition)
        : query.varying().stream().map(LabelMatcher::of).anyMatch(matcher::equals);
  }

  /** Returns the expression that tests some labels. */
  public RexNode over(RexBuilder rex, RexNode labels) {
    return rex.makeCall(
        LabelFunctions.MATCHES,
        labels,
        rex.makeLiteral(name),
        rex.makeLiteral(operator),
        rex.makeLiteral(text));
  }

  /** Returns a shuttle that puts other matchers, on the same labels, in the place of some. */
  public static RexShuttle replacing(Map<LabelMatcher, LabelMatcher> binding, RexBuilder rex) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        LabelMatcher matcher = of(call).map(binding::get).orElse(null);
        return matcher == null
            ? super.visitCall(call)
            : call.clone(
                call.getType(),
                List.of(
                    call.operands.get(0),
                    call.operands.get(1),
                    rex.makeLiteral(matcher.operator),
                    rex.makeLiteral(matcher.text)));
      }
    };
  }

  private static String text(RexCall call, int operand) {
    return requireNonNull(RexLiteral.stringValue(call.getOperands().get(operand)));
  }

  public boolean isNegated() {
    return operator.startsWith("!");
  }

  /**
   * Returns the values that the text stands for, if it only lists them. Grafana writes a choice of
   * several as {@code (a|b\.c)}.
   */
  public Optional<Set<String>> listedValues() {
    if (!operator.endsWith("~")) {
      return Optional.of(Set.of(text));
    }
    int margin = text.startsWith("(") && text.endsWith(")") ? 1 : 0;
    int end = text.length() - margin;
    Set<String> values = new HashSet<>();
    StringBuilder value = new StringBuilder();
    for (int i = margin; i < end; i++) {
      char next = text.charAt(i);
      if (next == '|') {
        values.add(value.toString());
        value.setLength(0);
      } else if (next == '\\' && i + 1 < end && ESCAPED.indexOf(text.charAt(i + 1)) >= 0) {
        value.append(text.charAt(++i));
      } else if (SPECIAL.indexOf(next) >= 0) {
        return Optional.empty();
      } else {
        value.append(next);
      }
    }
    values.add(value.toString());
    return Optional.of(values);
  }

  /** Returns a test that threads may share. */
  public Predicate<Labels> compile() {
    Predicate<String> matches =
        listedValues().<Predicate<String>>map(set -> set::contains).orElseGet(this::regex);
    boolean negated = isNegated();
    return labels -> matches.test(Objects.requireNonNullElse(labels.get(name), "")) != negated;
  }

  /** Returns the test of whether a series passes every matcher. */
  public static Predicate<Labels> compile(Iterable<LabelMatcher> matchers) {
    Predicate<Labels> all = labels -> true;
    for (LabelMatcher matcher : matchers) {
      all = all.and(matcher.compile());
    }
    return all;
  }

  /** Many series have one value, so the newest verdicts are remembered. */
  private Predicate<String> regex() {
    if (text.replace(".*", "").isEmpty()) {
      return value -> true;
    } else if (text.equals(".+")) {
      return value -> !value.isEmpty();
    }
    Pattern pattern = Pattern.compile(text, Pattern.DOTALL);
    @Nullable Verdict[] verdicts = new Verdict[REMEMBERED_VALUES];
    return value -> {
      int place = value.hashCode() & (REMEMBERED_VALUES - 1);
      Verdict verdict = verdicts[place];
      if (verdict == null || !verdict.value.equals(value)) {
        verdict = new Verdict(value, pattern.matches(value));
        verdicts[place] = verdict;
      }
      return verdict.matches;
    };
  }
}
