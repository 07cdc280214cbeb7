package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.memo.Candidate;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.promql.PromqlFrontend;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.QueryLimits;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query beside the writer sees each write whole or not at all. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IsolationTest {
  private static final long MINUTE = 60_000;
  private static final long NOW = 60 * MINUTE;
  private static final String COUNT = "sum(count_over_time(x[1h]))";
  private static final List<String> SIDES =
      List.of("sum(x)", COUNT, "sum(count_over_time(x[20m]))", "sum(max_over_time(x[20m]))");
  private static final Schedule PANEL =
      Schedule.every(MINUTE).withHistory(10 * MINUTE).withAnyTime(true);

  private static Planning explore(String... texts) {
    return Plans.exploreAll(
        Workload.of(
            Stream.of(texts)
                .map(text -> Plans.promql(text, text, PANEL, Target.EXACT))
                .toArray(Query[]::new)),
        Statistics.NONE);
  }

  /** Returns a workload with a sample of each of two series, five minutes before now. */
  private static LiveWorkload live(boolean keepsWindows) {
    Planning planning = explore(COUNT);
    Plan plan =
        keepsWindows
            ? planning.plan(
                Plans.preferring(
                    planning, it -> it.rel() instanceof SummaryTumblingWindowChain, new Random(1)))
            : planning.baseline();
    assertThat(plan.chains().isEmpty()).isEqualTo(!keepsWindows);
    LiveWorkload live = new LiveWorkload(plan, Statistics.NONE);
    scrape(live, NOW - 5 * MINUTE, 1);
    return live;
  }

  private static Labels series(String metric, String pod) {
    return Labels.of(Labels.NAME, metric, "pod", pod);
  }

  private static void write(LiveWorkload live, Consumer<PlanRuntime> action) {
    live.write(
        runtime -> {
          action.accept(runtime);
          return runtime;
        });
  }

  private static void scrape(LiveWorkload live, long time, double value) {
    write(
        live,
        runtime -> {
          runtime.addSample(series("x", "a"), time, value);
          runtime.addSample(series("x", "b"), time, value);
        });
  }

  private static PreparedQuery prepare(LiveWorkload live, String text) {
    return live.prepare(new PromqlFrontend().lower(text), Target.EXACT);
  }

  /** Prepares a query that has another thread do one of some things each time that it begins. */
  private static PreparedQuery interrupted(LiveWorkload live, String text, Runnable... actions) {
    Queue<Runnable> left = new ArrayDeque<>(List.of(actions));
    DataContext data =
        Reflection.newProxy(
            DataContext.class,
            (proxy, method, arguments) ->
                left.isEmpty() ? null : CompletableFuture.runAsync(left.remove()).get());
    return live.prepare(new PromqlFrontend().lower(text), Target.EXACT, data);
  }

  private static double value(PreparedQuery query) {
    return (Double) query.evaluate(NOW).answer().rows().get(0)[1];
  }

  private static List<Object> values(PreparedQuery query, Steps steps) {
    Batch batch = query.evaluate(steps, QueryLimits.NONE).answer().batch();
    List<Object> values = new ArrayList<>();
    for (int step = 0; step < batch.steps; step++) {
      batch.rowsAt(step).forEach(row -> values.add(row[1]));
    }
    return values;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueryThatBeginsInTheMiddleOfAWriteSeesAllOfIt(boolean keepsWindows) throws Exception {
    LiveWorkload live = live(keepsWindows);
    PreparedQuery count = prepare(live, COUNT);
    FutureTask<Double> answer = new FutureTask<>(() -> value(count));
    Thread reader = new Thread(answer);

    write(
        live,
        runtime -> {
          runtime.addSample(series("x", "a"), NOW - MINUTE, 1);
          reader.start();
          while (reader.isAlive() && reader.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
          }
          runtime.addSample(series("x", "b"), NOW - MINUTE, 1);
        });

    assertThat(answer.get()).isEqualTo(4);
  }

  @Test
  void aQueryWaitsOnlyForAWriteToWhatItReadsAndOnlyUntilItsDeadline() {
    LiveWorkload live = live(false);
    PreparedQuery count = prepare(live, COUNT);

    write(
        live,
        runtime -> {
          runtime.addSample(series("y", "a"), NOW - MINUTE, 1);
          runtime.addSample(series("x", "a"), NOW + 1, 1);
          assertThat(CompletableFuture.supplyAsync(() -> value(count)).join()).isEqualTo(2);

          runtime.addSample(series("x", "b"), NOW - 1, 1);
          QueryLimits soon =
              new QueryLimits(Long.MAX_VALUE, OptionalLong.of(System.nanoTime() + 200_000_000));
          assertThatThrownBy(
                  CompletableFuture.supplyAsync(() -> count.evaluate(Steps.at(NOW - 1), soon))
                      ::join)
              .hasRootCauseInstanceOf(CancellationException.class);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {COUNT, "sum(x)", "sum(max_over_time(x[5m:1m]))", "sum({__name__=~'x|y'})"})
  void samplesThatComeAfterAQueryBeganAreHiddenFromIt(String text) {
    LiveWorkload live = live(false);
    scrape(live, NOW - 4 * MINUTE, 1);
    double before = text.equals(COUNT) ? 4 : 2;
    PreparedQuery query =
        interrupted(
            live,
            text,
            () -> {
              scrape(live, NOW - MINUTE, 10);
              scrape(live, NOW - 2 * MINUTE, 10);
              write(live, runtime -> runtime.addSample(series("x", "new"), NOW, 10));
              // What this one leaves in the caches is too new for the other.
              value(prepare(live, text));
            });

    assertThat(value(query)).isEqualTo(before);
    assertThat(value(query)).isEqualTo(text.equals(COUNT) ? 9 : 30);
  }

  @Test
  void aGraphTakesNoCachedStepThatIsNewerThanItself() {
    LiveWorkload live = live(false);
    Steps steps = Steps.between(NOW - 2 * MINUTE, NOW, MINUTE);
    List<PreparedQuery> graph = new ArrayList<>();
    graph.add(
        interrupted(
            live,
            COUNT,
            () -> {
              scrape(live, NOW - MINUTE, 1);
              assertThat(values(graph.get(0), steps.slice(0, 2))).containsExactly(2.0, 4.0);
            }));

    assertThat(values(graph.get(0), steps)).containsExactly(2.0, 2.0, 2.0);
    assertThat(values(graph.get(0), steps)).containsExactly(2.0, 4.0, 4.0);
  }

  @Test
  void aQueryBeginsAgainEachTimeThatItsWindowsChange() {
    LiveWorkload live = live(true);
    PreparedQuery count =
        interrupted(
            live,
            COUNT,
            () -> scrape(live, NOW - 6 * MINUTE, 1),
            () -> scrape(live, NOW - 7 * MINUTE, 1));

    assertThat(value(count)).isEqualTo(6);
  }

  @Test
  void aQueryTakesNoNewerResultWhoseSamplesAreGone() {
    Schedule onTheGrid = Schedule.every(MINUTE).withHistory(NOW);
    Workload workload =
        Workload.of(
            Plans.promql("x", COUNT, onTheGrid, Target.EXACT),
            Plans.promql("y", "sum(count_over_time(y[3h]))", onTheGrid, Target.EXACT));
    LiveWorkload live =
        new LiveWorkload(Plans.explore(workload, Statistics.NONE).select(), Statistics.NONE);
    write(live, runtime -> runtime.keepSpareSamples(NOW * 7, Long.MAX_VALUE));
    scrapeBoth(live, NOW - 2 * MINUTE);
    PreparedQuery difference =
        interrupted(
            live,
            COUNT + " - sum(count_over_time(y[1h]))",
            () -> {
              scrapeBoth(live, NOW - MINUTE);
              scrapeBoth(live, NOW + 15 * MINUTE);
            });

    assertThat(value(difference)).isZero();
  }

  @Test
  void aQueryWithinAWriteSeesAllThatWasAddedBeforeIt() {
    LiveWorkload live = live(false);
    PreparedQuery graph = prepare(live, COUNT);
    Steps steps = new Steps(NOW, MINUTE, 2);

    write(
        live,
        runtime -> {
          runtime.addSample(series("x", "a"), NOW, 1);
          assertThat(values(graph, steps)).containsExactly(3.0, 3.0);
          runtime.addSample(series("x", "b"), NOW, 1);
          assertThat(values(graph, steps)).containsExactly(4.0, 4.0);
        });
  }

  @Test
  void aQueryBeginsAgainAfterHistoryIsReplaced() {
    LiveWorkload live = live(false);
    SampleRun samples = new SampleRun();
    samples.insert(NOW - 4 * MINUTE, 7);
    PreparedQuery sum =
        interrupted(
            live,
            "sum(x)",
            () -> {
              write(
                  live,
                  runtime ->
                      runtime
                          .history()
                          .replace(
                              new SeriesSelector("x", Set.of()),
                              new Interval(0, NOW),
                              Map.of(series("x", "a"), samples)));
              write(live, runtime -> runtime.addSample(series("x", "b"), NOW, 7));
            });

    assertThat(value(sum)).isEqualTo(14);
  }

  private static LiveWorkload randomPlan(int seed) {
    Planning planning =
        explore(Stream.concat(SIDES.stream(), differences()).toArray(String[]::new));
    Predicate<Candidate> wanted =
        it -> seed % 3 == 0 && it.rel() instanceof SummaryTumblingWindowChain;
    return new LiveWorkload(
        planning.plan(Plans.preferring(planning, wanted, new Random(seed))), Statistics.NONE);
  }

  /** Returns queries that give 0 unless they see more of one metric than of the other. */
  private static Stream<String> differences() {
    return SIDES.stream().map(side -> side + " - " + side.replace("(x", "(y"));
  }

  private static void scrapeBoth(LiveWorkload live, long time) {
    write(
        live,
        runtime -> {
          for (int i = 0; i < 40; i++) {
            runtime.addSample(series(i < 20 ? "x" : "y", "p" + i % 20), time, (double) time);
          }
          runtime.advanceTo(time);
        });
  }

  @Test
  void noPlanMixesNewerResultsIntoAQuery() {
    for (int seed = 0; seed < 12; seed++) {
      LiveWorkload live = randomPlan(seed);
      AtomicLong time = new AtomicLong(NOW - 1000);
      scrapeBoth(live, time.get());
      for (Steps steps : List.of(Steps.at(NOW - 1), Steps.at(NOW))) {
        Runnable newer =
            () -> {
              scrapeBoth(live, time.incrementAndGet());
              SIDES.forEach(side -> values(prepare(live, side), steps));
            };
        for (String text : differences().toList()) {
          assertThat(values(interrupted(live, text, newer), steps))
              .as("%s, seed %d", text, seed)
              .containsExactly(0.0);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void noPlanShowsPartOfAWriteToQueriesThatRaceWithIt(int seed) {
    LiveWorkload live = randomPlan(seed);
    List<PreparedQuery> queries = differences().map(text -> prepare(live, text)).toList();
    scrapeBoth(live, NOW - MINUTE);
    Semaphore turns = new Semaphore(0);
    int rounds = 40;
    Runnable read =
        () -> {
          for (int round = 0; round < rounds; round++) {
            Steps steps = round % 2 == 0 ? Steps.at(NOW - 1) : new Steps(NOW, MINUTE, 2);
            for (PreparedQuery query : queries) {
              turns.release();
              assertThat(values(query, steps)).containsOnly(0.0);
            }
          }
        };
    Executor threads = task -> new Thread(task).start();
    CompletableFuture<Void> readers =
        CompletableFuture.allOf(
            CompletableFuture.runAsync(read, threads), CompletableFuture.runAsync(read, threads));
    CompletableFuture<Void> ended = readers.whenComplete((unused, failure) -> turns.release());

    for (int i = 1; !readers.isDone(); i++) {
      turns.acquireUninterruptibly();
      // Every seventh write is out of order.
      scrapeBoth(live, NOW - MINUTE + 10L * i - (i % 7 == 0 ? 15 : 0));
    }

    ended.join();
  }
}
