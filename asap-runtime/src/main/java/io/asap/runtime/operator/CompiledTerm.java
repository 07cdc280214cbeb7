package io.asap.runtime.operator;

import io.asap.coverage.Expressions;
import io.asap.function.JavaFunction;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.expression.Dependence;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * An expression of a filter or a projection, and what decides how often it is computed.
 *
 * @param columns those that it reads
 * @param steady whether it depends on them alone, and is safe to compute for an absent row
 */
@SuppressWarnings("ArrayRecordComponent") // A term equals only itself.
record CompiledTerm(Expression expression, int[] columns, boolean steady) {
  static CompiledTerm of(RexNode node, ExpressionCompiler compiler) {
    return new CompiledTerm(
        compiler.compile(node),
        RelOptUtil.InputFinder.bits(node).toArray(),
        Dependence.of(node) == Dependence.ROW && isTotal(node));
  }

  private static boolean isTotal(RexNode node) {
    if (node instanceof RexCall call && call.getOperator() instanceof JavaFunction) {
      return call.getOperands().stream().allMatch(CompiledTerm::isTotal);
    }
    return !Expressions.canFail(node);
  }

  /** Returns whether it has one value for all the steps of a row. */
  boolean isKeyOf(Batch batch) {
    return steady && !batch.variesInAny(columns);
  }

  /** Returns the columns that any of some terms reads, in order. */
  static int[] columnsOf(List<CompiledTerm> terms) {
    if (terms.size() == 1) {
      return terms.get(0).columns;
    }
    BitSet all = new BitSet();
    for (CompiledTerm term : terms) {
      for (int column : term.columns) {
        all.set(column);
      }
    }
    int[] columns = new int[all.cardinality()];
    for (int i = 0, column = -1; i < columns.length; i++) {
      column = all.nextSetBit(column + 1);
      columns[i] = column;
    }
    return columns;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
