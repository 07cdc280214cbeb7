package io.asap.normalize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.function.AsapRexBuilder;
import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;

/**
 * Stage 0: copies queries into the memo's cluster in one canonical form, so that equal work becomes
 * one group.
 *
 * <pre>
 *   Aggregate                       Aggregate
 *     Project(a, b * 2)               TimeRange
 *       Filter(d AND c)        =&gt;       Project(a, ts, b * 2)
 *         TimeRange                       Filter(c AND d)
 *           Scan                            Scan
 * </pre>
 *
 * <p>Every stream ends in a time range, with what depends on the row alone beneath it.
 */
public final class Normalizer {
  /** How much larger than its parts a merged projection may be; Calcite's own default. */
  private static final int BLOAT = 100;

  private final RelOptCluster cluster;
  private final RexBuilder rex;
  private final IdentityHashMap<RelNode, RelNode> done = new IdentityHashMap<>();
  private int unsharedCalls;

  /**
   * Whether the input comes from the memo, where calls such as {@code RAND()} are marked already.
   */
  private boolean inMemo;

  public Normalizer(RelOptCluster cluster) {
    this.cluster = cluster;
    this.rex = cluster.getRexBuilder();
  }

  /** Returns the canonical form of one query, in a cluster of its own and with no memo. */
  public static RelNode canonical(RelNode query) {
    return new Normalizer(new AsapRexBuilder(query.getCluster().getTypeFactory()).cluster())
        .normalize(Rewrites.lowered(query));
  }

  /** Returns the canonical form of a query. What it uses twice stays one object. */
  public RelNode normalize(RelNode query) {
    done.clear();
    return visit(query);
  }

  /** Returns the canonical form of what a rule has built over this cluster's groups. */
  public RelNode renormalize(RelNode rel) {
    inMemo = true;
    try {
      return normalize(rel);
    } finally {
      inMemo = false;
    }
  }

  /**
   * Filters, projections and ranges are taken apart again. Any other group, and all states, stay.
   */
  private boolean isFinished(RelNode input) {
    RelNode rel = Members.definition(input);
    boolean selects =
        rel instanceof Filter
            || rel instanceof Project
            || rel instanceof TableScan
            || (rel instanceof TimeRange range && range.slice().part() == Slice.Part.ALL);
    return !ResultKind.of(rel).isRows()
        || rel instanceof Readout
        || (input instanceof RelSubset && !selects);
  }

  private RelNode visit(RelNode input) {
    if (inMemo && input.getCluster().equals(cluster) && isFinished(input)) {
      return input;
    }
    RelNode rel = Members.definition(input);
    RelNode result = done.get(rel);
    if (result == null) {
      List<RelNode> inputs = rel.getInputs().stream().map(this::visit).toList();
      result = rewrite(rel, inputs);
      done.put(rel, result);
    }
    return result;
  }

  private RelNode rewrite(RelNode rel, List<RelNode> inputs) {
    if (rel instanceof TableScan scan && EventTable.of(scan).isPresent()) {
      EventTable table = EventTable.of(scan).orElseThrow();
      if (!RelCopier.isPlain(scan)) {
        throw new InputException(
            "the scan of the event table %s has work pushed into it; put a Filter or a Project above a plain scan"
                .formatted(table.name()));
      }
      return TimeRange.create(table.scan(cluster), table.timeColumn(), Span.ALL);
    } else if (rel instanceof TimeRange range) {
      return narrow(inputs.get(0), range.timeColumn(), range.slice().span());
    } else if (rel instanceof Filter filter) {
      return filter(inputs.get(0), RelOptUtil.conjunctions(canonical(filter.getCondition())));
    } else if (rel instanceof Project project) {
      return project(inputs.get(0), project.getProjects().stream().map(this::canonical).toList());
    } else if (rel instanceof Calc calc) {
      Pair<ImmutableList<RexNode>, ImmutableList<RexNode>> parts = calc.getProgram().split();
      return project(
          filter(inputs.get(0), Lists.transform(parts.right, this::canonical)),
          parts.left.stream().map(this::canonical).toList());
    } else if (rel instanceof Aggregate aggregate && Aggregation.isPlain(aggregate)) {
      return aggregate(inputs.get(0), aggregate);
    } else if (rel instanceof Join join) {
      return RelCopier.copy(join, cluster, inputs).accept(new Canonical());
    }
    return RelCopier.copy(rel, cluster, inputs);
  }

  private RelNode narrow(RelNode input, int timeColumn, Span span) {
    if (input instanceof Project project
        && !project.containsOver()
        && project.getProjects().get(timeColumn) instanceof RexInputRef column) {
      return project(narrow(project.getInput(), column.getIndex(), span), project.getProjects());
    } else if (input instanceof Filter filter) {
      return filter(narrow(filter.getInput(), timeColumn, span), List.of(filter.getCondition()));
    } else if (input instanceof TimeRange range && range.timeColumn() == timeColumn) {
      Span outer = range.slice().span();
      if (outer.equals(Span.ALL)) {
        return TimeRange.create(range.getInput(), timeColumn, span);
      } else if (Objects.equals(outer.at(), span.at())
          && !outer.followsCalendar()
          && !span.followsCalendar()) {
        long start = Math.max(outer.startMillis(), span.startMillis());
        long end = Math.min(outer.endMillis(), span.endMillis());
        return TimeRange.create(range.getInput(), timeColumn, new Span(start, end, span.at()));
      }
    }
    throw new InputException("a time range must be on the time column of an event table");
  }

