package io.asap.runtime;

import io.asap.family.Families;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;

/** An aggregate computed in exact accumulators. Calls that need the same state share it. */
final class AggregateOperator implements RowOperator {
  private record Call(int measure, Reading reading) {}

  private final ImmutableBitSet keys;
  private final List<Grouping.Measure> measures;
  private final List<Call> calls;
  private final RowOperator input;
  private int keysLastTime;

  private AggregateOperator(
      ImmutableBitSet keys, List<Grouping.Measure> measures, List<Call> calls, RowOperator input) {
    this.keys = keys;
    this.measures = measures;
    this.calls = calls;
    this.input = input;
  }

  /** Returns the operator, or nothing if the aggregate needs Calcite's code. */
  static Optional<AggregateOperator> of(Aggregate rel, RowOperator input, Counter merges) {
    if (rel.getGroupSets().size() != 1 || !Aggregate.isSimple(rel)) {
      return Optional.empty();
    }
    List<Grouping.Measure> measures = new ArrayList<>();
    List<Call> calls = new ArrayList<>();
    for (AggregateCall call : rel.getAggCallList()) {
      Optional<Family> family = Families.exact(rel, call);
      if (family.isEmpty()) {
        return Optional.empty();
      }
      Grouping.Measure measure =
          new Grouping.Measure(
              new Column.Factory(family.get(), Parameters.NONE, merges), call.getArgList());
      if (!measures.contains(measure)) {
        measures.add(measure);
      }
      calls.add(
          new Call(
              measures.indexOf(measure),
              Reading.exact(Statistic.of(call).orElseThrow(), call.getType())));
    }
    return Optional.of(new AggregateOperator(rel.getGroupSet(), measures, calls, input));
  }

  @Override
  public void read(Evaluation evaluation, RowSink sink) {
    finish(group(evaluation), evaluation, sink);
  }

  /** Returns whether groupings of any parts of the rows add up to that of them all. */
  boolean mergesFreely() {
    return measures.stream()
        .allMatch(measure -> Placement.mergesFreely(measure.factory().family()));
  }

  Grouping group(Evaluation evaluation) {
    Grouping grouping = new Grouping(keys, measures, evaluation.maxRows(), keysLastTime);
    input.read(evaluation, grouping);
    keysLastTime = grouping.keys().size();
    return grouping;
  }

  void finish(Grouping grouping, Evaluation evaluation, RowSink sink) {
    List<Object[]> groups = grouping.keys();
    if (groups.isEmpty() && keys.isEmpty()) {
      sink.row(
          calls.stream()
              .map(call -> call.reading.ofNothing(measures.get(call.measure).factory(), evaluation))
              .toArray());
    }
    States[] states = new States[calls.size()];
    Arrays.setAll(states, i -> grouping.table(calls.get(i).measure).column().states());
    int keyCount = keys.cardinality();
    for (int slot = 0; slot < groups.size(); slot++) {
      Object[] row = Arrays.copyOf(groups.get(slot), keyCount + states.length);
      for (int i = 0; i < states.length; i++) {
        row[keyCount + i] = calls.get(i).reading.of(states[i], slot, evaluation);
      }
      sink.row(row);
    }
  }
}
