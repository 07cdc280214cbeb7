package io.asap.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.series.Labels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Failures, savepoints, idle partitions and late events. Each of ten series gets its own time as a
 * sample every second, so every answer is known, and any sample lost or doubled shows.
 */
@Timeout(180)
class StreamsTest {
  private static final int SERIES = 10;
  private static final int SECONDS = 600;
  private static final int EVENTS = SERIES * SECONDS;

  /** Tasks are copied, so they reach a test through these. */
  private static final AtomicLong RESUMED_AT = new AtomicLong(-1);

  private static final BlockingQueue<Outcome> SUNK = new LinkedBlockingQueue<>();

  private static String planFile;
  private static FlinkPlan plan;

  @BeforeAll
  static void plan(@TempDir Path folder) throws IOException {
    planFile =
        AsapCommand.plan(
            Files.writeString(
                folder.resolve("w.yaml"),
                """
                statistics: {x: {series: 10, scrape_interval: 1ms}}
                defaults: {every: 10s}
                queries:
                  - {name: sum, promql: 'sum(sum_over_time(x[10m]))'}
                  - {name: count, promql: 'sum(max by (id) (count_over_time(x[10m])))'}
                """));
    assertThat(planFile).contains("SummaryTumblingWindowChain");
    plan = FlinkPlan.of(planFile).withShards(6);
  }

  private static Event event(long index) {
    long second = 1 + index / SERIES;
    return new Event.Sample(
        Labels.of(Labels.NAME, "x", "id", "s" + index % SERIES), second * 1000, (double) second);
  }

  private static List<String> expected(int throughSecond) {
    List<String> answers = new ArrayList<>();
    for (long second = 10; second <= throughSecond; second += 10) {
      answers.add("sum " + second + " " + SERIES * second * (second + 1) / 2.0);
      answers.add("count " + second + " " + (double) (SERIES * second));
    }
    return answers;
  }

  private static String text(Outcome outcome) {
    return outcome.query()
        + " "
        + outcome.time() / 1000
        + " "
        + Iterables.getOnlyElement(outcome.answer().rows())[1];
  }

  static StreamExecutionEnvironment environment(int parallelism, Configuration settings) {
    settings
        .set(PipelineOptions.GENERIC_TYPES, false)
        .set(RestOptions.BIND_ADDRESS, "localhost")
        .set(RestOptions.BIND_PORT, "0")
        .set(JobManagerOptions.BIND_HOST, "localhost")
        .set(TaskManagerOptions.BIND_HOST, "localhost");
    return StreamExecutionEnvironment.createLocalEnvironment(parallelism, settings);
  }

  private static WatermarkStrategy<Event> watermarks() {
    return WatermarkStrategy.<Event>forBoundedOutOfOrderness(Duration.ofSeconds(15))
        .withTimestampAssigner((event, none) -> event.time());
  }

  /** Returns events that come slowly enough for checkpoints to fall between them. */
  private static DataStream<Event> source(
      StreamExecutionEnvironment environment, long count, int perSecond) {
    return environment
        .fromSource(
            new DataGeneratorSource<>(
                StreamsTest::event,
                count,
                RateLimiterStrategy.perSecond(perSecond),
                FlinkPlan.EVENTS),
            WatermarkStrategy.noWatermarks(),
            "events")
        .setParallelism(1)
        .uid("events");
  }

  /** Fails once, after a checkpoint that holds answered windows, with some events beyond it. */
  private static final class Failing extends RichMapFunction<Event, Event>
      implements CheckpointListener {
    private static final long serialVersionUID = 1;

    private long newest;
    private int checkpoints;
    private int beyond;

    @Override
    public Event map(Event event) {
      newest = event.time();
      if (getRuntimeContext().getTaskInfo().getAttemptNumber() > 0) {
        RESUMED_AT.compareAndSet(-1, event.time());
      } else if (checkpoints > 1 && ++beyond > 100) {
        throw new IllegalStateException("failed on purpose");
      }
      return event;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      checkpoints += newest > 60_000 ? 1 : 0;
    }
  }

