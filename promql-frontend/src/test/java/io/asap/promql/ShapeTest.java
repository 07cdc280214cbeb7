package io.asap.promql;

import static io.asap.promql.Queries.FRONTEND;
import static io.asap.promql.Queries.plan;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shapes that the optimizer's rules and error contracts recognise. */
class ShapeTest {
  @Test
  void selectorIsTheNewestSampleOfTheLookback() {
    assertThat(plan("x{b=~'c', a='日', b=~'c'}"))
        .isEqualTo(
            """
            Filter(condition=[IS NOT NULL($1)])
              Aggregate(group=[{0}], val=[CURRENT($2, $1)])
                TimeRange(time=[1], range=[(t-5m, t]])
                  Filter(condition=[AND(LABEL_MATCHES($0, 'a', '=', '日'), \
            LABEL_MATCHES($0, 'b', '=~', 'c'))])
                    TableScan(table=[[x]])
            """);
  }

  @Test
  void selectorWithNoFixedNameScansEveryMetric() {
    assertThat(plan("{__name__=~'a|b'}"))
        .contains("LABEL_MATCHES($0, '__name__', '=~', 'a|b')", "TableScan(table=[[*]])");
    assertThat(plan("{'*'}")).contains("LABEL_MATCHES($0, '__name__', '=', '*')");
  }

  @Test
  void sumOfRates() {
    assertThat(plan("sum by (b, a) (rate(x[5m]))"))
        .isEqualTo(
            """
            Aggregate(group=[{0}], val=[SUM($1)])
              Project(labels=[KEEP_LABELS($0, 'a', 'b')], val=[$1])
                Project(labels=[DROP_LABELS($0, '__name__', '__type__', '__unit__')], val=[$1])
                  Filter(condition=[IS NOT NULL($1)])
                    Aggregate(group=[{0}], val=[RATE(t-5m, t]($2, $1)])
                      TimeRange(time=[1], range=[(t-5m, t]])
                        TableScan(table=[[x]])
            """);
  }

  @Test
  void ratioOfQuantilesIsADivisionOverAJoin() {
    assertThat(plan("quantile_over_time(0.99, x[1m]) / quantile_over_time(1 / 2, x[1m])"))
        .isEqualTo(
            """
            Project(labels=[$0], val=[/($1, $3)])
              Join(condition=[=($0, $2)], joinType=[inner])
                Project(labels=[DROP_LABELS($0, '__name__', '__type__', '__unit__')], val=[$1])
                  Filter(condition=[IS NOT NULL($1)])
                    Aggregate(group=[{0}], val=[QUANTILE[0.99]($2)])
                      TimeRange(time=[1], range=[(t-1m, t]])
                        TableScan(table=[[x]])
                Project(labels=[DROP_LABELS($0, '__name__', '__type__', '__unit__')], val=[$1])
                  Filter(condition=[IS NOT NULL($1)])
                    Aggregate(group=[{0}], val=[QUANTILE[0.5]($2)])
                      TimeRange(time=[1], range=[(t-1m, t]])
                        TableScan(table=[[x]])
            """);
  }

  @Test
  void topkOfASubquery() {
    assertThat(plan("topk by (job) (2, count_over_time(x[1m:10s] offset 1m))"))
        .startsWith(
            """
            Project(labels=[$0], val=[$1])
              PartitionedSort(partition=[{2}], order=[[1 DESC-nulls-last, 0]], limit=[2.0E0])
                Project(labels=[$0], val=[$1], partition=[KEEP_LABELS($0, 'job')])
                  Project(labels=[DROP_LABELS($0, '__name__', '__type__', '__unit__')], val=[CAST($1) NOT NULL])
                    Filter(condition=[FLOAT_GT($1, 0.0E0)])
                      Aggregate(group=[{0}], val=[COUNT($1)])
                        Subquery(range=[(t-2m, t-1m]], step=[10s])
            """);
  }

  @Test
  void setOperatorsAreJoinsAndUnions() {
    assertThat(plan("a and b")).contains("joinType=[semi]");
    assertThat(plan("a unless b")).contains("joinType=[anti]");
    assertThat(plan("a or b")).startsWith("Union(all=[true])").contains("joinType=[anti]");
  }

  @Test
  void varyingParameterCollectsTheValues() {
    assertThat(plan("quantile(scalar(q), x)")).contains("QUANTILE_OF(", "COLLECT_ROWS($1)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          a / b; 0
          rate(a[1m]) * 2; 0
          sum by (x) (a) / on (x) sum by (x) (b); 0
          sum without (x) (a) / ignoring (x) sum without (x) (b); 0
          a / on (x) group_left sum by (x) (b); 0
          a{x='1'} / ignoring (x) b{x='2'}; 0
          label_replace(sum by (x) (a), 'y', '$1', 'x', '(.*)'); 0
          a / on (x) sum by (x) (b); 1
          a / on (x) group_left b; 1
          a / on (x) b; 2
          a / on (x) group_left (y) b; 2
          rate({x='1'}[1m]); 1
          -(a or b); 1
          -(a{x='1'} or a{x='2'}) / ignoring (x) sum without (x) (b); 2
          label_replace(a, 'y', '$1', 'x', '(.*)'); 1
          """)
  void duplicatesAreCheckedOnlyWhereTheyCanArise(String query, long checks) {
    assertThat(plan(query).lines().filter(line -> line.contains("UniqueCheck")).count())
        .isEqualTo(checks);
  }

  @ParameterizedTest
  @CsvSource({
    "1 + time(), SCALAR, labels val",
    "x, VECTOR, labels val",
    "count(x) > 1, VECTOR, labels val",
    "x[5m], MATRIX, labels val ts",
    "x[5m:], MATRIX, labels val ts",
    "\"x\", STRING, labels val"
  })
  void resultTypes(String query, ResultType type, String columns) {
    LoweredPromql lowered = FRONTEND.translate(query);
    assertThat(lowered.type()).isEqualTo(type);
    assertThat(String.join(" ", lowered.rel().getRowType().getFieldNames())).isEqualTo(columns);
  }

  @Test
  void optionsFillInWhatAQueryLeavesOut() {
    PromqlFrontend frontend =
        new PromqlFrontend(
            PromqlOptions.DEFAULT
                .withLookbackMillis(7000)
                .withSubqueryStepMillis(3000)
                .withRange(10_000, 70_000, 20_000));
    assertThat(plan(frontend, "x[1m:]")).contains("step=[3s]", "(t-7s, t]");
    assertThat(plan(frontend, "(x @ start())[range():step()] @ end()"))
        .isEqualTo(plan(frontend, "(x @ 10)[1m:20s] @ 70"));
    assertThat(plan("x[1m:] @ end()")).isEqualTo(plan("x[1m:1m]"));
  }
}
