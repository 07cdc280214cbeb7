package io.asap.tests.optimizer;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.function.EvaluationException;
import io.asap.memo.Candidate;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planning;
import io.asap.promql.PromqlFrontend;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.Event.Row;
import io.asap.runtime.Event.Sample;
import io.asap.runtime.Outcome;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.sql.SqlFrontend;
import io.asap.tests.cut.Sharded;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.schema.SchemaPlus;
import org.junit.jupiter.api.Test;

/** Random plans, cut and run on shards, answer as the baseline does in one runtime. */
class CutPropertyTest {
  private static final int WORKLOADS = Integer.getInteger("asap.workloads", 30);
  private static final String RECENT =
      " ts > CURRENT_TIMESTAMP - INTERVAL '1' MINUTE AND ts <= CURRENT_TIMESTAMP ";

  /** Every way across the cut. */
  private static final List<String> QUERIES =
      List.of(
          "rate(x[1m])",
          "sum by (job) (rate(x[1m])) / on (job) count by (job) (y)",
          "sum(increase(x[30s]) / increase(y[30s]))",
          "x unless y{job='db'}",
          "x{job='api'} or y",
          "x * on (job) group_left max by (job) (y)",
          "x + on (job) y",
          "rate({job='api'}[1m])",
          "sum(sum_over_time(x[1m]))",
          "min(topk(2, count_over_time(x[1m])))",
          "sum by (job) (topk by (job) (2, count_over_time(x[1m])))",
          "quantile(0.5, max_over_time(x[1m]))",
          "count(count by (code) (x))",
          "group by (job) (x)",
          "max_over_time(sum(count_over_time(x[30s]))[2m:10s])",
          "min_over_time(max_over_time(count(x > 20)[30s:5s])[1m:20s] offset 15s)",
          "sum_over_time(sum(count_over_time(x[20s] offset -15s))[1m:10s])",
          "changes(count by (job) (y > 5)[1m:5s] @ 1700000200)",
          "sum(changes(rate(x[30s])[1m:10s]))",
          "resets(label_replace(x, 'instance', '$1$1', 'instance', '(.*)')[1m:5s])",
          "absent(x{instance='1'})",
          "x > scalar(count(y)) + time() % 7",
          "vector(time())",
          "SELECT COUNT(*), MAX(inst) FROM events",
          "SELECT job, COUNT(DISTINCT inst), AVG(inst), MIN(code) FROM events WHERE"
              + RECENT
              + "GROUP BY job",
          "SELECT DISTINCT code FROM events WHERE" + RECENT,
          "SELECT inst, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY v) FROM events WHERE"
              + RECENT
              + "AND v < 1000 GROUP BY inst",
          "SELECT ts, inst FROM events WHERE" + RECENT + "ORDER BY ts DESC, inst LIMIT 3",
          "SELECT inst, COUNT(*) AS n FROM events WHERE"
              + RECENT
              + "GROUP BY inst ORDER BY n, inst LIMIT 2 OFFSET 1",
          "SELECT job, code, COUNT(*) FROM events WHERE" + RECENT + "GROUP BY ROLLUP (job, code)",
          "SELECT name, COUNT(inst) FROM (VALUES (1, 'a'), (9, 'b')) AS t (id, name) LEFT JOIN (SELECT * FROM events WHERE"
              + RECENT
              + ") ON id = inst GROUP BY name",
          "SELECT name, COUNT(*) FROM events LEFT JOIN (VALUES (1, 'a'), (9, 'b')) AS t (id, name) ON id = inst WHERE"
              + RECENT
              + "GROUP BY name",
          "SELECT a.inst, COUNT(*) FROM (SELECT * FROM events WHERE"
              + RECENT
              + "AND v > 30) a FULL JOIN (SELECT * FROM events WHERE"
              + RECENT
              + "AND v < 3) b ON a.inst = b.inst GROUP BY a.inst",
          "SELECT inst, RANK() OVER (ORDER BY n) FROM (SELECT inst, COUNT(*) AS n FROM events WHERE"
              + RECENT
              + "GROUP BY inst)",
          "SELECT inst, COUNT(*) FROM (SELECT inst FROM events WHERE"
              + RECENT
              + "UNION ALL SELECT inst + 1 FROM events WHERE"
              + RECENT
              + ") GROUP BY inst");

