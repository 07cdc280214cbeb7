package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Durations;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Evaluates its input at each multiple of a step that lies in a span, oldest first, and yields all
 * the rows with that time appended as a column {@code ts}.
 */
public final class Subquery extends SingleRel {
  private final Span span;
  private final long stepMillis;

  private Subquery(RelTraitSet traits, RelNode input, Span span, long stepMillis) {
    super(input.getCluster(), traits, input);
    checkArgument(stepMillis > 0, "a step must be at least 1ms");
    this.span = span;
    this.stepMillis = stepMillis;
  }

  public static Subquery create(RelNode input, Span span, long stepMillis) {
    return new Subquery(input.getCluster().traitSetOf(Convention.NONE), input, span, stepMillis);
  }

  public Span span() {
    return span;
  }

  public long stepMillis() {
    return stepMillis;
  }

  /** Returns the schedule on which the input is evaluated, given this operator's own. */
  public Schedule inputSchedule(Schedule schedule) {
    long history =
        span.slides() ? schedule.historyMillis() + Math.max(0, -span.startMillis()) : Span.FOREVER;
    double steps = Math.max(1, (double) span.rangeMillis() / stepMillis);
    return new Schedule(
        stepMillis,
        0,
        Math.min(history, Span.FOREVER),
        false,
        schedule.perSecond() * steps,
        schedule.requester());
  }

  @Override
  protected RelDataType deriveRowType() {
    return getCluster()
        .getTypeFactory()
        .builder()
        .addAll(input.getRowType().getFieldList())
        .add("ts", SqlTypeName.TIMESTAMP, 3)
        .uniquify()
        .build();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Subquery(traits, sole(inputs), span, stepMillis);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("range", span)
        .item("step", Durations.format(stepMillis));
  }
}
