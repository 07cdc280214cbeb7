package io.asap.sql;

import static io.asap.sql.SqlFixture.plan;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeWindowsTest {
  private static String where(String condition) {
    return plan("SELECT x FROM e WHERE " + expand(condition));
  }

  private static String expand(String text) {
    return text.replace("NOW", "CURRENT_TIMESTAMP").replace("1H", "INTERVAL '1' HOUR");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ts > NOW - 1H AND ts <= NOW | (t-1h, t]
          ts >= NOW - 1H AND ts < NOW | [t-1h, t)
          NOW - 1H < ts AND NOW >= ts | (t-1h, t]
          ts BETWEEN NOW - 1H AND NOW | [t-1h, t]
          ts > NOW - 1H | (t-1h, t]
          ts + 1H > NOW | (t-1h, t]
          NOT (ts <= NOW - 1H) | (t-1h, t]
          ts < NOW - 1H | (-inf, t-1h)
          ts > LOCALTIMESTAMP - INTERVAL 2 DAY | (t-2d, t]
          ts > TIMESTAMPADD(MINUTE, -5, CURRENT_TIMESTAMP(3)) | (t-5m, t]
          ts > NOW - INTERVAL '0.25' SECOND | (t-250ms, t]
          ts > NOW - 1H - 1H AND ts <= NOW + 1H AND ts > NOW - INTERVAL '1' WEEK | (t-2h, t+1h]
          ts >= '2013-01-01 00:00:00' | [2013-01-01T00:00:00Z, +inf]
          ts BETWEEN DATE '2013-01-01' AND TIMESTAMP '2013-01-02 00:00:00' | [2013-01-02T00:00:00Z-1d, 2013-01-02T00:00:00Z]
          """)
  void boundsBecomeARange(String condition, String range) {
    assertThat(where(condition))
        .isEqualTo(
            "Project(x=[$2])\n  TimeRange(time=[0], range=[%s])\n    TableScan(table=[[e]])\n",
            range);
  }

  @Test
  void aBoundOnABucketBecomesARangeOfWholeBuckets() {
    assertThat(where("FLOOR(ts TO HOUR) >= NOW - 1H AND FLOOR(ts TO HOUR) + 1H <= NOW"))
        .contains("range=[[t-1h1ms/1h+1h, t-1h/1h+1h)]")
        .doesNotContain("Filter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ts > NOW - INTERVAL '1' MONTH | (t-1mo, t]
      ts > CURRENT_DATE | (t/1d, t]
      CEIL(ts TO HOUR) > NOW - 1H | (t-2h/1h+1h, t]
      """)
  void aBoundMayFollowTheCalendar(String condition, String range) {
    assertThat(where(condition)).contains("range=[" + range + "]").doesNotContain("Filter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ts > NOW - 1H OR x = 1",
        "ts <> NOW",
        "ts > CURRENT_TIMESTAMP(0) - 1H",
        "ts > NOW - x * 1H",
        "ts NOT BETWEEN TIMESTAMP '2013-01-01 00:00:00' AND TIMESTAMP '2013-01-02 00:00:00'"
      })
  void anythingElseStaysAFilter(String condition) {
    assertThat(where(condition)).contains("Filter").doesNotContain("TimeRange");
  }

  @Test
  void aLiteralBoundStaysBesideAMovingOne() {
    assertThat(where("ts > NOW - 1H AND ts < TIMESTAMP '2013-01-01 00:00:00'"))
        .contains("Filter(condition=[<($0, 2013-01-01 00:00:00", "range=[(t-1h, t]]");
  }

  @Test
  void keepsTheShapeOfAnAggregate() {
    assertThat(plan(expand("SELECT k, MAX(x) m FROM e WHERE x > 1 AND ts > NOW - 1H GROUP BY k")))
        .endsWith(
            """
            Aggregate(group=[{0}], m=[MAX($1)])
              Project(k=[$1], x=[$2])
                Filter(condition=[>($2, 1)])
                  TimeRange(time=[0], range=[(t-1h, t]])
                    TableScan(table=[[e]])
            """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT e.x FROM d, e WHERE d.k = e.k AND e.ts > NOW - 1H",
        "SELECT e.x FROM d LEFT JOIN e ON d.k = e.k AND e.ts > NOW - 1H",
        "SELECT x FROM (SELECT x, ts AS t FROM e WHERE ts <= NOW) WHERE t > NOW - 1H",
        "SELECT x FROM d WHERE x IN (SELECT x FROM e WHERE ts > NOW - 1H)",
        "SELECT x FROM e WHERE ts > NOW - 1H AND x > (SELECT MEDIAN(x) FROM d WHERE d.k = e.k)",
        "SELECT x FROM d WHERE EXISTS (SELECT 1 FROM e WHERE e.k = d.k AND ts > NOW - 1H)"
      })
  void reachesTheScanThroughJoinsAndSubqueries(String sql) {
    assertThat(plan(expand(sql)))
        .containsPattern("range=\\[\\(t-1h, t]]\\)\n +TableScan\\(table=\\[\\[e]]")
        .doesNotContain("Correlate", "CURRENT_TIMESTAMP");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT x FROM d WHERE ts > NOW - 1H",
        "SELECT e.x FROM e LEFT JOIN d ON d.k = e.k AND e.ts > NOW - 1H",
        "SELECT x FROM (SELECT * FROM e ORDER BY x LIMIT 3) WHERE ts > NOW - 1H",
        "SELECT n FROM (SELECT ts, COUNT(*) OVER () AS n FROM e) WHERE ts > NOW - 1H"
      })
  void staysWhereARangeWouldChangeTheAnswer(String sql) {
    assertThat(plan(expand(sql))).doesNotContain("TimeRange");
  }
}
