package io.asap.report;

import static java.util.stream.Collectors.joining;

import io.asap.series.LabelFunctions;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.util.NlsString;

/** Writes expressions as their authors did: {@code km < 5} and {@code job="api"}. It is not SQL. */
public final class ExpressionText {
  private final RelNode input;

  private ExpressionText(RelNode input) {
    this.input = input;
  }

  /** Returns a writer of expressions over the columns of a relation. */
  public static ExpressionText over(RelNode input) {
    return new ExpressionText(input);
  }

  /** Returns whether Calcite named a column, as it does {@code EXPR$0}. */
  public static boolean isMadeUp(String column) {
    return column.contains("$") || column.matches("expr\\d*");
  }

  /** Writes the conjuncts of a condition, with commas between them. */
  public String condition(RexNode condition) {
    return list(RelOptUtil.conjunctions(condition));
  }

  public String list(Collection<RexNode> expressions) {
    return expressions.stream().map(this::of).collect(joining(", "));
  }

  /** Writes the rows of a table or a metric that pass some conditions. */
  String selection(String name, List<RexNode> conditions) {
    List<RexNode> matchers =
        conditions.stream().filter(each -> LabelMatcher.of(each).isPresent()).toList();
    List<String> others =
        conditions.stream().filter(each -> !matchers.contains(each)).map(this::conjunct).toList();
    return name
        + (matchers.isEmpty() ? "" : "{" + list(matchers) + "}")
        + (others.isEmpty() ? "" : " where " + String.join(" AND ", others));
  }

  private String of(RexNode given) {
    RexNode node = expanded(given);
    Optional<LabelMatcher> matcher = LabelMatcher.of(node);
    if (matcher.isPresent()) {
      return SeriesSelector.text(matcher.get());
    } else if (node instanceof RexInputRef column) {
      String name = input.getRowType().getFieldNames().get(column.getIndex());
      return isMadeUp(name) ? column.getName() : name;
    } else if (node instanceof RexLiteral literal) {
      Object value = literal.getValue();
      if (value instanceof NlsString text) {
        return "'" + text.getValue() + "'";
      }
      return value instanceof Number ? value.toString() : literal.toString();
    }
    return node instanceof RexCall call ? of(call) : node.toString();
  }

  private String of(RexCall call) {
    List<RexNode> operands = call.getOperands();
    String name = call.getOperator().getName();
    if (call.getOperator().equals(LabelFunctions.KEEP) && operands.get(0) instanceof RexInputRef) {
      return operands.stream()
          .skip(1)
          .map(RexLiteral::stringValue)
          .collect(joining(", ", "(", ")"));
    } else if (call.isA(SqlKind.ITEM)) {
      return of(operands.get(0)) + "[" + of(operands.get(1)) + "]";
    } else if (call.isA(SqlKind.CAST)) {
      return "CAST(" + of(operands.get(0)) + " AS " + call.getType() + ")";
    } else if (isInfix(call)) {
      return operands.stream()
          .map(each -> call.isA(SqlKind.AND) || call.isA(SqlKind.OR) ? conjunct(each) : term(each))
          .collect(joining(" " + name + " "));
    }
    return call.getOperator().getSyntax() == SqlSyntax.POSTFIX
        ? term(operands.get(0)) + " " + name
        : name + "(" + list(operands) + ")";
  }

  private String conjunct(RexNode node) {
    return expanded(node).isA(List.of(SqlKind.AND, SqlKind.OR)) ? "(" + of(node) + ")" : of(node);
  }

  private String term(RexNode node) {
    return expanded(node) instanceof RexCall call && isInfix(call)
        ? "(" + of(node) + ")"
        : of(node);
  }

  private static boolean isInfix(RexCall call) {
    return call.getOperator().getSyntax() == SqlSyntax.BINARY;
  }

  private RexNode expanded(RexNode node) {
    return node.isA(SqlKind.SEARCH)
        ? RexUtil.expandSearch(input.getCluster().getRexBuilder(), null, node)
        : node;
  }
}
