package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.family.Family;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;

/** Builds one state per key from the rows of an evaluation. */
public final class SummaryAgg extends SingleRel {
  private final Summary summary;

  private SummaryAgg(RelTraitSet traits, RelNode input, Summary summary) {
    super(input.getCluster(), traits, input);
    checkArgument(ResultKind.of(input).isRows(), "states are built from rows");
    this.summary = summary;
  }

  public static SummaryAgg create(RelNode input, Summary summary) {
    return new SummaryAgg(input.getCluster().traitSetOf(Convention.NONE), input, summary);
  }

  public Summary summary() {
    return summary;
  }

  /** Returns whether its states merge with those of any other rows, and not just of later ones. */
  public boolean mergesInAnyOrder() {
    Family.Merging merging = summary.family().merging();
    return merging != Family.Merging.ORDERED && merging != Family.Merging.NEVER;
  }

  @Override
  protected RelDataType deriveRowType() {
    return summary.columns(input).uniquify().build();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    SummaryAgg copy = new SummaryAgg(traits, sole(inputs), summary);
    copy.rowType = Operators.knownType(this, inputs);
    return copy;
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return summary.explain(super.explainTerms(writer));
  }
}
