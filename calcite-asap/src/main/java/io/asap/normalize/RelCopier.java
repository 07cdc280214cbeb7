package io.asap.normalize;

import com.google.common.collect.ImmutableSet;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.workload.InputException;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Intersect;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Minus;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalIntersect;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalMinus;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalTableFunctionScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.logical.LogicalWindow;

/** Moves operators between clusters, which Calcite's own {@code copy} cannot do for a leaf. */
public final class RelCopier {
  private RelCopier() {}

  /**
   * Returns one logical operator in another cluster, over inputs that are already there.
   *
   * @throws InputException if it is of a kind that cannot be moved
   */
  public static RelNode copy(RelNode rel, RelOptCluster target, List<RelNode> inputs) {
    RelTraitSet traits = target.traitSetOf(Convention.NONE);
    if (rel instanceof TableScan scan) {
      return new LogicalTableScan(target, traits, List.of(), scan.getTable());
    } else if (rel instanceof Values values) {
      return new LogicalValues(target, traits, values.getRowType(), values.getTuples());
    } else if (rel instanceof Filter filter) {
      return new LogicalFilter(
          target,
          traits,
          inputs.get(0),
          filter.getCondition(),
          ImmutableSet.copyOf(filter.getVariablesSet()));
    } else if (rel instanceof Project project) {
      return new LogicalProject(
          target,
          traits,
          List.of(),
          inputs.get(0),
          project.getProjects(),
          project.getRowType(),
          project.getVariablesSet());
    } else if (rel instanceof Aggregate aggregate) {
      return new LogicalAggregate(
          target,
          traits,
          List.of(),
          inputs.get(0),
          aggregate.getGroupSet(),
          aggregate.getGroupSets(),
          aggregate.getAggCallList());
    } else if (rel instanceof Join join) {
      return LogicalJoin.create(
          inputs.get(0),
          inputs.get(1),
          List.of(),
          join.getCondition(),
          join.getVariablesSet(),
          join.getJoinType());
    } else if (rel instanceof Sort sort) {
      return LogicalSort.create(inputs.get(0), sort.getCollation(), sort.offset, sort.fetch);
    } else if (rel instanceof Union union) {
      return LogicalUnion.create(inputs, union.all);
    } else if (rel instanceof Intersect intersect) {
      return LogicalIntersect.create(inputs, intersect.all);
    } else if (rel instanceof Minus minus) {
      return LogicalMinus.create(inputs, minus.all);
    } else if (rel instanceof Window window) {
      return LogicalWindow.create(
          traits,
          List.of(),
          inputs.get(0),
          window.getConstants(),
          window.getRowType(),
          window.groups);
    } else if (rel instanceof TableFunctionScan scan) {
      return LogicalTableFunctionScan.create(
          target,
          inputs,
          scan.getCall(),
          scan.getElementType(),
          scan.getRowType(),
          scan.getColumnMappings());
    } else if (rel instanceof Uncollect uncollect) {
      return Uncollect.create(traits, inputs.get(0), uncollect.withOrdinality, List.of());
    } else if (rel instanceof Collect collect) {
      return Collect.create(inputs.get(0), collect.getRowType());
    } else if (rel instanceof TimeRange
        || rel instanceof Subquery
        || rel instanceof PartitionedSort
        || rel instanceof UniqueCheck) {
      return rel.copy(traits, inputs);
    }
    throw new InputException(
        "a query with a " + rel.getRelTypeName() + " cannot be planned; rewrite it with joins");
  }
}
