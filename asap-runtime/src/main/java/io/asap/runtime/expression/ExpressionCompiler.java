package io.asap.runtime.expression;

import io.asap.function.JavaFunction;
import io.asap.function.TimeExpression;
import io.asap.time.CalendarShift;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.UnaryOperator;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Turns Calcite's row expressions into {@link Expression}s. */
public final class ExpressionCompiler {
  private final RexBuilder builder;

  public ExpressionCompiler(RexBuilder builder) {
    this.builder = builder;
  }

  public Expression[] compile(List<? extends RexNode> expressions) {
    return expressions.stream().map(this::compile).toArray(Expression[]::new);
  }

  public Expression compile(RexNode expression) {
    if (expression instanceof RexInputRef reference) {
      return new Leaves.Column(reference.getIndex());
    } else if (expression instanceof RexLiteral literal) {
      return literal(literal);
    } else if (expression instanceof RexDynamicParam parameter) {
      return (row, context) -> Casts.ofParameter(context.get(parameter.getName()), parameter);
    }
    return expression instanceof RexCall call ? call(call) : generated(expression);
  }

  /** Compiles an expression so that it yields a type which is at least as wide as its own. */
  public Expression compile(RexNode expression, RelDataType type) {
    RelDataType own = expression.getType();
    if (own.getSqlTypeName() == type.getSqlTypeName()
        || RexUtil.isNullLiteral(expression, true)
        || (SqlTypeUtil.isCharacter(own) && SqlTypeUtil.isCharacter(type))) {
      return compile(expression);
    }
    return SqlTypeUtil.isNumeric(own) && SqlTypeUtil.isNumeric(type)
        ? converted(expression, type)
        : compile(builder.makeAbstractCast(type, expression, false));
  }

  static boolean isEvaluationTime(RexCall call) {
    return call.getOperator().equals(SqlStdOperatorTable.CURRENT_TIMESTAMP);
  }

  private Expression generated(RexNode expression) {
    Expression code = new GeneratedExpression(expression, builder, this);
    RelDataType type = expression.getType();
    return SqlTypeUtil.isDecimal(type) && type.getScale() > Numbers.MAX_PADDED_SCALE
        ? (row, context) -> Numbers.convert(code.evaluate(row, context), type, RoundingMode.DOWN)
        : code;
  }

  private Expression literal(RexLiteral literal) {
    Object value = valueOf(literal);
    return value == null && !literal.isNull() ? generated(literal) : new Leaves.Constant(value);
  }

  /**
   * Returns a literal in internal form; null if it is NULL or of a type that is left to Calcite.
   */
  static @Nullable Object valueOf(RexLiteral literal) {
    if (SqlTypeUtil.isNumeric(literal.getType())) {
      return Numbers.convert(literal.getValue(), literal.getType(), RoundingMode.DOWN);
    }
    return switch (literal.getTypeName()) {
      case BOOLEAN, SYMBOL -> literal.getValue();
      case CHAR -> literal.getValueAs(String.class);
      case DATE, TIME -> literal.getValueAs(Integer.class);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> literal.getValueAs(Long.class);
      case INTERVAL_YEAR, INTERVAL_YEAR_MONTH, INTERVAL_MONTH -> literal.getValueAs(Integer.class);
      default -> SqlTypeUtil.isInterval(literal.getType()) ? literal.getValueAs(Long.class) : null;
    };
  }

