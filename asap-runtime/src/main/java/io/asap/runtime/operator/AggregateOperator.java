package io.asap.runtime.operator;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import io.asap.trait.Traits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds states from rows, and reads statistics from them. Calls that need the same state share it.
 */
public final class AggregateOperator implements RowOperator {
  /** A statistic of one of the measures. */
  record Output(int measure, StatisticReader reader) {
    /** Returns room for its values in so many cells. */
    Object newCells(int count) {
      return reader.type().getSqlTypeName() == SqlTypeName.DOUBLE
          ? new double[count]
          : new Object[count];
    }

    static void put(Object cells, int cell, @Nullable Object value) {
      if (cells instanceof double[] numbers) {
        numbers[cell] = Batch.unbox(value);
      } else {
        ((@Nullable Object[]) cells)[cell] = value;
      }
    }
  }

  private final int[] keys;
  private final List<Grouping.Measure> measures;
  private final List<Output> outputs;
  private final RowOperator input;
  private final Groups.Memo groups;

  /** How many keys a table's rows had the last time, for which room is made at once. */
  private volatile int plainKeys;

  private AggregateOperator(
      ImmutableBitSet keys,
      List<Grouping.Measure> measures,
      List<Output> outputs,
      RowOperator input,
      LongAdder heldBytes) {
    this.keys = keys.toArray();
    this.measures = measures;
    this.outputs = outputs;
    this.input = input;
    this.groups = new Groups.Memo(this.keys, heldBytes);
  }

  /** Returns the operator, or nothing if the aggregate needs Calcite's code. */
  public static Optional<AggregateOperator> of(
      Aggregate rel, RowOperator input, Counter merges, LongAdder heldBytes) {
    if (rel.getGroupSets().size() != 1 || !Aggregate.isSimple(rel)) {
      return Optional.empty();
    }
    List<Grouping.Measure> measures = new ArrayList<>();
    List<Output> outputs = new ArrayList<>();
    for (AggregateCall call : rel.getAggCallList()) {
      Optional<Family> family = Families.exact(rel, call);
      if (family.isEmpty()) {
        return Optional.empty();
      }
      Grouping.Measure measure =
          new Grouping.Measure(
              new StateColumn.Factory(family.get(), Parameters.NONE, merges), call.getArgList());
      if (!measures.contains(measure)) {
        measures.add(measure);
      }
      outputs.add(
          new Output(
              measures.indexOf(measure),
              StatisticReader.exact(Statistic.of(call).orElseThrow(), call.getType())));
    }
    return Optional.of(
        new AggregateOperator(rel.getGroupSet(), measures, outputs, input, heldBytes));
  }

  /** Returns the operator that builds some states. It reads no statistic from them. */
  public static AggregateOperator of(
      SummaryAgg build, RowOperator input, Counter merges, LongAdder heldBytes) {
    Summary summary = build.summary();
    StateColumn.Factory factory =
        new StateColumn.Factory(summary.family(), Traits.of(build).parameters(), merges);
    return new AggregateOperator(
        summary.keys(),
        List.of(new Grouping.Measure(factory, summary.arguments())),
        List.of(),
        input,
        heldBytes);
  }

  /** Returns the operator that builds the same states, and does what a readout of them does. */
  public AggregateOperator with(
      Readout readout, UnaryOperator<ReadContext> checked, LongAdder heldBytes) {
    return new AggregateOperator(
        ImmutableBitSet.of(keys),
        measures,
        List.of(new Output(0, StatisticReader.of(readout, checked))),
        input,
        heldBytes);
  }

  public List<Family> families() {
    return measures.stream().map(measure -> measure.factory().family()).toList();
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Grouping grouping = new Grouping(keys, groups, measures, plainKeys, context);
    input.read(
        context,
        batch -> {
          SampleWindows windows = batch.windows();
          Groups found =
              windows != null && windows.alone() && keys.length > 0 && !batch.variesInAny(keys)
                  ? groups.of(batch)
                  : null;
          if (windows != null && found != null && found.areSingle()) {
            sink.accept(
                new SeriesAggregation(batch, windows, measures, outputs, context)
                    .run(found, keys.length));
          } else {
            grouping.accept(batch);
          }
        });
    plainKeys = grouping.hasSeries() ? 0 : grouping.keyCount();
    finish(grouping, context, sink);
  }

  public Grouping group(ExecutionContext context) {
    Grouping grouping = new Grouping(keys, groups, measures, 0, context);
    input.read(context, grouping);
    return grouping;
  }

  /** Returns the states of the first measure at a single step. */
  public StateTable states(ExecutionContext context) {
    return group(context).table(0);
  }

  /** Reads the statistics. With no keys there is a row at every step, as in SQL. */
  public void finish(Grouping grouping, ExecutionContext context, Consumer<Batch> sink) {
    int steps = context.steps().count();
    int size = keys.length == 0 ? 1 : grouping.keyCount();
    if (size == 0) {
      return;
    } else if (steps == 1 && !grouping.hasSeries()) {
      finishPlain(grouping, size, context, sink);
      return;
    }
    boolean[] present = new boolean[size * steps];
    @Nullable Object[] cells = new Object[keys.length + outputs.size()];
    Object[] values = outputs.stream().map(output -> output.newCells(present.length)).toArray();
    System.arraycopy(values, 0, cells, keys.length, values.length);
    for (int step = 0; step < steps; step++) {
      ExecutionContext atStep = context.atStep(step);
      for (int slot = step; slot < present.length; slot += steps) {
        present[slot] = keys.length == 0 || grouping.has(slot);
        for (int i = 0; present[slot] && i < values.length; i++) {
          Output output = outputs.get(i);
          Output.put(
              values[i],
              slot,
              output.reader.of(grouping.column(output.measure).touch(slot), slot, atStep));
        }
      }
    }
    sink.accept(
        Batch.columnar(
            keys.length == 0 ? new Object[][] {{}} : grouping.keys(), size, steps, cells, present));
  }

  private void finishPlain(
      Grouping grouping, int size, ExecutionContext context, Consumer<Batch> sink) {
    Object[][] found = keys.length == 0 ? new Object[][] {{}} : grouping.keys();
    RowBatcher rows = new RowBatcher(sink);
    for (int slot = 0; slot < size; slot++) {
      if (keys.length > 0 && !grouping.has(slot)) {
        continue;
      }
      Object[] row = Arrays.copyOf(found[slot], keys.length + outputs.size());
      for (int i = 0; i < outputs.size(); i++) {
        Output output = outputs.get(i);
        row[keys.length + i] =
            output.reader.of(grouping.column(output.measure).touch(slot), slot, context);
      }
      rows.accept(row);
    }
    rows.flush();
  }
}
