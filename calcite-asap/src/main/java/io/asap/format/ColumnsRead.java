package io.asap.format;

import static org.apache.calcite.plan.RelOptUtil.InputFinder.bits;

import com.google.common.collect.ImmutableList;
import io.asap.rel.PartitionedSort;
import io.asap.rel.SummaryAgg;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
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

/**
 * Finds the columns of each table that some queries read. An operator that is not known here is
 * taken to read all of its inputs.
 */
public final class ColumnsRead {
  private static final ImmutableList<Reads<?>> OPERATORS =
      ImmutableList.of(
          new Reads<>(Project.class, ColumnsRead::ofProject),
          new Reads<>(Filter.class, (filter, given) -> given.union(bits(filter.getCondition()))),
          new Reads<>(Join.class, (join, given) -> given.union(bits(join.getCondition()))),
          new Reads<>(
              Correlate.class,
              (join, given) ->
                  given
                      .union(join.getRequiredColumns())
                      .union(all(join.getRight()).shift(all(join.getLeft()).length()))),
          new Reads<>(
              Aggregate.class, (rel, given) -> ImmutableBitSet.of(RelOptUtil.getAllFields(rel))),
          new Reads<>(
              SummaryAgg.class,
              (rel, given) ->
                  rel.summary().keys().union(ImmutableBitSet.of(rel.summary().arguments()))),
          new Reads<>(Sort.class, (sort, given) -> given.union(keys(sort.getCollation()))),
          new Reads<>(
              PartitionedSort.class,
              (sort, given) ->
                  given
                      .union(sort.partition())
                      .union(keys(sort.order()))
                      .union(bits(sort.limit()))),
          new Reads<>(Union.class, (union, given) -> union.all ? given : all(union)));

  /** What an operator reads to give some columns. A join's inputs are numbered as one row. */
  private record Reads<R>(Class<R> type, BiFunction<R, ImmutableBitSet, ImmutableBitSet> columns) {
    ImmutableBitSet of(RelNode rel, ImmutableBitSet given) {
      return columns.apply(type.cast(rel), given);
    }
  }

  private final Map<List<String>, ImmutableBitSet> tables = new HashMap<>();

  /** A plan's operators may have many readers, and each visits only for columns that are new. */
  private final Map<RelNode, ImmutableBitSet> visited = new HashMap<>();

  private ColumnsRead() {}

  /** Returns the columns by the path of their table. */
  public static Map<List<String>, ImmutableBitSet> of(List<RelNode> queries) {
    ColumnsRead read = new ColumnsRead();
    queries.forEach(query -> read.visit(query, all(query)));
    return read.tables;
  }

  private void visit(RelNode rel, ImmutableBitSet given) {
    if (visited.containsKey(rel) && visited.get(rel).contains(given)) {
      return;
    }
    visited.merge(rel, given, ImmutableBitSet::union);
    if (rel instanceof TableScan scan) {
      tables.merge(scan.getTable().getQualifiedName(), given, ImmutableBitSet::union);
    }
    // Only a Correlate says which columns are read through its variable.
    boolean isKnown = rel instanceof Correlate || rel.getVariablesSet().isEmpty();
    Optional<ImmutableBitSet> read =
        OPERATORS.stream()
            .filter(reads -> isKnown && reads.type.isInstance(rel))
            .findFirst()
            .map(reads -> reads.of(rel, given));
    int first = 0;
    for (RelNode input : rel.getInputs()) {
      ImmutableBitSet all = all(input);
      visit(input, read.isEmpty() ? all : read.get().intersect(all.shift(first)).shift(-first));
      first += rel instanceof SetOp ? 0 : all.cardinality();
    }
  }

  /** An expression is computed, and may fail, even if nothing reads it. */
  private static ImmutableBitSet ofProject(Project project, ImmutableBitSet given) {
    ImmutableBitSet read = ImmutableBitSet.of();
    for (Ord<RexNode> column : Ord.zip(project.getProjects())) {
      if (given.get(column.i) || !(column.e instanceof RexInputRef)) {
        read = read.union(bits(column.e));
      }
    }
    return read;
  }

  private static ImmutableBitSet keys(RelCollation order) {
    return ImmutableBitSet.of(order.getKeys());
  }

  private static ImmutableBitSet all(RelNode rel) {
    return ImmutableBitSet.range(rel.getRowType().getFieldCount());
  }
}
