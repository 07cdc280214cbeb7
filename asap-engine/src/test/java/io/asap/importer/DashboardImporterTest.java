package io.asap.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableListMultimap;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.milp.MilpSelector;
import io.asap.plan.Planner;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rules.AsapRules;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DashboardImporterTest extends ImporterFixture {
  private static final String VARIABLES =
      """
      "templating": {"list": [
        {"name": "job", "current": {"value": "a.b"}},
        {"name": "pods", "multi": true, "current": {"value": ["p.1", "p2"]}},
        {"name": "any", "includeAll": true, "allValue": ".+", "current": {"value": ["$__all"]}},
        {"name": "every", "includeAll": true, "current": {"value": "$__all"}},
        {"name": "listed", "type": "custom", "includeAll": true, "query": "One : 1, 2"},
        {"name": "unset", "current": {}},
        {"name": "func", "type": "custom", "query": "max,min"},
        {"name": "auto", "type": "interval", "current": {"value": "$__auto_interval_auto"}},
        {"name": "chained", "type": "constant", "query": "$job-db"},
        {"name": "loop", "type": "constant", "query": "$loop"},
        {"name": "logs", "type": "datasource", "query": "loki"}]}
      """;

  private Engine dashboard(String panels, Defaults defaults) {
    return load(
        "{\"title\": \"My API\", \"refresh\": \"10s\", \"time\": {\"from\": \"now-24h\", \"to\": \"now\"}, %s, \"panels\": [%s]}"
            .formatted(VARIABLES, panels),
        defaults);
  }

  private QueryStatus fill(String expr, Defaults defaults) {
    return dashboard("{\"targets\": [{\"expr\": " + TextNode.valueOf(expr) + "}]}", defaults)
        .statuses()
        .get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          x{a="$job", b='${job}', c="[[job]]"} => x{a="a.b", b='a.b', c="a.b"}
          x{a=~"$pods"} => x{a=~"(p\\\\.1|p2)"}
          x{a=~`${job:regex}`, b=~"${pods:pipe}"} => x{a=~`a\\.b`, b=~"p.1|p2"}
          x{a=~"$any", b=~"$every", c=~"$listed"} => x{a=~".+", b=~".*", c=~"(1|2)"}
          x{a="$unset.com:$job", b!="$unset"} => x{a=~".*\\\\.com:a\\\\.b", b=~".*"}
          x{a="$chained"} # $nothing => x{a="a.b-db"} # $nothing
          $func by ([[func]]) (rate(x[$auto])) => max by (max) (rate(x[1h]))
          rate(x[$__rate_interval]) * $__interval_ms => rate(x[1m15s]) * 60000
          increase(x[${__range}]) / $__range_s => increase(x[1d]) / 86400
          label_replace(x, "a", "$1-$job", "b", "(.*)$") => label_replace(x, "a", "$1-a.b", "b", "(.*)$")
          """)
  void fillsInVariables(String expr, String expected) {
    QueryStatus status = fill(expr, Defaults.NONE);
    assertThat(status.reason()).isEmpty();
    assertThat(status.text()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          ${unset}_total => --var unset=VALUE
          x{a="$loop"} => $loop is defined by itself
          x{a="${job:lucene}"} => ${job:lucene} is not supported
          x @ start() => moves with the graph
          """)
  void refusesWhatItCannotFillIn(String expr, String reason) {
    QueryStatus status = fill(expr, Defaults.NONE);
    assertThat(status.outcome()).isEqualTo(QueryStatus.Outcome.REFUSED);
    assertThat(status.reason()).contains(reason);
  }

  @Test
  void theCallersValuesComeFirst() {
    Defaults given =
        Defaults.NONE.withVariables(
            ImmutableListMultimap.of(
                "job", "say \"hi\"", "pods", "a", "pods", "b", "__scrape_interval", "2m"));
    assertThat(fill("rate(x{a=\"$job\", b=~\"$pods\"}[$__rate_interval])", given).text())
        .isEqualTo("rate(x{a=\"say \\\"hi\\\"\", b=~\"(a|b)\"}[8m])");
  }

  @Test
  void theStepFollowsTheWidthAndTheRefreshSetsTheRate() {
    Engine engine =
        dashboard(
            """
            {"title": "Wide", "gridPos": {"w": 24}, "timeFrom": "12h", "targets": [{"expr": "x"}]},
            {"type": "row", "collapsed": true, "panels": [
              {"title": "Narrow", "gridPos": {"w": 3}, "targets": [
                {"refId": "A", "expr": "x"},
                {"refId": "B", "expr": "x", "interval": ">1h"},
                {"refId": "C", "expr": "x", "instant": true}]}]},
            {"id": 7, "maxDataPoints": 100, "timeShift": "1d", "targets": [{"expr": "x"}]}
            """,
            Defaults.NONE);
    assertThat(schedules(engine))
        .containsExactly(
            "my-api/wide: every 20s, history 12h, any time",
            "my-api/narrow/A: every 5m, history 1d, any time",
            "my-api/narrow/B: every 1h, history 1d, any time",
            "my-api/narrow/C: every 10s, any time",
            "my-api/panel7: every 15m, history 2d, any time");
    assertThat(engine.workload().queries().get(2).schedule().perSecond()).isEqualTo(25 / 10.0);
  }

  @Test
  void readsLegacyRowsInsideTheApisWrapper() {
    assertThat(
            schedules(
                load(
                    """
                    {"meta": {}, "dashboard": {"refresh": false, "time": {"from": "now-1d/d", "to": "now"},
                      "rows": [{"panels": [{"title": "P", "span": 6, "targets": [{"expr": "x"}]}]}]}}
                    """)))
        .containsExactly("file/p: every 2m, history 2d, any time");
  }

  @Test
  void aNameDoesNotDependOnHowItsAccentsAreEncoded() {
    assertThat(
            dashboard(
                    "{\"title\": \"Cafe\u0301\", \"targets\": [{\"expr\": \"x\"}]}", Defaults.NONE)
                .statuses()
                .get(0)
                .name())
        .isEqualTo("my-api/café");
  }

  @Test
  void aTimeRangeThatCannotBeReadIsQuoted() {
    assertThat(outcomes(load("{time: {from: NOW-1H, to: now}, panels: [{targets: [{expr: x}]}]}")))
        .singleElement()
        .asString()
        .contains("refused", "'NOW-1H'");
  }

  @Test
  void skipsOtherDialectsAndHiddenTargets() {
    Engine engine =
        dashboard(
            """
            {"datasource": "$logs", "targets": [{"expr": "{app='x'}"}]},
            {"targets": [{"expr": "sum(rate({app='x'} | json [1m]))"}]},
            {"datasource": {"type": "influxdb"}, "targets": [{"query": "SELECT 1"}]},
            {"targets": [{"target": "a.b.*"}, {"expr": "x", "hide": true}, {"expr": ""}]},
            {"targets": [{"expr": "x", "hide": true}, {"datasource": {"type": "__expr__"}, "expression": "$A"}]}
            """,
            Defaults.NONE);
    assertThat(outcomes(engine))
        .containsExactly(
            "skipped its data source is loki",
            "skipped it is LogQL",
            "skipped its data source is influxdb",
            "skipped it has no 'expr', so it is not for Prometheus",
            "skipped it is hidden, so Grafana does not ask it",
            "planned",
            "skipped its data source is __expr__");
  }

  @Test
  void oneStateServesEveryValueOfAVariable() {
    Engine engine =
        dashboard(
            "{\"targets\": [{\"expr\": \"sum(rate(x{job='$job', code='500'}[7d]))\", \"instant\": true}]}",
            Defaults.NONE);
    // With few samples, reading those of one value costs less than keeping a state for all values.
    SourceStatistics dense =
        SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 100, 1000, Map.of());
    Planner planner =
        new Planner(
            AsapRules.ALL,
            new StatisticsCostModel(new Statistics(Map.of("x", dense))),
            new MilpSelector());
    assertThat(planner.explore(engine.workload()).select().nodes())
        .filteredOn(node -> node.rel() instanceof SummaryTumblingWindowChain)
        .isNotEmpty()
        .allSatisfy(
            node ->
                assertThat(RelOptUtil.toString(node.rel()))
                    .contains("'code'")
                    .doesNotContain("'job'"));
  }
}
