package io.asap.promql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.asap.series.FloatText;
import io.asap.series.Labels;
import io.asap.time.Durations;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/** Writes an expression on one line, in syntax that Prometheus 2 reads too where there is one. */
final class ExprWriter {
  private static final int SIGN = 6;
  private static final int ATOM = 8;

  private final PromqlOptions options;

  ExprWriter(PromqlOptions options) {
    this.options = options;
  }

  String write(Expr expr) {
    if (expr instanceof Expr.NumberLiteral number) {
      return FloatText.format(number.value()).replace("+", "");
    } else if (expr instanceof Expr.StringLiteral string) {
      return quote(string.value());
    } else if (expr instanceof Expr.Selector selector) {
      return selector(selector.matchers()) + shift(selector.shift());
    } else if (expr instanceof Expr.RangeSelector range) {
      return "%s[%s]%s"
          .formatted(
              selector(range.matchers()),
              Durations.format(range.rangeMillis()),
              shift(range.shift()));
    } else if (expr instanceof Expr.Subquery subquery) {
      return subquery(subquery);
    } else if (expr instanceof Expr.Call call) {
      return call.function() + arguments(call.arguments());
    } else if (expr instanceof Expr.Aggregation aggregation) {
      String grouping = grouping(aggregation.grouping(), "by", "without");
      return aggregation.operator()
          + (grouping.equals("by ()") ? "" : " " + grouping + " ")
          + arguments(aggregation.arguments());
    } else if (expr instanceof Expr.Unary unary) {
      return (unary.negated() ? "-" : "+") + operand(unary.operand(), ATOM);
    }
    return binary((Expr.Binary) expr);
  }

  private String subquery(Expr.Subquery subquery) {
    String input = operand(subquery.input(), ATOM);
    boolean isShifted =
        subquery.input() instanceof Expr.Selector it && !it.shift().equals(Expr.Shift.NONE);
    long step = subquery.stepMillis();
    return "%s[%s:%s]%s"
        .formatted(
            isShifted ? "(" + input + ")" : input,
            Durations.format(subquery.rangeMillis()),
            step == options.subqueryStepMillis() ? "" : Durations.format(step),
            shift(subquery.shift()));
  }

  private String binary(Expr.Binary binary) {
    int binding = binding(binary);
    StringJoiner text = new StringJoiner(" ");
    text.add(operand(binary.left(), binary.operator() == Operator.POWER ? ATOM : binding));
    text.add(binary.operator().symbol());
    if (binary.returnsBool()) {
      text.add("bool");
    }
    Expr.Matching matching = binary.matching();
    String grouping = grouping(matching.grouping(), "on", "ignoring");
    if (matching.cardinality() != Expr.Cardinality.ONE_TO_ONE) {
      String side = matching.cardinality() == Expr.Cardinality.MANY_TO_ONE ? "left" : "right";
      text.add(grouping).add("group_" + side).add(names(matching.copied()));
    } else if (!grouping.equals("ignoring ()")) {
      text.add(grouping);
    }
    return text.add(operand(binary.right(), binding + 1)).toString();
  }

  private String operand(Expr expr, int leastBinding) {
    return binding(expr) < leastBinding ? "(" + write(expr) + ")" : write(expr);
  }

  /** Returns how tightly an expression's outermost operator binds. */
  private static int binding(Expr expr) {
    if (!(expr instanceof Expr.Binary binary)) {
      boolean isNegative =
          expr instanceof Expr.NumberLiteral number && Double.compare(number.value(), 0) < 0;
      return isNegative || expr instanceof Expr.Unary ? SIGN : ATOM;
    }
    return switch (binary.operator()) {
      case OR -> 1;
      case AND, UNLESS -> 2;
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> 3;
      case ADD, SUBTRACT -> 4;
      case MULTIPLY, DIVIDE, MODULO, ATAN2 -> 5;
      case POWER -> SIGN + 1;
    };
  }

  private String arguments(List<Expr> arguments) {
    return arguments.stream().map(this::write).collect(joining(", ", "(", ")"));
  }

  private static String selector(List<Expr.Matcher> matchers) {
    Expr.Matcher first = matchers.get(0);
    boolean isNamed =
        first.isEquality()
            && isPlainMetric(first.text())
            && matchers.stream()
                .filter(it -> it.name().equals(Labels.NAME))
                .toList()
                .equals(List.of(first));
    String rest =
        matchers.stream()
            .skip(isNamed ? 1 : 0)
            .map(it -> name(it.name()) + it.operator() + quote(it.text()))
            .collect(joining(", "));
    return (isNamed ? first.text() : "") + (rest.isEmpty() ? "" : "{" + rest + "}");
  }

  /** A keyword, or a name with other characters, must be given by a matcher. */
  private static boolean isPlainMetric(String name) {
    Token token = new PromqlLexer(CharStreams.fromString(name)).nextToken();
    return token.getText().equals(name)
        && (token.getType() == PromqlLexer.NAME || token.getType() == PromqlLexer.NAME_WITH_COLON);
  }

  private static String shift(Expr.Shift shift) {
    Long at = shift.anchor() == null ? null : shift.anchor().millis();
    return (at == null
            ? ""
            : " @ " + BigDecimal.valueOf(at, 3).stripTrailingZeros().toPlainString())
        + (shift.offsetMillis() == null ? "" : " offset " + Durations.format(shift.offsetMillis()));
  }

  private static String grouping(Expr.Grouping grouping, String including, String excluding) {
    return (grouping.excludes() ? excluding : including) + " " + names(grouping.names());
  }

  private static String names(Set<String> labels) {
    return labels.stream().map(ExprWriter::name).collect(joining(", ", "(", ")"));
  }

  private static String name(String label) {
    return label.matches("[a-zA-Z_]\\w*") ? label : quote(label);
  }

  /** JSON's escapes are among PromQL's. */
  private static String quote(String text) {
    return TextNode.valueOf(text).toString();
  }
}
