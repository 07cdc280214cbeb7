package io.asap.rel;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.sql.SqlExplainLevel;

/**
 * Holds an operator of the user's own in ASAP's cluster, to which its {@code copy} cannot move it.
 * Its inputs must be exact, and two with equal {@code explainTerms} are taken to be the same.
 */
public final class OpaqueOperator extends AbstractRelNode {
  private final RelNode operator;
  private final List<RelNode> inputs;

  public OpaqueOperator(
      RelOptCluster cluster, RelTraitSet traits, RelNode operator, List<RelNode> inputs) {
    super(cluster, traits);
    this.operator = operator;
    this.inputs = new ArrayList<>(inputs);
    this.rowType = operator.getRowType();
  }

  public static boolean isAsaps(RelNode rel) {
    return rel.getClass().getPackage().equals(OpaqueOperator.class.getPackage());
  }

  /** Returns whether an operator is neither Calcite's nor ASAP's. */
  public static boolean isUsers(RelNode rel) {
    return !isAsaps(rel) && !rel.getClass().getName().startsWith("org.apache.calcite.");
  }

  /** Returns the user's operator over this one's inputs, or any other operator as it is. */
  public static RelNode unwrap(RelNode rel) {
    return rel instanceof OpaqueOperator opaque ? opaque.over(opaque.getInputs()) : rel;
  }

  /** Returns the user's operator as it stood in the query. */
  public RelNode operator() {
    return operator;
  }

  /** Returns the user's operator, in its own cluster, over other inputs. */
  public RelNode over(List<RelNode> inputs) {
    return operator.copy(operator.getTraitSet(), inputs);
  }

  @Override
  public String getRelTypeName() {
    return operator.getRelTypeName();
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
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new OpaqueOperator(getCluster(), traits, operator, inputs);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    Ord.forEach(inputs, (input, i) -> writer.input("input#" + i, input));
    SqlExplainLevel level = writer.getDetailLevel();
    Operators.terms(operator, level).forEach(term -> writer.item(term.left, term.right));
    return writer.itemIf(
        "class", operator.getClass().getName(), level == SqlExplainLevel.DIGEST_ATTRIBUTES);
  }
}
