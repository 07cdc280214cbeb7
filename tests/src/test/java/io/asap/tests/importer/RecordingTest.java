package io.asap.tests.importer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.series.Labels;
import io.asap.workload.Query;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordingTest extends ImporterFixture {
  private static final long START = 1_700_000_040_000L;

  private static final String RULES =
      """
      groups:
      - name: g
        labels: {team: group, tier: one}
        rules:
        - {alert: before, expr: big}
        - {record: big, expr: x * 10 > 0, labels: {team: rule, job: ''}}
        - {alert: after, expr: big}
        - {record: total, expr: (sum(total) or vector(0)) + 1}
      """;

  private Engine load(String rules, String moreSamples, Defaults defaults) {
    int[] values = {1, 2, -1, 4};
    write("rules.yml", rules);
    write(
        "samples.prom",
        IntStream.range(0, values.length)
            .mapToObj(i -> "x{job=\"a\"} %d %d\n".formatted(values[i], START + i * 60_000L))
            .collect(joining("", "", moreSamples)));
    return load(
        "{data: [{metrics: [samples.prom]}], include: [rules.yml], queries: [{name: own, promql: big}]}",
        defaults);
  }

  private static ListMultimap<String, Object> run(Engine engine, Range<Long> period) {
    ListMultimap<String, Object> values = ArrayListMultimap.create();
    engine
        .replay(engine.planner().explore(engine.workload()).select())
        .run(
            period,
            answer -> {
              Object none = answer.error().orElse("none");
              values.put(
                  answer.query().name(), answer.rows().isEmpty() ? none : answer.rows().get(0)[1]);
              answer.rows().forEach(row -> values.put(answer.query().name() + " labels", row[0]));
            });
    return values;
  }

  @Test
  void aRecordedMetricDoesNotLackSamples() {
    assertThat(load(RULES + "  - {alert: other, expr: y}", "", Defaults.NONE).emptyMetrics())
        .containsExactly("y");
  }

  @Test
  void readersSeeWhatIsRecordedInGroupOrderUntilItGoesStale() {
    ListMultimap<String, Object> values = run(load(RULES, "", Defaults.NONE), Range.all());
    assertThat(values.get("after")).containsExactly(10.0, 20.0, "none", 40.0);
    assertThat(values.get("own")).isEqualTo(values.get("after"));
    assertThat(values.get("before")).containsExactly("none", 10.0, 20.0, "none");
    assertThat(values.get("total")).containsExactly(1.0, 2.0, 3.0, 4.0);
    assertThat(values.get("after labels"))
        .containsOnly(Labels.of("__name__", "big", "team", "rule", "tier", "one"));
  }

  @Test
  void scheduledResultsAreTheSameWhenTheyMayBeMadeInAdvance() {
    ListMultimap<String, Object> expected = run(load(RULES, "", Defaults.NONE), Range.all());
    Engine engine =
        load(
            "{data: [{metrics: [samples.prom]}], include: [rules.yml], queries: [{name: own, promql: big}], defaults: {any_time: false}, deployment: {objective: latency}}");
    assertThat(run(engine, Range.all())).isEqualTo(expected);
  }

  @Test
  void rulesRecordBeforeThePeriodToo() {
    ListMultimap<String, Object> values =
        run(load(RULES, "", Defaults.NONE), Range.atLeast(START + 120_000));
    assertThat(values.get("total")).containsExactly(3.0, 4.0);
    assertThat(values.get("before")).containsExactly(20.0, "none");
  }

  @Test
  void dataThatHoldsTheMetricComesFirst() {
    assertThat(run(load(RULES, "big 7 " + START + "\n", Defaults.NONE), Range.all()).get("after"))
        .containsExactly(7.0, 7.0, 7.0, 7.0);
  }

  @Test
  void seriesThatCollideFailTheRule() {
    ListMultimap<String, Object> values =
        run(load(RULES, "x{job=\"b\"} 1 " + START + "\n", Defaults.NONE), Range.singleton(START));
    assertThat(values.get("big")).singleElement().asString().contains("two series are both");
    assertThat(values.get("after")).containsExactly("none");
  }

  @Test
  void aRuleThatIsReadStaysExactAndGivesItsMetricStatistics() {
    Target loose = Target.of(ErrorMetric.RELATIVE, 0.01);
    Engine engine = load(RULES, "", new Defaults(null, loose, null));
    assertThat(engine.workload().queries())
        .filteredOn(query -> query.target().equals(Target.EXACT))
        .map(Query::name)
        .containsExactly("big", "total");
    assertThat(engine.statistics().of("total"))
        .isEqualTo(
            SourceStatistics.ofMetric(
                SourceStatistics.Origin.RECORDED, 2, 60_000, Map.of("team", 1.0, "tier", 1.0)));
  }
}
