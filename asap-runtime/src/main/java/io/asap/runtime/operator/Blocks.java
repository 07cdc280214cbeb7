package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/**
 * Reads an operator in blocks of steps, so that the batches below it stay small however long the
 * range is.
 *
 * @param series about how many rows the widest of those batches has
 */
public record Blocks(RowOperator operator, IntSupplier series) implements RowOperator {
  private static final int CELLS = 1 << 18;

  /** Fewer steps would not repay the visit to each series. */
  private static final int FEWEST_STEPS = 8;

  /** Returns how many steps a block has. */
  int size(ExecutionContext context) {
    if (context.steps().count() <= FEWEST_STEPS) {
      return FEWEST_STEPS;
    }
    return Math.max(
        FEWEST_STEPS,
        (int) Math.min(CELLS, context.limits().maxRows()) / Math.max(1, series.getAsInt()));
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Steps steps = context.steps();
    int size = size(context);
    if (steps.count() <= size) {
      operator.read(context, sink);
      return;
    }
    for (int from = 0; from < steps.count(); from += size) {
      sink.accept(
          operator
              .collect(context.block(steps.slice(from, Math.min(size, steps.count() - from))))
              .shifted(from));
    }
  }
}