  @Test
  void shardsAnswerAsOneRuntimeDoes() {
    for (int seed = 0; seed < WORKLOADS; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      List<Query> queries = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        queries.add(query("q" + i, QUERIES.get((3 * seed + i) % QUERIES.size()), schedule(random)));
      }
      NaiveQuery drawn =
          random.nextBoolean()
              ? NaiveSql.draw(random, NaiveQuery.pick(random, NaiveSql.MEASURES), 60_000, 7_000)
              : NaivePromql.draw(random, NaiveQuery.pick(random, NaivePromql.FUNCTIONS), 45_000, 0);
      queries.add(new Query("drawn", drawn.text(), drawn.lower(), schedule(random), Target.EXACT));
      Planning planning =
          Plans.exploreAll(
              new Workload(queries, Deployment.DEFAULT, Evidence.NONE), Statistics.NONE);
      Predicate<Candidate> wanted =
          NaiveQuery.pick(
              random,
              List.of(
                  candidate -> false,
                  candidate -> candidate.rel() instanceof SummaryTumblingWindowChain,
                  candidate -> candidate.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS));
      Plan plan = planning.plan(Plans.preferring(planning, wanted, random));
      List<io.asap.runtime.Event> events = events(random);
      boolean keyed =
          random.nextBoolean()
              && queries.stream().anyMatch(query -> query.text().contains("FROM events"));
      Map<String, String> keys =
          keyed
              ? Map.of("events", NaiveQuery.pick(random, List.of("inst", "inst", "code")))
              : Map.of();
      try {
        assertThat(byTime(Sharded.run(plan, keys, events, random)))
            .containsExactlyInAnyOrderEntriesOf(alone(planning.baseline(), events));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "seed " + seed + " " + keys + ": " + e.getMessage() + "\n" + Plans.describe(plan), e);
      }
    }
  }

  private static Query query(String name, String text, Schedule schedule) {
    SchemaPlus schema = CalciteSchema.createRootSchema(false, false).plus();
    schema.add("events", new StreamEvent.EventsTable());
    RelNode rel =
        text.startsWith("SELECT")
            ? new SqlFrontend(schema).lower(text).rel()
            : new PromqlFrontend().lower(text);
    return new Query(name, text, rel, schedule, Target.EXACT);
  }

  private static Schedule schedule(Random random) {
    if (random.nextInt(8) == 0) {
      return Schedule.once(StreamEvent.START + random.nextInt(-30, 400) * 1000L);
    }
    long interval = 10_000L * random.nextInt(1, 4);
    return Schedule.every(interval, random.nextInt(3) == 0 ? 5000 : 0)
        .withHistory(random.nextInt(4) == 0 ? 3 * interval : 0)
        .withAnyTime(random.nextInt(5) == 0);
  }

  /** Rounding depends on the order of a sum, so the values are whole and of like size. */
  private static List<io.asap.runtime.Event> events(Random random) {
    List<io.asap.runtime.Event> events = new ArrayList<>();
    for (StreamEvent event : StreamEvent.draw(random)) {
      Double value =
          event.value() == null
              ? null
              : (Double) Math.rint(event.value() == 1e300 ? 1000 : event.value());
      Labels labels = Labels.copyOf(event.labels());
      events.add(
          new Sample(
              labels.with(Labels.NAME, "x"),
              event.time(),
              value == null ? PlanRuntime.STALE : value));
      if (event.instance() != 3) {
        events.add(
            new Sample(
                labels.with(Labels.NAME, "y"), event.time(), (double) (event.time() / 1000 % 17)));
      }
      events.add(
          new Row(
              "events",
              event.time(),
              Arrays.asList(event.time(), event.job(), event.code(), event.instance(), value)));
    }
    events.sort(Comparator.comparingLong(io.asap.runtime.Event::time));
    return events;
  }

  private static Map<String, List<String>> byTime(List<Outcome> outcomes) {
    return outcomes.stream()
        .collect(
            toImmutableMap(
                outcome -> outcome.query() + " at " + outcome.time(),
                outcome ->
                    outcome.error().isPresent()
                        ? List.of("error")
                        : text(outcome.answer().rows())));
  }

  private static Map<String, List<String>> alone(Plan plan, List<io.asap.runtime.Event> events) {
    PlanRuntime runtime = new PlanRuntime(plan);
    Map<String, List<String>> answers = new HashMap<>();
    Range<Long> data = Range.closed(events.get(0).time(), Iterables.getLast(events).time());
    int next = 0;
    for (long time = StreamEvent.START - 30_000;
        time <= StreamEvent.START + 400_000;
        time += 1000) {
      for (; next < events.size() && events.get(next).time() <= time; next++) {
        if (events.get(next) instanceof Sample sample) {
          runtime.addSample(sample.series(), sample.time(), sample.value());
        } else {
          runtime.addRow("events", ((Row) events.get(next)).values().toArray());
        }
      }
      runtime.advanceTo(time);
      for (PlannedQuery planned : plan.queries()) {
        Schedule schedule = planned.query().schedule();
        if (schedule.isOnce()
            ? schedule.phaseMillis() == time
            : data.contains(time) && schedule.grid().isBoundary(time)) {
          String key = planned.query().name() + " at " + time;
          try {
            answers.put(key, text(runtime.evaluate(planned.query().name(), time).rows()));
          } catch (EvaluationException e) {
            answers.put(key, List.of("error"));
          }
        }
      }
    }
    return answers;
  }

  private static List<String> text(List<Object[]> rows) {
    return rows.stream()
        .map(
            row ->
                Arrays.stream(row)
                    .map(
                        value ->
                            value instanceof Double number
                                ? (Object) (number.floatValue() + 0f)
                                : value)
                    .toList()
                    .toString())
        .sorted()
        .toList();
  }
}
