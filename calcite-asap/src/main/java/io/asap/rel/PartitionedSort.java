package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A sort and a limit within each partition. NaN ranks after every number in either direction, as in
 * PromQL, unless it is {@linkplain #withNanGreatest the greatest}, as in SQL.
 *
 * <p>The limit is an expression over the input row that is the same throughout a partition, most
 * often a literal. Its fraction is cut, and a limit below 1 keeps nothing.
 */
public final class PartitionedSort extends SingleRel {
  private final ImmutableBitSet partition;
  private final RelCollation order;
  private final RexNode limit;
  private final boolean nanGreatest;

  private PartitionedSort(
      RelTraitSet traits,
      RelNode input,
      ImmutableBitSet partition,
      RelCollation order,
      RexNode limit,
      boolean nanGreatest) {
    super(input.getCluster(), traits, input);
    checkArgument(SqlTypeUtil.isNumeric(limit.getType()), "a limit must be a number");
    this.partition = partition;
    this.order = order;
    this.limit = limit;
    this.nanGreatest = nanGreatest;
  }

  public static PartitionedSort create(
      RelNode input, ImmutableBitSet partition, RelCollation order, RexNode limit) {
    return new PartitionedSort(
        input.getCluster().traitSetOf(Convention.NONE), input, partition, order, limit, false);
  }

  public PartitionedSort withNanGreatest(boolean nanGreatest) {
    return new PartitionedSort(traitSet, input, partition, order, limit, nanGreatest);
  }

  public boolean isNanGreatest() {
    return nanGreatest;
  }

  public ImmutableBitSet partition() {
    return partition;
  }

  public RelCollation order() {
    return order;
  }

  public RexNode limit() {
    return limit;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new PartitionedSort(traits, sole(inputs), partition, order, limit, nanGreatest);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("partition", partition)
        .item("order", order)
        .item("limit", limit)
        .itemIf("nan", "greatest", nanGreatest);
  }
}
