package io.asap.tests.optimizer;

import static io.asap.tests.optimizer.StockAlgebra.workload;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.format.PlanFormat;
import io.asap.memo.RuleConfig;
import io.asap.metadata.AsapMetadataQuery;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.MaterializedPlan;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.plan.Rules;
import io.asap.rel.Operators;
import io.asap.rel.TimeRange;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.sql.SqlFrontend;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.Metadata;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMdDistinctRowCount;
import org.apache.calcite.rel.metadata.RelMdSelectivity;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.metadata.RelMetadataQueryBase;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's algebra, rules and metadata in ASAP's planner. */
class StockAlgebraTest {
  private static final long NOW = 7_200_000;
  private static final CostModel COSTS = new StatisticsCostModel(Statistics.NONE);
  private static final String FARES = "SELECT city, SUM(fare) FROM trips WHERE $hour GROUP BY city";

  private final StockAlgebra calcite = new StockAlgebra();

  private static Planning explore(Rules rules, Target target, RelNode... queries) {
    return new Planner(rules, COSTS, new MilpSelector()).explore(workload(target, queries));
  }

  private static Plan plan(RelNode... queries) {
    return explore(AsapRules.ALL, Target.EXACT, queries).select();
  }

  private RelNode lowered(String sql) {
    return new SqlFrontend(calcite.schema).lower(sql.replace("$hour", StockAlgebra.HOUR)).rel();
  }

  private static String answer(Plan plan, String query) {
    PlanRuntime runtime = new PlanRuntime(plan);
    runtime.addRow("TRIPS", new Object[] {1_000L, "oslo", 9L, 900.0});
    runtime.addRow("TRIPS", new Object[] {NOW - 4_000, "oslo", 2L, 10.0});
    runtime.addRow("TRIPS", new Object[] {NOW - 3_000, "oslo", 3L, 20.0});
    runtime.addRow("TRIPS", new Object[] {NOW - 2_000, "bergen", 5L, 40.0});
    runtime.addRow("TRIPS", new Object[] {NOW - 1_000, "東京", 7L, 80.0});
    runtime.advanceTo(NOW);
    return runtime.evaluate(query, NOW).rows().stream()
        .map(Arrays::toString)
        .sorted()
        .collect(joining(" "));
  }

  private static List<String> kinds(Plan plan) {
    return plan.nodes().stream().map(node -> Operators.name(node.rel())).toList();
  }