  private Expression call(RexCall call) {
    TimeExpression time = TimeExpression.of(call, builder);
    if (!time.shift().steps().isEmpty()) {
      return shifted(time, SqlTypeUtil.isDate(call.getType()));
    } else if (call.getOperator() instanceof JavaFunction function) {
      return javaCall(function, call.operands);
    } else if (isEvaluationTime(call)) {
      return (row, context) -> context.evaluationTime();
    }
    return switch (call.getKind()) {
      case AND -> new Connective(compile(call.operands), false);
      case OR -> new Connective(compile(call.operands), true);
      case NOT -> strict(call, value -> !(Boolean) value);
      case IS_NULL -> test(call, null, true);
      case IS_NOT_NULL ->
          call.operands.get(0).getType().getSqlTypeName() == SqlTypeName.DOUBLE
              ? new DoubleOperations.IsNotNull(compile(call.operands.get(0)))
              : test(call, null, false);
      case IS_TRUE -> test(call, true, true);
      case IS_NOT_TRUE -> test(call, true, false);
      case IS_FALSE -> test(call, false, true);
      case IS_NOT_FALSE -> test(call, false, false);
      case CASE -> choice(call);
      case COALESCE -> coalesce(call);
      case PLUS -> arithmetic(call, (a, b) -> a + b);
      case MINUS -> arithmetic(call, (a, b) -> a - b);
      case TIMES -> arithmetic(call, (a, b) -> a * b);
      case DIVIDE -> arithmetic(call, (a, b) -> a / b);
      case MINUS_PREFIX ->
          isOnDoubles(call)
              ? new DoubleOperations.Unary(x -> -x, compile(call.operands.get(0)))
              : generated(call);
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          Comparison.of(call, this).orElseGet(() -> generated(call));
      case MOD -> ExactArithmetic.of(call, this).orElseGet(() -> generated(call));
      case FLOOR, CEIL -> rounded(call);
      case SEARCH ->
          ValueSet.of(call, this)
              .orElseGet(() -> compile(RexUtil.expandSearch(builder, null, call)));
      case LIKE -> Wildcards.of(call, this).orElseGet(() -> generated(call));
      case OTHER ->
          call.op.equals(SqlStdOperatorTable.CONCAT) && SqlTypeUtil.isCharacter(call.getType())
              ? concatenation(call)
              : generated(call);
      case ITEM -> item(call);
      case CAST -> cast(call);
      default -> generated(call);
    };
  }

  /** The planner's ranges and buckets are these same shifts. */
  private Expression shifted(TimeExpression time, boolean isDate) {
    Expression base =
        time.followsClock() ? (row, context) -> context.evaluationTime() : compile(time.base());
    CalendarShift shift = time.shift();
    return (row, context) -> {
      Object value = Leaves.valueOf(base, row, context);
      if (value == null) {
        return null;
      }
      long millis =
          shift.apply(
              value instanceof Integer days ? days * DateTimeUtils.MILLIS_PER_DAY : (Long) value);
      return isDate
          ? (Object) (int) Math.floorDiv(millis, DateTimeUtils.MILLIS_PER_DAY)
          : (Object) millis;
    };
  }

  private Expression rounded(RexCall call) {
    boolean down = call.isA(SqlKind.FLOOR);
    if (call.operands.size() == 1 && SqlTypeUtil.isDecimal(call.getType())) {
      return strict(
          call,
          value ->
              Numbers.decimal((Number) value)
                  .setScale(0, down ? RoundingMode.FLOOR : RoundingMode.CEILING));
    }
    return isOnDoubles(call)
        ? new DoubleOperations.Unary(down ? Math::floor : Math::ceil, compile(call.operands.get(0)))
        : generated(call);
  }

  private Expression javaCall(JavaFunction function, List<RexNode> operands) {
    List<@Nullable Object> literals = new ArrayList<>();
    for (RexNode operand : operands) {
      literals.add(operand instanceof RexLiteral literal ? valueOf(literal) : null);
    }
    JavaFunction.Body body = function.bind(literals);
    Expression[] inputs = compile(operands);
    if (body instanceof JavaFunction.OfDouble unary) {
      return new DoubleOperations.Unary(unary.operator(), inputs[0]);
    } else if (body instanceof JavaFunction.OfDoubles binary) {
      return new DoubleOperations.Binary(binary.operator(), inputs[0], inputs[1]);
    } else if (body instanceof JavaFunction.Relation relation) {
      return new DoubleOperations.Related(relation, inputs[0], inputs[1]);
    }
    return (row, context) -> body.apply(Expression.evaluateAll(inputs, row, context));
  }

  private Expression strict(RexCall call, UnaryOperator<Object> function) {
    Expression operand = compile(call.operands.get(0));
    return (row, context) -> {
      Object value = operand.evaluate(row, context);
      return value == null ? null : function.apply(value);
    };
  }

  private Expression test(RexCall call, @Nullable Boolean value, boolean equal) {
    Expression operand = compile(call.operands.get(0));
    return (row, context) -> Objects.equals(value, operand.evaluate(row, context)) == equal;
  }