  @Test
  void aFailedTaskRecoversWithNothingLostOrDoubled(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment environment =
        environment(
            2,
            new Configuration()
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(100))
                .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString())
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO));
    // The first attempt waits for its checkpoints before it may end.
    DataStream<Event> events =
        source(environment, EVENTS, 1_000_000)
            .map(new Braking(), FlinkPlan.EVENTS)
            .setParallelism(1)
            .map(new Failing(), FlinkPlan.EVENTS)
            .setParallelism(1)
            .rebalance()
            .assignTimestampsAndWatermarks(watermarks());
    assertThat(
            plan.apply(events).outcomes().executeAndCollect(EVENTS).stream().map(StreamsTest::text))
        .containsExactlyInAnyOrderElementsOf(expected(SECONDS));
    assertThat(RESUMED_AT).hasValueGreaterThan(60_000);
  }

  /** Slows a first attempt down ever more, so that it never ends before it is stopped. */
  private static final class Braking extends RichMapFunction<Event, Event> {
    private static final long serialVersionUID = 1;

    @Override
    public Event map(Event event) throws InterruptedException {
      if (getRuntimeContext().getTaskInfo().getAttemptNumber() == 0 && event.time() > 100_000) {
        Thread.sleep(event.time() / 20_000);
      }
      return event;
    }
  }

  @Test
  void aSavepointRestoresAtAnotherParallelism(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment first = environment(2, new Configuration());
    sink(
        plan,
        source(first, EVENTS, 1_000_000).map(new Braking(), FlinkPlan.EVENTS).setParallelism(1));
    JobClient job = first.executeAsync();
    List<Outcome> outcomes = new ArrayList<>();
    while (outcomes.size() < 10) {
      outcomes.add(SUNK.take());
    }
    String savepoint =
        job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    SUNK.drainTo(outcomes);
    assertThat(outcomes).hasSizeLessThan(expected(SECONDS).size());

    Configuration restoring =
        new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    StreamExecutionEnvironment second = environment(3, restoring);
    sink(plan, source(second, EVENTS, 1_000_000));
    second.execute();
    SUNK.drainTo(outcomes);
    assertThat(outcomes.stream().map(StreamsTest::text))
        .containsExactlyInAnyOrderElementsOf(expected(SECONDS));

    StreamExecutionEnvironment other = environment(1, restoring);
    sink(
        FlinkPlan.of(AsapCommand.plan(AsapCommand.ROOT.resolve("examples/one-raw-chain.yaml")))
            .withShards(6),
        source(other, EVENTS, 1_000_000));
    assertThatThrownBy(other::execute)
        .rootCause()
        .hasMessageContaining("the checkpoint is of another plan");
  }

  private static void sink(FlinkPlan plan, DataStream<Event> events) {
    plan.apply(events.rebalance().assignTimestampsAndWatermarks(watermarks()))
        .outcomes()
        .map(outcome -> SUNK.add(outcome), Types.BOOLEAN)
        .sinkTo(new DiscardingSink<>());
  }

  @Test
  void anIdlePartitionDoesNotStallTheAnswers() throws Exception {
    StreamExecutionEnvironment environment = environment(2, new Configuration());
    // The stream never ends, and every event goes to the first of its two partitions.
    DataStream<Event> events =
        source(environment, Long.MAX_VALUE, 2000)
            .partitionCustom((key, partitions) -> 0, Event::time)
            .map(event -> event, FlinkPlan.EVENTS)
            .setParallelism(2)
            .assignTimestampsAndWatermarks(watermarks().withIdleness(Duration.ofMillis(500)));
    assertThat(
            plan
                .apply(events)
                .outcomes()
                .filter(outcome -> outcome.time() <= 100_000)
                .executeAndCollect(20)
                .stream()
                .map(StreamsTest::text))
        .containsExactlyInAnyOrderElementsOf(expected(100));
  }

  /** Follows every event with a watermark just behind it. */
  private static final class Prompt implements WatermarkGenerator<Event> {
    @Override
    public void onEvent(Event event, long time, WatermarkOutput output) {
      output.emitWatermark(new Watermark(event.time() - 1));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  @Test
  void lateEventsAreCountedAndSetAside() throws Exception {
    List<Event> late =
        List.of(
            new Event.Sample(Labels.of(Labels.NAME, "x", "id", "new"), 5_000, 7),
            new Event.Sample(Labels.of(Labels.NAME, "x", "id", "s1"), 24_999, 7));
    List<Event> all =
        new ArrayList<>(LongStream.range(0, 40 * SERIES).mapToObj(StreamsTest::event).toList());
    all.addAll(25 * SERIES, late);
    StreamExecutionEnvironment environment = environment(2, new Configuration());
    DataStream<Event> source = environment.fromData(all, FlinkPlan.EVENTS).setParallelism(1);
    WatermarkStrategy<Event> watermarks = WatermarkStrategy.forGenerator(context -> new Prompt());

    DataStream<Event> events = source.assignTimestampsAndWatermarks(watermarks);
    FlinkPlan.Streams streams = FlinkPlan.of(planFile).withShards(8).apply(events);
    DataStream<Outcome> answers = streams.outcomes();

    try (CloseableIterator<Outcome> outcomes = answers.collectAsync();
        CloseableIterator<Event> aside = streams.late().collectAsync()) {
      CompletableFuture<JobExecutionResult> result =
          environment.executeAsync().getJobExecutionResult();
      assertThat(Streams.stream(outcomes).map(StreamsTest::text))
          .containsExactlyInAnyOrderElementsOf(expected(40));
      assertThat(aside).toIterable().containsExactlyInAnyOrderElementsOf(late);
      assertThat(result.get().<Long>getAccumulatorResult("lateEvents")).isEqualTo(2);
    }
  }

  /** Flink's own limit would be 128, and a savepoint keeps it. */
  @Test
  void theFinishersCanGrowAsFarAsTheShards() {
    DataStream<Event> events = source(environment(1, new Configuration()), 1, 1);
    assertThat(
            plan.withShards(500).apply(events).outcomes().getTransformation().getMaxParallelism())
        .isEqualTo(500);
  }

  @Test
  void anUnfitJobIsRefusedBeforeItStarts() {
    assertThatThrownBy(() -> plan.apply(source(environment(7, new Configuration()), 1, 1)))
        .hasMessageContaining("more than the 6 shards");
    DataStream<Event> events = source(environment(1, new Configuration()), 1, 1);
    assertThatThrownBy(() -> plan.apply(events.map(event -> event)))
        .hasMessageContaining("give it FlinkPlan.EVENTS");
    assertThatThrownBy(() -> FlinkPlan.of("{}").apply(events))
        .hasMessageContaining("this is no plan file");
    events.getExecutionEnvironment().setRuntimeMode(RuntimeExecutionMode.BATCH);
    assertThatThrownBy(() -> plan.apply(events)).hasMessageContaining("execution.runtime-mode");
  }
}
