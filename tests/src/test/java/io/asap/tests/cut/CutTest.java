package io.asap.tests.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Range;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rules.AsapRules;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.runtime.shard.FinalStage;
import io.asap.runtime.shard.Router;
import io.asap.runtime.shard.Shard;
import io.asap.series.Labels;
import io.asap.tests.Surcharge;
import io.asap.workload.InputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.calcite.rel.core.Aggregate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What crosses a cut, and what it refuses. */
class CutTest {
  private static final String TABLE = "data: [{table: t, files: [t.csv], time: ts}]\n";
  private static final String RECENT =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' MINUTE AND ts <= CURRENT_TIMESTAMP";

  @TempDir Path folder;

  private Plan plan(String workload) throws IOException {
    Engine engine = load(workload);
    return engine.planner().explore(engine.workload()).select();
  }

  /** Returns a plan that reads a sketch, whatever the exact answer would cost. */
  private Plan sketchedPlan(String workload) throws IOException {
    Engine engine = load(workload);
    CostModel costs =
        new Surcharge(
            engine.statistics(),
            rel -> rel instanceof Aggregate || rel instanceof FinalizeExactAccumulator ? 1000 : 0);
    return new Planner(AsapRules.ALL, costs, new MilpSelector())
        .explore(engine.workload())
        .select();
  }

  private Engine load(String workload) throws IOException {
    Files.writeString(folder.resolve("t.csv"), "ts,k,v\n2025-01-01T00:00:00Z,a,1\n");
    Path file = Files.writeString(folder.resolve("w.yaml"), "defaults: {every: 1m}\n" + workload);
    return Engine.load(List.of(file), Defaults.NONE);
  }

  private static List<Event> samples(int series) {
    List<Event> events = new ArrayList<>();
    for (long time = 15_000; time <= 120_000; time += 15_000) {
      for (int i = 0; i < series; i++) {
        events.add(
            new Event.Sample(
                Labels.of(Labels.NAME, "x", "job", "j" + i % 3, "id", "i" + i),
                time,
                (double) time * (i + 1)));
      }
    }
    return events;
  }

