package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.family.SketchFamily;
import io.asap.function.Statistic;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;

/** Reads a statistic from exact accumulators. */
public final class FinalizeExactAccumulator extends Readout {
  private FinalizeExactAccumulator(
      RelTraitSet traits, RelNode input, Statistic statistic, RelDataType valueType) {
    super(traits, input, statistic, valueType);
    checkArgument(!(family() instanceof SketchFamily), "a sketch has no exact value");
  }

  public static FinalizeExactAccumulator create(
      RelNode input, Statistic statistic, RelDataType valueType) {
    return new FinalizeExactAccumulator(
        input.getCluster().traitSetOf(Convention.NONE), input, statistic, valueType);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new FinalizeExactAccumulator(traits, sole(inputs), statistic(), valueType());
  }
}
