package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.family.Family;
import io.asap.function.Statistic;
import io.asap.trait.StateType;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.util.Util;

/**
 * Reads a statistic from each state, and yields the keys and the value. States without keys yield
 * one row even when they are empty, as SQL's aggregates do.
 *
 * <p>A {@linkplain Statistic.TopK top-k} yields a row per item instead. Its value type is a row of
 * the item's columns and, unless only the items are wanted, the score. Those follow the keys.
 */
public abstract sealed class Readout extends SingleRel
    permits SummaryEstimate, FinalizeExactAccumulator {
  private final Statistic statistic;
  private final RelDataType valueType;

  Readout(RelTraitSet traits, RelNode input, Statistic statistic, RelDataType valueType) {
    super(input.getCluster(), traits, input);
    checkArgument(ResultKind.of(input) == ResultKind.STATE, "a readout takes states");
    this.statistic = statistic;
    this.valueType = valueType;
  }

  public Statistic statistic() {
    return statistic;
  }

  public RelDataType valueType() {
    return valueType;
  }

  public Family family() {
    return StateType.familyOf(input).orElseThrow();
  }

  @Override
  protected RelDataType deriveRowType() {
    RelDataTypeFactory.Builder columns =
        getCluster()
            .getTypeFactory()
            .builder()
            .addAll(Util.skipLast(input.getRowType().getFieldList()));
    if (statistic instanceof Statistic.TopK) {
      columns.addAll(valueType.getFieldList());
    } else {
      columns.add("value", valueType);
    }
    return columns.uniquify().build();
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("statistic", statistic);
  }
}
