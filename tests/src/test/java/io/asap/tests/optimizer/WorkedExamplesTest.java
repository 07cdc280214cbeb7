package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Maps;
import com.google.common.collect.MoreCollectors;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.memo.Candidate;
import io.asap.memo.Edge;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.Operators;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.trait.StateType;
import io.asap.trait.Timing;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

/** The examples that show how the memo is laid out. */
class WorkedExamplesTest {
  private static Engine load(String example) {
    return Engine.load(
        List.of(Path.of(System.getProperty("asap.root"), "examples", example)), Defaults.NONE);
  }

  private static Planning explore(String example) {
    Engine engine = load(example);
    return Plans.explore(engine.workload(), engine.statistics());
  }

  private static Group stateGroup(Memo memo, String family) {
    return memo.groups().stream()
        .filter(
            group ->
                group.kind() == ResultKind.STATE
                    && group.coverage().orElseThrow().family().name().equals(family))
        .collect(MoreCollectors.onlyElement());
  }

  private static Stream<Candidate> logical(Memo memo, Class<? extends RelNode> operator) {
    return memo.logical().stream().filter(candidate -> operator.isInstance(candidate.rel()));
  }

  private static List<String> sizes(Group group) {
    return group.logical().stream()
        .map(candidate -> candidate.traits().parameters().toString())
        .toList();
  }

  @Test
  void metricRuleDropsTheKllThatIsTooSmallAndAdmitsTheRest() {
    Engine engine = load("metric-rule.yaml");
    Memo memo = Plans.explore(engine.workload(), engine.statistics()).memo();
    Group kll = stateGroup(memo, "kll");
    assertThat(sizes(kll)).contains("k=269", "k=345").doesNotContain("k=200");
    assertThat(kll.pruned())
        .anyMatch(
            pruned ->
                pruned.variant().equals("k=200")
                    && pruned.reason().contains("within 1.33% in rank"));
    Candidate readout =
        logical(memo, SummaryEstimate.class)
            .filter(
                candidate ->
                    candidate.inputs().contains(kll) && candidate.toString().contains("0.95"))
            .collect(MoreCollectors.onlyElement());
    assertThat(memo.edges().admissibleProducers(readout, 0)).isEqualTo(kll.logical());

    Query p95 = engine.workload().queries().get(0);
    Query looser =
        new Query(
            p95.name(), p95.text(), p95.rel(), p95.schedule(), Target.of(ErrorMetric.RANK, 0.02));
    assertThat(
            sizes(
                stateGroup(Plans.explore(Workload.of(looser), engine.statistics()).memo(), "kll")))
        .contains("k=200");
  }

  @Test
  void metricRuleRejectsRankErrorUnderTheRatio() {
    Memo memo = explore("metric-rule.yaml").memo();
    List<Edge> edges =
        logical(memo, SummaryEstimate.class)
            .filter(
                candidate ->
                    candidate.toString().contains("rank") && !candidate.toString().contains("0.95"))
            .flatMap(
                candidate ->
                    memo.edges().logical().filter(edge -> edge.producer().equals(candidate)))
            .toList();
    assertThat(edges)
        .isNotEmpty()
        .allMatch(edge -> edge.logicalRejection().orElse("").startsWith("metric rule"));
  }

  @Test
  void metricRuleSelectsAKllAndOneDdSketch() {
    Plan plan = explore("metric-rule.yaml").select();
    assertThat(Plans.nodes(plan, SummaryTumblingWindowChain.class))
        .extracting(
            chain -> StateType.familyOf(chain.rel()).orElseThrow().name() + " " + chain.queries())
        .containsExactly("kll [p95]", "ddsketch [tail]");
    assertThat(Plans.nodes(plan, SummaryEstimate.class))
        .filteredOn(node -> node.queries().contains("tail"))
        .extracting(PlanNode::inputs)
        .hasSize(2)
        .satisfies(inputs -> assertThat(inputs.get(0)).isEqualTo(inputs.get(1)));
    assertThat(plan.queries()).allMatch(query -> query.query().target().isMetBy(query.guarantee()));
  }

  @Test
  void oneStateGroupHasTheDirectBuildAndEveryWidth() {
    Memo memo = explore("one-state-group.yaml").memo();
    Group rate = stateGroup(memo, "rate");
    assertThat(rate.logical())
        .hasSize(26)
        .filteredOn(candidate -> candidate.rel() instanceof SummaryAgg)
        .hasSize(1);
    assertThat(memo.logical())
        .filteredOn(reader -> reader.inputs().contains(rate))
        .singleElement()
        .matches(reader -> reader.rel() instanceof FinalizeExactAccumulator);

    Group range = logical(memo, TimeRange.class).collect(MoreCollectors.onlyElement()).group();
    assertThat(range.logical())
        .anyMatch(
            merge ->
                merge.toString().matches("RawDataMerge.*skip=0, count=6\\).*")
                    && merge
                        .inputs()
                        .get(0)
                        .logical()
                        .get(0)
                        .toString()
                        .matches("RawDataTumblingWindowChain.*width=10s.*"));
  }

  @Test
  void oneStateGroupPricesFourMillionRawRows() {
    Engine engine = load("one-state-group.yaml");
    Workload workload =
        engine.workload().withDeployment(engine.workload().deployment().withLatenessMillis(0));
    CostConstants bytePerSample =
        CostConstants.DEFAULT
            .with(Maps.toMap(CostConstants.keys(), key -> 0.0))
            .with(Constant.SAMPLE_BYTES, 1);
    Plan baseline =
        new Planner(
                AsapRules.ALL,
                new StatisticsCostModel(engine.statistics(), bytePerSample),
                new MilpSelector())
            .baseline(workload);
    assertThat(baseline.bytes()).isCloseTo(4e6, withinPercentage(1));
  }

  @Test
  void oneRawChainServesThreeRanges() {
    Planning planning = explore("one-raw-chain.yaml");
    Predicate<Candidate> raw =
        candidate ->
            candidate.rel() instanceof RawDataMerge
                || (candidate.rel() instanceof RawDataTumblingWindowChain
                    && candidate.traits().timing() == Timing.INGESTION_TIME);
    Plan plan = planning.plan(Plans.preferring(planning, raw, new Random(1)));
    assertThat(Plans.nodes(plan, RawDataTumblingWindowChain.class))
        .singleElement()
        .extracting(PlanNode::retainedMillis)
        .isEqualTo(36 * 10_000L);
    assertThat(Plans.nodes(plan, RawDataMerge.class))
        .extracting(
            node -> Operators.describe(node.rel()).replaceAll(".*(skip=\\d+, count=\\d+).*", "$1"))
        .containsExactly("skip=0, count=6", "skip=0, count=30", "skip=30, count=6");

    // A counter that is t squared tells every window from every other.
    PlanRuntime runtime = new PlanRuntime(plan);
    for (long second = 1; second <= 900; second++) {
      runtime.addSample(Labels.of(Labels.NAME, "x"), second * 1000, (double) (second * second));
      if (second % 10 == 0) {
        runtime.advanceTo(second * 1000);
      }
    }
    Map.of("short", 841 + 900, "long", 601 + 900, "earlier", 541 + 600)
        .forEach(
            (query, slope) ->
                assertThat((Double) runtime.evaluate(query, 900_000).rows().get(0)[1])
                    .isCloseTo(slope, withinPercentage(1e-9)));
  }
}
