package io.asap.memo;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import io.asap.coverage.Coverage;
import io.asap.coverage.LabelCondition;
import io.asap.rel.ResultKind;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelHintsPropagator;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** A rule's match on one operator of the memo, with a view of the whole workload around it. */
public final class MemoCall extends RelOptRuleCall {
  private final VolcanoMemo volcano;
  private final Memo memo;
  private final Candidate matched;

  MemoCall(VolcanoMemo volcano, Memo memo, RelOptRule rule, Candidate matched) {
    super(
        matched.rel().getCluster().getPlanner(),
        rule.getOperand(),
        new RelNode[] {matched.rel()},
        Map.of());
    this.volcano = volcano;
    this.memo = memo;
    this.matched = matched;
  }

  /** Returns the memo as it was when this pass began. */
  public Memo memo() {
    return memo;
  }

  public Candidate matched() {
    return matched;
  }

  public Group group() {
    return matched.group();
  }

  /** Returns those of some conditions that a query of this group may be asked with others for. */
  public Set<RexNode> varying(Set<RexNode> conditions) {
    return conditions.stream()
        .filter(
            condition ->
                group().queries().stream()
                    .anyMatch(query -> LabelCondition.isParameter(condition, query)))
        .collect(toImmutableSet());
  }

  public Deployment deployment() {
    return memo.workload().deployment();
  }

  /**
   * Adds another way to compute the matched operator's group.
   *
   * @throws IllegalArgumentException if its row type, its kind or, for states, its coverage is not
   *     the group's; the memo is left unchanged
   */
  @Override
  public void transformTo(
      RelNode rel, Map<RelNode, RelNode> equivalences, RelHintsPropagator hints) {
    if (ResultKind.of(rel) == ResultKind.STATE && group().kind() == ResultKind.STATE) {
      Coverage coverage = Coverage.of(rel);
      Coverage wanted = group().coverage().orElseThrow();
      checkArgument(coverage.equals(wanted), "%s is not %s", coverage, wanted);
    }
    volcano.add(group().subset(), rel, List.of(getRule().toString()));
  }

  /** Adds the matched operator again, with other properties. */
  public void vary(Traits traits) {
    List<String> origin =
        ImmutableList.<String>builder().addAll(matched.rules()).add(getRule().toString()).build();
    volcano.add(group().subset(), traits.applyTo(matched.rel()), origin);
  }

  /** Records that the matched operator is not offered in some variant, and why. */
  public void prune(Object variant, String reason) {
    boolean isPhysical = variant instanceof Traits traits && traits.isPhysical();
    volcano.prune(
        group().subset(), new Pruned(matched.rel(), variant.toString(), isPhysical, reason));
  }
}
