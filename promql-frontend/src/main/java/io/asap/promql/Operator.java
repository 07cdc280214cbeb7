package io.asap.promql;

import static java.util.Objects.requireNonNull;

import io.asap.function.JavaFunction;
import io.asap.series.FloatComparisons;
import io.asap.series.FloatFunctions;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** A binary operator. */
enum Operator {
  ADD("+", Kind.ARITHMETIC),
  SUBTRACT("-", Kind.ARITHMETIC),
  MULTIPLY("*", Kind.ARITHMETIC),
  DIVIDE("/", Kind.ARITHMETIC),
  MODULO("%", Kind.ARITHMETIC),
  POWER("^", Kind.ARITHMETIC),
  ATAN2("atan2", Kind.ARITHMETIC),
  EQUAL("==", Kind.COMPARISON),
  NOT_EQUAL("!=", Kind.COMPARISON),
  LESS("<", Kind.COMPARISON),
  LESS_OR_EQUAL("<=", Kind.COMPARISON),
  GREATER(">", Kind.COMPARISON),
  GREATER_OR_EQUAL(">=", Kind.COMPARISON),
  AND("and", Kind.SET),
  OR("or", Kind.SET),
  UNLESS("unless", Kind.SET);

  enum Kind {
    ARITHMETIC,
    COMPARISON,
    SET
  }

  private final String symbol;
  private final Kind kind;

  Operator(String symbol, Kind kind) {
    this.symbol = symbol;
    this.kind = kind;
  }

  static Operator of(String symbol) {
    return Stream.of(values())
        .filter(operator -> operator.symbol.equalsIgnoreCase(symbol))
        .findFirst()
        .orElseThrow();
  }

  String symbol() {
    return symbol;
  }

  Kind kind() {
    return kind;
  }

  /** Returns whether it should take the metric's name off, but some Prometheus 2 does not. */
  boolean mayKeepName() {
    return this == ATAN2;
  }

  /** Returns the function that is applied to a pair of values. */
  SqlOperator function() {
    return switch (this) {
      case ADD -> SqlStdOperatorTable.PLUS;
      case SUBTRACT -> SqlStdOperatorTable.MINUS;
      case MULTIPLY -> SqlStdOperatorTable.MULTIPLY;
      case DIVIDE -> SqlStdOperatorTable.DIVIDE;
      case MODULO -> FloatFunctions.MODULO;
      case POWER -> FloatFunctions.POWER;
      case ATAN2 -> FloatFunctions.ATAN2;
      case EQUAL -> FloatComparisons.EQUAL;
      case NOT_EQUAL -> FloatComparisons.NOT_EQUAL;
      case LESS -> FloatComparisons.LESS;
      case LESS_OR_EQUAL -> FloatComparisons.LESS_OR_EQUAL;
      case GREATER -> FloatComparisons.GREATER;
      case GREATER_OR_EQUAL -> FloatComparisons.GREATER_OR_EQUAL;
      case AND, OR, UNLESS -> throw new IllegalStateException(this + " does not look at values");
    };
  }

  /** Applies an operator to constants. A comparison gives 1 or 0. */
  double apply(double left, double right) {
    return switch (this) {
      case ADD -> left + right;
      case SUBTRACT -> left - right;
      case MULTIPLY -> left * right;
      case DIVIDE -> left / right;
      default -> {
        Object result =
            ((JavaFunction) function())
                .bind(List.of(left, right))
                .apply(new Object[] {left, right});
        yield result instanceof Boolean holds ? (holds ? 1 : 0) : (Double) requireNonNull(result);
      }
    };
  }

  @Override
  public String toString() {
    return "'" + symbol + "'";
  }
}
