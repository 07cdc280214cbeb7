package io.asap.sql;

import static io.asap.sql.SqlFixture.lower;
import static io.asap.sql.SqlFixture.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.workload.InputException;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFrontendTest {
  @Test
  void namesMatchInAnyCaseAndKeepTheirSpelling() {
    RelNode rel = lower("select K, \"VALUE\", x as \"My x\", x AS Y from E order by ts;").rel();
    assertThat(rel.getRowType().getFieldNames()).containsExactly("K", "VALUE", "My x", "Y");
  }

  @Test
  void typesLoseNothing() {
    String sql =
        "SELECT AVG(x), STDDEV(x), SUM(x), MEDIAN(x), PERCENTILE_DISC(0.5) WITHIN GROUP"
            + " (ORDER BY x DESC), CURRENT_TIMESTAMP FROM e";
    assertThat(RelOptUtil.getFieldTypeList(lower(sql).rel().getRowType()))
        .hasToString("[DOUBLE, DOUBLE, BIGINT, DOUBLE, INTEGER, TIMESTAMP(3)]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MEDIAN(x) | QUANTILE_CONT[0.5]($0)
          PERCENTILE_CONT(0.99) WITHIN GROUP (ORDER BY x) | QUANTILE_CONT[0.99]($0)
          PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY x DESC NULLS LAST) | QUANTILE_CONT[0.1]($0)
          PERCENTILE_DISC(1) WITHIN GROUP (ORDER BY x) FILTER (WHERE x > 0) | QUANTILE_DISC[1.0]($0) FILTER $1
          APPROX_COUNT_DISTINCT(x) | COUNT(DISTINCT $0)
          AVG("value") | AVG($1)
          VAR_POP(x) | VAR_POP($1)
          """)
  void aMeasureIsOneCall(String measure, String call) {
    assertThat(plan("SELECT " + measure + " AS m FROM e"))
        .contains("Aggregate(group=[{}], m=[" + call + "])");
  }

  @Test
  void percentilesStandWhereverAnAggregateMay() {
    assertThat(
            plan(
                """
                SELECT k, MEDIAN(x) + 1 FROM e GROUP BY k HAVING median(x) > 3
                ORDER BY PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY x)"""))
        .containsOnlyOnce("QUANTILE_CONT[0.5]")
        .containsOnlyOnce("QUANTILE_CONT[0.9]");
  }

  @Test
  void aMetricIsScannedAsInPromql() {
    RelNode scan = lower("SELECT labels['job'] FROM LATENCY").rel().getInput(0);
    assertThat(scan.deepEquals(SqlFixture.LATENCY.scan(scan.getCluster()))).isTrue();
  }

  @Test
  void readsTheTarget() {
    assertThat(lower("SELECT /*+ accuracy(rank='0.01', confidence=0.9) */ x FROM e").target())
        .hasValue(Target.of(ErrorMetric.RANK, 0.01).withConfidence(0.9));
    assertThat(lower("SELECT /*+ ACCURACY(frequency='0.1', membership='exact') */ 1").target())
        .hasValue(Target.of(ErrorMetric.FREQUENCY, 0.1).withExactMembership());
    assertThat(lower("SELECT '/*+ ACCURACY(rank=0.1) */' -- /*+ x */").target()).isEmpty();
  }

  @Test
  void approxCountDistinctLoosensNothingElse() {
    assertThat(lower("SELECT APPROX_COUNT_DISTINCT(x), SUM(x) FROM e").target())
        .hasValue(Target.of(ErrorMetric.RELATIVE, 0.02));
    assertThat(lower("SELECT /*+ ACCURACY(exact) */ APPROX_COUNT_DISTINCT(x) FROM e").target())
        .hasValue(Target.EXACT);
    assertThat(lower("SELECT APPROX_COUNT_DISTINCT(x), MEDIAN(x) FROM e").target()).isEmpty();
    assertThat(lower("SELECT COUNT(DISTINCT x) FROM e").target()).isEmpty();
    String union = "SELECT APPROX_COUNT_DISTINCT(x) FROM e UNION ALL SELECT COUNT(*) FROM ";
    assertThat(lower(union + "e").target()).isPresent();
    assertThat(lower(union + "(SELECT ts FROM e GROUP BY ts)").target()).isEmpty();
  }

  private static final String NUMBER = "ROW_NUMBER() OVER (PARTITION BY k ORDER BY x DESC)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT ts FROM (SELECT ts, # AS n FROM e) WHERE n <= 2",
        "SELECT ts FROM (SELECT *, # AS n FROM e) WHERE 3 > n",
        "SELECT ts FROM e QUALIFY # <= 2"
      })
  void aLimitedRowNumberIsAPartitionedSort(String sql) {
    assertThat(plan(sql.replace("#", NUMBER)))
        .contains("PartitionedSort(partition=[{1}], order=[[2 DESC]], limit=[2])")
        .doesNotContain("ROW_NUMBER");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT ts, n FROM (SELECT ts, # AS n FROM e) WHERE n <= 2",
        "SELECT ts FROM (SELECT ts, # AS n FROM e) WHERE n = 2",
        "SELECT ts FROM (SELECT ts, x, # AS n FROM e) WHERE n <= 2 AND n < x"
      })
  void aRowNumberThatIsReadStays(String sql) {
    assertThat(plan(sql.replace("#", NUMBER))).contains("ROW_NUMBER");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT value FROM e | 8 | quote it: "value"
          SELECT x, value FROM e | 11 | quote it: "value"
          SELECT x AS rank FROM e | 13 | quote it: "rank"
          SELECT rank FROM e | 8 | quote it: "rank"
          SELECT AVG(value) FROM e | 12 | quote it: "value"
          SELECT x FROM e WHERE (x > 1 | 28 | ends too early
          SELECT x FROM e e2 e3 | 20 | correct the syntax
          ` ` | 1 | write a SELECT
          SELECT valeu FROM e | 8 | did you mean 'value'?
          SELECT 1 FROM latncy | 15 | did you mean 'latency'?
          SELECT k, MEDIAN(x) FROM e | 8 | add it to GROUP BY
          SELECT MEDIAN(k) FROM e | 8 | needs numbers
          SELECT MEDIAN(*) FROM e | 8 | one argument
          SELECT PERCENTILE_CONT(0.5) FROM e | 8 | add WITHIN GROUP
          SELECT PERCENTILE_CONT(99) WITHIN GROUP (ORDER BY x) FROM e | 24 | write 0.99
          SELECT x FROM e WHERE x > ? | 27 | cannot have parameters
          DELETE FROM e | 1 | write a SELECT
          SELECT /*+ ACURACY(rank='0.1') */ 1 | 12 | did you mean ACCURACY?
          SELECT /*+ ACCURACY(relativ='0.1') */ 1 | 12 | did you mean 'relative'?
          SELECT /*+ ACCURACY(relative='2') */ 1 | 12 | below 1
          SELECT /*+ ACCURACY(relative='1%') */ 1 | 12 | must be a number
          SELECT /*+ ACCURACY(confidence='0.9') */ 1 | 12 | one of the keys
          SELECT /*+ ACCURACY(rank='0.1', rank='0.2') */ 1 | 12 | twice
          SELECT /*+ ACCURACY(rank='0.1'), ACCURACY(exact) */ 1 | 34 | one target
          SELECT /*+ ACCURACY */ 1 | 12 | has no target
          SELECT /*+ ACCURACY(rank='0.1') */ nope FROM e | 36 | 'nope' not found
          """)
  void anErrorHasAPlaceAndACure(String sql, int column, String cure) {
    assertThatThrownBy(() -> lower(sql))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("line 1, column " + column + ": ")
        .hasMessageContaining(cure);
  }

  @Test
  void anErrorCountsLines() {
    assertThatThrownBy(() -> lower("SELECT x,\n  value\nFROM e"))
        .hasMessageStartingWith("line 2, column 3: ");
  }
}
