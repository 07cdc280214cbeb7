package io.asap.tests.optimizer;

import static io.asap.tests.optimizer.StockAlgebra.workload;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.StatisticsCostModel;
import io.asap.metadata.AsapMetadataQuery;
import io.asap.normalize.RelCopier;
import io.asap.plan.Rules;
import io.asap.rel.Operators;
import io.asap.rules.AsapRules;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.Context;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.hep.HepProgramBuilder;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ASAP's rules and metadata in a user's planner. */
class ForeignPlannerTest {
  private static final String FARES = "SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city";

  private final StockAlgebra calcite = new StockAlgebra();

  private static RelNode hep(RelNode query, Context context, RelOptRule... rules) {
    HepProgramBuilder program = HepProgram.builder();
    Stream.of(rules).forEach(program::addRuleInstance);
    HepPlanner planner = new HepPlanner(program.build(), context);
    planner.setRoot(query);
    return planner.findBestExp();
  }

  private static List<String> kinds(RelNode rel) {
    return Streams.stream(Traverser.<RelNode>forTree(RelNode::getInputs).depthFirstPreOrder(rel))
        .map(Operators::name)
        .toList();
  }

  @Test
  void rulesThatNeedNoWorkloadFireOnStockAlgebra() {
    RelNode result =
        hep(
            calcite.rel(FARES),
            Contexts.empty(),
            AsapRules.TIME_RANGE,
            AsapRules.EXACT_ACCUMULATOR,
            AsapRules.TUMBLING_WINDOW);

    assertThat(kinds(result))
        .containsExactly(
            "FinalizeExactAccumulator", "SummaryAgg", "Project", "TimeRange", "TableScan");
  }

  @Test
  void theOthersReadTheWorkloadFromTheContext() {
    RelNode query = calcite.rel(FARES);
    Context context =
        AsapRules.context(
            workload(Target.EXACT, query, calcite.rel(FARES.replace("city", "city, km"))));

    RelNode result =
        hep(
            AsapRules.normalize(query),
            context,
            AsapRules.EXACT_ACCUMULATOR,
            AsapRules.KEY_ROLL_UP,
            AsapRules.TUMBLING_WINDOW);

    assertThat(kinds(result))
        .containsExactly(
            "FinalizeExactAccumulator",
            "SummaryMerge",
            "SummaryMerge",
            "SummaryTumblingWindowChain",
            "TableScan");
    assertThat(RelOptUtil.toString(result)).contains("drop=[{1}]", "width=[1m]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        FARES,
        "SELECT city, COUNT(DISTINCT km), MAX(fare * 2) FROM trips WHERE $hour GROUP BY city",
        "SELECT city, COUNT(*) FROM trips WHERE $hour GROUP BY city ORDER BY 2 DESC LIMIT 3"
      })
  void everyRuleRunsInAHepPlanner(String sql) {
    RelNode query = calcite.rel(sql);
    Context context =
        AsapRules.context(
            workload(
                Target.of(ErrorMetric.FREQUENCY, 0.05),
                query,
                calcite.rel(sql.replace("LIMIT 3", "LIMIT 9"))));
    Rules all = AsapRules.ALL;
    RelOptRule[] rules =
        Stream.concat(all.logical().stream(), Stream.of(all.properties(), all.physical()))
            .flatMap(List::stream)
            .toArray(RelOptRule[]::new);

    RelNode result = hep(AsapRules.normalize(query), context, rules);

    assertThat(kinds(result)).anyMatch(kind -> kind.endsWith("WindowChain"));
    assertThat(RelOptUtil.areRowTypesEqual(result.getRowType(), query.getRowType(), false))
        .isTrue();
  }

  @Test
  void aVolcanoPlannerMatchesThemItself() {
    RelNode query = calcite.rel(FARES);
    VolcanoPlanner planner = new VolcanoPlanner(AsapRules.context(workload(Target.EXACT, query)));
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    AsapRules.addTraitDefs(planner);
    planner.setNoneConventionHasInfiniteCost(false);
    List.of(AsapRules.EXACT_ACCUMULATOR, AsapRules.TUMBLING_WINDOW, AsapRules.SLIDING_LAYOUT)
        .forEach(planner::addRule);
    RelOptCluster cluster = RelOptCluster.create(planner, query.getCluster().getRexBuilder());
    planner.setRoot(AsapRules.normalize(RelCopier.copyTree(query, cluster)));

    planner.findBestExp();

    StringWriter sets = new StringWriter();
    planner.dump(new PrintWriter(sets));
    assertThat(sets.toString()).contains("SummaryTumblingWindowChain", "sliding");
  }

  @Test
  void rowCountsAreMetadata() {
    RelNode readout =
        hep(AsapRules.normalize(calcite.rel(FARES)), Contexts.empty(), AsapRules.EXACT_ACCUMULATOR);
    RelMetadataQuery mq =
        new AsapMetadataQuery(
            ChainedRelMetadataProvider.of(
                List.of(StatisticsCostModel.ROW_COUNTS, DefaultRelMetadataProvider.INSTANCE)));

    assertThat(mq.getRowCount(readout)).isEqualTo(10);
    assertThat(mq.getRowCount(readout.getInput(0).getInput(0))).isEqualTo(3_600_000);
  }

  @Test
  void aConfigMakesAVariantOfARule() {
    RelOptRule byOneKey =
        AsapRules.EXACT_ACCUMULATOR
            .config
            .withOperandSupplier(
                b ->
                    b.operand(Aggregate.class)
                        .predicate(aggregate -> aggregate.getGroupCount() == 1)
                        .anyInputs())
            .toRule();

    assertThat(kinds(hep(calcite.rel(FARES), Contexts.empty(), byOneKey))).contains("SummaryAgg");
    assertThat(
            kinds(hep(calcite.rel(FARES.replace("city", "city, km")), Contexts.empty(), byOneKey)))
        .doesNotContain("SummaryAgg");
  }
}
