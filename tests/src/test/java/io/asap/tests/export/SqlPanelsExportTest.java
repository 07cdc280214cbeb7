package io.asap.tests.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.tests.cli.Asap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Asks a dashboard and its copy as Grafana would, for ranges, steps and values that the export
 * never saw.
 */
final class SqlPanelsExportTest {
  private static final List<String> PANELS =
      List.of(
          "SELECT $__timeGroupAlias(ts, $__interval), endpoint AS metric, count(*) AS n\nFROM requests\nWHERE $__timeFilter(ts) AND tenant IN ($tenant)\nGROUP BY 1, 2 ORDER BY 1, 2",
          "SELECT $__timeGroup(ts, '1h', 0), avg(latency_ms) FROM requests WHERE ts >= $__timeFrom() AND ts < $__timeTo() AND ('$method' = 'any' OR method = '$method') GROUP BY 1 ORDER BY 1",
          "SELECT count(DISTINCT user_id) FROM requests WHERE $__timeFilter(ts) AND tenant NOT IN (${tenant})",
          "SELECT $__timeGroupAlias(ts, $__interval), tier, count(*) FROM requests JOIN users USING (user_id) WHERE $__timeFilter(ts) GROUP BY 1, 2 ORDER BY 1, 2",
          "SELECT count(*) -- of $tenant\nFROM requests WHERE $__timeFilter(ts) AND tenant = ANY(ARRAY[$tenant]) AND upper(method) <> '$method' AND site <> '$site'",
          "SELECT count(*) FROM requests WHERE $__timeFilter(ts) AND length(method) = length('$method')");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"timestamp", "timestamptz"})
  void theCopyEqualsTheOriginalForAnyRangeStepAndValue(String timeType) throws Exception {
    ObjectMapper json = new ObjectMapper();
    JsonNode dashboard =
        json.readTree(
            """
            {"title": "Requests", "time": {"from": "now-7d", "to": "now"}, "refresh": "10s", "panels": [],
             "templating": {"list": [
               {"name": "tenant", "type": "query", "multi": true, "current": {"value": ["acme"]}},
               {"name": "site", "type": "textbox", "current": {"value": "10.0.0.1"}},
               {"name": "method", "type": "custom", "query": "any,GET,POST", "current": {"value": "any"}}]}}
            """);
    for (String sql : PANELS) {
      Map<String, Object> panel =
          Map.of(
              "title",
              "p" + PANELS.indexOf(sql),
              "datasource",
              Map.of("type", "postgres"),
              "targets",
              List.of(Map.of("rawSql", sql)));
      dashboard.withArrayProperty("panels").add(json.<JsonNode>valueToTree(panel));
    }
    Path file = Files.writeString(folder.resolve("requests.json"), dashboard.toPrettyString());
    Path out = folder.resolve("out");
    try (RequestDatabase database = new RequestDatabase(folder, timeType, 6000)) {
      RequestDatabase.execute(
          database.owner,
          "ALTER TABLE requests ADD site inet DEFAULT pick('10.0.0.1'::inet, '10.0.0.2')");
      assertThat(database.export(out, file))
          .contains("for 5 queries", "requests/p5: $method is neither");
      database.psql(out.resolve("create.sql"));
      RequestDatabase.execute(database.owner, "DELETE FROM requests WHERE bytes % 50 = 0");
      List<String> copies =
          json.readTree(out.resolve("requests.json").toFile()).findValuesAsText("rawSql");
      assertThat(copies.get(1)).contains("'1h', 0)");
      assertThat(copies.get(5)).isEqualTo(PANELS.get(5));
      Random random = new Random(1);
      for (int view = 0; view < 24; view++) {
        Instant to =
            Instant.now()
                .truncatedTo(view % 3 == 0 ? ChronoUnit.HOURS : ChronoUnit.MILLIS)
                .minusSeconds(view % 2 * 86_400L);
        Instant from =
            to.minusSeconds(List.of(20, 600, 7200, 86_400, 900_000).get(random.nextInt(5)));
        int step = List.of(10, 60, 90, 300, 3600).get(random.nextInt(5));
        String tenant = List.of("'acme'", "'globex','initech'", "'it''s'").get(random.nextInt(3));
        String method = List.of("any", "GET", "POST").get(random.nextInt(3));
        for (int panel = 0; panel < 5; panel++) {
          SqlAnswer expected =
              SqlAnswer.of(
                  database.owner, asGrafana(PANELS.get(panel), from, to, step, tenant, method));
          SqlAnswer given =
              SqlAnswer.of(
                  database.owner, asGrafana(copies.get(panel), from, to, step, tenant, method));
          given.assertRows(
              expected, true, 1e-9, "panel %d from %s by %d s".formatted(panel, from, step));
          assertThat(given.columns()).isEqualTo(expected.columns());
        }
      }
      Asap.succeed("verify", out, "--against", database.url(database.name));
    }
  }

  private static String asGrafana(
      String sql, Instant from, Instant to, int step, String tenant, String method) {
    return sql.replaceAll("\\$\\{?tenant}?", tenant)
        .replace("$method", method)
        .replace("$site", "10.0.0.2")
        .replace("$__interval", String.valueOf(step))
        .replace("'1h'", "3600")
        .replaceAll("\\$__timeGroup(\\([^)]*\\)),", "\\$__timeGroupAlias$1,")
        .replaceAll("\\$__timeGroupAlias(\\([^)]*\\))", "\\$__timeGroup$1 AS \"time\"")
        .replaceAll(
            "\\$__timeGroup\\(([^,]+), *(\\d+)[^)]*\\)", "floor(extract(epoch from $1)/$2)*$2")
        .replaceAll("\\$__timeFilter\\((\\w+)\\)", "$1 BETWEEN \\$__timeFrom() AND \\$__timeTo()")
        .replace("$__timeFrom()", "'" + from + "'")
        .replace("$__timeTo()", "'" + to + "'");
  }
}
