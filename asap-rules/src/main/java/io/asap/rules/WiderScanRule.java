package io.asap.rules;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.memo.MemoCall;
import io.asap.rel.TimeRange;
import org.apache.calcite.rel.core.Project;

/**
 * Computes columns after the time range rather than before it, so that queries that read different
 * columns of one table share the range.
 *
 * <pre>
 *   TimeRange             Project(a * 2)
 *     Project(a * 2)  =&gt;    TimeRange
 * </pre>
 *
 * <p>Plain columns need no rule: normalisation never projects them away.
 */
final class WiderScanRule extends MemoRule<TimeRange> {
  WiderScanRule() {
    super(TimeRange.class);
  }

  @Override
  void apply(TimeRange range, MemoCall call) {
    if (SelectProject.find(range.getInput(), Project.class).isPresent()) {
      SelectProject rows = SelectProject.of(range);
      SelectProject wide =
          new SelectProject(
              rows.base(), rows.conditions(), rows.slice(), Expressions.columnsOf(rows.base()));
      call.transformTo(Expressions.project(wide.toRel(), rows.columns()));
    }
  }
}
