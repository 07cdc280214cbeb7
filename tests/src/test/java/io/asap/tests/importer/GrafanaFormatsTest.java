package io.asap.tests.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.engine.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The forms in which newer releases of Grafana save dashboards and alerts. */
class GrafanaFormatsTest extends ImporterFixture {
  private static final String CLASSIC =
      """
      {"title": "API", "refresh": "30s", "time": {"from": "now-24h", "to": "now"},
       "templating": {"list": [{"name": "job", "type": "query", "current": {"value": "api"}}]},
       "panels": [{"title": "Rate", "gridPos": {"w": 6}, "interval": "1m", "targets": [
         {"refId": "A", "expr": "sum(rate(x{job=\\"$job\\"}[$__rate_interval]))"},
         {"refId": "B", "expr": "y", "hide": true},
         {"refId": "C", "expr": "z", "datasource": {"type": "loki"}}]}]}
      """;

  private static final String SECOND =
      """
      {"title": "API", "timeSettings": {"from": "now-24h", "to": "now", "autoRefresh": "30s"},
       "variables": [{"kind": "QueryVariable", "spec": {"name": "job", "current": {"value": "api"}}}],
       "elements": {"panel-1": {"kind": "Panel", "spec": {"title": "Rate", "data": {"spec": {
         "queryOptions": {"interval": "1m"}, "queries": [
           {"spec": {"refId": "A", "query": {PROMETHEUS,
             "spec": {"expr": "sum(rate(x{job=\\"$job\\"}[$__rate_interval]))"}}}},
           {"spec": {"refId": "B", "hidden": true, "query": {PROMETHEUS, "spec": {"expr": "y"}}}},
           {"spec": {"refId": "C", "query": {LOKI, "spec": {"expr": "z"}}}}]}}}}},
       "layout": {"kind": "RowsLayout", "spec": {"rows": [{"spec": {"layout": {"spec": {"items": [
         {"spec": {"width": 6, "element": {"name": "panel-1"}}}]}}}}]}}}
      """;

  @Test
  void everyFormOfADashboardGivesTheSameQueries() {
    String alpha =
        SECOND
            .replace("PROMETHEUS", "\"kind\": \"prometheus\"")
            .replace("LOKI", "\"kind\": \"loki\"");
    String beta =
        SECOND
            .replace("PROMETHEUS", "\"kind\": \"DataQuery\", \"group\": \"prometheus\"")
            .replace("LOKI", "\"kind\": \"DataQuery\", \"group\": \"loki\"");
    Engine classic = load(CLASSIC);
    assertThat(classic.workload().queries()).hasSize(1);

    for (String form :
        List.of(
            resource(CLASSIC),
            alpha,
            resource(beta),
            "{\"kind\": \"DashboardList\", \"items\": [" + resource(beta) + "]}")) {
      Engine engine = load(form);
      assertThat(schedules(engine)).isEqualTo(schedules(classic));
      assertThat(outcomes(engine)).isEqualTo(outcomes(classic));
      assertThat(engine.statuses().get(0).text()).isEqualTo(classic.statuses().get(0).text());
    }
  }

  @Test
  void anExportOfAlertsGivesItsQueriesForPrometheus() {
    Engine engine =
        load(
            """
            apiVersion: 1
            groups:
              - orgId: 1
                name: api
                interval: 2m
                rules:
                  - title: Errors
                    data:
                      - {refId: A, datasourceUid: p, relativeTimeRange: {from: 600, to: 0},
                         model: {expr: 'sum(increase(x[$__range]))', instant: true}}
                      - {refId: B, datasourceUid: __expr__, model: {type: threshold, expression: A}}
                  - title: Slow
                    data:
                      - {refId: A, datasourceUid: p, relativeTimeRange: {from: 600, to: 0},
                         model: {expr: y, intervalMs: 30000}}
                      - {refId: B, datasourceUid: s, model: {rawSql: SELECT 1}}
                  - title: Off
                    isPaused: true
                    data: [{refId: A, datasourceUid: p, model: {expr: z}}]
            """);

    assertThat(schedules(engine))
        .containsExactly("Errors: every 2m, any time", "Slow/A: every 30s, history 10m, any time");
    assertThat(engine.statuses().get(0).text()).isEqualTo("sum(increase(x[10m]))");
    assertThat(outcomes(engine))
        .containsExactly(
            "planned",
            "planned",
            "skipped it has no 'expr', so it is not for Prometheus",
            "skipped it is paused");
  }

  private static String resource(String spec) {
    return "{\"apiVersion\": \"dashboard.grafana.app/v1\", \"kind\": \"Dashboard\", \"spec\": "
        + spec
        + "}";
  }
}
