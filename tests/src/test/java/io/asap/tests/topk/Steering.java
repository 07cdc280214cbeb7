package io.asap.tests.topk;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.engine.Engine;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rel.Ranking;
import io.asap.rel.SummaryEstimate;
import io.asap.rules.AsapRules;
import io.asap.tests.Surcharge;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.calcite.rel.RelNode;

/** Plans with a cost model that shuns some operators, to reach plans that it would pass over. */
final class Steering {
  private static final double PENALTY_CORES = 1;

  private Steering() {}

  /** Returns a plan in which sketches of one family make every top-k. */
  static Plan sketched(Engine engine, String family, Predicate<RelNode> shunned) {
    Predicate<RelNode> exactTopK =
        rel -> Ranking.of(rel).isPresent() && Traits.of(rel).metrics().isExact();
    Predicate<RelNode> otherFamily =
        rel -> rel instanceof SummaryEstimate readout && !readout.family().name().equals(family);
    Plan plan = without(engine, exactTopK.or(otherFamily).or(shunned));
    assertThat(plan.queries())
        .allMatch(
            query ->
                !query.guarantee().isExact() && query.query().target().isMetBy(query.guarantee()));
    return plan;
  }

  static Plan sketched(Engine engine, String family) {
    return sketched(engine, family, rel -> false);
  }

  /** Returns such a plan of the least accurate size that meets the targets. */
  static Plan smallest(Engine engine, String family) {
    List<Parameters> sizes = ((SketchFamily) Families.named(family).orElseThrow()).sizes();
    ToIntFunction<RelNode> size =
        rel ->
            StateType.familyOf(rel).filter(own -> own.name().equals(family)).isPresent()
                ? sizes.indexOf(Traits.of(rel).parameters())
                : -1;
    int least =
        engine.planner().explore(engine.workload()).memo().physical().stream()
            .mapToInt(candidate -> size.applyAsInt(candidate.rel()))
            .filter(index -> index >= 0)
            .min()
            .orElseThrow();
    return sketched(engine, family, rel -> size.applyAsInt(rel) > least);
  }

  static Plan without(Engine engine, Predicate<RelNode> shunned) {
    CostModel costs =
        new Surcharge(engine.statistics(), rel -> shunned.test(rel) ? PENALTY_CORES : 0);
    Plan plan =
        new Planner(AsapRules.ALL, costs, new MilpSelector()).explore(engine.workload()).select();
    assertThat(plan.cost())
        .as("the cost, which shows a shunned operator")
        .isLessThan(PENALTY_CORES);
    return plan;
  }
}
