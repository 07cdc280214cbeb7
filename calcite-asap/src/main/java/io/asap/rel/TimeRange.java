package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apiguardian.api.API;

/** The rows of a stream whose time lies in a slice relative to the evaluation. */
@API(status = API.Status.STABLE)
public final class TimeRange extends SingleRel implements Sliced {
  private final int timeColumn;
  private final Slice slice;

  private TimeRange(RelTraitSet traits, RelNode input, int timeColumn, Slice slice) {
    super(input.getCluster(), traits, input);
    checkArgument(
        input.getRowType().getFieldList().get(timeColumn).getType().getSqlTypeName()
            == SqlTypeName.TIMESTAMP,
        "column %s is not a timestamp",
        timeColumn);
    this.timeColumn = timeColumn;
    this.slice = slice;
  }

  public static TimeRange create(RelNode input, int timeColumn, Span span) {
    return create(input, timeColumn, Slice.all(span));
  }

  @API(status = API.Status.INTERNAL)
  public static TimeRange create(RelNode input, int timeColumn, Slice slice) {
    return new TimeRange(input.getCluster().traitSetOf(Convention.NONE), input, timeColumn, slice);
  }

  @API(status = API.Status.INTERNAL)
  public int timeColumn() {
    return timeColumn;
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public Slice slice() {
    return slice;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new TimeRange(traits, sole(inputs), timeColumn, slice);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("time", timeColumn).item("range", slice);
  }
}
