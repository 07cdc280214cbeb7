package io.asap.rel;

import io.asap.time.Grid;
import io.asap.time.Layout;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;

/** The rows of a stream, kept by window. */
public final class RawDataTumblingWindowChain extends WindowChain {
  private RawDataTumblingWindowChain(RelTraitSet traits, RelNode input, int timeColumn, Grid grid) {
    super(traits, input, timeColumn, grid);
  }

  public static RawDataTumblingWindowChain create(RelNode input, int timeColumn, Grid grid) {
    return new RawDataTumblingWindowChain(
        input.getCluster().traitSetOf(Convention.NONE), input, timeColumn, grid);
  }

  @Override
  public Set<Layout> layouts() {
    return Set.of(Layout.TUMBLING);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new RawDataTumblingWindowChain(traits, sole(inputs), timeColumn(), grid());
  }
}
