package io.asap.memo;

import io.asap.coverage.Coverage;
import io.asap.normalize.RelCopier;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelHintsPropagator;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;

/** A rule's match, with a view of the whole workload around it. */
public final class MemoCall extends RelOptRuleCall {
  private final VolcanoMemo volcano;
  private final Memo memo;
  private final Candidate matched;
  private final Results results;

  /** Takes what a rule makes: into the memo, or to the planner of the user's that ran the rule. */
  interface Results {
    void add(RelNode rel);

    default void vary(RelNode variant) {
      add(variant);
    }
  }

  MemoCall(
      VolcanoMemo volcano,
      RelOptRule rule,
      List<RelNode> rels,
      Candidate matched,
      Results results) {
    super(
        matched.rel().getCluster().getPlanner(),
        rule.getOperand(),
        rels.toArray(RelNode[]::new),
        Map.of());
    this.volcano = volcano;
    this.memo = volcano.view();
    this.matched = matched;
    this.results = results;
  }

  /**
   * Returns a match in any planner, if its context has a workload that reads the matched operator.
   */
  static Optional<MemoCall> of(RelOptRuleCall call) {
    if (call instanceof MemoCall own) {
      return Optional.of(own);
    }
    VolcanoMemo volcano = call.getPlanner().getContext().unwrap(VolcanoMemo.class);
    RelOptCluster cluster = call.rel(0).getCluster();
    Results results = rel -> call.transformTo(RelCopier.copyTree(rel, cluster));
    return volcano == null
        ? Optional.empty()
        : volcano
            .find(call.rel(0))
            .map(twin -> new MemoCall(volcano, call.getRule(), call.getRelList(), twin, results));
  }

  @Override
  public RelBuilder builder() {
    return rule.relBuilderFactory.create(matched.rel().getCluster(), null);
  }

  @Override
  public RelMetadataQuery getMetadataQuery() {
    return matched.rel().getCluster().getMetadataQuery();
  }

  @Override
  public List<RelNode> getChildRels(RelNode rel) {
    return rel.getInputs();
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

  /** Returns what the matched operator's states hold. */
  public Coverage coverage() {
    return group().coverage().orElseThrow();
  }

  /** Returns the schedules on which some query may need the matched operator's result. */
  public Set<Schedule> schedules() {
    return memo.schedules(group());
  }

  /** Returns those of some conditions that a query of this group may be asked with others for. */
  public Set<RexNode> varying(Set<RexNode> conditions) {
    return group().varying(conditions);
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
    results.add(rel);
  }

  /** Adds the matched operator again, with other properties. */
  public void vary(Traits traits) {
    results.vary(traits.applyTo(rel(0)));
  }

  /** Records that the matched operator is not offered in some variant, and why. */
  public void prune(Object variant, String reason) {
    boolean isPhysical = variant instanceof Traits traits && traits.isPhysical();
    volcano.prune(
        group().subset(), new Pruned(matched.rel(), variant.toString(), isPhysical, reason));
  }
}
