package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.engine.LiveAnswer;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.promql.PromqlFrontend;
import io.asap.rel.SummaryAgg;
import io.asap.rel.TimeRange;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.QueryLimits;
import io.asap.series.Labels;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Lifetime;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelVisitor;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.junit.jupiter.api.Test;

/**
 * Any binding, step and range of a panel, served from a running plan with its caches, equals the
 * answer from raw samples. The stream has churn, resets, stale markers and late samples.
 */
class TemplatePropertyTest {
  private static final long RETAINED = 3_600_000;

  private static final List<String> PANELS =
      List.of(
          "sum by (instance) (rate(x{$JOB}[$RANGE]))",
          "sum(increase(x{$JOB, $CODE}[$RANGE]))",
          "max by (code) (x{$JOB})",
          "count(x{$CODE} > 5)",
          "avg by (job) (max_over_time(x{$CODE}[$RANGE]))",
          "sum by (job) (rate(x{$JOB, code='500'}[$RANGE])) / sum by (job) (rate(x{$JOB}[$RANGE]))",
          "x{$JOB} * on (job) group_left () max by (job) (x{$CODE})",
          "sum by (job) (x{$JOB} and on (instance) (x{$CODE} > 20))",
          "x{$JOB} unless on (code) (x{$CODE} < 10)",
          "sum(x{$JOB} > 50) or vector(time() % 7)",
          "topk by (job) (1, delta(x{$CODE}[$RANGE]))",
          "count_values('v', count by (job) (x{$CODE}))",
          "max_over_time(sum(x{$JOB} offset 3s)[$RANGE:4s]) - scalar(count(x{$CODE}))",
          "label_replace(x{$JOB} >= bool 10, 'place', '$1', 'instance', '(.*)')",
          "histogram_quantile(0.5, label_replace(label_replace(sum by (instance) (x{$JOB}), 'le', '$1', 'instance', '(.*)'), 'le', '+Inf', 'le', '4'))",
          "absent(x{$JOB} > 100)",
          "sum(vector(time()) > 0 and on () x{$JOB})",
          "count by (job) (minute() and on () x{$CODE})",
          "quantile(0.5, irate(x{$CODE}[$RANGE]))");

  private static final List<String> JOBS =
      List.of(
          "job='api'",
          "job=~'db'",
          "job=~'(api|db)'",
          "job=~'.*'",
          "job!='api'",
          "job=~'a.+'",
          "job='none'",
          "job!~'db|x'");
  private static final List<String> CODES =
      List.of("code='200'", "code=~'500|'", "code=~'.*'", "code=''", "code=~'.+'");

  /** A panel as one viewer has it open. */
  private record View(String text, PreparedQuery query, long stepMillis, int steps) {}

  private static String fill(String panel, String job, String code, String range) {
    return panel.replace("$JOB", job).replace("$CODE", code).replace("$RANGE", range);
  }

  private static Query template(String name, String text) {
    RelNode rel = new PromqlFrontend().lower(text);
    Set<RexNode> parameters = new HashSet<>();
    new RelVisitor() {
      @Override
      public void visit(RelNode node, int ordinal, RelNode parent) {
        if (node instanceof Filter filter) {
          RelOptUtil.conjunctions(filter.getCondition()).stream()
              .filter(part -> part.toString().contains("'.*'"))
              .forEach(parameters::add);
        }
        super.visit(node, ordinal, parent);
      }
    }.go(rel);
    return new Query(
        name,
        text,
        rel,
        Schedule.every(5000).withHistory(60_000).withAnyTime(true),
        Target.EXACT,
        parameters);
  }

  /**
   * Returns a random plan. Two in three keep results where they can, as a pulled-up filter needs.
   */
  private static Plan plan(List<String> texts, Random random) {
    List<Query> queries = new ArrayList<>();
    texts.forEach(text -> queries.add(template("q" + queries.size(), text)));
    Deployment deployment =
        Deployment.DEFAULT
            .withLatenessMillis(StreamEvent.LATENESS)
            .withRawRetention(RETAINED, Long.MAX_VALUE);
    Planning planning =
        Plans.exploreAll(
            Workload.of(queries.toArray(Query[]::new)).withDeployment(deployment), Statistics.NONE);
    int taste = random.nextInt(3);
    return planning.plan(
        Plans.preferring(
            planning,
            candidate ->
                taste > 0
                    && (candidate.rules().toString().contains("ParameterPullUp")
                        || (taste > 1
                            && candidate.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS)),
            random));
  }

  private static void add(StreamEvent event, PlanRuntime runtime) {
    runtime.addSample(
        Labels.copyOf(event.labels()).with(Labels.NAME, "x"),
        event.time(),
        event.value() == null ? PlanRuntime.STALE : event.value());
  }

