package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.batch.Stitcher;
import io.asap.runtime.execution.ExecutionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A scheduled operator that yields rows. Threads may read it side by side. */
@FunctionalInterface
public interface RowOperator {
  /** Hands the rows at all the steps of an execution to a sink. */
  void read(ExecutionContext context, Consumer<Batch> sink);

  /** Returns the rows of a single step. */
  default List<Object[]> rows(ExecutionContext context) {
    List<Object[]> rows = new ArrayList<>();
    read(context, batch -> addRows(batch, rows, context));
    return rows;
  }

  /** Returns all the rows as one batch, which covers every step unless it is empty. */
  default Batch collect(ExecutionContext context) {
    int steps = context.steps().count();
    List<Batch> whole = new ArrayList<>(1);
    List<Object[]> plain = new ArrayList<>();
    Stitcher parts = new Stitcher(steps, context.limits().maxCells());
    read(
        context,
        batch -> {
          if (steps == 1 && (batch.isPlain() || batch.windows() != null)) {
            addRows(batch, plain, context);
          } else if (batch.steps == steps && batch.windows() == null && batch.size > 0) {
            whole.add(batch);
          } else {
            parts.add(batch);
          }
        });
    if (parts.isEmpty() && whole.size() + (plain.isEmpty() ? 0 : 1) <= 1) {
      return whole.isEmpty() ? Batch.plain(plain) : whole.get(0);
    }
    whole.forEach(parts::add);
    parts.add(Batch.plain(plain));
    return parts.finish();
  }

  private static void addRows(Batch batch, List<Object[]> rows, ExecutionContext context) {
    batch.forEachRow(
        0,
        row -> {
          rows.add(row);
          context.limits().checkRows(rows.size());
        });
  }

  /** Returns an operator that reads this one for each step on its own. */
  default RowOperator stepwise() {
    return (context, sink) -> {
      for (int step = 0; step < context.steps().count(); step++) {
        int position = step;
        context.checkAlive();
        read(
            context.atStep(step),
            context.steps().count() == 1 ? sink : batch -> sink.accept(batch.shifted(position)));
      }
    };
  }

  /** Returns an operator over a source of rows for one step. */
  static RowOperator ofRows(BiConsumer<ExecutionContext, Consumer<Object[]>> source) {
    RowOperator oneStep =
        (context, sink) -> {
          RowBatcher rows = new RowBatcher(sink);
          source.accept(context, rows);
          rows.flush();
        };
    return oneStep.stepwise();
  }
}
