package io.asap.format;

import com.google.common.collect.Lists;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.SummaryAgg;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;

/**
 * Finds the columns of each table that a plan reads. An operator that is not known here is taken to
 * read all of its inputs.
 */
public final class ColumnsRead {
  private final ImmutableBitSet[] needed;

  private ColumnsRead(int nodes) {
    needed = new ImmutableBitSet[nodes];
    Arrays.fill(needed, ImmutableBitSet.of());
  }

  /** Returns the columns by the path of their table. */
  static Map<List<String>, ImmutableBitSet> of(Plan plan) {
    ColumnsRead read = new ColumnsRead(plan.nodes().size());
    plan.queries()
        .forEach(query -> read.need(query.node(), all(plan.nodes().get(query.node()).rel())));
    Map<List<String>, ImmutableBitSet> tables = new HashMap<>();
    for (PlanNode node : Lists.reverse(plan.nodes())) {
      if (node.rel() instanceof TableScan scan) {
        tables.merge(
            scan.getTable().getQualifiedName(), read.needed[node.id()], ImmutableBitSet::union);
      }
      read.passDown(node, plan);
    }
    return tables;
  }

  /** Returns the same for a query that has not been planned. */
  public static Map<List<String>, ImmutableBitSet> of(RelNode query) {
    Map<List<String>, ImmutableBitSet> tables = new HashMap<>();
    visit(query, all(query), tables);
    return tables;
  }

  private static void visit(
      RelNode rel, ImmutableBitSet given, Map<List<String>, ImmutableBitSet> tables) {
    if (rel instanceof TableScan scan) {
      tables.merge(scan.getTable().getQualifiedName(), given, ImmutableBitSet::union);
    }
    Pair.forEach(
        rel.getInputs(),
        ofInputs(rel, rel.getInputs(), given),
        (input, read) -> visit(input, read, tables));
  }

  private void need(int node, ImmutableBitSet columns) {
    needed[node] = needed[node].union(columns);
  }

  private void passDown(PlanNode node, Plan plan) {
    List<RelNode> inputs =
        node.inputs().stream().map(input -> plan.nodes().get(input).rel()).toList();
    Pair.forEach(node.inputs(), ofInputs(node.rel(), inputs, needed[node.id()]), this::need);
  }

  /** Returns what an operator reads of each input to give some columns. */
  private static List<ImmutableBitSet> ofInputs(
      RelNode rel, List<RelNode> inputs, ImmutableBitSet given) {
    Optional<ImmutableBitSet> read = read(rel, given);
    List<ImmutableBitSet> columns = new ArrayList<>();
    int first = 0;
    for (RelNode input : inputs) {
      ImmutableBitSet all = all(input);
      int from = first;
      columns.add(read.map(bits -> bits.intersect(all.shift(from)).shift(-from)).orElse(all));
      first += rel instanceof SetOp ? 0 : all.cardinality();
    }
    return columns;
  }

  /**
   * Returns what an operator reads to give some columns. A join's inputs are numbered as one row.
   */
  private static Optional<ImmutableBitSet> read(RelNode rel, ImmutableBitSet given) {
    ImmutableBitSet read = null;
    if (rel instanceof Correlate correlate) {
      read = given.union(correlate.getRequiredColumns());
      int left = correlate.getLeft().getRowType().getFieldCount();
      read = read.union(all(correlate.getRight()).shift(left));
    } else if (!rel.getVariablesSet().isEmpty()) {
      return Optional.empty();
    } else if (rel instanceof Project project) {
      read = ImmutableBitSet.of();
      for (Ord<RexNode> column : Ord.zip(project.getProjects())) {
        // An expression is computed, and may fail, even if nothing reads it.
        if (given.get(column.i) || !(column.e instanceof RexInputRef)) {
          read = read.union(RelOptUtil.InputFinder.bits(column.e));
        }
      }
    } else if (rel instanceof Filter filter) {
      read = given.union(RelOptUtil.InputFinder.bits(filter.getCondition()));
    } else if (rel instanceof Join join) {
      read = given.union(RelOptUtil.InputFinder.bits(join.getCondition()));
    } else if (rel instanceof Aggregate aggregate) {
      read = ImmutableBitSet.of(RelOptUtil.getAllFields(aggregate));
    } else if (rel instanceof SummaryAgg build) {
      read = build.summary().keys().union(ImmutableBitSet.of(build.summary().arguments()));
    } else if (rel instanceof Sort sort) {
      read = given.union(ImmutableBitSet.of(sort.getCollation().getKeys()));
    } else if (rel instanceof PartitionedSort sort) {
      read = given.union(sort.partition()).union(ImmutableBitSet.of(sort.order().getKeys()));
      read = read.union(RelOptUtil.InputFinder.bits(sort.limit()));
    } else if (rel instanceof Union union && union.all) {
      read = given;
    }
    return Optional.ofNullable(read);
  }

  private static ImmutableBitSet all(RelNode rel) {
    return ImmutableBitSet.range(rel.getRowType().getFieldCount());
  }
}
