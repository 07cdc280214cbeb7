package io.asap.promql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedSet;
import io.asap.promql.PromqlParser.ArgumentsContext;
import io.asap.promql.PromqlParser.ExpressionContext;
import io.asap.promql.PromqlParser.GroupingContext;
import io.asap.promql.PromqlParser.LabelsContext;
import io.asap.promql.PromqlParser.MatcherContext;
import io.asap.promql.PromqlParser.ModifiersContext;
import io.asap.promql.PromqlParser.PrimaryContext;
import io.asap.promql.PromqlParser.SuffixContext;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Builds the expression of a parse tree, from the leaves up, checking each part as it goes. */
final class ExprReader {
  private final TimeReader times;

  ExprReader(PromqlOptions options) {
    this.times = new TimeReader(options);
  }

  Expr expression(ExpressionContext tree, int depth) {
    Position position = Position.of(tree.op != null ? tree.op : tree.start);
    Limits.checkDepth(depth, position);
    if (tree.sign != null) {
      return TypeChecks.unary(
          position, tree.sign.getType() == PromqlLexer.MINUS, expression(tree.operand, depth + 1));
    }
    if (tree.op != null) {
      Expr left = expression(tree.left, depth + 1);
      return TypeChecks.binary(
          position,
          Operator.of(tree.op.getText()),
          tree.modifiers().BOOL() != null,
          matching(tree.modifiers()),
          left,
          expression(tree.right, depth + 1));
    }
    Expr result = primary(tree.primary(), depth);
    boolean parenthesized = tree.primary().expression() != null;
    for (SuffixContext suffix : tree.suffix()) {
      result =
          suffix.COLON() != null ? subquery(result, suffix) : modify(result, suffix, parenthesized);
      parenthesized = false;
    }
    return result;
  }

  private Expr primary(PrimaryContext tree, int depth) {
    Position position = Position.of(tree.start);
    if (tree.number() != null) {
      return new Expr.NumberLiteral(position, Literals.number(tree.start));
    }
    if (tree.STRING() != null) {
      return new Expr.StringLiteral(position, Literals.string(tree.start));
    }
    if (tree.expression() != null) {
      return expression(tree.expression(), depth + 1);
    }
    if (tree.arguments() == null) {
      return selector(tree);
    }
    boolean aggregates = tree.AGGREGATOR() != null;
    String name = aggregates ? tree.start.getText().toLowerCase(Locale.ROOT) : tree.start.getText();
    Signature signature = Signature.of(name, position);
    List<Expr> arguments = arguments(tree.arguments(), depth);
    signature.check(name, position, arguments);
    return aggregates
        ? new Expr.Aggregation(position, name, grouping(tree.grouping()), arguments)
        : new Expr.Call(position, signature.result(), name, arguments);
  }

  private List<Expr> arguments(ArgumentsContext tree, int depth) {
    ImmutableList.Builder<Expr> arguments = ImmutableList.builder();
    for (ExpressionContext argument : tree.expression()) {
      arguments.add(expression(argument, depth + 1));
    }
    return arguments.build();
  }

  private Expr subquery(Expr input, SuffixContext suffix) {
    TypeChecks.expect(ResultType.VECTOR, input, "a subquery");
    return new Expr.Subquery(
        input.position(), input, times.range(suffix), times.step(suffix), Expr.Shift.NONE);
  }