  private static long bytesToFinisher(Plan plan, int series) {
    DistributedPlan cut = new DistributedPlan(plan, 1, Map.of());
    Router router = new Router(cut);
    Shard shard = new Shard(cut, Range.all());
    samples(series).forEach(router::add);
    router.flushToAll((number, batch) -> shard.accept(batch, late -> {}));
    List<byte[]> parts = new ArrayList<>();
    shard.advanceTo(Long.MAX_VALUE, (group, time, part) -> parts.add(part));
    return parts.stream().mapToLong(part -> part.length).sum();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum by (job) (rate(x[1m]))",
        "topk(3, rate(x[1m]))",
        "avg(rate(x[1m]) / x)",
        "group by (job) (x)"
      })
  void whatCrossesDoesNotGrowWithTheSeries(String query) throws IOException {
    Plan plan = plan("queries: [{name: q, promql: '%s'}]".formatted(query));
    assertThat(bytesToFinisher(plan, 3000)).isPositive().isLessThan(2 * bytesToFinisher(plan, 30));
    assertThat(new DistributedPlan(plan, 4, Map.of()).warnings()).isEmpty();
  }

  @Test
  void seriesThatDifferInTypeAloneMeetOnOneShard() throws IOException {
    Plan plan = plan("queries: [{name: q, promql: 'sum(-x * y)'}]");
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      events.add(
          new Event.Sample(
              Labels.of(Labels.NAME, "x", "__type__", "gauge", "id", "i" + i), 60_000, 2));
      events.add(new Event.Sample(Labels.of(Labels.NAME, "y", "id", "i" + i), 60_000, 3));
    }
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      assertThat(Sharded.run(plan, Map.of(), events, random).get(0).answer().rows())
          .singleElement()
          .satisfies(row -> assertThat(row).contains(-120.0));
    }
  }

  @Test
  void aKeyKeepsRawRowsFromCrossing() throws IOException {
    Plan plan =
        plan(
            TABLE
                + "queries: [{name: q, sql: \"SELECT k, LISTAGG(k, ',') WITHIN GROUP (ORDER BY v) FROM t WHERE %s GROUP BY k\"}]"
                    .formatted(RECENT));
    assertThat(new DistributedPlan(plan, 4, Map.of()).warnings())
        .singleElement()
        .asString()
        .startsWith("q needs more than mergeable states");
    assertThat(new DistributedPlan(plan, 4, Map.of("t", "k")).warnings()).isEmpty();
    assertThatThrownBy(() -> new DistributedPlan(plan, 4, Map.of("t", "z")))
        .hasMessageContaining("t.z cannot be a partition key");
  }

  @Test
  void aRowThatDoesNotFitIsRefusedBeforeItIsHeld() throws IOException {
    Router router =
        new Router(
            new DistributedPlan(
                plan(TABLE + "queries: [{name: q, sql: 'SELECT COUNT(*) FROM t'}]"), 2, Map.of()));
    assertThatThrownBy(() -> router.add(new Event.Row("t", 5, List.of(5L, "a", "b"))))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("t.v is the String b");
    assertThatThrownBy(() -> router.add(new Event.Row("t", 6, List.of(5L, "a", 1L))))
        .hasMessageContaining("at 6 has 5 in its time column");
    assertThat(router.size()).isZero();
  }

  @Test
  void seriesAreCountedOverAllShards() throws IOException {
    Plan plan =
        sketchedPlan(
            """
            statistics: {x: {series: 100000, scrape_interval: 1s, distinct: {id: 100000}}}
            evidence: {x: {max_series: 9}}
            queries: [{name: q, promql: 'topk(2, sum by (id) (rate(x[1m])))', accuracy: {frequency: 0.01}}]
            """);
    assertThat(plan.queries().get(0).basis().premises()).isNotEmpty();
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      assertThat(Sharded.run(plan, Map.of(), samples(9), random))
          .hasSize(2)
          .allMatch(outcome -> outcome.answer().warnings().isEmpty());
      assertThat(Sharded.run(plan, Map.of(), samples(10), random))
          .hasSize(2)
          .allMatch(outcome -> outcome.answer().warnings().toString().contains("max_series"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"y + {__name__=~\"x|z\"}", "y unless -{__name__=~\"x|z\"}"})
  void duplicatesAreFoundOnAShardThatHasNothingToMatchThem(String query) throws IOException {
    Plan plan = plan("queries: [{name: q, promql: '%s'}]".formatted(query));
    for (int seed = 0; seed < 8; seed++) {
      List<Event> events =
          List.of(
              new Event.Sample(Labels.of(Labels.NAME, "y", "id", "other" + seed), 60_000, 1),
              new Event.Sample(Labels.of(Labels.NAME, "x", "id", "twice"), 60_000, 2),
              new Event.Sample(Labels.of(Labels.NAME, "z", "id", "twice"), 60_000, 3));
      Random random = new Random(new SplittableRandom(seed).nextLong());
      assertThat(Sharded.run(plan, Map.of(), events, random))
          .singleElement()
          .satisfies(outcome -> assertThat(outcome.error().orElse("")).contains("twice"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max_series: 9 | topk(2, sum by (id) (rate(x[1m]))) | frequency: 0.01
          min: 20000 | quantile_over_time(0.9, x[1m]) + quantile_over_time(0.5, x[1m]) | relative: 0.05
          """)
  void aBrokenFactIsRememberedThroughACheckpoint(String fact, String query, String accuracy)
      throws IOException {
    Plan plan =
        sketchedPlan(
            """
            statistics: {x: {series: 100000, scrape_interval: 1ms, distinct: {id: 100000}}}
            evidence: {x: {%s}}
            queries: [{name: q, promql: '%s', accuracy: {%s}}]
            """
                .formatted(fact, query, accuracy));
    assertThat(plan.queries().get(0).basis().premises()).isNotEmpty();
    DistributedPlan cut = new DistributedPlan(plan, 1, Map.of());
    Router router = new Router(cut);
    Shard shard = new Shard(cut, Range.atMost(60_000L));
    samples(10).stream().filter(event -> event.time() < 50_000).forEach(router::add);
    router.flushToAll((number, batch) -> shard.accept(batch, late -> {}));
    shard.advanceTo(50_000, (group, time, part) -> {});
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    shard.write(bytes);

    Shard restored = new Shard(cut, Range.atMost(60_000L));
    restored.restore(new ByteArrayInputStream(bytes.toByteArray()));
    List<Outcome> outcomes = new ArrayList<>();
    restored.advanceTo(
        60_000,
        (group, time, part) -> outcomes.addAll(new FinalStage(cut).finish(time, List.of(part))));
    assertThat(outcomes).hasSize(1);
    assertThat(outcomes.get(0).answer().warnings())
        .anyMatch(warning -> warning.contains("the data breaks that"));
  }

  @Test
  void aCheckpointOfAnotherPlanIsRefused() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new Shard(
            new DistributedPlan(plan("queries: [{name: q, promql: 'sum(x)'}]"), 2, Map.of()),
            Range.all())
        .write(bytes);
    Shard other =
        new Shard(
            new DistributedPlan(plan("queries: [{name: q, promql: 'max(x)'}]"), 2, Map.of()),
            Range.all());
    assertThatThrownBy(() -> other.restore(new ByteArrayInputStream(bytes.toByteArray())))
        .hasMessageContaining("the checkpoint is of another plan");
  }
}