  private RelNode filter(RelNode input, List<RexNode> conjuncts) {
    if (input instanceof Filter below) {
      List<RexNode> all = new ArrayList<>(RelOptUtil.conjunctions(below.getCondition()));
      all.addAll(conjuncts);
      return filter(below.getInput(), all);
    } else if (input instanceof Project below && isOverStream(below)) {
      List<RexNode> pushed =
          conjuncts.stream()
              .map(conjunct -> Expressions.inline(conjunct, below.getProjects()))
              .toList();
      return project(filter(below.getInput(), pushed), below.getProjects());
    } else if (input instanceof TimeRange) {
      List<RexNode> early = new ArrayList<>();
      List<RexNode> late = new ArrayList<>();
      for (RexNode conjunct : conjuncts) {
        // One that can fail stays behind any that may guard it.
        boolean isEarly =
            Expressions.isStreamable(conjunct)
                && (late.isEmpty() || !Expressions.canFail(conjunct));
        (isEarly ? early : late).add(conjunct);
      }
      return Expressions.filter(SelectProject.of(input).where(early).toRel(), late);
    }
    return Expressions.filter(input, conjuncts);
  }

  private RelNode project(RelNode input, List<RexNode> columns) {
    if (input instanceof Project below && Expressions.isRowWise(below)) {
      List<RexNode> merged = RelOptUtil.pushPastProjectUnlessBloat(columns, below, BLOAT);
      if (merged != null) {
        return Expressions.project(below.getInput(), merged);
      }
    }
    return Expressions.project(input, columns);
  }

  /**
   * Turns {@code f(x) FILTER (WHERE c)} into {@code f(CASE WHEN c THEN x END)} where it is equal.
   */
  private RelNode aggregate(RelNode input, Aggregate aggregate) {
    List<RexNode> columns = new ArrayList<>(Expressions.columnsOf(input));
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      AggregateCall unfiltered = call.withFilter(-1);
      if (call.hasFilter() && Statistic.of(unfiltered).isPresent()) {
        // Of two arguments, the last makes a row count for nothing if it is NULL.
        List<Integer> arguments = new ArrayList<>(call.getArgList());
        RexNode value =
            arguments.isEmpty()
                ? rex.makeLiteral(true)
                : columns.get(arguments.remove(arguments.size() - 1));
        RexNode absent = rex.makeNullLiteral(value.getType());
        columns.add(
            rex.makeCall(SqlStdOperatorTable.CASE, columns.get(call.filterArg), value, absent));
        arguments.add(columns.size() - 1);
        calls.add(unfiltered.withArgList(arguments));
      } else {
        calls.add(call);
      }
    }
    RelNode wide = project(input, columns);
    SelectProject rows = SelectProject.of(wide);
    if (wide instanceof Project below && isOverStream(below)) {
      rows = SelectProject.of(below.getInput()).select(below.getProjects());
    } else if (wide instanceof Project below && Expressions.isRowWise(below)) {
      RelNode base = below.getInput();
      rows = new SelectProject(base, Set.of(), null, below.getProjects());
    }
    return new Aggregation(rows, aggregate.getGroupSet().asList(), calls).toRel();
  }

  private static boolean isOverStream(Project project) {
    return project.getInput() instanceof TimeRange
        && project.getProjects().stream().allMatch(Expressions::isStreamable);
  }

  /** Returns the canonical form of an expression. */
  public RexNode canonical(RexNode node) {
    return node.accept(new Canonical());
  }

  /**
   * Folds casts of numbers to DOUBLE, and marks each call such as {@code RAND()} so that no two are
   * ever taken for the same.
   */
  private final class Canonical extends RexShuttle {
    @Override
    public RexNode visitCall(RexCall call) {
      if (inMemo && call.getOperator().equals(JavaFunction.UNSHARED)) {
        return call;
      } else if (call.isA(SqlKind.CAST)
          && call.getType().getSqlTypeName() == SqlTypeName.DOUBLE
          && call.getOperands().get(0) instanceof RexLiteral literal
          && literal.getValue() instanceof BigDecimal number
          && SqlTypeUtil.isExactNumeric(literal.getType())
          && !call.getType().isNullable()) {
        return rex.makeApproxLiteral(number.doubleValue(), call.getType());
      }
      RexNode result = super.visitCall(call);
      return call.getOperator().isDeterministic()
          ? result
          : rex.makeCall(
              JavaFunction.UNSHARED,
              result,
              rex.makeExactLiteral(BigDecimal.valueOf(unsharedCalls++)));
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subQuery) {
      throw new InputException("a subquery must be rewritten as a join before it is planned");
    }
  }
}
