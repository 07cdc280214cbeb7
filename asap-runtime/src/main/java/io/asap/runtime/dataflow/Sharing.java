package io.asap.runtime.dataflow;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.ReadSet;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.StateOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Lets the readers of a node in one execution share its result. */
final class Sharing {
  private record Key(Object operator, Steps steps) {}

  private record Shared<T>(T value, ReadSet reads) {}

  private Sharing() {}

  static FlowNode of(FlowNode node) {
    if (node.operator() instanceof StateOperator states) {
      StateOperator shared = context -> once(states, context, states::read);
      return node.with(shared);
    }
    return node.operator() instanceof RowOperator rows ? node.with(of(rows)) : node;
  }

  static RowOperator of(RowOperator operator) {
    return (context, sink) ->
        once(operator, context, apart -> batches(operator, apart)).forEach(sink);
  }

  @SuppressWarnings("unchecked") // An operator always yields the same class.
  private static <T> T once(
      Object operator, ExecutionContext context, Function<ExecutionContext, T> compute) {
    Key key = new Key(operator, context.steps());
    Shared<T> shared = (Shared<T>) context.shared().get(key);
    if (shared == null) {
      ExecutionContext apart = context.apart();
      shared = new Shared<>(compute.apply(apart), apart.reads());
      context.shared().put(key, shared);
    }
    context.reads().include(shared.reads);
    return shared.value;
  }

  /** Returns what an operator yields, to be read again. */
  static List<Batch> batches(RowOperator operator, ExecutionContext context) {
    List<Batch> batches = new ArrayList<>(1);
    Counter rows = new Counter();
    operator.read(
        context,
        batch -> {
          rows.add(batch.size);
          context.limits().checkRows(rows.get());
          batches.add(batch);
        });
    return batches;
  }
}
