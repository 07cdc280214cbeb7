package io.asap.runtime.operator;

import io.asap.function.JavaFunction;
import io.asap.runtime.execution.ExecutionContext;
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
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.BuiltInMethod;

/** Lets generated code call a {@link JavaFunction}, whose body it finds in the data context. */
final class JavaCalls extends RexShuttle {
  private final RexBuilder rex;
  private final Map<String, Expression> bodies = new HashMap<>();

  JavaCalls(RexBuilder rex) {
    this.rex = rex;
  }

  /** Adds the variables that the calls made so far read during an evaluation. */
  void bind(ExecutionContext context, Map<String, Object> variables) {
    bodies.forEach(
        (name, body) ->
            variables.put(name, (JavaFunction.Body) row -> body.evaluate(row, context)));
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (!(call.getOperator() instanceof JavaFunction)) {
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
                      Expressions.newArrayInit(Object.class, operands)),
                  Primitive.box(new JavaTypeFactoryImpl().getJavaClass(call.getType()))),
          NullPolicy.NONE,
          false);
    }
  }
}