  /** Infinite values make a sum depend on the order of its terms. */
  private static List<StreamEvent> finiteEvents(Random random) {
    return StreamEvent.draw(random).stream()
        .filter(event -> event.value() == null || !(Math.abs(event.value()) > 1e9))
        .toList();
  }

  @Test
  void aRefreshOfAnyViewEqualsItsStepsFromRawSamples() {
    long compared = 0;
    for (int seed = 0; seed < 2 * PANELS.size(); seed++) {
      Random random = new Random(seed);
      List<String> panels =
          List.of(PANELS.get(seed % PANELS.size()), NaiveQuery.pick(random, PANELS));
      LiveWorkload live =
          new LiveWorkload(
              plan(
                  Lists.transform(panels, panel -> fill(panel, "job=~'.*'", "code=~'.*'", "20s")),
                  random),
              Statistics.NONE);
      List<View> views = new ArrayList<>();
      List<Query> alone = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        String text =
            fill(
                panels.get(i % 2),
                NaiveQuery.pick(random, JOBS),
                NaiveQuery.pick(random, CODES),
                NaiveQuery.pick(random, List.of("20s", "20s", "7s", "1m1s")));
        views.add(
            new View(
                text,
                live.prepare(new PromqlFrontend().lower(text), Target.EXACT),
                NaiveQuery.pick(random, List.of(5000L, 5000L, 1000L, 13_001L)),
                1 + random.nextInt(20)));
        alone.add(Plans.promql("v" + i, text, Schedule.every(1).withAnyTime(true), Target.EXACT));
      }
      PlanRuntime raw =
          new PlanRuntime(
              Plans.explore(Workload.of(alone.toArray(Query[]::new)), Statistics.NONE).baseline());

      Deque<StreamEvent> pending = new ArrayDeque<>(finiteEvents(random));
      for (long now = StreamEvent.START; now < StreamEvent.END; now += 1 + random.nextInt(20_000)) {
        long time = now;
        live.write(
            runtime -> {
              while (!pending.isEmpty() && pending.peek().arrival() <= time) {
                add(pending.peek(), runtime);
                add(pending.pop(), raw);
              }
              runtime.advanceTo(time);
              return runtime;
            });
        for (int i = 0; i < views.size(); i++) {
          View view = views.get(i);
          long back = random.nextInt(5) == 0 ? random.nextInt(30) - 3 : 0;
          int count = random.nextInt(5) == 0 ? 1 + random.nextInt(40) : view.steps;
          Steps steps =
              new Steps(
                  (now / view.stepMillis - back - count + 1) * view.stepMillis,
                  view.stepMillis,
                  count);
          PreparedQuery.Range range =
              view.query.evaluate(
                  steps,
                  new QueryLimits(random.nextBoolean() ? 100 : 100_000, OptionalLong.empty()));
          assertThat(range.path()).as(view.text).isEqualTo(LiveAnswer.Path.PLAN);
          for (int step = 0; step < count; step++) {
            List<Object[]> expected = raw.evaluate("v" + i, steps.time(step)).rows();
            assertSame(
                "seed %d, %s at %d".formatted(seed, view.text, steps.time(step)),
                range.answer().batch().rowsAt(step),
                expected);
            compared += expected.size();
          }
        }
      }
    }
    assertThat(compared).isGreaterThan(20_000);
  }

  @Test
  void readersThatFilterOneStateEachGetAllTheirSeries() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      List<Query> queries = new ArrayList<>();
      for (String matchers : List.of("code='500'", "code='200', job='db'", "job='api', code=''")) {
        String text = "sum by (instance) (increase(x{%s}[31s]))".formatted(matchers);
        queries.add(
            Plans.promql(
                "q" + queries.size(), text, Schedule.every(5000).withAnyTime(true), Target.EXACT));
      }
      Planning planning =
          Plans.exploreAll(
              Workload.of(queries.toArray(Query[]::new))
                  .withDeployment(Deployment.DEFAULT.withLatenessMillis(StreamEvent.LATENESS)),
              Statistics.NONE);
      PlanRuntime raw = new PlanRuntime(planning.baseline());
      PlanRuntime shared =
          new PlanRuntime(
              planning.plan(
                  Plans.preferring(
                      planning,
                      candidate -> candidate.rules().toString().contains("LiftFilter"),
                      random)));
      for (StreamEvent event : finiteEvents(random)) {
        add(event, raw);
        add(event, shared);
        shared.advanceTo(event.arrival());
        for (Query query : queries) {
          assertSame(
              "seed %d, %s at %d".formatted(seed, query.name(), event.arrival()),
              shared.evaluate(query.name(), event.arrival()).rows(),
              raw.evaluate(query.name(), event.arrival()).rows());
        }
      }
    }
  }

  @Test
  void rangesThatAreAskedForOneTimeShareTheirTailUntilASampleChangesIt() {
    int sharing = 0;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      List<Query> queries = new ArrayList<>();
      for (String range : List.of("x[31s]", "x[47s]", "x{code='500'}[1m3s]", "x[58s] offset 2s")) {
        String text = "sum by (instance) (increase(%s))".formatted(range);
        queries.add(
            Plans.promql(
                "q" + queries.size(), text, Schedule.every(5000).withAnyTime(true), Target.EXACT));
      }
      Planning planning =
          Plans.exploreAll(
              Workload.of(queries.toArray(Query[]::new))
                  .withDeployment(Deployment.DEFAULT.withLatenessMillis(StreamEvent.LATENESS)),
              Statistics.NONE);
      Plan plan =
          planning.plan(
              Plans.preferring(
                  planning,
                  candidate -> candidate.rules().toString().contains("RawEdges"),
                  random));
      PlanRuntime raw = new PlanRuntime(planning.baseline());
      PlanRuntime shared = new PlanRuntime(plan);
      for (StreamEvent event : finiteEvents(random)) {
        add(event, raw);
        add(event, shared);
        shared.advanceTo(event.arrival());
        // Several samples arrive while this time is asked for.
        long time = event.arrival() / 3000 * 3000 + 2999;
        for (Query query : queries) {
          assertSame(
              "seed %d, %s at %d".formatted(seed, query.name(), time),
              shared.evaluate(query.name(), time).rows(),
              raw.evaluate(query.name(), time).rows());
        }
      }
      sharing +=
          Plans.nodes(plan, SummaryAgg.class).stream()
                  .anyMatch(
                      node ->
                          node.rel().getInput(0) instanceof TimeRange range
                              && range.slice().part() == Slice.Part.TAIL
                              && shared.executions(node.id()) == 0)
              ? 1
              : 0;
    }
    assertThat(sharing).isPositive();
  }

  @Test
  void aPlanWhosePlannerIsClearedDoesNotHoldTheMemo() {
    Planning planning =
        Plans.explore(Workload.of(template("q", "sum(rate(x{job=~'.*'}[5m]))")), Statistics.NONE);
    Plan plan = planning.select();
    WeakReference<Object> memo = new WeakReference<>(planning.memo());
    planning = null;
    plan.nodes().get(0).rel().getCluster().getPlanner().clear();
    System.gc();
    assertThat(memo.get()).isNull();
    assertThat(new PlanRuntime(plan).evaluate("q", 5000).rows()).isEmpty();
  }

  private static void assertSame(String what, List<Object[]> actual, List<Object[]> expected) {
    Map<Object, Double> values = new HashMap<>();
    actual.forEach(row -> values.put(row[0], (Double) row[1]));
    assertThat(Lists.transform(actual, row -> row[0]))
        .as(what)
        .containsExactlyInAnyOrderElementsOf(Lists.transform(expected, row -> row[0]));
    for (Object[] row : expected) {
      assertThat(new Expected((Double) row[1], 1000).matches(values.get(row[0])))
          .as("%s: %s, not %s", what, values, Arrays.asList(row))
          .isTrue();
    }
  }

  @Test
  void aGraphOfAnyBindingEqualsAnOracleWhileWritesAndOtherQueriesGoOn() throws Exception {
    for (int seed = 0; seed < NaivePromql.FUNCTIONS.size(); seed++) {
      Random random = new Random(seed);
      String function = NaivePromql.FUNCTIONS.get(seed);
      NaivePromql shape = NaivePromql.draw(random, function, 20_000, 0);
      Function<String, NaivePromql> view =
          job -> new NaivePromql(shape.outer(), function, Map.of("job", job), shape.range(), 0);
      LiveWorkload live =
          new LiveWorkload(
              plan(List.of(view.apply(".*").text().replace("job=", "job=~")), random),
              Statistics.NONE);
      NaivePromql asked = view.apply(seed % 2 == 0 ? "api" : "db");
      PreparedQuery query = live.prepare(asked.lower(), Target.EXACT);
      Steps steps = Steps.between(StreamEvent.START, StreamEvent.END, 7000);
      List<StreamEvent> events = finiteEvents(random);

      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> reader =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  query.evaluate(steps, QueryLimits.NONE);
                }
              });
      try {
        int written = 0;
        for (List<StreamEvent> part : Lists.partition(events, 60)) {
          for (StreamEvent event : part) {
            live.write(
                runtime -> {
                  add(event, runtime);
                  runtime.advanceTo(event.arrival());
                  return runtime;
                });
          }
          written += part.size();
          List<StreamEvent> taken =
              events.subList(0, written).stream()
                  .sorted(Comparator.comparingLong(StreamEvent::time))
                  .toList();
          Batch graph = query.evaluate(steps, QueryLimits.NONE).answer().batch();
          for (int step = 0; step < steps.count(); step++) {
            asked.assertAnswer(graph.rowsAt(step), taken, steps.time(step));
          }
        }
      } finally {
        done.set(true);
      }
      reader.get();
    }
  }
}
