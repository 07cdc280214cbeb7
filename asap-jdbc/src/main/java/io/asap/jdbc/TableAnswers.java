package io.asap.jdbc;

import io.asap.plan.Plan;
import io.asap.runtime.Answer;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.expression.ForwardingContext;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.jspecify.annotations.Nullable;

/**
 * Runs one statement's own plans on the tables. Operators that only scan hold nothing afterwards,
 * so they serve the next execution too. Thread-safe.
 */
final class TableAnswers {
  /** A plan's operators, and the data context of the execution that has them. */
  private static final class Operators {
    final Plan plan;
    final PlanRuntime runtime;
    DataContext data;

    Operators(Plan plan, DataContext first) {
      this.plan = plan;
      this.data = first;
      this.runtime = new PlanRuntime(plan, (ForwardingContext) () -> data);
    }
  }

  private final SharedWorkload workload;
  private final AtomicReference<@Nullable Operators> idle = new AtomicReference<>();

  TableAnswers(SharedWorkload workload) {
    this.workload = workload;
  }

  @SuppressWarnings("ReferenceEquality") // A statement keeps its plan.
  Answer answer(Plan plan, Request.Form form, DataContext data, Execution execution) {
    Operators known = idle.getAndSet(null);
    Operators operators = known != null && known.plan == plan ? known : new Operators(plan, data);
    operators.data = data;
    boolean isEmpty = workload.load(form.reads(), operators.runtime, execution);
    Answer answer = operators.runtime.evaluate(plan.queries().get(0).query().name(), form.time());
    if (isEmpty && operators.runtime.dataflow().keptResults().isEmpty()) {
      operators.runtime.dataflow().endSharing();
      operators.data = DataContexts.EMPTY;
      idle.set(operators);
    }
    return answer;
  }
}
