package io.asap.runtime.window;

import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Dependence;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A filter or a projection of arriving rows. Unless it computes on time or value, it works once per
 * series.
 */
public final class RowTransform {
  /** The target of a column that is computed on, or copied twice. */
  private static final int NEEDS_ROWS = -2;

  private final @Nullable Expression condition;
  private final Expression[] projects;
  private final boolean dependsOnRowAlone;

  /** Per input column, where it is in the output. */
  private final int[] targets;

  private final SeriesCache<Object[]> templates = new SeriesCache<>();
  private final SampleRun output = new SampleRun();

  /** Creates the transform of a {@link Filter} or a {@link Project}. */
  public RowTransform(RelNode rel, ExpressionCompiler compiler) {
    dependsOnRowAlone = Dependence.of(rel) == Dependence.ROW;
    targets = new int[rel.getInput(0).getRowType().getFieldCount()];
    if (rel instanceof Filter filter) {
      condition = compiler.compile(filter.getCondition());
      projects = new Expression[0];
      Arrays.setAll(targets, column -> column);
      markComputed(filter.getCondition());
      return;
    }
    List<RexNode> expressions = ((Project) rel).getProjects();
    condition = null;
    projects = compiler.compile(expressions);
    Arrays.fill(targets, SampleRun.ABSENT);
    for (int i = 0; i < expressions.size(); i++) {
      if (expressions.get(i) instanceof RexInputRef column
          && targets[column.getIndex()] == SampleRun.ABSENT) {
        targets[column.getIndex()] = i;
      } else {
        markComputed(expressions.get(i));
      }
    }
  }

  private void markComputed(RexNode expression) {
    for (int column : RelOptUtil.InputFinder.bits(expression)) {
      targets[column] = NEEDS_ROWS;
    }
  }

  /** Returns a row's output, or null if it is filtered out. */
  Object @Nullable [] apply(Object[] row, Context context) {
    if (condition == null) {
      return Expression.evaluateAll(projects, row, context);
    }
    return condition.holds(row, context) ? row : null;
  }

  /** Returns whether it can take a run whole. */
  boolean passes(SampleRun run) {
    return dependsOnRowAlone
        && target(run.timeColumn) != NEEDS_ROWS
        && target(run.valueColumn) != NEEDS_ROWS;
  }

  /** Returns the output of a run that it {@link #passes}, or null if it is filtered out. */
  @Nullable SampleRun apply(SampleRun run, Context context) {
    if (!templates.knows(run)) {
      templates.put(run, apply(run.template, context));
    }
    Object[] template = templates.get(run);
    if (template == null) {
      return null;
    } else if (condition != null) {
      return run;
    }
    output.view(run, run.from, run.to);
    output.template = template;
    output.timeColumn = target(run.timeColumn);
    output.valueColumn = target(run.valueColumn);
    return output;
  }

  private int target(int column) {
    return column == SampleRun.ABSENT ? SampleRun.ABSENT : targets[column];
  }

  public long bytes() {
    return templates.bytes();
  }
}
