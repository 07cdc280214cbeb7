package io.asap.promql;

import com.google.common.collect.ImmutableSortedSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A well-typed PromQL expression. Parentheses leave no trace, and durations are worked out. */
sealed interface Expr {
  Position position();

  ResultType type();

  record NumberLiteral(Position position, double value) implements Expr {
    @Override
    public ResultType type() {
      return ResultType.SCALAR;
    }
  }

  record StringLiteral(Position position, String value) implements Expr {
    @Override
    public ResultType type() {
      return ResultType.STRING;
    }
  }

  /** An instant selector. Its metric's name is among the matchers. */
  record Selector(Position position, List<Matcher> matchers, Shift shift) implements Expr {
    @Override
    public ResultType type() {
      return ResultType.VECTOR;
    }
  }

  /** An expression that yields a range vector. */
  sealed interface Matrix extends Expr {
    @Override
    default ResultType type() {
      return ResultType.MATRIX;
    }
  }

  record RangeSelector(Position position, List<Matcher> matchers, long rangeMillis, Shift shift)
      implements Matrix {}

  record Subquery(Position position, Expr input, long rangeMillis, long stepMillis, Shift shift)
      implements Matrix {}

  record Call(Position position, ResultType type, String function, List<Expr> arguments)
      implements Expr {}

  /** An aggregation. Its vector is the last argument, after any parameter. */
  record Aggregation(Position position, String operator, Grouping grouping, List<Expr> arguments)
      implements Expr {
    @Override
    public ResultType type() {
      return ResultType.VECTOR;
    }

    Aggregation with(List<Expr> arguments) {
      return new Aggregation(position, operator, grouping, arguments);
    }
  }

  record Unary(Position position, ResultType type, boolean negated, Expr operand) implements Expr {}

  record Binary(
      Position position,
      ResultType type,
      Operator operator,
      boolean returnsBool,
      Matching matching,
      Expr left,
      Expr right)
      implements Expr {
    Binary with(Expr left, Expr right) {
      return new Binary(position, type, operator, returnsBool, matching, left, right);
    }
  }

  /** A condition on one label, whose operator is one of {@code = != =~ !~}. */
  record Matcher(String name, String operator, String text) {
    boolean isEquality() {
      return operator.equals("=");
    }
  }

  /** An {@code offset} and an {@code @}, each null if absent. */
  record Shift(@Nullable Long offsetMillis, @Nullable Anchor anchor) {
    static final Shift NONE = new Shift(null, null);
  }

  /** The time of an {@code @}: null for the start or end of an instant query. */
  record Anchor(Position position, @Nullable Long millis) {}

  /** The labels of {@code by} and {@code on}, or those of {@code without} and {@code ignoring}. */
  record Grouping(boolean excludes, ImmutableSortedSet<String> names) {
    /** Returns the labels that tell groups apart. Excluding any also excludes the metric's name. */
    LabelNames key() {
      return excludes ? LabelNames.NAMELESS.minus(LabelNames.of(names)) : LabelNames.of(names);
    }
  }

  /** How two vectors pair up, and which labels a pair takes from the side that has one series. */
  record Matching(Grouping grouping, Cardinality cardinality, ImmutableSortedSet<String> copied) {}

  enum Cardinality {
    ONE_TO_ONE,
    MANY_TO_ONE,
    ONE_TO_MANY
  }
}