  private Expression choice(RexCall call) {
    Expression[] parts = new Expression[call.operands.size()];
    for (int i = 0; i < parts.length; i++) {
      RexNode part = call.operands.get(i);
      parts[i] = RexUtil.isCasePredicate(call, i) ? compile(part) : compile(part, call.getType());
    }
    return (row, context) -> {
      for (int i = 0; i + 1 < parts.length; i += 2) {
        if (parts[i].holds(row, context)) {
          return parts[i + 1].evaluate(row, context);
        }
      }
      return parts[parts.length - 1].evaluate(row, context);
    };
  }

  private Expression coalesce(RexCall call) {
    Expression[] operands =
        call.operands.stream()
            .map(operand -> compile(operand, call.getType()))
            .toArray(Expression[]::new);
    return (row, context) -> {
      Object value = null;
      for (int i = 0; value == null && i < operands.length; i++) {
        value = operands[i].evaluate(row, context);
      }
      return value;
    };
  }

  private static boolean isOnDoubles(RexCall call) {
    return call.getType().getSqlTypeName() == SqlTypeName.DOUBLE
        && call.operands.stream().allMatch(operand -> SqlTypeUtil.isNumeric(operand.getType()));
  }

  private Expression arithmetic(RexCall call, DoubleBinaryOperator operator) {
    if (call.getOperator().equals(SqlStdOperatorTable.DIVIDE_INTEGER)) {
      return generated(call);
    } else if (!isOnDoubles(call)) {
      return ExactArithmetic.of(call, this).orElseGet(() -> generated(call));
    }
    return new DoubleOperations.Binary(
        operator, compile(call.operands.get(0)), compile(call.operands.get(1)));
  }

  private Expression concatenation(RexCall call) {
    Expression left = compile(call.operands.get(0));
    Expression right = compile(call.operands.get(1));
    return (row, context) ->
        left.evaluate(row, context) instanceof String a
                && right.evaluate(row, context) instanceof String b
            ? a + b
            : null;
  }

  private Expression item(RexCall call) {
    if (!SqlTypeUtil.isMap(call.operands.get(0).getType())
        || !SqlTypeUtil.isCharacter(call.operands.get(1).getType())) {
      return generated(call);
    }
    Expression map = compile(call.operands.get(0));
    Expression key = compile(call.operands.get(1));
    return (row, context) ->
        map.evaluate(row, context) instanceof Map<?, ?> entries
                && key.evaluate(row, context) instanceof String name
            ? entries.get(name)
            : null;
  }

  private Expression cast(RexCall call) {
    RexNode operand = call.operands.get(0);
    RelDataType from = operand.getType();
    RelDataType to = call.getType();
    if (call.operands.size() > 1) {
      return generated(call);
    }
    if (SqlTypeUtil.equalSansNullability(builder.getTypeFactory(), from, to)
        || RexUtil.isNullLiteral(operand, true)
        || (SqlTypeUtil.isCharacter(from)
            && to.getSqlTypeName() == SqlTypeName.VARCHAR
            && to.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED)) {
      return compile(operand);
    }
    boolean whole = Numbers.fitsLong(from) || from.getSqlTypeName() == SqlTypeName.TIMESTAMP;
    boolean widens =
        switch (to.getSqlTypeName()) {
          case DOUBLE -> whole || from.getSqlTypeName() == SqlTypeName.DECIMAL;
          case BIGINT -> whole;
          default -> false;
        };
    return widens
        ? converted(operand, to)
        : Casts.of(from, to).map(cast -> strict(call, cast)).orElseGet(() -> generated(call));
  }

  private Expression converted(RexNode number, RelDataType type) {
    Expression operand = compile(number);
    if (operand instanceof Leaves.Constant constant
        && type.getSqlTypeName() == SqlTypeName.DOUBLE) {
      return new Leaves.Constant(Numbers.convert(constant.value(), type, RoundingMode.DOWN));
    }
    return type.getSqlTypeName() == SqlTypeName.DOUBLE
        ? new DoubleOperations.Unary(x -> x, operand)
        : (row, context) ->
            Numbers.convert(operand.evaluate(row, context), type, RoundingMode.DOWN);
  }
}
