package io.asap.normalize;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.asap.function.AsapRexBuilder;
import io.asap.rel.Members;
import io.asap.rel.OpaqueOperator;
import io.asap.rel.Operators;
import io.asap.trait.Traits;
import io.asap.workload.InputException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AsofJoin;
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
import org.apache.calcite.sql.SqlExplainLevel;

/** Moves operators between clusters, which Calcite's own {@code copy} cannot do for a leaf. */
public final class RelCopier {
  private RelCopier() {}

  /** Returns an operator and all below it in another cluster, with their sizes and metrics. */
  public static RelNode copyTree(RelNode rel, RelOptCluster target) {
    return copyTree(rel, target, new IdentityHashMap<>());
  }

  private static RelNode copyTree(
      RelNode input, RelOptCluster target, IdentityHashMap<RelNode, RelNode> done) {
    RelNode rel = Members.definition(input);
    if (input.getCluster().equals(target) && input.getInputs().isEmpty()) {
      return input;
    } else if (!done.containsKey(rel)) {
      List<RelNode> inputs =
          rel.getInputs().stream().map(each -> copyTree(each, target, done)).toList();
      done.put(rel, withTraits(Traits.of(rel), copy(rel, target, inputs)));
    }
    return requireNonNull(done.get(rel));
  }

  /** Gives a copy some properties. One of the user's own has none, and stays as it is. */
  public static RelNode withTraits(Traits traits, RelNode copy) {
    return traits.equals(Traits.of(copy)) ? copy : traits.applyTo(copy);
  }

  /**
   * Returns one logical operator in another cluster, over inputs that are already there. One of the
   * user's own, or a scan with work pushed into it, becomes an {@link OpaqueOperator}.
   *
   * @throws InputException if it is of a kind that cannot be moved
   */
  public static RelNode copy(RelNode rel, RelOptCluster target, List<RelNode> inputs) {
    RelTraitSet traits = target.traitSetOf(Convention.NONE);
    if (rel instanceof OpaqueOperator opaque) {
      return copy(opaque.operator(), target, inputs);
    } else if (rel instanceof TableScan scan && isPlain(scan)) {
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
    } else if (rel instanceof Join join && !(join instanceof AsofJoin)) {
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
    } else if (OpaqueOperator.isAsaps(rel)) {
      return rel.copy(traits, inputs);
    } else if (rel.getVariablesSet().isEmpty()
        && (rel instanceof TableScan || OpaqueOperator.isUsers(rel))) {
      return rel.getCluster().equals(target) && !(target.getRexBuilder() instanceof AsapRexBuilder)
          ? rel.copy(rel.getTraitSet(), inputs)
          : new OpaqueOperator(target, traits, rel, inputs);
    }
    throw new InputException(
        "a query with a " + rel.getRelTypeName() + " cannot be planned; rewrite it with joins");
  }

  /** Returns whether a scan yields its whole table, with no filter or projection pushed into it. */
  public static boolean isPlain(TableScan scan) {
    return scan instanceof LogicalTableScan
        || (Operators.terms(scan, SqlExplainLevel.DIGEST_ATTRIBUTES).size() == 1
            && scan.getRowType().equals(scan.getTable().getRowType()));
  }
}
