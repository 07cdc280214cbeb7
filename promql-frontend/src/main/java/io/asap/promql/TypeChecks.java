package io.asap.promql;

/** Prometheus's rules for what an operator may be applied to. */
final class TypeChecks {
  private TypeChecks() {}

  static void expect(ResultType type, Expr found, String user) {
    if (found.type() != type) {
      throw found
          .position()
          .error(
              user
                  + " needs "
                  + type.phrase()
                  + ", but this is "
                  + found.type().phrase()
                  + (type == ResultType.MATRIX && found.type() == ResultType.VECTOR
                      ? found instanceof Expr.Selector
                          ? "; add a range such as [5m]"
                          : "; add a subquery such as [5m:]"
                      : ""));
    }
  }

  /** Returns the text of an expression of type string, which can only be a literal. */
  static String text(Expr string) {
    return ((Expr.StringLiteral) string).value();
  }

  /** Returns the text of a string that names a label or a metric. */
  static String name(Expr string) {
    if (text(string).isEmpty()) {
      throw string.position().error("a name cannot be empty");
    }
    return text(string);
  }

  static Expr unary(Position position, boolean negated, Expr operand) {
    checkOperand(operand, "a sign");
    return new Expr.Unary(position, operand.type(), negated, operand);
  }

  static Expr binary(
      Position position,
      Operator operator,
      boolean returnsBool,
      Expr.Matching matching,
      Expr left,
      Expr right) {
    checkOperand(left, operator.toString());
    checkOperand(right, operator.toString());
    boolean scalar = left.type() == ResultType.SCALAR && right.type() == ResultType.SCALAR;
    boolean comparison = operator.kind() == Operator.Kind.COMPARISON;
    if (returnsBool && !comparison) {
      throw position.error("bool may follow only a comparison");
    }
    if (comparison && scalar && !returnsBool) {
      throw position.error("a comparison of two scalars needs bool after the operator");
    }
    if (operator.kind() == Operator.Kind.SET) {
      expect(ResultType.VECTOR, left, operator.toString());
      expect(ResultType.VECTOR, right, operator.toString());
      if (matching.cardinality() != Expr.Cardinality.ONE_TO_ONE) {
        throw position.error(operator + " takes no group_left or group_right");
      }
    }
    Expr.Grouping grouping = matching.grouping();
    if (!grouping.names().isEmpty()) {
      expect(ResultType.VECTOR, left, "vector matching");
      expect(ResultType.VECTOR, right, "vector matching");
    }
    for (String name : matching.copied()) {
      if (!grouping.excludes() && grouping.names().contains(name)) {
        throw position.error(
            "the label " + Position.quote(name) + " cannot be both in on() and in the group");
      }
    }
    ResultType type = scalar ? ResultType.SCALAR : ResultType.VECTOR;
    return new Expr.Binary(position, type, operator, returnsBool, matching, left, right);
  }

  private static void checkOperand(Expr operand, String user) {
    if (operand.type() != ResultType.SCALAR && operand.type() != ResultType.VECTOR) {
      throw operand
          .position()
          .error(
              user
                  + " needs a scalar or an instant vector, but this is "
                  + operand.type().phrase());
    }
  }
}
