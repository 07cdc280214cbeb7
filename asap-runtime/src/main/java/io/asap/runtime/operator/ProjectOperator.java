package io.asap.runtime.operator;

import com.google.common.primitives.Ints;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowMemo;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A projection. The columns that read only keys are computed once per series, the others per cell.
 */
public final class ProjectOperator implements RowOperator {
  private static final int COMPUTED = -1;

  private final RowOperator input;
  private final CompiledTerm[] terms;
  private final Expression[] expressions;

  /** Per column, the input column that it copies, or {@link #COMPUTED}. */
  private final int[] sources;

  private final boolean[] doubles;
  private final RowMemo keys;

  public ProjectOperator(
      List<RexNode> columns, RowOperator input, ExpressionCompiler compiler, LongAdder heldBytes) {
    this.input = input;
    this.keys = new RowMemo(heldBytes);
    terms = new CompiledTerm[columns.size()];
    expressions = new Expression[terms.length];
    sources = new int[terms.length];
    doubles = new boolean[terms.length];
    for (int i = 0; i < terms.length; i++) {
      RexNode column = columns.get(i);
      terms[i] = CompiledTerm.of(column, compiler);
      expressions[i] = terms[i].expression();
      sources[i] = column instanceof RexInputRef reference ? reference.getIndex() : COMPUTED;
      doubles[i] = column.getType().getSqlTypeName() == SqlTypeName.DOUBLE;
    }
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    input.read(context, batch -> apply(batch, context, sink));
  }

  private void apply(Batch batch, ExecutionContext context, Consumer<Batch> sink) {
    SampleWindows windows = batch.windows();
    if (batch.isPlain()) {
      Context atStep = context.atStep(batch.firstStep);
      Object[][] rows = new Object[batch.size][];
      for (int row = 0; row < rows.length; row++) {
        rows[row] = Expression.evaluateAll(expressions, batch.rows[row], atStep);
      }
      sink.accept(Batch.plain(rows, rows.length).shifted(batch.firstStep));
    } else if (windows == null) {
      sink.accept(batch.withColumns(keysOf(batch, context), cellsOf(batch, context), null));
    } else if (onlyMovesSamples(batch)) {
      SampleWindows moved =
          windows.withColumns(target(windows.timeColumn()), target(windows.valueColumn()));
      sink.accept(batch.withColumns(keysOf(batch, context), new Object[terms.length], moved));
    } else {
      batch.forEachPlain(rows -> apply(rows, context, sink));
    }
  }

  /** Returns whether time and value are each copied at most once, and not computed on. */
  private boolean onlyMovesSamples(Batch batch) {
    for (int i = 0; i < terms.length; i++) {
      if (!terms[i].isKeyOf(batch) && (sources[i] == COMPUTED || target(sources[i]) != i)) {
        return false;
      }
    }
    return true;
  }

  private int target(int column) {
    return column == SampleRun.ABSENT ? SampleRun.ABSENT : Ints.indexOf(sources, column);
  }

  private Object[][] keysOf(Batch batch, ExecutionContext context) {
    List<CompiledTerm> onKeys = new ArrayList<>();
    boolean[] isKey = new boolean[terms.length];
    boolean unchanged = terms.length <= batch.width;
    for (int i = 0; i < terms.length; i++) {
      isKey[i] = terms[i].isKeyOf(batch);
      if (isKey[i]) {
        onKeys.add(terms[i]);
        unchanged &= sources[i] == i;
      }
    }
    if (unchanged) {
      return batch.rows;
    }
    return keys.map(
        batch,
        onKeys,
        CompiledTerm.columnsOf(onKeys),
        row -> {
          Object[] values = new Object[terms.length];
          for (int i = 0; i < values.length; i++) {
            values[i] = isKey[i] ? expressions[i].evaluate(row, context) : null;
          }
          return values;
        });
  }

  private @Nullable Object[] cellsOf(Batch batch, ExecutionContext context) {
    @Nullable Object[] cells = new Object[terms.length];
    for (int i = 0; i < cells.length; i++) {
      if (!terms[i].isKeyOf(batch)) {
        cells[i] =
            sources[i] != COMPUTED
                ? batch.cells(sources[i])
                : doubles[i]
                    ? expressions[i].numbers(batch, context)
                    : expressions[i].objects(batch, context);
      }
    }
    return cells;
  }
}
