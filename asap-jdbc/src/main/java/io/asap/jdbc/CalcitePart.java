package io.asap.jdbc;

import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.expression.VariableContext;
import io.asap.runtime.operator.EnumerableInput;
import io.asap.runtime.operator.JavaCalls;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableInterpretable;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.runtime.Bindable;

/** Operators that stock Calcite runs, with all that it pushes down to a database. */
final class CalcitePart implements Fragment {
  private final RelNode physical;
  private final Map<EnumerableInput, PlannedPart> inputs;
  private final Map<String, Object> stash = new HashMap<>();
  private final Bindable<?> code;
  private final JavaCalls calls;

  CalcitePart(RelNode physical, Map<EnumerableInput, PlannedPart> inputs, JavaCalls calls) {
    this.calls = calls;
    this.physical = physical;
    this.inputs = inputs;
    // A calc yields arrays, whatever form its input's rows have.
    EnumerableRel arrays =
        EnumerableCalc.create(physical, RexProgram.createIdentity(physical.getRowType()));
    code = EnumerableInterpretable.toBindable(stash, null, arrays, EnumerableRel.Prefer.ARRAY);
  }

  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    Map<String, Object> variables = new HashMap<>(stash);
    inputs.forEach(
        (leaf, part) ->
            variables.put(
                leaf.variable(),
                leaf.enumerable(part.rows(data, execution).toList())
                    .where(
                        row -> {
                          execution.checkpoint();
                          return true;
                        })));
    long now = DataContext.Variable.CURRENT_TIMESTAMP.get(data);
    calls.bind(new ExecutionContext(data, Steps.at(now), QueryLimits.NONE), variables);
    execution.answeredFrom(AnswerSource.CALCITE);
    int width = physical.getRowType().getFieldCount();
    return code.bind(new VariableContext(data, variables))
        .select(row -> EnumerableInput.toArray(row, width));
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    Map<String, Fragment> named = new LinkedHashMap<>();
    inputs.forEach((leaf, part) -> named.put(leaf.variable(), part));
    return RelOptUtil.toString(physical) + Fragment.explain(named, data, execution);
  }
}
