package io.asap.rel;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.ImmutableBitSet;

/** Passes its rows on unchanged, but fails the evaluation if two of them have equal keys. */
public final class UniqueCheck extends SingleRel {
  private final ImmutableBitSet keys;
  private final String message;

  private UniqueCheck(RelTraitSet traits, RelNode input, ImmutableBitSet keys, String message) {
    super(input.getCluster(), traits, input);
    this.keys = keys;
    this.message = message;
  }

  public static UniqueCheck create(RelNode input, ImmutableBitSet keys, String message) {
    return new UniqueCheck(input.getCluster().traitSetOf(Convention.NONE), input, keys, message);
  }

  public ImmutableBitSet keys() {
    return keys;
  }

  /** Returns what the error says, before the key that was seen twice. */
  public String message() {
    return message;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new UniqueCheck(traits, sole(inputs), keys, message);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("keys", keys)
        .itemIf("message", message, writer.getDetailLevel() != SqlExplainLevel.EXPPLAN_ATTRIBUTES);
  }
}
