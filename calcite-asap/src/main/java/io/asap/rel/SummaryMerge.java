package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.family.Family;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import io.asap.trait.Windowed;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelVisitor;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Merges states into one per key: either the windows of one chain that make up a slice, or several
 * plain inputs, oldest first. Keys stay apart unless it is a roll-up, which names those it drops. A
 * merge of windows may also group them by {@linkplain Bucketing buckets of time}.
 *
 * <p>The constructor checks only structure. Whether a merge holds the right rows is a matter of
 * coverage.
 */
public final class SummaryMerge extends AbstractRelNode implements Windowed, Sliced {
  private final List<RelNode> inputs;
  private final @Nullable WindowChain chain;
  private final @Nullable Slice slice;
  private final ImmutableBitSet droppedKeys;
  private final @Nullable Bucketing buckets;

  private SummaryMerge(
      RelTraitSet traits,
      List<RelNode> inputs,
      @Nullable Slice slice,
      ImmutableBitSet droppedKeys,
      @Nullable Bucketing buckets) {
    super(first(inputs).getCluster(), traits);
    this.inputs = new ArrayList<>(inputs);
    this.chain = WindowChain.of(first(inputs)).orElse(null);
    this.slice = slice;
    this.droppedKeys = droppedKeys;
    this.buckets = buckets;
    inputs.forEach(input -> checkMergeable(first(inputs), input));
    Family family = StateType.familyOf(first(inputs)).orElseThrow();
    checkArgument(family.merging() != Family.Merging.NEVER, "%s states do not merge", family);
    checkArgument((chain == null) == (slice == null), "exactly a merge of a chain names windows");
    if (chain != null && slice != null) {
      checkArgument(inputs.size() == 1 && droppedKeys.isEmpty(), "a chain is merged on its own");
      chain.checkReadable(slice);
      if (buckets != null) {
        buckets.check(chain);
      }
    }
    checkArgument(droppedKeys.length() <= keyCount(first(inputs)), "only keys can be dropped");
  }

  /** Merges the windows of a chain. */
  public static SummaryMerge ofWindows(RelNode chain, Slice slice) {
    return new SummaryMerge(traitsOver(chain), List.of(chain), slice, ImmutableBitSet.of(), null);
  }

  /** Merges the windows of a chain that lie in one bucket, for each bucket. */
  public static SummaryMerge ofBuckets(RelNode chain, Slice slice, Bucketing buckets) {
    return new SummaryMerge(
        traitsOver(chain), List.of(chain), slice, ImmutableBitSet.of(), buckets);
  }

  /** Merges states key by key. */
  public static SummaryMerge ofStates(List<RelNode> inputs) {
    return new SummaryMerge(traitsOver(first(inputs)), inputs, null, ImmutableBitSet.of(), null);
  }

  /** Merges the states that differ only in the keys dropped, given by position. */
  public static SummaryMerge rollUp(RelNode input, ImmutableBitSet droppedKeys) {
    return new SummaryMerge(traitsOver(input), List.of(input), null, droppedKeys, null);
  }

  private static RelTraitSet traitsOver(RelNode input) {
    return input.getCluster().traitSetOf(Convention.NONE);
  }

  private static RelNode first(List<RelNode> inputs) {
    checkArgument(!inputs.isEmpty(), "a merge needs an input");
    return inputs.get(0);
  }

  private static int keyCount(RelNode input) {
    return Iterables.indexOf(
        input.getRowType().getFieldList(), field -> field.getType() instanceof StateType);
  }

  /** The keys are the unique key of every state, so equal row types mean equal unique keys. */
  private static void checkMergeable(RelNode first, RelNode input) {
    int states = 0;
    for (RelDataTypeField field : input.getRowType().getFieldList()) {
      states += field.getType() instanceof StateType ? 1 : 0;
    }
    checkArgument(states == 1, "every input of a merge must have exactly one state column");
    checkArgument(
        StateType.familyOf(first).equals(StateType.familyOf(input)),
        "states of different families do not merge");
    checkArgument(
        Traits.of(first).parameters().equals(Traits.of(input).parameters()),
        "states of different sizes do not merge");
    checkArgument(
        first.getRowType().getFullTypeString().equals(input.getRowType().getFullTypeString()),
        "states with different key or time columns do not merge: %s and %s",
        first.getRowType(),
        input.getRowType());
  }

  public Family family() {
    return StateType.familyOf(first(inputs)).orElseThrow();
  }

  public @Nullable Bucketing buckets() {
    return buckets;
  }

  public ImmutableBitSet droppedKeys() {
    return droppedKeys;
  }

  @Override
  public @Nullable Slice slice() {
    return slice;
  }

  @Override
  public @Nullable Grid grid() {
    return chain == null ? null : chain.grid();
  }

  @Override
  public Set<Layout> layouts() {
    if (chain == null) {
      return Set.of();
    }
    if (buckets != null || !chain.layouts().contains(Layout.LEVELS)) {
      return Set.of(Layout.TUMBLING);
    }
    return family().subtracts()
        ? EnumSet.allOf(Layout.class)
        : EnumSet.complementOf(EnumSet.of(Layout.SUBTRACTIVE));
  }

  @Override
  public List<RelNode> getInputs() {
    return ImmutableList.copyOf(inputs);
  }

  @Override
  public void replaceInput(int ordinal, RelNode input) {
    inputs.set(ordinal, input);
    recomputeDigest();
  }

  @Override
  public void childrenAccept(RelVisitor visitor) {
    for (int i = 0; i < inputs.size(); i++) {
      visitor.visit(inputs.get(i), i, this);
    }
  }

  @Override
  protected RelDataType deriveRowType() {
    RelNode input = first(inputs);
    RelDataTypeFactory.Builder columns = getCluster().getTypeFactory().builder();
    if (buckets != null) {
      Pair.forEach(buckets.names(), RexUtil.types(buckets.keys()), columns::add);
      return columns.add(input.getRowType().getFieldList().get(keyCount(input))).build();
    }
    ImmutableBitSet.range(keyCount(input) + 1)
        .except(droppedKeys)
        .forEach(column -> columns.add(input.getRowType().getFieldList().get(column)));
    return columns.build();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    SummaryMerge copy = new SummaryMerge(traits, inputs, slice, droppedKeys, buckets);
    copy.rowType = Operators.knownType(this, inputs);
    return copy;
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    for (int i = 0; i < inputs.size(); i++) {
      writer.input("input#" + i, inputs.get(i));
    }
    return chain != null && slice != null
        ? chain
            .explainWindows(writer, slice)
            .itemIf("buckets", buckets == null ? null : buckets.keys(), buckets != null)
        : writer.itemIf("drop", droppedKeys, !droppedKeys.isEmpty());
  }
}
