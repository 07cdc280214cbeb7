package io.asap.plan;

import io.asap.family.SketchFamily;
import io.asap.memo.VolcanoMemo;
import io.asap.normalize.Rewrites;
import io.asap.selection.Selector;
import io.asap.workload.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.Contexts;
import org.apiguardian.api.API;

/** Runs the stages over a workload, with the rules, the cost model and the selector it is given. */
@API(status = API.Status.STABLE)
public final class Planner {
  private final Rules rules;
  private final CostModel costs;
  private final Selector selector;
  private final List<SketchFamily> families;

  public Planner(Rules rules, CostModel costs, Selector selector) {
    this(rules, costs, selector, List.of());
  }

  private Planner(Rules rules, CostModel costs, Selector selector, List<SketchFamily> families) {
    this.families = families;
    this.rules = rules;
    this.costs = costs;
    this.selector = selector;
  }

  /** Returns a planner with the same rules and costs, and another selector. */
  @API(status = API.Status.INTERNAL)
  public Planner withSelector(Selector other) {
    return new Planner(rules, costs, other, families);
  }

  /** Returns a planner that also considers a family that is not listed on the class path. */
  public Planner withFamily(SketchFamily family) {
    return new Planner(
        rules, costs, selector, Stream.concat(families.stream(), Stream.of(family)).toList());
  }

  /** Lays out every way to compute a workload, ready for one to be selected. */
  public Planning explore(Workload given) {
    Workload workload = Rewrites.lowered(given);
    for (SketchFamily family : families) {
      workload = workload.withDeployment(workload.deployment().plus(family));
    }
    CostModel.Prices prices = costs.prices(workload);
    VolcanoMemo volcano = new VolcanoMemo(workload, prices::computed, Contexts.of(prices));
    rules.fill(volcano);
    return new Planning(volcano.view(), volcano.normalizedQueries(), prices, selector);
  }

  /** Returns the plan in which every query works alone, exactly, from raw rows at query time. */
  @API(status = API.Status.INTERNAL)
  public Plan baseline(Workload given) {
    Workload workload = Rewrites.lowered(given);
    return Baseline.plan(
        workload, new VolcanoMemo(workload).normalizedQueries(), costs.prices(workload));
  }
}
