package io.asap.rules;

import static io.asap.accuracy.ErrorMetric.ABSOLUTE;
import static io.asap.accuracy.ErrorMetric.RELATIVE;
import static io.asap.accuracy.Evidence.Fact.MAX;
import static io.asap.accuracy.Evidence.Fact.MAX_DISTINCT;
import static io.asap.accuracy.Evidence.Fact.MAX_SERIES;
import static io.asap.accuracy.Evidence.Fact.MIN;
import static io.asap.accuracy.Evidence.Fact.MIN_DENSITY;
import static io.asap.rules.WorkloadFixture.has;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.memo.Edge;
import io.asap.memo.Memo;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryTumblingWindowChain;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Contracts and conversions, with their evidence known, missing, partial and invalid. */
class EvidenceTest {
  private static WorkloadFixture query(String text) {
    return text.startsWith("SELECT")
        ? WorkloadFixture.sql(text + " FROM trips WHERE $hour")
        : WorkloadFixture.promql(text.replace("Q", "quantile_over_time(0.9, x[1m])"));
  }

  private static WorkloadFixture declared(String text) {
    return query(text)
        .declaring("x", MIN, 0)
        .declaring("x", MAX, 10)
        .declaring("x", MAX_SERIES, 7)
        .declaring("trips.driver", MAX_DISTINCT, 100)
        .declaring("trips.city", MAX_DISTINCT, 100);
  }

  /** Writes the terms of the root's last column as "β×n". */
  private static String terms(WorkloadFixture fixture) {
    Memo memo = fixture.memo();
    return memo.roots().get(0).logical().stream()
        .flatMap(
            root -> memo.errors().contract(root, EvidenceMode.PROVEN).terms().values().stream())
        .flatMap(List::stream)
        .map(term -> Guarantee.brief(term.factor()) + "×" + Guarantee.brief(term.values()))
        .collect(joining(" "));
  }

  private static List<String> rejections(WorkloadFixture fixture) {
    return fixture
        .memo()
        .edges()
        .logical()
        .flatMap(edge -> edge.logicalRejection().stream())
        .toList();
  }

