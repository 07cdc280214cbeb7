package io.asap.runtime.operator;

import io.asap.function.EvaluationException;
import io.asap.rel.UniqueCheck;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.execution.ExecutionContext;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Fails if two rows with equal keys are present at one step. */
public final class UniqueCheckOperator implements RowOperator {
  private final String message;
  private final int[] keys;
  private final RowOperator input;
  private final Groups.Memo groups;

  public UniqueCheckOperator(UniqueCheck rel, RowOperator input, LongAdder heldBytes) {
    this.message = rel.message();
    this.keys = rel.keys().toArray();
    this.input = input;
    this.groups = new Groups.Memo(keys, heldBytes);
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Batch batch = input.collect(context);
    if (batch.size > 0 && batch.variesInAny(keys)) {
      for (int step = 0; step < batch.steps; step++) {
        check(Batch.plain(batch.rowsAt(step)));
      }
    } else {
      check(batch);
    }
    sink.accept(batch);
  }

  private void check(Batch batch) {
    Groups found = groups.of(batch);
    if (found.areSingle()) {
      return;
    }
    boolean[] seen = new boolean[found.count() * batch.steps];
    for (int cell = 0; cell < batch.size * batch.steps; cell++) {
      int row = cell / batch.steps;
      int place = found.ofRow()[row] * batch.steps + cell % batch.steps;
      if (batch.isPresent(cell) && seen[place]) {
        throw new EvaluationException(
            message + (keys.length == 0 ? "" : " " + KeyIndex.identity(batch.rows[row], keys)));
      }
      seen[place] |= batch.isPresent(cell);
    }
  }
}
