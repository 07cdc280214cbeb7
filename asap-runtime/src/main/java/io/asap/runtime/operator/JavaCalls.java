package io.asap.runtime.operator;

import io.asap.function.JavaFunction;
import io.asap.normalize.Rewrites;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.BuiltInMethod;

/**
 * Has generated code leave some calls to the runtime's own expressions, which it finds in the data
 * context: those of a {@link JavaFunction}, and comparisons of floating-point numbers, where
 * Calcite's code knows no order for NaN.
 */
public final class JavaCalls extends RexShuttle {
  private final RexBuilder rex;
  private final boolean comparisons;
  private final Map<String, Expression> bodies = new HashMap<>();

  /**
   * Creates the rewrite. A comparison that is left as it is can still be pushed down to a database.
   */
  public JavaCalls(RexBuilder rex, boolean comparisons) {
    this.rex = rex;
    this.comparisons = comparisons;
  }

  /** Adds the variables that the calls made so far read during an evaluation. */
  public void bind(Context context, Map<String, Object> variables) {
    bodies.forEach(
        (name, body) ->
            variables.put(name, (JavaFunction.Body) row -> body.evaluate(row, context)));
  }

  @Override
  public RexNode visitSubQuery(RexSubQuery subquery) {
    return ((RexSubQuery) super.visitSubQuery(subquery)).clone(in(subquery.rel));
  }

  /** Rewrites an operator and all below it. */
  public RelNode in(RelNode rel) {
    return Rewrites.bottomUp(rel, node -> node.accept(this));
  }

  @Override
  public RexNode visitCall(RexCall call) {
    boolean comparesFloats =
        call.isA(SqlKind.BINARY_COMPARISON)
            && call.operands.stream()
                .map(RexNode::getType)
                .allMatch(SqlTypeUtil::isApproximateNumeric);
    if (!(call.getOperator() instanceof JavaFunction) && !(comparisons && comparesFloats)) {
      return super.visitCall(call);
    }
    List<RexNode> arguments = new ArrayList<>();
    List<RexNode> operands = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      if (operand instanceof RexLiteral) {
        operands.add(operand);
      } else {
        operands.add(new RexInputRef(arguments.size(), operand.getType()));
        arguments.add(operand.accept(this));
      }
    }
    String name = "function" + bodies.size();
    bodies.put(name, new ExpressionCompiler(rex).compile(call.clone(call.getType(), operands)));
    SqlOperator function =
        new SqlUserDefinedFunction(
            new SqlIdentifier(name, SqlParserPos.ZERO),
            SqlKind.OTHER_FUNCTION,
            ReturnTypes.explicit(call.getType()),
            null,
            null,
            new Call(name)) {
          /** Calcite would otherwise try to fold it, before there is a data context. */
          @Override
          public boolean isDynamicFunction() {
            return true;
          }
        };
    return rex.makeCall(call.getType(), function, arguments);
  }

  private record Call(String variable) implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return RexImpTable.createImplementor(
          (translator, call, operands) ->
              Expressions.convert_(
                  Expressions.call(
                      Expressions.convert_(
                          Expressions.call(
                              DataContext.ROOT,
                              BuiltInMethod.DATA_CONTEXT_GET.method,
                              Expressions.constant(variable)),
                          JavaFunction.Body.class),
                      "apply",
                      Expressions.newArrayInit(
                          Object.class, operands.stream().map(Expressions::box).toList())),
                  Primitive.box(new JavaTypeFactoryImpl().getJavaClass(call.getType()))),
          NullPolicy.NONE,
          false);
    }
  }
}
