package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;

/** Estimates a statistic from sketches. Its error is set by the size of the producer it reads. */
public final class SummaryEstimate extends Readout {
  private SummaryEstimate(
      RelTraitSet traits, RelNode input, Statistic statistic, RelDataType valueType) {
    super(traits, input, statistic, valueType);
    checkArgument(super.family() instanceof SketchFamily, "an estimate reads a sketch");
  }

  public static SummaryEstimate create(RelNode input, Statistic statistic, RelDataType valueType) {
    return new SummaryEstimate(
        input.getCluster().traitSetOf(Convention.NONE), input, statistic, valueType);
  }

  @Override
  public SketchFamily family() {
    return (SketchFamily) super.family();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new SummaryEstimate(traits, sole(inputs), statistic(), valueType());
  }
}
