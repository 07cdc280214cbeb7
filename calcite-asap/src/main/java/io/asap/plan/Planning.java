package io.asap.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.asap.accuracy.EvidenceMode;
import io.asap.memo.Candidate;
import io.asap.memo.Memo;
import io.asap.selection.Audit;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import io.asap.workload.Deployment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** A workload's full memo, and the plans that can be drawn from it. */
@API(status = API.Status.STABLE)
public final class Planning {
  private final Memo memo;
  private final List<Candidate> options;
  private final CostModel.Prices prices;
  private final Selector selector;
  private final Supplier<Problem> problem;
  private final Supplier<Selection> selection;
  private final Supplier<Plan> baseline;

  Planning(Memo memo, List<RelNode> queries, CostModel.Prices prices, Selector selector) {
    this.memo = memo;
    this.options = memo.physical();
    this.prices = prices;
    this.selector = selector;
    this.problem =
        Suppliers.memoize(() -> new ProblemBuilder(memo, prices, EvidenceMode.PROVEN).build());
    this.selection = Suppliers.memoize(() -> solve(problem()));
    this.baseline = Suppliers.memoize(() -> Baseline.plan(memo.workload(), queries, prices));
  }

  @API(status = API.Status.INTERNAL)
  public Memo memo() {
    return memo;
  }

  /** Returns the selection problem. Its options are the memo's physical candidates, by id. */
  @API(status = API.Status.INTERNAL)
  public Problem problem() {
    return problem.get();
  }

  /**
   * Returns the selector's solution of the {@linkplain #problem problem}, which is solved once. It
   * may give up a hundredth of the cost for answers that are exact.
   */
  @API(status = API.Status.INTERNAL)
  public Selection selection() {
    return selection.get();
  }

  /** Returns the plan in which every query works alone, exactly, from raw rows at query time. */
  public Plan baseline() {
    return baseline.get();
  }

  /**
   * Returns the cheapest plan that the selector finds, or the baseline if that is allowed and
   * cheaper still.
   *
   * @throws InfeasibleException if no plan meets the targets and the deployment's limits
   */
  public Plan select() {
    Selection solution;
    try {
      solution = selection();
    } catch (InfeasibleException e) {
      throw explained(e);
    }

    Plan alone = baseline();
    Plan selected = plan(solution);
    Deployment deployment = memo.workload().deployment();
    boolean allowed =
        alone.bytes() <= deployment.memoryBytes()
            && alone.nodes().stream()
                .allMatch(node -> node.retainedMillis() <= deployment.maxRawRetentionMillis());
    return allowed && alone.cost() < selected.cost() * (1 - 1e-9)
        ? new Plan(
            alone.nodes(),
            alone.queries(),
            deployment,
            alone.evidence(),
            alone.cost(),
            selected.gap())
        : selected;
  }

  /**
   * Returns a selector's failure, which knows only numbers, with the rules' reasons if it has any.
   */
  @API(status = API.Status.INTERNAL)
  public InfeasibleException explained(InfeasibleException failure) {
    return Feasibility.obstacle(memo, problem()).map(InfeasibleException::new).orElse(failure);
  }

  /**
   * Returns the missing facts that would allow a cheaper plan than a selected one. That takes one
   * more selection, however many facts there are, and none if no bound waits for evidence.
   */
  @API(status = API.Status.INTERNAL)
  public List<EvidenceHint> unlocks(Plan selected) {
    if (!memo.errors().lacksEvidence()) {
      return List.of();
    }
    Problem optimistic = new ProblemBuilder(memo, prices, EvidenceMode.OPTIMISTIC).build();
    return EvidenceHint.between(
        selected, plan(optimistic, solve(optimistic), EvidenceMode.OPTIMISTIC));
  }

  /**
   * Returns the plan of any solution of the {@linkplain #problem problem}.
   *
   * @throws IllegalStateException if the solution is not valid
   */
  @API(status = API.Status.INTERNAL)
  public Plan plan(Selection selection) {
    return plan(problem(), selection, EvidenceMode.PROVEN);
  }

  /** Returns another plan for this workload, with the cost and the memory of these prices. */
  @API(status = API.Status.INTERNAL)
  public Plan priced(Plan other) {
    PlanBuilder builder = new PlanBuilder(memo.workload(), prices);
    other.nodes().forEach(node -> builder.add(node.rel(), node.inputs()));
    other.queries().forEach(builder::answerAs);
    return builder.build(other.gap());
  }

  private Selection solve(Problem problem) {
    return new ApproximationPenalty(problem, options).select(selector);
  }

  private Plan plan(Problem solved, Selection selection, EvidenceMode mode) {
    Audit audit = Audit.of(solved, selection);
    GuaranteeProvenance.Finder provenance =
        new GuaranteeProvenance.Finder(memo, selection, audit, mode);
    PlanBuilder builder = new PlanBuilder(memo.workload(), prices);
    Map<Integer, Integer> nodes = new HashMap<>();
    for (int answer : selection.answers()) {
      builder.answer(
          add(answer, selection, builder, nodes), audit.errors(answer), provenance.of(answer));
    }
    return builder.build(selection.gap());
  }

  private int add(
      int option, Selection selection, PlanBuilder builder, Map<Integer, Integer> nodes) {
    Integer node = nodes.get(option);
    if (node == null) {
      List<Integer> inputs =
          requireNonNull(selection.producers().get(option)).stream()
              .map(producer -> add(producer, selection, builder, nodes))
              .toList();
      node = builder.add(options.get(option).rel(), inputs);
      nodes.put(option, node);
    }
    return node;
  }
}
