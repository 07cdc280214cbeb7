package io.asap.runtime.shard;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/** The node through which a shard's share of another node leaves it, as one row of bytes. */
final class Outlet extends SingleRel {
  private final int node;

  Outlet(RelTraitSet traits, RelNode input, int node) {
    super(input.getCluster(), traits, input);
    this.node = node;
  }

  /** Returns the id of the node whose share it is. */
  int node() {
    return node;
  }

  @Override
  protected RelDataType deriveRowType() {
    return getCluster().getTypeFactory().builder().add("share", SqlTypeName.VARBINARY).build();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Outlet(traits, sole(inputs), node);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("node", node);
  }
}
