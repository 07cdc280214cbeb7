package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.family.Family;
import io.asap.trait.StateType;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What a build keeps: one state of a family per key, fed from the argument columns.
 *
 * <p>The arguments of an ordered family are its value and the time.
 */
public record Summary(Family family, ImmutableBitSet keys, List<Integer> arguments) {
  public Summary {
    arguments = ImmutableList.copyOf(arguments);
    checkArgument(
        family.merging() != Family.Merging.ORDERED || arguments.size() == 2,
        "%s takes a value and a time",
        family.name());
  }

  /** Starts the row type of states built over an input: the keys, then the state. */
  RelDataTypeFactory.Builder columns(RelNode input) {
    RelDataTypeFactory.Builder columns = input.getCluster().getTypeFactory().builder();
    keys.forEach(key -> columns.add(input.getRowType().getFieldList().get(key)));
    return columns.add("state", new StateType(family));
  }

  RelWriter explain(RelWriter writer) {
    return writer.item("family", family.name()).item("keys", keys).item("arguments", arguments);
  }
}
