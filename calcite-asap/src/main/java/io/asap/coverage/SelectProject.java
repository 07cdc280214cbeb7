package io.asap.coverage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.asap.rel.Members;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.time.Slice;
import io.asap.workload.EventTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A relation taken apart: columns computed from the rows of a base that pass some conditions and,
 * if the base is a stream, lie in a slice of time. Every expression is over the base.
 */
public record SelectProject(
    RelNode base, Set<RexNode> conditions, @Nullable Slice slice, List<RexNode> columns) {
  public SelectProject {
    conditions = ImmutableSet.copyOf(conditions);
    columns = ImmutableList.copyOf(columns);
  }

  /** Takes apart a time range or a stream. Anything else is its own base. */
  public static SelectProject of(RelNode rel) {
    if (ResultKind.of(rel) == ResultKind.STREAM) {
      RelNode operator = Members.definition(rel);
      if (operator instanceof Filter filter && Expressions.isStreamable(filter.getCondition())) {
        return of(filter.getInput()).where(RelOptUtil.conjunctions(filter.getCondition()));
      } else if (operator instanceof Project project
          && project.getProjects().stream().allMatch(Expressions::isStreamable)) {
        return of(project.getInput()).select(project.getProjects());
      }
    } else {
      TimeRange range = Members.find(rel, TimeRange.class).orElse(null);
      if (range != null) {
        return of(range.getInput()).during(range.slice());
      }
    }
    return new SelectProject(rel, Set.of(), null, Expressions.columnsOf(rel));
  }

  /** Returns the event table that is the base, if it is one. */
  public Optional<EventTable> table() {
    return Members.find(base, TableScan.class).flatMap(EventTable::of);
  }

  /** Adds conditions on the columns. */
  public SelectProject where(List<RexNode> conjuncts) {
    Set<RexNode> all = new LinkedHashSet<>(conditions);
    conjuncts.forEach(conjunct -> all.add(Expressions.inline(conjunct, columns)));
    return new SelectProject(base, all, slice, columns);
  }

  /** Computes new columns from the columns. */
  public SelectProject select(List<RexNode> projects) {
    return withColumns(
        projects.stream().map(project -> Expressions.inline(project, columns)).toList());
  }

  public SelectProject during(@Nullable Slice slice) {
    return new SelectProject(base, conditions, slice, columns);
  }

  public SelectProject withColumns(List<RexNode> columns) {
    return new SelectProject(base, conditions, slice, columns);
  }

  /**
   * Returns the canonical relation that has these rows and at least these columns: the base's own
   * if none is computed, so that readers of different columns share it.
   */
  public SelectProject canonical() {
    if (columns.stream().allMatch(RexInputRef.class::isInstance)) {
      return withColumns(Expressions.columnsOf(base));
    }
    return withColumns(
        Expressions.inCanonicalOrder(Stream.concat(columns.stream(), time().stream()).toList()));
  }

  /** Returns the position of event time among the columns of a canonical stream. */
  public int timeColumn() {
    return columns.indexOf(time().orElseThrow());
  }

  private Optional<RexNode> time() {
    return table().map(table -> RexInputRef.of(table.timeColumn(), base.getRowType()));
  }

  /** Builds {@code TimeRange <- Project <- Filter <- base}, less what would do nothing. */
  public RelNode toRel() {
    RelNode rel = Expressions.project(Expressions.filter(base, conditions), columns);
    return slice == null ? rel : TimeRange.create(rel, timeColumn(), slice);
  }
}
