package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowMemo;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;

/** A filter. The conjuncts that read only keys are tested once per series, the others per cell. */
public final class FilterOperator implements RowOperator {
  private static final Object[] PASSES = {true};
  private static final Object[] FAILS = {false};

  private final RowOperator input;
  private final Expression condition;
  private final List<CompiledTerm> conjuncts = new ArrayList<>();
  private final RowMemo verdicts;

  public FilterOperator(
      RexNode condition, RowOperator input, ExpressionCompiler compiler, LongAdder heldBytes) {
    this.input = input;
    this.verdicts = new RowMemo(heldBytes);
    RelOptUtil.conjunctions(condition)
        .forEach(conjunct -> conjuncts.add(CompiledTerm.of(conjunct, compiler)));
    this.condition =
        Expression.all(conjuncts.stream().map(CompiledTerm::expression).toArray(Expression[]::new));
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    input.read(context, batch -> apply(batch, context, sink));
  }

  private void apply(Batch batch, ExecutionContext context, Consumer<Batch> sink) {
    if (batch.isPlain()) {
      Object[][] rows = Arrays.copyOf(batch.rows, batch.size);
      int kept = condition.keep(rows, rows.length, context.atStep(batch.firstStep));
      sink.accept(Batch.plain(rows, kept).shifted(batch.firstStep));
      return;
    }
    List<CompiledTerm> onKeys = new ArrayList<>();
    List<CompiledTerm> onCells = new ArrayList<>();
    for (CompiledTerm conjunct : conjuncts) {
      (conjunct.isKeyOf(batch) ? onKeys : onCells).add(conjunct);
    }
    Batch selected = onKeys.isEmpty() ? batch : select(batch, onKeys, context);
    if (onCells.isEmpty()) {
      sink.accept(selected);
    } else if (batch.windows() != null) {
      selected.forEachPlain(rows -> apply(rows, context, sink));
    } else {
      boolean[] present = selected.presence();
      for (CompiledTerm conjunct : onCells) {
        conjunct.expression().narrow(selected, context, present);
      }
      sink.accept(selected.withPresent(present));
    }
  }

  private Batch select(Batch batch, List<CompiledTerm> tests, ExecutionContext context) {
    Object[][] found =
        verdicts.map(
            batch,
            tests,
            CompiledTerm.columnsOf(tests),
            row -> {
              for (CompiledTerm test : tests) {
                if (!test.expression().holds(row, context)) {
                  return FAILS;
                }
              }
              return PASSES;
            });
    int[] passing = new int[batch.size];
    int count = 0;
    for (int row = 0; row < batch.size; row++) {
      passing[count] = row;
      count += found[row] == PASSES ? 1 : 0;
    }
    return count == batch.size ? batch : batch.select(passing, count);
  }
}
