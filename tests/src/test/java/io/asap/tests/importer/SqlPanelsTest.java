package io.asap.tests.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.workload.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Grafana's panels for PostgreSQL. */
class SqlPanelsTest {
  private static final String RANGE = "ts BETWEEN (now() - interval '86400 seconds') AND now()";

  @TempDir Path folder;

  private Engine load(String sql) throws IOException {
    Files.writeString(
        folder.resolve("hits.csv"), "ts,site,code,bytes\n2025-01-01 00:00:00,a,200,1\n");
    Files.writeString(
        folder.resolve("board.json"),
        """
        {"title": "Hits", "refresh": "30s", "time": {"from": "now-24h", "to": "now"},
         "templating": {"list": [
           {"name": "sites", "multi": true, "current": {"value": ["a", "o'b"]}},
           {"name": "site", "current": {"value": "o'b"}},
           {"name": "all", "includeAll": true, "current": {"value": "$__all"}}]},
         "panels": [{"datasource": {"type": "grafana-postgresql-datasource"}, "targets": [{"rawSql": %s}]}]}
        """
            .formatted(TextNode.valueOf(sql)));
    Path workload =
        Files.writeString(
            folder.resolve("hits.yaml"),
            """
            data: [{table: hits, files: [hits.csv], time: ts}]
            statistics: {hits: {rows_per_second: 500, distinct: {site: 5, code: 4}}}
            include: [board.json]
            """);
    return Engine.load(List.of(workload), Defaults.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      $__timeGroupAlias(ts, '5m', NULL) => floor(extract(epoch from ts)/300)*300 AS "time"
      $__timeGroup(ts, $__interval), 1 => floor(extract(epoch from ts)/120)*120 AS "time", 1
      $__unixEpochGroup(bytes, '1h') => floor((bytes)/3600)*3600
      $__time(ts) => ts AS "time"
      $__timeEpoch(ts) => extract(epoch from ts) AS "time"
      $__timeTo()::date => now()::date
      bytes < $__unixEpochTo() => bytes < floor(extract(epoch from now()))::bigint
      site IN ($sites) => site IN ('a','o''b')
      site = '$site' => site = 'o''b'
      site <> ${site:sqlstring} => site <> 'o''b'
      hits.site IN ($all) => hits.site IS NOT NULL
      """)
  void macrosAndVariablesAreFilledIn(String written, String meant) throws IOException {
    Query query =
        load("SELECT " + written + " FROM hits WHERE $__timeFilter(ts)")
            .workload()
            .queries()
            .get(0);
    assertThat(query.text()).isEqualTo("SELECT " + meant + " FROM hits WHERE " + RANGE);
    assertThat(query.schedule().intervalMillis()).isEqualTo(30_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      $__timeFiltre(ts) => $__timeFiltre is no macro
      $__timeGroup(ts) > 0 => add a width
      site NOT IN ($all) => --var all=VALUE
      site = $nothing => $nothing has no value
      """)
  void whatCannotBeFilledInIsRefusedByName(String condition, String reason) throws IOException {
    assertThat(load("SELECT count(*) FROM hits WHERE " + condition).statuses())
        .singleElement()
        .asString()
        .contains(reason);
  }

  @Test
  void oneChainServesEveryBucketAndEveryValueOfAVariable() throws IOException {
    Engine engine =
        load(
            "SELECT $__timeGroupAlias(ts, '5m'), sum(bytes) FROM hits WHERE $__timeFilter(ts) AND site IN ($sites) AND code = 500 GROUP BY 1 ORDER BY 1");
    assertThat(engine.planner().explore(engine.workload()).select().nodes())
        .filteredOn(node -> node.rel() instanceof SummaryTumblingWindowChain)
        .singleElement()
        .satisfies(
            node ->
                assertThat(RelOptUtil.toString(node.rel()))
                    .contains("keys=[{1}]", "500")
                    .doesNotContain("'a'"));
  }
}
