package io.asap.tests.optimizer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.reflect.Reflection;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.engine.LiveAnswer;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.promql.PromqlFrontend;
import io.asap.runtime.Answer;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.Ingested;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.QueryLimits;
import io.asap.series.Labels;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.trait.Timing;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.junit.jupiter.api.Test;

/** What a running plan does under the requests and the series that real fleets have. */
class TrafficTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;

  private static LiveWorkload live(Deployment deployment, Query... queries) {
    return new LiveWorkload(
        Plans.explore(Workload.of(queries).withDeployment(deployment), Statistics.NONE).select(),
        Statistics.NONE);
  }

  private static Query exact(String text, Schedule schedule) {
    return Plans.promql(text, text, schedule, Target.EXACT);
  }

  private static PreparedQuery prepare(LiveWorkload live, String text) {
    return live.prepare(new PromqlFrontend().lower(text), Target.EXACT);
  }

  private static double value(Answer answer) {
    assertThat(answer.rows()).hasSize(1);
    return (Double) answer.rows().get(0)[1];
  }

  private static void write(LiveWorkload live, long time, Consumer<PlanRuntime> samples) {
    live.write(
        runtime -> {
          samples.accept(runtime);
          runtime.advanceTo(time);
          return runtime;
        });
  }

  /** Writes a counter that rises by one a second, for each of some jobs. */
  private static void count(LiveWorkload live, int jobs, long from, long through, long interval) {
    for (long time = from; time <= through; time += interval) {
      long now = time;
      write(
          live,
          now,
          runtime ->
              IntStream.range(0, jobs)
                  .forEach(
                      job ->
                          runtime.addSample(
                              Labels.of(Labels.NAME, "x", "job", "j" + job),
                              now,
                              1e6 + now / 1000.0)));
    }
  }

  private static long executions(LiveWorkload live, int node) {
    return live.write(runtime -> runtime.executions(node));
  }

  @Test
  void aRefreshComputesOnlyItsNewStepsAndThoseThatALateSampleChanges() {
    String text = "sum(rate(x[2m]))";
    Workload workload =
        Workload.of(exact(text, Schedule.every(15_000).withHistory(HOUR).withAnyTime(true)));
    LiveWorkload live =
        new LiveWorkload(Plans.explore(workload, Statistics.NONE).baseline(), Statistics.NONE);
    int root = live.plan().queries().get(0).node();
    PreparedQuery graph = prepare(live, text);
    count(live, 1, 0, HOUR, 30_000);

    graph.evaluate(Steps.between(0, HOUR, 30_000), QueryLimits.NONE);
    assertThat(executions(live, root)).isEqualTo(121);
    count(live, 1, HOUR + 30_000, HOUR + 30_000, 30_000);
    graph.evaluate(Steps.between(30_000, HOUR + 30_000, 30_000), QueryLimits.NONE);
    assertThat(executions(live, root)).isEqualTo(122);

    write(
        live,
        HOUR,
        runtime -> runtime.addSample(Labels.of(Labels.NAME, "x", "job", "late"), HOUR - 45_000, 1));
    graph.evaluate(Steps.between(30_000, HOUR + 30_000, 30_000), QueryLimits.NONE);
    assertThat(executions(live, root)).isEqualTo(125);
  }

  @Test
  void aScrapeInManyWritesHasItsTickComputedAboutOnce() {
    String text = "sum(rate(x[5m]))";
    LiveWorkload live =
        live(
            Deployment.DEFAULT.withObjective(Deployment.Objective.LATENCY),
            exact(text, Schedule.every(MINUTE)));
    PlanNode root = live.plan().nodes().get(live.plan().queries().get(0).node());
    assertThat(root.traits().timing()).isEqualTo(Timing.INGESTION_TIME);
    count(live, 200, 0, 9 * MINUTE, MINUTE);

    long before = executions(live, root.id());
    for (int job = 0; job < 200; job++) {
      Labels series = Labels.of(Labels.NAME, "x", "job", "j" + job);
      write(live, 10 * MINUTE, runtime -> runtime.addSample(series, 10 * MINUTE, 1e6 + 600));
    }

    assertThat(value(prepare(live, text).evaluate(10 * MINUTE).answer()))
        .isCloseTo(200, within(1e-9));
    assertThat(executions(live, root.id()) - before).isLessThanOrEqualTo(2);
  }

  @Test
  void askingForYearsToComeKeepsNothing() {
    String text = "sum(rate(x[5m])) or vector(1)";
    LiveWorkload live =
        live(Deployment.DEFAULT, exact(text, Schedule.every(MINUTE).withHistory(HOUR)));
    count(live, 1, 0, HOUR, MINUTE);
    long before = live.write(PlanRuntime::bytes);

    for (int year = 1; year <= 20; year++) {
      prepare(live, text).evaluate(new Steps(year * 365L * DAY, MINUTE, 1000), QueryLimits.NONE);
    }
    count(live, 1, HOUR + MINUTE, HOUR + MINUTE, MINUTE);

    assertThat(live.write(PlanRuntime::bytes)).isLessThan(before + 20_000);
  }

  @Test
  void regularLabelsHaveDistinctHashes() {
    long distinct =
        IntStream.range(0, 216_000)
            .map(
                n ->
                    Labels.of(
                            "pod",
                            "pod-" + n % 60,
                            "path",
                            "/p/" + n / 60 % 60,
                            "job",
                            "job-" + n / 3600)
                        .strongHash())
            .distinct()
            .count();

    assertThat(distinct).isGreaterThan(215_900);
  }

  @Test
  void metricsThatHaveExpiredAreFreedAndTheirPastIsNotTakenForEmpty() {
    LiveWorkload live = live(Deployment.DEFAULT, exact("x", Schedule.every(MINUTE)));
    write(
        live,
        MINUTE,
        runtime ->
            IntStream.range(0, 5000)
                .forEach(n -> runtime.addSample(Labels.of(Labels.NAME, "m" + n), MINUTE, 1)));
    assertThat(live.write(PlanRuntime::bytes)).isGreaterThan(1_000_000);

    count(live, 1, DAY, DAY, MINUTE);

    assertThat(live.write(PlanRuntime::bytes)).isLessThan(20_000);
    assertThatThrownBy(() -> prepare(live, "count_over_time(m7[2d])").evaluate(DAY))
        .isInstanceOf(UnavailableException.class);
    assertThat(prepare(live, "count_over_time(never[2d])").evaluate(DAY).answer().rows()).isEmpty();
  }

  @Test
  void aLongRangeHoldsOnlyTheSeriesThatItSelects() {
    String text = "sum(count_over_time(x{job='j3'}[2d]))";
    Workload workload =
        Workload.of(
            exact(text, Schedule.every(MINUTE).withAnyTime(true)),
            exact("sum(x)", Schedule.every(MINUTE)));
    Plan plan = Plans.explore(workload, Statistics.NONE).baseline();
    LiveWorkload live = new LiveWorkload(plan, Statistics.NONE);
    count(live, 20, MINUTE, 3 * DAY, MINUTE);
    LiveWorkload restarted = new LiveWorkload(plan, Statistics.NONE);
    Map<String, ByteArrayOutputStream> parts = new HashMap<>();
    write(
        live,
        0,
        runtime ->
            Checkpoint.write(
                runtime, part -> parts.computeIfAbsent(part, name -> new ByteArrayOutputStream())));
    write(
        restarted,
        0,
        runtime ->
            Checkpoint.restore(
                runtime,
                part ->
                    Optional.ofNullable(parts.get(part))
                        .map(bytes -> new ByteArrayInputStream(bytes.toByteArray()))));

    for (LiveWorkload each : List.of(live, restarted)) {
      assertThat(value(prepare(each, text).evaluate(3 * DAY).answer())).isEqualTo(2880);
      assertThatThrownBy(() -> prepare(each, text.replace("j3", "j4")).evaluate(3 * DAY))
          .isInstanceOf(UnavailableException.class);
      assertThat(each.series(List.of(), new Interval(0, 3 * DAY))).hasSize(20);
    }
    // Two days of all twenty series would take 900 chunks of 40 bytes.
    assertThat(parts.get("metric x").size()).isLessThan(6000);
  }

  @Test
  void aThresholdOnAPlannedQueryReadsWhatThePlanKeeps() {
    String text = "sum(rate(x[1d]))";
    LiveWorkload live = live(Deployment.DEFAULT, exact(text, Schedule.every(MINUTE)));
    count(live, 2, 0, DAY + HOUR, MINUTE);

    LiveAnswer answer = prepare(live, text + " > 0.001").evaluate(DAY + HOUR);

    assertThat(answer.path()).isEqualTo(LiveAnswer.Path.STATES);
    assertThat(value(answer.answer())).isCloseTo(2, within(1e-9));
  }

  @Test
  void aLongRuleIsAnsweredOffItsGridAnHourAgoAndOverAShorterRange() {
    LiveWorkload live =
        live(
            Deployment.DEFAULT,
            exact("sum(rate(x[30d]))", Schedule.every(MINUTE).withAnyTime(true)));

    live.write(
        runtime -> {
          runtime.keepSpareSamples(6 * HOUR, Long.MAX_VALUE);
          return runtime;
        });
    count(live, 1, 0, 32 * DAY, 5 * MINUTE);

    for (long time : new long[] {32 * DAY - 7000, 32 * DAY - HOUR}) {
      for (String range : List.of("30d", "28d")) {
        assertThat(value(prepare(live, "sum(rate(x[" + range + "]))").evaluate(time).answer()))
            .isCloseTo(1, within(1e-9));
      }
    }
  }

  @Test
  void spareSamplesGiveWayWhenMemoryIsShort() {
    LiveWorkload live = live(Deployment.DEFAULT, exact("sum(x)", Schedule.every(MINUTE)));
    live.write(
        runtime -> {
          runtime.keepSpareSamples(6 * HOUR, 20_000);
          return runtime;
        });
    count(live, 10, 0, 5 * HOUR, 1000);

    assertThat(live.write(PlanRuntime::bytes)).isLessThan(40_000);
    assertThat(value(prepare(live, "sum(count_over_time(x[10m]))").evaluate(5 * HOUR).answer()))
        .isEqualTo(6000);
    assertThatThrownBy(() -> prepare(live, "count_over_time(x[4h])").evaluate(5 * HOUR))
        .isInstanceOf(UnavailableException.class);
  }

  @Test
  void noLateSampleTakesAnAnswerAway() {
    String text = "avg_over_time(sum(rate(x[5m]))[30d:1m])";
    for (long late : new long[] {8 * MINUTE, 12 * MINUTE, 14 * MINUTE, HOUR}) {
      LiveWorkload live = live(Deployment.DEFAULT, exact(text, Schedule.every(MINUTE)));
      count(live, 1, 0, 2 * HOUR, 15_000);
      double before = value(prepare(live, text).evaluate(2 * HOUR).answer());

      Ingested outcome =
          live.write(
              runtime ->
                  runtime.addSample(Labels.of(Labels.NAME, "x", "job", "new"), 2 * HOUR - late, 1));

      assertThat(outcome.taken())
          .as("within the lateness")
          .isGreaterThanOrEqualTo(late < 10 * MINUTE ? 1 : 0);
      assertThat(value(prepare(live, text).evaluate(2 * HOUR).answer()))
          .isCloseTo(before, within(1e-12));
    }
  }

  @Test
  void aQueryUnderWayHoldsUpNobodyAndStopsAtItsDeadline() throws Exception {
    LiveWorkload live = live(Deployment.DEFAULT, exact("sum(x)", Schedule.every(MINUTE)));
    count(live, 10, 0, MINUTE, MINUTE);
    CountDownLatch inside = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    // The data context is asked from within the evaluation, so this one holds a query there.
    DataContext pausing =
        Reflection.newProxy(
            DataContext.class,
            (proxy, method, arguments) -> {
              inside.countDown();
              release.await();
              return null;
            });
    PreparedQuery slow =
        live.prepare(new PromqlFrontend().lower("count(x)"), Target.EXACT, pausing);
    CompletableFuture<LiveAnswer> waiting =
        CompletableFuture.supplyAsync(() -> slow.evaluate(MINUTE));
    inside.await();

    count(live, 10, 2 * MINUTE, 2 * MINUTE, MINUTE);
    assertThat(value(prepare(live, "count(x)").evaluate(2 * MINUTE).answer())).isEqualTo(10);
    release.countDown();
    assertThat(value(waiting.get().answer())).isEqualTo(10);

    QueryLimits soon =
        new QueryLimits(Long.MAX_VALUE, OptionalLong.of(System.nanoTime() + 20_000_000));
    PreparedQuery endless = prepare(live, "max_over_time(sum(rate(x[4m]))[2h:1ms])");
    assertThatThrownBy(() -> endless.evaluate(new Steps(MINUTE, 3 * HOUR, 10_000), soon))
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void aHundredAlternativesAreAnsweredWithNoPlanning() {
    LiveWorkload live = live(Deployment.DEFAULT, exact("sum(rate(x[1d]))", Schedule.every(MINUTE)));
    count(live, 50, 0, MINUTE, MINUTE);
    String text =
        IntStream.range(0, 100).mapToObj(job -> "x{job='j" + job + "'}").collect(joining(" or "));

    PreparedQuery.Range range = prepare(live, text).evaluate(Steps.at(MINUTE), QueryLimits.NONE);

    assertThat(range.path()).isEqualTo(LiveAnswer.Path.RAW);
    assertThat(range.answer().first().rows()).hasSize(50);
  }

  @Test
  void aGraphOfKeptResultsNeverMissesAWriteThatIsDone() throws Exception {
    Query[] queries =
        IntStream.range(0, 40)
            .mapToObj(
                n ->
                    exact(
                        "sum(max_over_time(x[" + (60 + n) + "s]))",
                        Schedule.every(MINUTE).withHistory(HOUR)))
            .toArray(Query[]::new);
    LiveWorkload live = live(Deployment.DEFAULT, queries);
    PreparedQuery graph = prepare(live, queries[39].text());
    Steps steps = Steps.between(0, 2 * MINUTE, MINUTE);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> reader =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                graph.evaluate(steps, QueryLimits.NONE);
              }
            });
    try {
      for (long value = 1; value <= 5000; value++) {
        long time = MINUTE + value;
        write(
            live,
            time,
            runtime ->
                runtime.addSample(Labels.of(Labels.NAME, "x"), time, (double) (time - MINUTE)));
        assertThat(graph.evaluate(steps, QueryLimits.NONE).answer().batch().rowsAt(2).get(0)[1])
            .isEqualTo((double) value);
      }
    } finally {
      done.set(true);
    }
    reader.get();
  }

  @Test
  void aSmallAnswerIsNotRefusedForTheSizeOfWhatThePlanKeeps() {
    Schedule panel = Schedule.every(MINUTE).withHistory(HOUR).withAnyTime(true);
    String all = "sum by (job) (rate(x[5m]))";
    LiveWorkload live = live(Deployment.DEFAULT, exact(all, panel));
    count(live, 200, 0, HOUR, MINUTE);

    QueryLimits limits = new QueryLimits(1000, OptionalLong.empty());
    Batch graph =
        prepare(live, "sum(" + all + ")")
            .evaluate(Steps.between(5 * MINUTE, HOUR, MINUTE), limits)
            .answer()
            .batch();

    assertThat((Double) graph.rowsAt(55).get(0)[1]).isCloseTo(200, within(1e-9));
  }
}
