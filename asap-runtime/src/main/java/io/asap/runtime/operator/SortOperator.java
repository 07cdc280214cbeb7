package io.asap.runtime.operator;

import io.asap.function.SqlOrder;
import io.asap.rel.PartitionedSort;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first rows of each partition in some order, at each step. It is stable. Over several
 * steps the rows have no one order, so it only leaves out the others.
 */
public final class SortOperator implements RowOperator {
  private final RowOperator input;
  private final int[] partition;
  private final Groups.Memo groups;
  private final RelFieldCollation[] fields;

  /** Whether NaN follows the numbers in either direction, rather than being the largest. */
  private final boolean nanLast;

  private final Expression offset;
  private final Expression limit;

  private SortOperator(
      RowOperator input,
      ImmutableBitSet partition,
      RelCollation order,
      boolean nanLast,
      Expression offset,
      Expression limit,
      LongAdder heldBytes) {
    this.input = input;
    this.partition = partition.toArray();
    this.groups = new Groups.Memo(this.partition, heldBytes);
    this.fields = order.getFieldCollations().toArray(RelFieldCollation[]::new);
    this.nanLast = nanLast;
    this.offset = offset;
    this.limit = limit;
  }

  /** Returns whether the keys are scalars or label sets, rather than rows or collections. */
  public static boolean supports(Sort rel) {
    return rel.getSortExps().stream()
        .map(RexNode::getType)
        .noneMatch(type -> type.isStruct() || type.getComponentType() != null);
  }

  public static RowOperator of(
      Sort rel, RowOperator input, ExpressionCompiler compiler, LongAdder heldBytes) {
    return new SortOperator(
        input,
        ImmutableBitSet.of(),
        rel.getCollation(),
        false,
        rel.offset == null ? (row, context) -> 0 : compiler.compile(rel.offset),
        rel.fetch == null ? (row, context) -> Integer.MAX_VALUE : compiler.compile(rel.fetch),
        heldBytes);
  }

  public static RowOperator of(
      PartitionedSort rel, RowOperator input, ExpressionCompiler compiler, LongAdder heldBytes) {
    return new SortOperator(
        input,
        rel.partition(),
        rel.order(),
        !rel.isNanGreatest(),
        (row, context) -> 0,
        compiler.compile(rel.limit()),
        heldBytes);
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Batch batch = input.collect(context);
    if (batch.size > 0 && batch.variesInAny(partition)) {
      for (int step = 0; step < batch.steps; step++) {
        sink.accept(sort(Batch.plain(batch.rowsAt(step)), context.atStep(step)).shifted(step));
      }
    } else {
      sink.accept(sort(batch, context));
    }
  }

  private Batch sort(Batch batch, ExecutionContext context) {
    if (batch.size == 0) {
      return batch;
    }
    Groups partitions = groups.of(batch);
    int[] ends = new int[partitions.count()];
    int[] members = membersInOrder(partitions, ends);
    IntArrayList kept = new IntArrayList();
    IntArrayList best = new IntArrayList();
    boolean[] present = new boolean[batch.size * batch.steps];
    for (int step = 0; step < batch.steps; step++) {
      ExecutionContext atStep = context.atStep(step);
      atStep.checkAlive();
      kept.clear();
      for (int group = 0; group < ends.length; group++) {
        choose(batch, step, members, group == 0 ? 0 : ends[group - 1], ends[group], atStep, best);
        kept.addAll(best);
      }
      for (int i = 0; i < kept.size(); i++) {
        present[kept.getInt(i) * batch.steps + step] = true;
      }
    }
    return batch.steps == 1
        ? batch.select(kept.elements(), kept.size())
        : batch.withPresent(present);
  }

  /** Returns the rows partition by partition, and notes where each partition ends. */
  private static int[] membersInOrder(Groups partitions, int[] ends) {
    for (int group : partitions.ofRow()) {
      ends[group]++;
    }
    for (int group = 0, start = 0; group < ends.length; group++) {
      start += ends[group];
      ends[group] = start - ends[group];
    }
    int[] members = new int[partitions.ofRow().length];
    for (int row = 0; row < members.length; row++) {
      members[ends[partitions.ofRow()[row]]++] = row;
    }
    return members;
  }

  /** Finds the rows of one partition that are kept. Most of the others take one comparison. */
  private void choose(
      Batch batch,
      int step,
      int[] members,
      int from,
      int to,
      ExecutionContext context,
      IntArrayList best) {
    best.clear();
    int first = from;
    while (first < to && !batch.isPresent(members[first] * batch.steps + step)) {
      first++;
    }
    if (first == to) {
      return;
    }
    Object[] example = batch.row(members[first], step);
    int skipped = count(offset.evaluate(example, context), to - first);
    int count = skipped + count(limit.evaluate(example, context), to - first - skipped);
    IntComparator order = (a, b) -> compare(batch, step, a, b);
    int worst = -1;
    for (int i = first; count > 0 && i < to; i++) {
      int row = members[i];
      if (batch.isPresent(row * batch.steps + step)
          && (worst < 0 || order.compare(row, worst) < 0)) {
        best.add(row);
      }
      if (best.size() / 2 > count) {
        best.sort(order);
        best.size(count);
        worst = best.getInt(count - 1);
      }
    }
    if (best.size() > 1) {
      best.sort(order);
      best.size(Math.min(count, best.size()));
    }
    best.removeElements(0, Math.min(skipped, best.size()));
  }

  private static int count(@Nullable Object number, int most) {
    return number instanceof Number count
        ? (int) Math.max(0, Math.min(most, count.doubleValue()))
        : 0;
  }

  private int compare(Batch batch, int step, int first, int second) {
    for (RelFieldCollation field : fields) {
      int column = field.getFieldIndex();
      int result = compare(batch.get(first, step, column), batch.get(second, step, column), field);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  private int compare(@Nullable Object first, @Nullable Object second, RelFieldCollation field) {
    return nanLast
            && first instanceof Double a
            && second instanceof Double b
            && (a.isNaN() || b.isNaN())
        ? SqlOrder.compare(first, second)
        : SqlOrder.compare(first, second, field);
  }
}
