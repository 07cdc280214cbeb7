package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.Windowed;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;

/** The rows of those windows of a raw chain that make up a span, or an edge of one. */
public final class RawDataMerge extends SingleRel implements Windowed, Sliced {
  private final WindowChain chain;
  private final Slice slice;

  private RawDataMerge(RelTraitSet traits, RelNode input, Slice slice) {
    super(input.getCluster(), traits, input);
    checkArgument(ResultKind.of(input) == ResultKind.ROW_WINDOWS, "a raw merge reads a raw chain");
    this.chain = WindowChain.of(input).orElseThrow();
    this.slice = slice;
    chain.checkReadable(slice);
  }

  public static RawDataMerge create(RelNode chain, Slice slice) {
    return new RawDataMerge(chain.getCluster().traitSetOf(Convention.NONE), chain, slice);
  }

  @Override
  public Slice slice() {
    return slice;
  }

  @Override
  public Grid grid() {
    return chain.grid();
  }

  @Override
  public Set<Layout> layouts() {
    return Set.of(Layout.TUMBLING);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new RawDataMerge(traits, sole(inputs), slice);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return chain.explainWindows(super.explainTerms(writer), slice);
  }
}
