package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * One state per key and window. A chain of <em>boundaries</em> takes only the rows at the very end
 * of each window; it supplies the extra instant of a range that is closed at both ends.
 */
public final class SummaryTumblingWindowChain extends WindowChain {
  private final Summary summary;
  private final boolean boundariesOnly;

  private SummaryTumblingWindowChain(
      RelTraitSet traits,
      RelNode input,
      int timeColumn,
      Grid grid,
      Summary summary,
      boolean boundariesOnly) {
    super(traits, input, timeColumn, grid);
    this.summary = summary;
    this.boundariesOnly = boundariesOnly;
  }

  public static SummaryTumblingWindowChain create(
      RelNode input, int timeColumn, Grid grid, Summary summary, boolean boundariesOnly) {
    return new SummaryTumblingWindowChain(
        input.getCluster().traitSetOf(Convention.NONE),
        input,
        timeColumn,
        grid,
        summary,
        boundariesOnly);
  }

  public Summary summary() {
    return summary;
  }

  public boolean boundariesOnly() {
    return boundariesOnly;
  }

  @Override
  public Set<Layout> layouts() {
    return boundariesOnly ? Set.of(Layout.TUMBLING) : Set.of(Layout.TUMBLING, Layout.LEVELS);
  }

  @Override
  void checkReadable(Slice slice) {
    if (boundariesOnly) {
      checkArgument(
          slice.part() == Slice.Part.ALL
              && slice.span().slides()
              && slice.span().rangeMillis() == 1,
          "a chain of boundaries is read one instant at a time");
    } else {
      super.checkReadable(slice);
    }
  }

  @Override
  protected RelDataType deriveRowType() {
    return summary.columns(input).add("window_end", SqlTypeName.TIMESTAMP, 3).uniquify().build();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new SummaryTumblingWindowChain(
        traits, sole(inputs), timeColumn(), grid(), summary, boundariesOnly);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return summary.explain(super.explainTerms(writer)).itemIf("boundaries", true, boundariesOnly);
  }
}
