package io.asap.rules.summary;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.family.Family;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.series.MetricTable;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The one measure of a simple aggregate, as a statistic. */
public record Measure(Aggregate aggregate, AggregateCall call, Statistic statistic) {
  static boolean isSingle(Aggregate aggregate) {
    return of(aggregate).isPresent();
  }

  public static Optional<Measure> of(Aggregate aggregate) {
    if (!Aggregate.isSimple(aggregate) || aggregate.getAggCallList().size() != 1) {
      return Optional.empty();
    }
    AggregateCall call = aggregate.getAggCallList().get(0);
    return Statistic.of(call).map(statistic -> new Measure(aggregate, call, statistic));
  }

  /** Takes apart the projections and filters above an aggregate, which becomes the base. */
  static Optional<SelectProject> outputs(RelNode rel) {
    if (Members.find(rel, Aggregate.class).isPresent()) {
      return Optional.of(new SelectProject(rel, Set.of(), null, Expressions.columnsOf(rel)));
    }
    RelNode operator = Members.definition(rel);
    if (operator instanceof Project project) {
      return outputs(project.getInput()).map(rows -> rows.select(project.getProjects()));
    } else if (operator instanceof Filter filter) {
      return outputs(filter.getInput())
          .map(rows -> rows.where(RelOptUtil.conjunctions(filter.getCondition())));
    }
    return Optional.empty();
  }

  /** Returns the measure of the aggregate that some {@linkplain #outputs outputs} are of. */
  static Optional<Measure> below(SelectProject outputs) {
    return Members.find(outputs.base(), Aggregate.class).flatMap(Measure::of);
  }

  /** Returns the keys, as columns of the aggregate's input. */
  List<RexNode> keys() {
    return Expressions.columnsOf(aggregate.getInput(), aggregate.getGroupSet());
  }

  /** Returns the arguments likewise. */
  List<RexNode> arguments() {
    return Expressions.columnsOf(aggregate.getInput(), call.getArgList());
  }

  /** Returns a reference to the aggregate's last column. */
  RexNode result() {
    return Util.last(Expressions.columnsOf(aggregate));
  }

  boolean isNotNullTest(RexNode test) {
    return test.isA(SqlKind.IS_NOT_NULL) && ((RexCall) test).getOperands().contains(result());
  }

  /** Returns whether an expression over the aggregate depends on its keys alone. */
  boolean isOfKeys(RexNode node) {
    return Expressions.isStreamable(node)
        && !RelOptUtil.InputFinder.bits(node).get(aggregate.getGroupCount());
  }

  /** Returns the type of the first argument, or null for {@code COUNT(*)}. */
  @Nullable RelDataType argumentType() {
    return call.getArgList().isEmpty()
        ? null
        : aggregate.getInput().getRowType().getFieldList().get(call.getArgList().get(0)).getType();
  }

  /**
   * Returns the exact family whose state stays small or, in a table's range, holds each value once.
   */
  Optional<Family> accumulator() {
    return Families.exact(statistic, argumentType())
        .filter(
            family ->
                family.isBounded()
                    || (family.itemOf(call.getArgList()).isPresent()
                        && SelectProject.of(aggregate.getInput())
                            .table()
                            .filter(table -> !(table instanceof MetricTable))
                            .isPresent()));
  }

  /** Returns the sketch families that can estimate it. */
  List<SketchFamily> sketches(Deployment deployment) {
    RelDataType type = argumentType();
    return deployment.knownSketches().stream()
        .filter(family -> type != null && family.answers(statistic, type))
        .toList();
  }

  SummaryAgg build(Family family) {
    return SummaryAgg.create(
        aggregate.getInput(), new Summary(family, aggregate.getGroupSet(), call.getArgList()));
  }
}
