package io.asap.runtime.expression;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/** What the value of an expression depends on, from the least to the most. */
public enum Dependence {
  /** Its row alone. */
  ROW,
  /** The evaluation time too. */
  TIME,
  /** Something that may differ each time it is asked for: a parameter, or chance. */
  CALL;

  public static Dependence of(RexNode expression) {
    Finder finder = new Finder();
    expression.accept(finder);
    return finder.found;
  }

  /** Returns the most that any of an operator's own expressions depends on. */
  public static Dependence of(RelNode rel) {
    Finder finder = new Finder();
    rel.accept(finder);
    return finder.found;
  }

  private static final class Finder extends RexShuttle {
    private Dependence found = ROW;

    @Override
    public RexNode visitCall(RexCall call) {
      if (!call.getOperator().isDeterministic()) {
        found = CALL;
      } else if (call.getOperator().isDynamicFunction() && found == ROW) {
        found = TIME;
      }
      return super.visitCall(call);
    }

    @Override
    public RexNode visitDynamicParam(RexDynamicParam parameter) {
      found = CALL;
      return parameter;
    }
  }
}