  /** Applies a range, an {@code offset} or an {@code @}, none of which may follow a parenthesis. */
  private Expr modify(Expr input, SuffixContext suffix, boolean parenthesized) {
    Position position = Position.of(suffix.start);
    String word = Position.quote(suffix.start.getText());
    if (suffix.EXTENSION() != null) {
      throw position.flagged(word, "promql-extended-range-selectors");
    }
    if (suffix.range != null) {
      if (parenthesized || !(input instanceof Expr.Selector selector)) {
        throw position.error("a range must follow a selector; for a subquery write [range:step]");
      }
      if (!selector.shift().equals(Expr.Shift.NONE)) {
        throw position.error("a range must come before offset and @");
      }
      return new Expr.RangeSelector(
          input.position(), selector.matchers(), times.range(suffix), Expr.Shift.NONE);
    }
    if (!parenthesized) {
      if (input instanceof Expr.Selector it) {
        return new Expr.Selector(it.position(), it.matchers(), times.shift(it.shift(), suffix));
      }
      if (input instanceof Expr.RangeSelector it) {
        return new Expr.RangeSelector(
            it.position(), it.matchers(), it.rangeMillis(), times.shift(it.shift(), suffix));
      }
      if (input instanceof Expr.Subquery it) {
        return new Expr.Subquery(
            it.position(),
            it.input(),
            it.rangeMillis(),
            it.stepMillis(),
            times.shift(it.shift(), suffix));
      }
    }
    throw position.error(word + " must follow a selector or a subquery");
  }

  private static Expr selector(PrimaryContext tree) {
    Position position = Position.of(tree.start);
    boolean named = tree.start.getType() != PromqlLexer.LEFT_BRACE;
    ImmutableList.Builder<Expr.Matcher> matchers = ImmutableList.builder();
    if (named) {
      matchers.add(new Expr.Matcher(Labels.NAME, "=", tree.start.getText()));
    }
    boolean selective = named;
    for (MatcherContext written :
        tree.matchers() == null ? List.<MatcherContext>of() : tree.matchers().matcher()) {
      Expr.Matcher matcher = matcher(written);
      if (named && matcher.name().equals(Labels.NAME)) {
        throw Position.of(written.start).error("the metric's name is given twice");
      }
      // A list of values is looked up and never compiled, so it may be of any length.
      boolean matchesEmpty =
          new LabelMatcher(matcher.name(), matcher.operator(), matcher.text())
              .listedValues()
              .map(values -> values.contains(""))
              .orElseGet(
                  () -> Regexes.compile(matcher.text(), Position.of(written.stop)).matches(""));
      selective |= matchesEmpty == matcher.operator().startsWith("!");
      matchers.add(matcher);
    }
    if (!selective) {
      throw position.error(
          "a selector needs a metric's name, or a matcher that does not match the empty string");
    }
    return new Expr.Selector(position, matchers.build(), Expr.Shift.NONE);
  }

  private static Expr.Matcher matcher(MatcherContext tree) {
    return tree.condition() == null
        ? new Expr.Matcher(Labels.NAME, "=", name(tree.start))
        : new Expr.Matcher(
            name(tree.start), tree.condition().op.getText(), Literals.string(tree.stop));
  }

  private static Expr.Grouping grouping(@Nullable GroupingContext tree) {
    return new Expr.Grouping(
        tree != null && tree.WITHOUT() != null, names(tree == null ? null : tree.labels()));
  }

  private static Expr.Matching matching(ModifiersContext tree) {
    if (!tree.fill().isEmpty()) {
      Token fill = tree.fill(0).start;
      throw Position.of(fill)
          .flagged(Position.quote(fill.getText()), "promql-binop-fill-modifiers");
    }
    Expr.Grouping grouping = new Expr.Grouping(tree.ON() == null, names(tree.labels()));
    if (tree.group() == null) {
      return new Expr.Matching(grouping, Expr.Cardinality.ONE_TO_ONE, ImmutableSortedSet.of());
    }
    return new Expr.Matching(
        grouping,
        tree.group().GROUP_LEFT() != null
            ? Expr.Cardinality.MANY_TO_ONE
            : Expr.Cardinality.ONE_TO_MANY,
        names(tree.group().labels()));
  }

  private static ImmutableSortedSet<String> names(@Nullable LabelsContext tree) {
    return tree == null
        ? ImmutableSortedSet.of()
        : ImmutableSortedSet.copyOf(tree.label().stream().map(label -> name(label.start)).toList());
  }

  private static String name(Token token) {
    return token.getType() == PromqlLexer.STRING
        ? TypeChecks.name(new Expr.StringLiteral(Position.of(token), Literals.string(token)))
        : token.getText();
  }
}