  /** Returns the bounds of the readouts that have an admissible edge. */
  private static List<Guarantee> bounds(WorkloadFixture fixture) {
    Memo memo = fixture.memo();
    return memo.edges()
        .logical()
        .filter(Edge::isAdmissible)
        .flatMap(
            edge ->
                memo
                    .errors()
                    .bounds(edge.consumer(), edge.producer().traits().parameters())
                    .values()
                    .stream())
        .map(Claim::value)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ABSOLUTE | Q * 1000                        | 1000×1
          ABSOLUTE | -4 * Q                          | 4×1
          ABSOLUTE | Q / -4                          | 0.25×1
          ABSOLUTE | Q / 0                           | ''
          ABSOLUTE | Q * Inf                         | ''
          ABSOLUTE | 4 / Q                           | ''
          ABSOLUTE | Q * Q                           | 10×1
          ABSOLUTE | Q * x                           | 10×1
          ABSOLUTE | Q / x                           | ''
          ABSOLUTE | Q - Q                           | 1×1 1×1
          ABSOLUTE | abs(-Q + 3)                     | 1×1
          ABSOLUTE | clamp(Q, 1, 2)                  | 1×1
          ABSOLUTE | max(Q)                          | 1×7
          ABSOLUTE | sum(Q)                          | 7×7
          ABSOLUTE | avg(Q)                          | 1×7
          RELATIVE | sum(Q)                          | 1×7
          RELATIVE | sum(-Q)                         | 1×7
          RELATIVE | avg(Q * 2)                      | 1×7
          RELATIVE | Q + Q                           | 1×1 1×1
          RELATIVE | Q + 1                           | 1×1
          RELATIVE | -Q - 1                          | 1×1
          RELATIVE | Q - 1                           | ''
          RELATIVE | Q + delta(x[1m])                | ''
          RELATIVE | Q + rate(y[1m])                 | 1×1
          RELATIVE | Q + abs(y)                      | 1×1
          RELATIVE | Q + (y > 0)                     | 1×1
          RELATIVE | Q + y                           | ''
          RELATIVE | Q * Q                           | 1.1×1 1×1
          RELATIVE | Q / Q                           | 1.11×1 1.11×1
          RELATIVE | round(Q)                        | ''
          RANK     | clamp_min(Q, 1)                 | ''
          RANK     | max(Q)                          | ''
          RELATIVE | SELECT 2 * COUNT(DISTINCT city) | 1×1
          ABSOLUTE | SELECT 2.5 * COUNT(DISTINCT city) | 2.5×1
          RELATIVE | SELECT COUNT(DISTINCT city) + COUNT(DISTINCT driver) | 1×1 1×1
          RELATIVE | SELECT COUNT(DISTINCT city) - COUNT(DISTINCT driver) | ''
          RELATIVE | SELECT CAST(COUNT(DISTINCT city) * 0.25 AS INTEGER) | ''
          """)
  void contract(ErrorMetric metric, String text, String expected) {
    assertThat(terms(declared(text).within(metric, 0.5))).isEqualTo(expected);
  }

  @Test
  void aSubqueryReadsOneValueOfASeriesAtEachStep() {
    WorkloadFixture fixture = query("max_over_time(Q[10m:1m])").within(RELATIVE, 0.01);
    assertThat(
            fixture.candidates(Aggregate.class).stream()
                .flatMap(
                    max ->
                        fixture
                            .memo()
                            .errors()
                            .contract(max, EvidenceMode.PROVEN)
                            .terms()
                            .values()
                            .stream()))
        .containsExactly(List.of(new Term(0, 1, 1, Double.POSITIVE_INFINITY, 10)));
  }

  @Test
  void aMissingFactLeavesTheCandidateOpen() {
    WorkloadFixture fixture = query("sum(Q)").within(RELATIVE, 0.01);
    fixture.addedBy(AsapRules.ERROR_METRIC).anyMatch(has("SUM", "relative"));
    assertThat(rejections(fixture))
        .contains("open, missing evidence: needs evidence: {x: {min: ...}}");
    assertThat(terms(fixture)).isEmpty();
  }

  @Test
  void partialEvidenceResolvesJustItsTerms() {
    WorkloadFixture fixture = query("Q").within(ABSOLUTE, 0.1).declaring("x", MIN, 0);
    assertThat(rejections(fixture))
        .contains("open, partial evidence: needs evidence: {x: {max: ...}}");
    assertThat(bounds(fixture)).isEmpty();
  }

  @Test
  void invalidAndUnfitEvidenceRejectWithReasonsOfTheirOwn() {
    query("sum(Q)")
        .within(RELATIVE, 0.01)
        .declaring("x", MIN, -1)
        .pruned()
        .contains(
            "relative error: unfit evidence: min of x is -1, which does not show that no value is negative");
    declared("sum(Q)")
        .within(ABSOLUTE, 1)
        .declaring("x", MAX_SERIES, 0.5)
        .pruned()
        .anyMatch(has("invalid evidence: max_series of x is 0.5"));
  }

  @Test
  void aLargestMagnitudeConvertsRelativeError() {
    WorkloadFixture fixture =
        query("Q").within(ABSOLUTE, 0.07).declaring("x", MIN, -60).declaring("x", MAX, 5);
    assertThat(bounds(fixture).stream().map(Guarantee::toString).distinct())
        .containsExactlyInAnyOrder("absolute ε=0.06 δ=0", "absolute ε=0.03 δ=0");
  }

  @Test
  void aLeastDensityConvertsRankErrorOfTheSubjectsOwnValues() {
    assertThat(bounds(query("Q").within(ABSOLUTE, 0.011).declaring("x", MIN_DENSITY, 0.1)))
        .isNotEmpty()
        .allSatisfy(bound -> assertThat(bound.error()).isCloseTo(0.01, within(1e-4)));
    assertThat(
            bounds(
                query("quantile(0.9, x * 1000)")
                    .within(ABSOLUTE, 1)
                    .declaring("x", MIN_DENSITY, 1)))
        .isEmpty();
  }

  @Test
  void failureProbabilitiesAddOverTheValuesRead() {
    WorkloadFixture fixture =
        WorkloadFixture.sql(
                "SELECT MAX(n) FROM (SELECT COUNT(DISTINCT driver) AS n FROM trips WHERE $hour GROUP BY city)")
            .within(RELATIVE, 0.1)
            .declaring("trips.city", MAX_DISTINCT, 50);
    assertThat(bounds(fixture).stream().map(Guarantee::failureProbability).distinct())
        .containsExactlyInAnyOrder(1e-4, 1e-5, 1e-6);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          count(count by (user) (x))                           | true  | false
          count by (job) (group by (job, user) (x))            | true  | false
          count(count by (user) (last_over_time(x[1h])))       | true  | true
          count(count by (user) (count_over_time(x[1h])))      | true  | true
          count(count by (user) (rate(x[1h])))                 | true  | false
          count(count by (user) (max_over_time(x[1h]) > 5))    | true  | false
          count(count by (user) (x) > 1)                       | false | false
          sum(count by (user) (x))                             | false | false
          """)
  void countsGroupsInWindowsOnlyWhereStalenessAllows(
      String text, boolean sketched, boolean windowed) {
    WorkloadFixture fixture = query(text).within(RELATIVE, 0.05);
    assertThat(!fixture.candidates(SummaryEstimate.class).isEmpty()).isEqualTo(sketched);
    assertThat(
            fixture.candidates(SummaryTumblingWindowChain.class).stream()
                .anyMatch(chain -> chain.toString().contains("hll")))
        .isEqualTo(windowed);
  }
}
