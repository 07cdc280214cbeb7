package io.asap.rules;

import io.asap.coverage.ChainIdentity;
import io.asap.memo.RuleConfig;
import io.asap.memo.VolcanoMemo;
import io.asap.normalize.Normalizer;
import io.asap.normalize.Rewrites;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Rules;
import io.asap.rules.physical.IngestionTimeRule;
import io.asap.rules.physical.KeptChainRule;
import io.asap.rules.physical.KeptResultRule;
import io.asap.rules.physical.QueryTimeRule;
import io.asap.rules.sharing.ConditionRollUpRule;
import io.asap.rules.sharing.KeyRollUpRule;
import io.asap.rules.sharing.LiftFilterRule;
import io.asap.rules.sharing.ParameterKeysRule;
import io.asap.rules.sharing.ParameterPullUpRule;
import io.asap.rules.sharing.TopKReuseRule;
import io.asap.rules.sharing.WiderScanRule;
import io.asap.rules.sharing.WindowRollUpRule;
import io.asap.rules.summary.AggregateSplitRule;
import io.asap.rules.summary.CountOfGroupsRule;
import io.asap.rules.summary.ErrorMetricRule;
import io.asap.rules.summary.ExactAccumulatorRule;
import io.asap.rules.summary.FusedBuildRule;
import io.asap.rules.summary.SketchRule;
import io.asap.rules.summary.SketchSizeRule;
import io.asap.rules.summary.TopKCandidatesRule;
import io.asap.rules.summary.TopKSketchRule;
import io.asap.rules.window.BoundaryWindowRule;
import io.asap.rules.window.BucketRule;
import io.asap.rules.window.KeptStateRule;
import io.asap.rules.window.LayoutRule;
import io.asap.rules.window.RawEdgesRule;
import io.asap.rules.window.RawWindowRule;
import io.asap.rules.window.TimeRangeRule;
import io.asap.rules.window.TumblingWindowRule;
import io.asap.time.Layout;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.Context;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * ASAP's rules, one by one as in Calcite's {@code CoreRules}, and in the passes of {@link #ALL}.
 * Each can be added to any planner.
 */
@API(status = API.Status.STABLE)
public final class AsapRules {
  // These need only the operators that they match.
  public static final RelRule<RuleConfig> TIME_RANGE = TimeRangeRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> AGGREGATE_SPLIT = AggregateSplitRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> EXACT_ACCUMULATOR = ExactAccumulatorRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> FUSED_BUILD = FusedBuildRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> WIDER_SCAN = WiderScanRule.DEFAULT.toRule();

  // These need the workload, and so match only in a planner that has its context.
  public static final RelRule<RuleConfig> PARAMETER_PULL_UP = ParameterPullUpRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> COUNT_OF_GROUPS = CountOfGroupsRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> SKETCH = SketchRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> TOP_K_SKETCH = TopKSketchRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> TOP_K_CANDIDATES = TopKCandidatesRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> TOP_K_REUSE = TopKReuseRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> PARAMETER_KEYS = ParameterKeysRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> LIFT_FILTER = LiftFilterRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> KEY_ROLL_UP = KeyRollUpRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> WINDOW_ROLL_UP = WindowRollUpRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> CONDITION_ROLL_UP = ConditionRollUpRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> TUMBLING_WINDOW = TumblingWindowRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> BOUNDARY_WINDOW = BoundaryWindowRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> RAW_EDGES = RawEdgesRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> BUCKET = BucketRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> RAW_WINDOW = RawWindowRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> SLIDING_LAYOUT =
      LayoutRule.config(Layout.SLIDING).toRule();
  public static final RelRule<RuleConfig> SUBTRACTIVE_LAYOUT =
      LayoutRule.config(Layout.SUBTRACTIVE).toRule();
  public static final RelRule<RuleConfig> LEVELS_LAYOUT = LayoutRule.config(Layout.LEVELS).toRule();
  public static final RelRule<RuleConfig> SKETCH_SIZE = SketchSizeRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> ERROR_METRIC = ErrorMetricRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> QUERY_TIME = QueryTimeRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> INGESTION_TIME = IngestionTimeRule.DEFAULT.toRule();
  public static final RelRule<RuleConfig> KEPT_RESULT = KeptResultRule.DEFAULT.toRule();

  /** Every rule, in passes. */
  public static final Rules ALL =
      rules(
          List.of(PARAMETER_PULL_UP),
          List.of(
              List.of(PARAMETER_KEYS),
              List.of(LIFT_FILTER),
              List.of(KEY_ROLL_UP, WINDOW_ROLL_UP, CONDITION_ROLL_UP, WIDER_SCAN),
              List.of(TUMBLING_WINDOW, BOUNDARY_WINDOW, RAW_EDGES, BUCKET),
              List.of(RAW_WINDOW, SLIDING_LAYOUT, SUBTRACTIVE_LAYOUT, LEVELS_LAYOUT)),
          List.of(QUERY_TIME, INGESTION_TIME, KEPT_RESULT));

  private AsapRules() {}

  /** Returns a query in the canonical form that the rules expect, in the query's own cluster. */
  public static RelNode normalize(RelNode query) {
    return new Normalizer(query.getCluster()).normalize(Rewrites.lowered(query));
  }

  /**
   * Returns the context in which another planner's rules see a workload. They match the operators
   * of its {@linkplain #normalize normalised} queries, and those that the rules make of them.
   */
  public static Context context(Workload workload) {
    VolcanoMemo memo = new VolcanoMemo(Rewrites.lowered(workload));
    ALL.fill(memo);
    return memo.context();
  }

  /** Adds the trait definitions that the rules set to a planner, before its cluster is made. */
  public static void addTraitDefs(RelOptPlanner planner) {
    Traits.register(planner);
  }

  /** Returns the rules for a query that may read what a running plan keeps, and keep nothing. */
  @API(status = API.Status.INTERNAL)
  public static Rules reusing(Plan running) {
    Map<ChainIdentity, PlanNode> kept = running.chains();
    return rules(
        List.of(),
        List.of(List.of(KeptStateRule.config(kept).toRule()), List.of(LEVELS_LAYOUT)),
        List.of(KeptChainRule.config(kept).toRule()));
  }

  /**
   * Puts Pass 1 between the rewrites, whose new aggregates it must see, and Pass 2, the ways to
   * reuse its states.
   */
  private static Rules rules(
      List<RelOptRule> rewrites, List<List<RelOptRule>> reuse, List<RelOptRule> physical) {
    List<List<RelOptRule>> passes =
        new ArrayList<>(
            List.of(
                rewrites,
                List.of(AGGREGATE_SPLIT, COUNT_OF_GROUPS),
                List.of(EXACT_ACCUMULATOR, SKETCH, FUSED_BUILD),
                List.of(TOP_K_SKETCH, TOP_K_CANDIDATES, TOP_K_REUSE)));
    passes.addAll(reuse);
    return new Rules(passes, List.of(SKETCH_SIZE, ERROR_METRIC), physical, List.of());
  }
}
