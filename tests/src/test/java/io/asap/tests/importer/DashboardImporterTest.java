package io.asap.tests.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.importer.Importers;
import io.asap.load.Declarations;
import io.asap.load.Settings;
import io.asap.milp.MilpSelector;
import io.asap.plan.Planner;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rules.AsapRules;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.jspecify.annotations.Nullable;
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
        {"name": "nested", "includeAll": true, "allValue": "$unset-.+|$job\\\\\\\\.x"},
        {"name": "titled", "multi": true, "current": {"text": ["One", "Two"], "value": ["1", "2"]}},
        {"name": "size", "type": "custom", "query": "Small : s, Large : l"},
        {"name": "day", "type": "textbox", "query": "1742116509750"},
        {"name": "fixed", "type": "constant", "query": "prod"},
        {"name": "matchers", "type": "textbox", "query": "m='1'"},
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
          x{a="$unset.com:$job", b!="$unset"} => x{a=~".*\\\\.com:a\\\\.b", b!~"[^\\\\s\\\\S]"}
          x{a!~"$every", b!~"$any", c!~"$listed", d!~"$every.*"} => x{a!~".+", b!~".+", c!~"(1|2)", d!~".+.*"}
          x{a!="$every", b!~"$unset|b"} => x{a!~"[^\\\\s\\\\S]", b!~"[^\\\\s\\\\S]|b"}
          x{a=~"$nested"} => x{a=~".*-.+|a.b\\\\.x"}
          x{a="${titled:text}", b="${size:text}", c="${every:text}", d="${any:text}"} => x{a="One + Two", b="Small", c="All", d="All"}
          x{a="${pods:join}", b=~"${pods:join:|}", c="${job:join:|}", d="${pods.1}"} => x{a="p.1,p2", b=~"p.1|p2", c="a.b", d="p2"}
          x{a="${day:date}", b="${day:date:YYYY-MM-DD [at] HH:mm}"} => x{a="2025-03-16T09:15:09.750Z", b="2025-03-16 at 09:15"}
          x > ${day:date:seconds} < ${day:date:ms} != ${job:date} => x > 1742116510 < 1742116509750 != NaN
          x{a="$chained"} # $nothing => x{a="a.b-db"} # $nothing
          $func by ([[func]]) (rate(x[$auto])) => max by (max) (rate(x[1h]))
          rate(x[$__rate_interval]) * $__interval_ms => rate(x[2m15s]) * 120000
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
          x > $nested => --var unset=VALUE
          x @ ${__to:date:seconds} => $__to moves with the clock
          x{a="${day:date:Do}"} => in ${day:date:Do} is not supported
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

  /** The values follow from calculateInterval in Grafana's browser and Parse in its server. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          24h | gridPos: {w: 12}                     |                                  | 2m    | 2m  | 2m15s
          1h  | gridPos: {w: 12}                     |                                  | 15s   | 15s | 1m
          1h  | interval: 1m                         |                                  | 1m    | 1m  | 1m15s
          1h  | interval: 1m                         | interval: 30s                    | 30s   | 30s | 2m
          1h  | interval: 5m                         | interval: 30s                    | 30s   | 30s | 5m30s
          1h  | gridPos: {w: 12}                     | intervalFactor: 2                | 30s   | 30s | 1m
          1h  | gridPos: {w: 12}                     | interval: 45s, intervalFactor: 2 | 1m30s | 1m  | 3m
          24h | gridPos: {w: 12}                     | intervalFactor: 2                | 4m    | 4m  | 2m15s
          24h | gridPos: {w: 12}                     | interval: $__rate_interval, intervalFactor: 3 | 2m15s | 2m | 2m15s
          1h  | gridPos: {w: 12}                     | interval: '${__rate_interval}'   | 1m    | 1m  | 1m
          24h | gridPos: {w: 12}                     | interval: $__interval            | 2m    | 2m  | 8m
          1h  | interval: $__rate_interval           | interval: 0s                     | 15s   | 15s | 15s
          24h | maxDataPoints: 960                   | interval: 30s                    | 1m    | 1m  | 2m30s
          24h | maxDataPoints: 100000, interval: 1s  |                                  | 10s   | 10s | 1m
          20h | maxDataPoints: 1                     |                                  | 12h   | 12h | 12h15s
          6d  | maxDataPoints: 1                     |                                  | 1d    | 1d  | 1d15s
          30d | gridPos: {w: 12}                     | interval: $auto                  | 1d    | 1d  | 4d
          """)
  void theStepsAreGrafanas(
      String range,
      String panel,
      @Nullable String target,
      String step,
      String interval,
      String rate) {
    Engine engine =
        dashboard(
            "{title: P, timeFrom: %s, %s, targets: [{expr: '%s', %s}]}"
                .formatted(
                    range,
                    panel,
                    "rate(x[$__rate_interval] offset $__interval)",
                    Objects.toString(target, "")),
            Defaults.NONE);
    assertThat(engine.statuses().get(0).text()).isEqualTo("rate(x[%s] offset %s)", rate, interval);
    assertThat(schedules(engine))
        .containsExactly(
            "my-api/p: every %s, history %s, any time".formatted(step, range.replace("24h", "1d")));
  }

  @Test
  void aFixedTimeRangeGivesItsEnds() {
    Engine engine =
        load(
            """
            {time: {from: '2025-03-16T00:00:00Z', to: '2025-03-17T00:00:00Z'},
             panels: [{targets: [{expr: 'x @ ${__to:date:seconds} > $__from'}]}]}
            """);
    assertThat(engine.statuses().get(0).text()).isEqualTo("x @ 1742169600 > 1742083200000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          x{a=~"$job.*", b!~"$job", c="$pods", d!="[[unset]]", e!~"$every", f="f"} => a b c d e
          x{a=~"${any:pipe}", b="$size", "c"="$day", d="${titled:text}"} => a b c d
          x{a="$chained", b="$fixed"} => a
          x{$matchers, $func="1", c="1"} => m max
          label_replace(x{a="1"}, "b", "$job", "c", "$job") => §§
          """)
  void namesTheLabelsWhoseMatchersAViewerCanChange(String expr, String labels) {
    Path file =
        write(
            "file",
            "{%s, panels: [{targets: [{expr: %s}]}]}".formatted(VARIABLES, TextNode.valueOf(expr)));
    assertThat(variableLabels(file))
        .containsExactlyInAnyOrderElementsOf(Splitter.on(' ').omitEmptyStrings().split(labels));
  }

  private static Set<String> variableLabels(Path file) {
    return Declarations.read(
            List.of(file), Importers.all(ImmutableListMultimap.of()), Settings.NONE, warning -> {})
        .queries()
        .get(0)
        .provenance()
        .variableLabels();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          x => x{env="prod"}
          x{a="}", } / y:z {} > bool 1e3 => x{a="}", env="prod"} / y:z{env="prod"} > bool 1e3
          sum by (a) (rate(x[5m] offset 1h)) or {a="b"} => sum by (a) (rate(x{env="prod"}[5m] offset 1h)) or {a="b", env="prod"}
          x * on (a) group_left (b) order unless online > Inf => x{env="prod"} * on (a) group_left (b) order{env="prod"} unless online{env="prod"} > Inf
          label_join(bytes, "a", "b", "c") # d => label_join(bytes{env="prod"}, "a", "b", "c") # d
          x{env!="prod"} + x{env="test"} + x{$filters} => x{env!="prod"} + x{env="test", env="prod"} + x{env="prod"}
          vector(time()) => vector(time())
          """)
  void anAdHocFilterIsAddedToEverySelector(String expr, String expected) {
    Engine engine =
        load(
            """
            {templating: {list: [{name: filters, type: adhoc, filters: [{key: env, operator: '=', value: prod}]}]},
             panels: [{targets: [{expr: %s}]}]}
            """
                .formatted(TextNode.valueOf(expr)));
    assertThat(outcomes(engine)).containsExactly("planned");
    assertThat(engine.statuses().get(0).text()).isEqualTo(expected);
  }

  @Test
  void adHocFiltersKeepToTheirDataSourceAndMayVary() {
    String dashboard =
        """
        {templating: {list: [
           {name: ds, type: datasource, query: prometheus, current: {value: main}},
           {name: job, current: {value: api}},
           {name: filters, type: adhoc, datasource: {uid: '${ds}'}, filters: [
             {key: a, operator: '=~', value: '\\d+'},
             {key: b, operator: '!=|', value: p, values: [p, q]},
             {key: c.d, operator: '!=', value: $job}]}]},
         panels: [{datasource: {uid: main}, targets: [{expr: x}, {expr: y, datasource: {uid: other}}]}]}
        """;
    Engine engine = load(dashboard);
    assertThat(engine.statuses())
        .map(QueryStatus::text)
        .containsExactly("x{a=~\"\\\\d+\", b!~\"p|q\", \"c.d\"!=\"api\"}", "y");
    assertThat(engine.warnings()).isEmpty();
    assertThat(variableLabels(write("file", dashboard))).containsOnly("a", "b", "c.d");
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
