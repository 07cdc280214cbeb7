package io.asap.rules;

import io.asap.coverage.ChainIdentity;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Rules;
import io.asap.time.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/** ASAP's rules, in passes. */
@API(status = API.Status.STABLE)
public final class AsapRules {
  /** Every rule. */
  public static final Rules ALL =
      new Rules(
          around(
              List.of(List.of(new ParameterPullUpRule())),
              List.of(
                  List.of(new LiftFilterRule()),
                  List.of(new KeyRollUpRule(), new WindowRollUpRule(), new WiderScanRule()),
                  List.of(new TumblingWindowRule(), new BoundaryWindowRule(), new RawEdgesRule()),
                  List.of(new RawWindowRule()),
                  List.of(
                      new LayoutRule(Layout.SLIDING),
                      new LayoutRule(Layout.SUBTRACTIVE),
                      new LayoutRule(Layout.LEVELS)))),
          List.of(new QueryTimeRule(), new IngestionTimeRule(), new KeptResultRule()));

  private AsapRules() {}

  /** Returns the rules for a query that may read what a running plan keeps, and keep nothing. */
  @API(status = API.Status.INTERNAL)
  public static Rules reusing(Plan running) {
    Map<ChainIdentity, PlanNode> kept = running.chains();
    return new Rules(
        around(
            List.of(),
            List.of(List.of(new KeptStateRule(kept)), List.of(new LayoutRule(Layout.LEVELS)))),
        List.of(new BorrowedChainRule(kept)));
  }

  /**
   * Puts Pass 2, the ways to reuse work, in its place among the logical passes. Those of its
   * rewrites that make new aggregates come first, so that Pass 1 sees them.
   */
  private static List<List<RelOptRule>> around(
      List<List<RelOptRule>> rewrites, List<List<RelOptRule>> reuse) {
    List<List<RelOptRule>> passes = new ArrayList<>(rewrites);
    // Pass 1: the ways to compute each aggregate.
    passes.addAll(
        List.of(
            List.of(new AggregateSplitRule(), new CountOfGroupsRule()),
            List.of(new ExactAccumulatorRule(), new SketchRule(), new FusedBuildRule()),
            List.of(new TopKSketchRule(), new TopKCandidatesRule(), new TopKReuseRule())));
    passes.addAll(reuse);
    // Sizes and metrics multiply all of the above, so they come once it is known.
    passes.add(List.of(new SketchSizeRule(), new ErrorMetricRule()));
    return passes;
  }
}
