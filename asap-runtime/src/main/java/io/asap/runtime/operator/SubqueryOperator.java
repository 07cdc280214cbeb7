package io.asap.runtime.operator;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Ints;
import io.asap.rel.Subquery;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.SampleReader;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.Stitcher;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.time.Grid;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Reads its input once for the steps of all its windows, and yields the results as series of
 * samples. A long range comes in blocks, oldest first.
 */
public final class SubqueryOperator implements RowOperator {
  private final Span span;
  private final Grid grid;
  private final Blocks input;
  private final int timeColumn;

  /** The one column of doubles, or {@link SampleRun#ABSENT}. */
  private final int valueColumn;

  public SubqueryOperator(Subquery rel, Blocks input) {
    checkArgument(rel.span().rangeMillis() < Span.FOREVER / 2, "a subquery needs a bounded range");
    this.span = rel.span();
    this.grid = new Grid(rel.stepMillis(), 0);
    this.input = input;
    List<RelDataTypeField> columns = rel.getInput().getRowType().getFieldList();
    this.timeColumn = columns.size();
    this.valueColumn =
        Iterables.indexOf(
            columns, column -> column.getType().getSqlTypeName() == SqlTypeName.DOUBLE);
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Steps outer = context.steps();
    if (outer.count() > 1 && span.at() == null && outer.stepMillis() > span.rangeMillis()) {
      // The times between its windows are not needed.
      stepwise().read(context, sink);
      return;
    }
    long[] starts = new long[outer.count()];
    long[] ends = new long[outer.count()];
    Arrays.setAll(starts, step -> span.resolve(outer.time(step)).start());
    Arrays.setAll(ends, step -> span.resolve(outer.time(step)).end());
    long first = grid.ceiling(starts[0] + 1);
    long count = Math.floorDiv(ends[ends.length - 1] - first, grid.widthMillis()) + 1;
    if (count <= 0) {
      return;
    }
    Steps all = new Steps(first, grid.widthMillis(), Ints.saturatedCast(count));
    int size = input.size(context.at(all));
    for (long done = 0; done < count; done += size) {
      Steps block =
          new Steps(
              first + done * all.stepMillis(),
              all.stepMillis(),
              (int) Math.min(size, count - done));
      // Stitching makes one series of the rows that have equal keys at different steps.
      Stitcher results = new Stitcher(block.count(), Long.MAX_VALUE);
      input.operator().read(count <= size ? context.at(block) : context.block(block), results::add);
      emit(results.finish(), block, starts, ends, count <= size, sink);
    }
  }

  private void emit(
      Batch results, Steps steps, long[] starts, long[] ends, boolean alone, Consumer<Batch> sink) {
    if (results.size == 0) {
      return;
    } else if (valueColumn == SampleRun.ABSENT
        || results.keyColumns().length + (results.varies(valueColumn) ? 1 : 0) < results.width) {
      emitRows(results, steps, starts, ends, sink);
      return;
    }
    double[] values = results.numbers(valueColumn);
    SampleReader[] series = new SampleReader[results.size];
    Arrays.setAll(
        series,
        row ->
            (start, end, into) -> {
              into.from = 0;
              into.to = 0;
              into.reserve(steps.count());
              for (int step = stepAfter(start, steps), last = stepAfter(end, steps);
                  step < last;
                  step++) {
                if (results.isPresent(row * steps.count() + step)) {
                  into.times[into.to] = steps.time(step);
                  into.values[into.to++] = values[row * steps.count() + step];
                }
              }
            });
    sink.accept(
        Batch.ofWindows(
            results.rows,
            results.size,
            timeColumn + 1,
            new SampleWindows(
                series, timeColumn, valueColumn, starts, ends, alone, SampleWindows.Guard.NONE)));
  }

  private void emitRows(
      Batch results, Steps steps, long[] starts, long[] ends, Consumer<Batch> sink) {
    for (int window = 0; window < starts.length; window++) {
      for (int step = stepAfter(starts[window], steps);
          step < stepAfter(ends[window], steps);
          step++) {
        List<Object[]> rows = new ArrayList<>();
        for (Object[] row : results.rowsAt(step)) {
          rows.add(ObjectArrays.concat(row, (Object) steps.time(step)));
        }
        sink.accept(Batch.plain(rows).shifted(window));
      }
    }
  }

  /** Returns the position of the first step after a time. */
  private static int stepAfter(long time, Steps steps) {
    return (int)
        Math.max(
            0,
            Math.min(steps.count(), Math.floorDiv(time - steps.first(), steps.stepMillis()) + 1));
  }
}
