package io.asap.bench.flink;

import com.google.common.collect.ImmutableList;
import io.asap.flink.FlinkPlan;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.series.Labels;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;

/** One job over a load, on a cluster inside this process. */
record FlinkRun(List<Outcome> outcomes, long bytesToShards, long bytesToFinishers) {
  static FlinkRun of(Plan plan, Load load, int parallelism) throws Exception {
    Configuration settings =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "localhost")
            .set(RestOptions.BIND_PORT, "0")
            .set(JobManagerOptions.BIND_HOST, "localhost")
            .set(TaskManagerOptions.BIND_HOST, "localhost");
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(parallelism, settings);
    DataStream<Event> events =
        environment
            .fromSequence(0, load.ticks() - 1L)
            .setParallelism(1)
            .broadcast()
            .flatMap(new Scraper(load), FlinkPlan.EVENTS)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new EachTick()));
    FlinkPlan job = FlinkPlan.of(PlanFormat.write(plan, List.of()).toString());
    try (CloseableIterator<Outcome> collected = job.apply(events).outcomes().collectAsync()) {
      CompletableFuture<JobExecutionResult> result =
          environment.executeAsync().getJobExecutionResult();
      return new FlinkRun(
          ImmutableList.copyOf(collected),
          result.get().getAccumulatorResult("bytesToShards"),
          result.get().getAccumulatorResult("bytesToFinishers"));
    }
  }

  /** Gives the samples of its task's share of the series at each tick. */
  private static final class Scraper extends RichFlatMapFunction<Long, Event> {
    private static final long serialVersionUID = 1;

    private final Load load;
    private int[] ids = {};
    private transient Labels[] series = {};

    Scraper(Load load) {
      this.load = load;
    }

    @Override
    public void open(OpenContext context) {
      TaskInfo task = getRuntimeContext().getTaskInfo();
      ids =
          IntStream.range(0, load.series())
              .filter(id -> id % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask())
              .toArray();
      series = Arrays.stream(ids).mapToObj(load::labels).toArray(Labels[]::new);
    }

    @Override
    public void flatMap(Long tick, Collector<Event> out) {
      for (int i = 0; i < ids.length; i++) {
        out.collect(load.sample(series[i], ids[i], tick));
      }
    }
  }

  /**
   * A watermark at every tick, as a live stream has. A batch then has one sample of a series, and
   * cannot save on its labels as a replay's does.
   */
  private static final class EachTick implements WatermarkGenerator<Event> {
    private long newest = Long.MIN_VALUE;

    @Override
    public void onEvent(Event event, long timestamp, WatermarkOutput output) {
      if (event.time() > newest) {
        newest = event.time();
        output.emitWatermark(new Watermark(newest - 1));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
