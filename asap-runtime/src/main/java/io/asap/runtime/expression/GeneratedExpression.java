package io.asap.runtime.expression;

import io.asap.function.CheckedArithmetic;
import io.asap.function.JavaFunction;
import io.asap.function.TimeExpression;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * An expression that runs in Calcite's generated code, compiled on first use. Its operands are
 * computed beforehand and handed in as columns, so that each means what it does anywhere else.
 */
final class GeneratedExpression implements Expression {
  /** The variable from which {@link RexExecutorImpl}'s code reads its row. */
  private static final String ROW = "inputRecord";

  private final Expression[] inputs;
  private final RexBuilder builder;
  private final RexNode rest;
  private final RelDataType rowType;
  private volatile @Nullable Function1<DataContext, Object[]> code;

  GeneratedExpression(RexNode expression, RexBuilder builder, ExpressionCompiler compiler) {
    Lifter lifter = new Lifter(expression);
    this.builder = builder;
    this.rest = expression.accept(lifter).accept(new CheckedArithmetic(builder));
    this.inputs = compiler.compile(lifter.lifted);
    this.rowType = RexUtil.createStructType(builder.getTypeFactory(), lifter.lifted);
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    Object[] arguments = Expression.evaluateAll(inputs, row, context);
    try {
      if (code == null) {
        code =
            RexUtil.isDeterministic(rest)
                ? CodeCache.get(context, List.of(rest, rowType), this::compile)
                : compile();
      }
      return code.apply(new Arguments(context, arguments))[0];
    } catch (RuntimeException | ExceptionInInitializerError e) {
      throw rest.isA(SqlKind.CAST) && arguments.length == 1 && arguments[0] instanceof String text
          ? Failures.ofCast(text, rest.getType(), e)
          : Failures.of(e);
    }
  }

  private Function1<DataContext, Object[]> compile() {
    return RexExecutorImpl.getExecutable(builder, List.of(rest), rowType).getFunction();
  }

  /** The code looks its row up for each column that it reads, so no map stands in between. */
  private static final class Arguments implements ForwardingContext {
    private final DataContext base;
    private final Object[] row;

    Arguments(DataContext base, Object[] row) {
      this.base = base;
      this.row = row;
    }

    @Override
    public DataContext base() {
      return base;
    }

    @Override
    public @Nullable Object get(String name) {
      return name.equals(ROW) ? row : base.get(name);
    }
  }

  private static final class Lifter extends RexShuttle {
    private final List<RexNode> lifted = new ArrayList<>();
    private final List<RexNode> operands;
    private final boolean isCast;

    Lifter(RexNode expression) {
      operands = expression instanceof RexCall call ? call.operands : List.of();
      isCast = expression.isA(SqlKind.CAST);
    }

    @Override
    public RexNode visitDynamicParam(RexDynamicParam parameter) {
      return lift(parameter);
    }

    /**
     * Any other value, such as a row or a parsed JSON text, has a form of its own in generated
     * code.
     */
    private boolean isPlainOperand(RexCall call) {
      RelDataType type = call.getType();
      return operands.contains(call)
          && (SqlTypeUtil.isNumeric(type)
              || SqlTypeUtil.isCharacter(type)
              || SqlTypeUtil.isBoolean(type)
              || TimeExpression.isTime(call));
    }

    @Override
    public RexNode visitLiteral(RexLiteral literal) {
      // A failed cast can then name its text.
      return isCast
              && SqlTypeUtil.isCharacter(literal.getType())
              && operands.equals(List.of(literal))
          ? lift(literal)
          : literal;
    }

    @Override
    public RexNode visitInputRef(RexInputRef column) {
      return lift(column);
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (call.isA(SqlKind.CAST)
          && SqlTypeUtil.isDecimal(call.getType())
          && SqlTypeUtil.equalSansNullability(call.getType(), call.operands.get(0).getType())) {
        // Calcite would cut a database's NUMERIC without a declared scale to a whole number.
        return call.operands.get(0).accept(this);
      }
      return call.getOperator() instanceof JavaFunction
              || isPlainOperand(call)
              || ExpressionCompiler.isEvaluationTime(call)
          ? lift(call)
          : super.visitCall(call);
    }

    private RexNode lift(RexNode part) {
      if (!lifted.contains(part)) {
        lifted.add(part);
      }
      return new RexInputRef(lifted.indexOf(part), part.getType());
    }
  }
}