  @Test
  void aFilterOnTimeGivesThePlanOfATimeRange() {
    RelBuilder b = calcite.builder().scan("TRIPS");
    RelNode range = TimeRange.create(b.peek(), 0, Span.of(3_600_000, 0));
    RexNode hour =
        b.getRexBuilder()
            .makeIntervalLiteral(
                BigDecimal.valueOf(3_600_000),
                new SqlIntervalQualifier(TimeUnit.HOUR, null, SqlParserPos.ZERO));
    b.filter(
        b.greaterThan(
            b.field("TS"),
            b.call(
                SqlStdOperatorTable.MINUS, b.call(SqlStdOperatorTable.CURRENT_TIMESTAMP), hour)));
    Plan stock = plan(b.aggregate(b.groupKey("CITY"), b.sum(b.field("FARE"))).build());
    Plan ranged = plan(b.push(range).aggregate(b.groupKey("CITY"), b.sum(b.field("FARE"))).build());

    assertThat(kinds(stock)).isEqualTo(kinds(ranged)).contains("SummaryTumblingWindowChain");
    assertThat(stock.bytes()).isEqualTo(ranged.bytes()).isLessThan(100_000);
    assertThat(answer(stock, "q0")).isEqualTo("[bergen, 40.0] [oslo, 30.0] [東京, 80.0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY fare) FROM trips WHERE $hour        | [30.0]
      SELECT PERCENTILE_DISC(0.25) WITHIN GROUP (ORDER BY fare DESC) FROM trips WHERE $hour  | [80.0]
      SELECT city, SUM(fare) FROM trips WHERE $hour AND km < 7 GROUP BY ROLLUP (city)        | [bergen, 40.0] [null, 70.0] [oslo, 30.0]
      SELECT country, COUNT(*) FROM trips JOIN cities ON city = name WHERE $hour GROUP BY country | [jp, 1] [no, 3]
      SELECT PRODUCT(km) FROM trips WHERE $hour                                              | [210]
      SELECT PRODUCT(km), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY fare) FROM trips WHERE $hour | [210, 30.0]
      SELECT PRODUCT(n) FROM (SELECT COUNT(*) AS n FROM trips WHERE $hour GROUP BY city)     | [2]
      SELECT SUM(TWICE(fare)) FROM trips WHERE $hour                                         | [300.0]
      SELECT name FROM cities WHERE name IN (SELECT city FROM trips WHERE $hour GROUP BY city HAVING COUNT(*) > 1) | [oslo]
      """)
  void stockAlgebraIsPlannedAsSqlIs(String sql, String rows) {
    Plan stock = plan(calcite.rel(sql));

    assertThat(answer(stock, "q0")).isEqualTo(rows);
    assertThat(stock.cost()).isCloseTo(plan(lowered(sql)).cost(), withinPercentage(1));
  }

  @Test
  void aStockPercentileIsSketchedAndItsErrorIsMetadata() {
    RelNode ratio =
        calcite.rel(
            "SELECT PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY fare) / PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY fare), 1 FROM trips WHERE $hour");
    Plan plan = explore(AsapRules.ALL, Target.of(ErrorMetric.RELATIVE, 0.02), ratio).select();
    RelNode root = plan.materialize(ratio.getCluster()).queries().get("q0");
    AsapMetadataQuery mq = new AsapMetadataQuery(DefaultRelMetadataProvider.INSTANCE);

    assertThat(mq.getError(root, 0).metric()).isEqualTo(ErrorMetric.RELATIVE);
    assertThat(mq.getError(root, 0).error())
        .isCloseTo(plan.queries().get(0).guarantee().error(), withinPercentage(1e-6));
    assertThat(mq.getError(root, 1).isExact()).isTrue();
  }

  @Test
  void aPlanIsMaterializationsAndQueriesOverThem() {
    RelNode hour = calcite.rel(FARES);
    MaterializedPlan plan =
        plan(hour, calcite.rel(FARES.replace("$hour", StockAlgebra.HOUR.replace('1', '2'))))
            .materialize(hour.getCluster());

    assertThat(plan.materializations()).hasSize(1);
    RelOptMaterialization kept = plan.materializations().get(0);
    assertThat(
            new AsapMetadataQuery(DefaultRelMetadataProvider.INSTANCE).getCoverage(kept.queryRel))
        .hasToString("sum(FARE) of TRIPS by CITY");
    assertThat(plan.queries().values())
        .hasSize(2)
        .allSatisfy(
            query -> {
              assertThat(RelOptUtil.toString(query))
                  .contains(kept.qualifiedTableName.toString())
                  .doesNotContain("TRIPS");
              assertThat(query.getCluster()).isSameAs(hour.getCluster());
              assertThat(query.getRowType()).isEqualTo(hour.getRowType());
            });
  }

  @Test
  void aCoreRuleOfTwoOperandsFiresAndItsResultIsOptimized() {
    RelNode query =
        calcite.rel(
            "SELECT city, MAX(fare) FROM (SELECT * FROM trips WHERE $hour UNION ALL SELECT * FROM trips WHERE $hour AND km > 2) GROUP BY city");
    Rules rules = AsapRules.ALL.with(CoreRules.AGGREGATE_UNION_TRANSPOSE);
    Plan plan = explore(rules, Target.EXACT, query).select();

    assertThat(kinds(plan(query))).doesNotContain("SummaryTumblingWindowChain");
    assertThat(kinds(plan)).contains("SummaryTumblingWindowChain").doesNotContain("TimeRange");
    assertThat(answer(plan, "q0")).isEqualTo("[bergen, 40.0] [oslo, 20.0] [東京, 80.0]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT country, COUNT(*), AVG(fare) FROM trips JOIN cities ON city = name WHERE $hour AND km > 2 GROUP BY country ORDER BY 2 DESC, 1 LIMIT 5",
        "SELECT s * 2 FROM (SELECT city, SUM(fare * km) AS s FROM trips WHERE $hour AND km + 0 < 7 AND 1 = 1 GROUP BY city) WHERE s > 0",
        "SELECT COUNT(DISTINCT city), SUM(km) FROM trips WHERE $hour AND RAND() < 2"
      })
  void rulesThatUndoEachOtherLeaveTheAnswerAlone(String sql) {
    Rules rules =
        AsapRules.ALL.with(
            CoreRules.FILTER_PROJECT_TRANSPOSE,
            CoreRules.PROJECT_FILTER_TRANSPOSE,
            CoreRules.PROJECT_MERGE,
            CoreRules.PROJECT_REMOVE,
            CoreRules.FILTER_MERGE,
            CoreRules.JOIN_COMMUTE,
            CoreRules.AGGREGATE_PROJECT_MERGE,
            CoreRules.AGGREGATE_REDUCE_FUNCTIONS,
            CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES,
            CoreRules.FILTER_REDUCE_EXPRESSIONS,
            CoreRules.FILTER_TO_CALC,
            CoreRules.SORT_PROJECT_TRANSPOSE,
            CoreRules.FILTER_AGGREGATE_TRANSPOSE);
    Plan with =
        new Planner(rules, COSTS, new MilpSelector(Duration.ofSeconds(1)))
            .explore(workload(Target.EXACT, calcite.rel(sql)))
            .select();
    Plan without = plan(calcite.rel(sql));

    assertThat(answer(with, "q0")).isEqualTo(answer(without, "q0"));
    assertThat(with.cost()).isLessThan(1.02 * without.cost());
  }

  @Test
  void joinsInEveryOrderArePlannedToTheOptimum() {
    String sql =
        "SELECT a.country, SUM(s) FROM (SELECT city, SUM(fare) AS s FROM trips WHERE $hour GROUP BY city) JOIN cities a ON city = a.name JOIN cities b ON a.country = b.country GROUP BY a.country";
    Rules rules =
        AsapRules.ALL.with(
            CoreRules.JOIN_COMMUTE,
            CoreRules.JOIN_ASSOCIATE,
            CoreRules.PROJECT_MERGE,
            CoreRules.FILTER_PROJECT_TRANSPOSE,
            CoreRules.PROJECT_FILTER_TRANSPOSE);
    Plan with = explore(rules, Target.EXACT, calcite.rel(sql)).select();

    assertThat(answer(with, "q0")).isEqualTo("[jp, 80.0] [no, 140.0]");
    assertThat(with.gap()).isZero();
  }

  /** A scan that an adapter has pushed a filter into. */
  private static final class Filtered extends TableScan {
    private final RexNode condition;

    Filtered(TableScan scan, RexNode condition) {
      super(scan.getCluster(), scan.getTraitSet(), List.of(), scan.getTable());
      this.condition = condition;
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
      return super.explainTerms(writer).item("condition", condition);
    }
  }

  private static final class PushFilter extends RelRule<RuleConfig> {
    PushFilter(RuleConfig config) {
      super(config);
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      call.transformTo(new Filtered(call.rel(1), call.<Filter>rel(0).getCondition()));
    }
  }

  @Test
  void aFilterThatIsPushedIntoAScanIsNeverLost() {
    Rules rules =
        AsapRules.ALL.with(
            RuleConfig.of(
                    PushFilter::new,
                    b ->
                        b.operand(Filter.class)
                            .oneInput(s -> s.operand(TableScan.class).noInputs()))
                .toRule());
    RelNode far = calcite.rel("SELECT SUM(fare) FROM trips WHERE $hour AND km > 3");
    RelNode north = calcite.rel("SELECT name FROM cities WHERE country = 'no'");
    RelBuilder b = calcite.builder().scan("TRIPS");
    RelNode pushed = new Filtered((TableScan) b.peek(), b.greaterThan(b.field("KM"), b.literal(3)));

    assertThat(answer(explore(rules, Target.EXACT, far).select(), "q0")).isEqualTo("[120.0]");
    assertThat(explore(rules, Target.EXACT, north).memo().logical())
        .extracting(candidate -> Operators.name(candidate.rel()))
        .containsExactly("TableScan", "Filter", "Filtered", "Project");
    assertThatThrownBy(() -> plan(pushed))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("has work pushed into it");
  }

  @Test
  void anAsofJoinIsNotTakenForAPlainOne() {
    RelNode asof =
        calcite.rel(
            "SELECT a.km, b.km FROM trips a ASOF JOIN trips b MATCH_CONDITION a.ts > b.ts ON a.city = b.city");

    assertThatThrownBy(() -> plan(asof))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("AsofJoin");
  }

  @Test
  void statesOfDisjointConditionsAreMerged() {
    String part = FARES.replace("GROUP", "AND %s GROUP");
    Plan plan =
        plan(
            calcite.rel(FARES),
            calcite.rel(part.formatted("km < 3")),
            calcite.rel(part.formatted("km >= 3")));

    assertThat(plan.chains()).hasSize(2);
    assertThat(answer(plan, "q0")).isEqualTo("[bergen, 40.0] [oslo, 30.0] [東京, 80.0]");
    assertThat(answer(plan, "q1")).isEqualTo("[oslo, 10.0]");
  }

  @Test
  void theOrderOfTheQueriesDoesNotChangeTheCost() {
    RelNode[] queries = {
      calcite.rel("SELECT SUM(fare * 2) FROM trips WHERE $hour"),
      calcite.rel("SELECT ts, fare * 2 FROM trips WHERE $hour")
    };

    assertThat(plan(queries[0], queries[1]).cost())
        .isCloseTo(plan(queries[1], queries[0]).cost(), withinPercentage(1e-9));
  }

  /** Says that every column has 5,000 values. */
  public static final class ManyValues extends RelMdDistinctRowCount {
    @Override
    public Double getDistinctRowCount(
        TableScan scan, RelMetadataQuery mq, ImmutableBitSet key, RexNode predicate) {
      return 5_000.0;
    }
  }

  /** Says that one row in a million passes any filter. */
  public static final class FewPass extends RelMdSelectivity {
    @Override
    public Double getSelectivity(TableScan scan, RelMetadataQuery mq, RexNode predicate) {
      return predicate == null ? 1 : 1e-6;
    }
  }

  /** Says that every aggregate has a million rows. */
  public static final class ManyGroups implements MetadataHandler<BuiltInMetadata.RowCount> {
    @Override
    public MetadataDef<BuiltInMetadata.RowCount> getDef() {
      return BuiltInMetadata.RowCount.DEF;
    }

    public Double getRowCount(Aggregate aggregate, RelMetadataQuery mq) {
      return 1e6;
    }
  }

  private <M extends Metadata> Plan planWith(
      String sql, MetadataHandler<M> handler, Class<? extends MetadataHandler<M>> kind) {
    RelNode query = calcite.rel(sql);
    query
        .getCluster()
        .setMetadataProvider(
            ChainedRelMetadataProvider.of(
                List.of(
                    ReflectiveRelMetadataProvider.reflectiveSource(handler, kind),
                    DefaultRelMetadataProvider.INSTANCE)));
    Object own = RelMetadataQueryBase.THREAD_PROVIDERS.get();
    Plan plan = plan(query);
    assertThat(RelMetadataQueryBase.THREAD_PROVIDERS.get()).isSameAs(own);
    return plan;
  }

  @Test
  void theCostModelAsksTheUsersMetadata() {
    String filtered = FARES.replace("GROUP", "AND km > 1 GROUP");
    String sorted = FARES + " ORDER BY 2";

    assertThat(
            planWith(FARES, new ManyValues(), BuiltInMetadata.DistinctRowCount.Handler.class)
                .bytes())
        .isGreaterThan(50 * plan(calcite.rel(FARES)).bytes());
    assertThat(planWith(filtered, new FewPass(), BuiltInMetadata.Selectivity.Handler.class).bytes())
        .isLessThan(plan(calcite.rel(filtered)).bytes() / 2);
    assertThat(planWith(sorted, new ManyGroups(), BuiltInMetadata.RowCount.Handler.class).cost())
        .isGreaterThan(10 * plan(calcite.rel(sorted)).cost());
  }

  @Test
  void anyTextWorksWhileCalcitesDefaultCharsetStays() {
    Plan plan =
        plan(
            lowered(
                "SELECT city || '!', CASE WHEN km > 1 THEN 'да' ELSE 'no' END, UPPER('é中') FROM trips WHERE $hour AND city IN ('東京', 'ō')"));

    assertThat(Util.getDefaultCharset()).isEqualTo(StandardCharsets.ISO_8859_1);
    assertThat(answer(plan, "q0")).isEqualTo("[東京!, да, É中]");
    assertThat(answer(PlanFormat.read(PlanFormat.write(plan, List.of()).toString()), "q0"))
        .isEqualTo("[東京!, да, É中]");
  }

  @Test
  void anExpressionPastALimitIsRefusedBriefly() {
    assertThatThrownBy(
            () -> lowered("SELECT 1 FROM trips WHERE km = 0" + " OR km = 1".repeat(2_000)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("more than 2000 terms")
        .message()
        .hasSizeLessThan(200);
    for (String deep :
        List.of(
            "km" + " + km".repeat(300),
            "km" + " + km".repeat(5_000),
            "(".repeat(5_000) + "km" + ")".repeat(5_000))) {
      assertThatThrownBy(() -> lowered("SELECT " + deep + " FROM trips"))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("more than 250 levels")
          .message()
          .hasSizeLessThan(200);
    }
  }

  @Test
  void aLongDisjunctionIsPlanned() {
    String terms =
        IntStream.range(0, 600)
            .mapToObj(i -> "(city = 'a" + i + "' AND km = " + i + ")")
            .collect(joining(" OR "));

    assertThat(
            answer(
                plan(
                    lowered(
                        "SELECT COUNT(*) FROM trips WHERE $hour AND ("
                            + terms
                            + " OR (city = 'oslo' AND km = 3))")),
                "q0"))
        .isEqualTo("[1]");
  }
}
