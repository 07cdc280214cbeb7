package io.asap.rules;

import static io.asap.accuracy.ErrorMetric.FREQUENCY;
import static io.asap.accuracy.ErrorMetric.RELATIVE;
import static io.asap.accuracy.Evidence.Fact.MAX_DISTINCT;
import static io.asap.accuracy.Evidence.Fact.MAX_SERIES;
import static io.asap.accuracy.Evidence.Fact.MIN;
import static io.asap.accuracy.Evidence.Fact.RANK_GAP;
import static io.asap.rules.WorkloadFixture.has;
import static io.asap.rules.WorkloadFixture.promql;
import static io.asap.rules.WorkloadFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.asap.accuracy.Target;
import io.asap.family.SketchFamily;
import io.asap.memo.Candidate;
import io.asap.memo.Edges;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopKRulesTest {
  private static final Target TARGET = Target.of(FREQUENCY, 0.01);
  private static final String COUNTS =
      "SELECT driver, COUNT(*) AS n FROM trips WHERE $hour GROUP BY driver";
  private static final String TOP_COUNTS = COUNTS + " ORDER BY n DESC LIMIT 3";
  private static final String FARES =
      "SELECT driver, SUM(fare) AS s FROM trips WHERE $hour GROUP BY driver";
  private static final String TOP_FARES = FARES + " ORDER BY s DESC NULLS LAST LIMIT 3";
  private static final String TOP_RATES = "topk by (job) (2, sum by (service, job) (rate(x[1m])))";

  @ParameterizedTest
  @ValueSource(
      strings = {
        TOP_COUNTS,
        "SELECT COUNT(fare), city, driver FROM trips WHERE $hour GROUP BY driver, city ORDER BY 1 DESC, 3 LIMIT 3",
        COUNTS + " HAVING driver <> 'x' ORDER BY n DESC LIMIT 3",
        COUNTS
            + " QUALIFY ROW_NUMBER() OVER (PARTITION BY CHAR_LENGTH(driver) ORDER BY n DESC) <= 3",
        "SELECT city, driver, n FROM (SELECT city, driver, COUNT(*) AS n, ROW_NUMBER() OVER"
            + " (PARTITION BY city ORDER BY COUNT(*) DESC) AS r FROM trips WHERE $hour"
            + " GROUP BY city, driver) WHERE r <= 3 ORDER BY city, n DESC"
      })
  void countsNeedNoEvidence(String sql) {
    assertThat(answering(sql(sql).within(TARGET))).containsExactly("frequent-items");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        COUNTS + " ORDER BY n LIMIT 3",
        COUNTS + " ORDER BY driver DESC, n DESC LIMIT 3",
        COUNTS + " ORDER BY MOD(n, 7) DESC LIMIT 3",
        COUNTS + " HAVING COUNT(*) < 100 ORDER BY n DESC LIMIT 3",
        COUNTS + " QUALIFY ROW_NUMBER() OVER (PARTITION BY n ORDER BY n DESC) <= 3",
        COUNTS + " QUALIFY ROW_NUMBER() OVER (PARTITION BY driver ORDER BY n DESC) <= 3",
        COUNTS + " QUALIFY ROW_NUMBER() OVER (PARTITION BY RAND() ORDER BY n DESC) <= 3",
        "SELECT driver, MAX(km) AS n FROM trips WHERE $hour GROUP BY driver ORDER BY n DESC LIMIT 3",
        "SELECT driver, COUNT(DISTINCT city) AS n FROM trips GROUP BY driver ORDER BY n DESC LIMIT 3",
        "SELECT driver, COUNT(*) AS n, SUM(km) FROM trips GROUP BY driver ORDER BY n DESC LIMIT 3"
      })
  void doesNotSketchWhatIsNoTopK(String sql) {
    sql(sql).within(TARGET).withRule(AsapRules.TOP_K_SKETCH).checkUnchanged();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bottomk(2, sum by (job) (rate(x[1m])))",
        "topk(2, avg by (job) (rate(x[1m])))",
        "topk(2, sum by (job) (rate(x[1m])) > 1)"
      })
  void doesNotSketchOtherRankings(String promql) {
    promql(promql).within(TARGET).withRule(AsapRules.TOP_K_SKETCH).checkUnchanged();
  }

  @Test
  void matchesOnlyAConstantLimitWithNoOffset() {
    Stream.of(
            sql(COUNTS + " ORDER BY n DESC"),
            sql(TOP_COUNTS + " OFFSET 1"),
            promql("topk(scalar(y), sum by (job) (rate(x[1m])))"),
            promql("topk(0, sum by (job) (rate(x[1m])))"))
        .forEach(fixture -> fixture.within(TARGET).withRule(AsapRules.TOP_K_SKETCH).checkNoMatch());
  }

  @Test
  void doesNotSketchForAnotherMetric() {
    sql(TOP_COUNTS)
        .andSql(TOP_FARES)
        .within(RELATIVE, 0.1)
        .withRule(AsapRules.TOP_K_SKETCH)
        .checkUnchanged();
  }

  @Test
  void doesNotSketchASumThatRanksNullFirst() {
    WorkloadFixture fixture = sql(FARES + " ORDER BY s DESC NULLS FIRST LIMIT 3").within(TARGET);
    fixture.withRule(AsapRules.TOP_K_SKETCH).checkUnchanged();
    fixture.pruned().anyMatch(has("NULLS LAST"));
    sql(FARES + " HAVING SUM(fare) IS NOT NULL ORDER BY s DESC NULLS FIRST LIMIT 3")
        .within(TARGET)
        .addedBy(AsapRules.TOP_K_SKETCH)
        .anyMatch(has("SummaryEstimate"));
  }

  @Test
  void readoutIsAGroupOfItsOwn() {
    WorkloadFixture fixture = promql(TOP_RATES).within(TARGET);
    assertThat(fixture.candidates(SummaryEstimate.class))
        .singleElement()
        .satisfies(readout -> assertThat(readout.group().logical()).containsExactly(readout));
  }

  @Test
  void weightsNeedASignAndItemsABound() {
    assertThat(answering(sql(TOP_FARES).within(TARGET))).isEmpty();
    assertThat(answering(sql(TOP_FARES).within(TARGET).declaring("trips.fare", MIN, 0))).isEmpty();
    Supplier<WorkloadFixture> bounded =
        () -> sql(TOP_FARES).within(TARGET).declaring("trips.driver", MAX_DISTINCT, 1e5);
    assertThat(answering(bounded.get())).isEmpty();
    assertThat(answering(bounded.get().declaring("trips.fare", MIN, -1))).isEmpty();
    assertThat(answering(bounded.get().declaring("trips.fare", MIN, 0)))
        .containsExactly("count-min");
  }

  @Test
  void moreItemsNeedADeeperTable() {
    promql(TOP_RATES)
        .within(TARGET)
        .declaring("x", MAX_SERIES, 100)
        .addedBy(AsapRules.SKETCH_SIZE)
        .anyMatch(has("depth=12"));
    promql(TOP_RATES)
        .within(TARGET)
        .declaring("x", MAX_SERIES, 1e6)
        .addedBy(AsapRules.SKETCH_SIZE)
        .noneMatch(has("depth=12"))
        .anyMatch(has("depth=20"));
  }

  @Test
  void sketchMustHoldKItems() {
    WorkloadFixture fixture = sql(COUNTS + " ORDER BY n DESC LIMIT 200").within(TARGET);
    fixture.pruned().anyMatch(has("size=512", "fewer than 200 items"));
    fixture.addedBy(AsapRules.SKETCH_SIZE).noneMatch(has("size=512")).anyMatch(has("size=1024"));
  }

  @Test
  void exactMembershipNeedsAGap() {
    Target target = TARGET.withExactMembership();
    assertThat(answering(sql(TOP_COUNTS).within(target))).isEmpty();
    assertThat(answering(sql(TOP_COUNTS).within(target).andSql(TOP_COUNTS).within(TARGET)))
        .isEmpty();
    WorkloadFixture declared =
        sql(TOP_COUNTS).within(target).declaring("trips.driver", RANK_GAP, 0.01);
    assertThat(answering(declared)).containsExactly("frequent-items");
    declared.pruned().anyMatch(has("size=512", "too narrow"));
  }

  @Test
  void sumOfSumsIsFusedButNeverWindowed() {
    WorkloadFixture fixture =
        promql("topk(10, sum by (job) (sum_over_time(x[1m])))")
            .within(TARGET)
            .and("topk(10, sum by (job) (sum_over_time(x[2m])))")
            .within(TARGET);
    assertThat(
            fixture.memo().groups().stream()
                .flatMap(group -> group.coverage().stream())
                .map(Object::toString))
        .anyMatch(has("count-min", "of x", "over"));
    assertThat(fixture.candidates(SummaryMerge.class))
        .isNotEmpty()
        .noneMatch(merge -> has("count-min").test(merge.rel().getRowType().toString()));
    RelNode states = fixture.candidates(SummaryEstimate.class).get(0).rel().getInput(0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SummaryMerge.ofStates(List.of(states, states)))
        .withMessage("count-min states do not merge");
  }

  @Test
  void countsMergeAcrossWindows() {
    sql(TOP_COUNTS)
        .within(TARGET)
        .addedBy(AsapRules.TUMBLING_WINDOW)
        .anyMatch(has("frequent-items"))
        .noneMatch(has("count-min"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$top > 5",
        "sum($top)",
        "topk(1, $top)",
        "$top * 2",
        "y and $top",
        "$top or y",
        "last_over_time($top[5m:1m])"
      })
  void scoresPassNoOperatorThatChoosesOrComputes(String promql) {
    assertThat(
            answering(
                promql(promql.replace("$top", TOP_RATES))
                    .within(TARGET)
                    .declaring("x", MAX_SERIES, 100)))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"$top", "sort_desc($top)", "label_replace($top, 'a', 'b', '', '')"})
  void scoresPassOperatorsThatKeepEveryRow(String promql) {
    assertThat(
            answering(
                promql(promql.replace("$top", TOP_RATES))
                    .within(TARGET)
                    .declaring("x", MAX_SERIES, 100)))
        .containsExactly("count-min");
  }

  @Test
  void candidatesServeExactScoresOnlyIfTheyCannotMiss() {
    String hidden =
        "SELECT driver FROM trips WHERE $hour GROUP BY driver ORDER BY COUNT(*) DESC LIMIT 3";
    Target target = TARGET.withExactMembership();
    WorkloadFixture declared =
        sql(hidden)
            .within(target)
            .declaring("trips.driver", RANK_GAP, 0.05)
            .declaring("trips.driver", MAX_DISTINCT, 100);
    declared
        .addedBy(AsapRules.TOP_K_CANDIDATES)
        .anyMatch(has("Join", "semi"))
        .noneMatch(has("count-min"));
    assertThat(answering(declared)).containsExactly("frequent-items");
    assertThat(answering(sql(hidden).within(target))).isEmpty();
    assertThat(answering(sql(hidden).within(TARGET).declaring("trips.driver", RANK_GAP, 0.05)))
        .isEmpty();
    sql(TOP_FARES).within(target).withRule(AsapRules.TOP_K_CANDIDATES).checkUnchanged();
  }

  @Test
  void smallerKReadsALargerOne() {
    promql("topk(3, x)")
        .and("topk(10, x)")
        .addedBy(AsapRules.TOP_K_REUSE)
        .singleElement()
        .matches(has("limit=3"));
    sql(TOP_COUNTS)
        .andSql(COUNTS + " ORDER BY n DESC LIMIT 9")
        .addedBy(AsapRules.TOP_K_REUSE)
        .singleElement()
        .matches(has("fetch=3"));
  }

  @Test
  void doesNotReadAnotherOrderOrPartition() {
    promql("topk(3, x)")
        .and("bottomk(10, x)")
        .and("topk by (job) (20, x)")
        .withRule(AsapRules.TOP_K_REUSE)
        .checkUnchanged();
    sql(TOP_COUNTS)
        .andSql(COUNTS + " ORDER BY n DESC LIMIT 9 OFFSET 1")
        .withRule(AsapRules.TOP_K_REUSE)
        .checkUnchanged();
  }

  @Test
  void smallerKDoesNotReadALargerSketch() {
    WorkloadFixture fixture =
        sql(TOP_COUNTS).within(TARGET).andSql(COUNTS + " ORDER BY n DESC LIMIT 9").within(TARGET);
    assertThat(fixture.memo().logical())
        .filteredOn(candidate -> candidate.rules().contains("TopKReuseRule"))
        .isNotEmpty()
        .allMatch(candidate -> candidate.traits().metrics().isExact());
  }

  /** Returns the sketch families that the first query can read along admissible edges. */
  private static Set<String> answering(WorkloadFixture fixture) {
    Edges edges = fixture.memo().edges();
    Set<String> families = new TreeSet<>();
    Set<Candidate> seen = new HashSet<>();
    Deque<Candidate> open = new ArrayDeque<>(edges.admissibleAnswers(0));
    while (!open.isEmpty()) {
      Candidate candidate = open.remove();
      if (seen.add(candidate)) {
        for (int input = 0; input < candidate.inputs().size(); input++) {
          open.addAll(edges.admissibleProducers(candidate, input));
        }
        if (candidate.rel() instanceof SummaryAgg build
            && build.summary().family() instanceof SketchFamily family) {
          families.add(family.name());
        }
      }
    }
    return families;
  }
}
