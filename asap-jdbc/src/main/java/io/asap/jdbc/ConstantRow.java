package io.asap.jdbc;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.asap.coverage.Expressions;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.sql.SqlInspection;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/** One row that reads no table, as in {@code VALUES (?, ?)}. It needs no plan. */
final class ConstantRow implements Fragment {
  private final RelNode rel;
  private final Expression[] columns;

  private ConstantRow(RelNode rel, List<? extends RexNode> columns) {
    this.rel = rel;
    this.columns = new ExpressionCompiler(rel.getCluster().getRexBuilder()).compile(columns);
  }

  static Optional<Fragment> of(RelNode rel) {
    return columnsOf(rel).map(columns -> new ConstantRow(rel, columns));
  }

  private static Optional<List<RexNode>> columnsOf(RelNode rel) {
    if (rel instanceof Values values && values.getTuples().size() == 1) {
      RexBuilder rex = rel.getCluster().getRexBuilder();
      return Optional.of(
          Streams.zip(
                  values.getTuples().get(0).stream(),
                  RelOptUtil.getFieldTypeList(rel.getRowType()).stream(),
                  (value, type) -> rex.ensureType(type, value, true))
              .toList());
    } else if (rel instanceof Project project
        && !project.containsOver()
        && SqlInspection.subqueries(rel).isEmpty()) {
      return columnsOf(project.getInput())
          .filter(below -> below.stream().allMatch(RexUtil::isDeterministic))
          .map(
              below ->
                  Lists.transform(
                      project.getProjects(), column -> Expressions.inline(column, below)));
    }
    return Optional.empty();
  }

  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    long now = DataContext.Variable.CURRENT_TIMESTAMP.get(data);
    return Linq4j.singletonEnumerable(
        Expression.evaluateAll(
            columns, new Object[0], new ExecutionContext(data, Steps.at(now), QueryLimits.NONE)));
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    return RelOptUtil.toString(rel);
  }
}
