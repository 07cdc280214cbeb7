package io.asap.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Table;
import com.google.common.math.Quantiles;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.series.Labels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Restores a savepoint that the first release wrote at parallelism 2. It has the {@linkplain
 * #events events} of seconds 1 to 415, of which those after 403 still wait for the watermark. Its
 * shards hold raw samples and rows, chains of exact states and of sketches, and kept results.
 */
@Timeout(180)
class StoredSavepointTest {
  private static final long STORED = 415;
  private static final long LAST = 480;

  private static List<Event> events(long second) {
    long time = second * 1000;
    List<Event> events = new ArrayList<>();
    for (int id = 1; id <= 4; id++) {
      for (String metric : List.of("x", "y")) {
        Labels series = Labels.of(Labels.NAME, metric, "id", String.valueOf(id));
        events.add(new Event.Sample(series, time, (double) (id * (second % 70))));
      }
    }
    String store = second % 2 == 0 ? "north" : "south";
    long customer = second % 3 == 0 ? 0 : second;
    events.add(new Event.Row("orders", time, List.of(time, store, customer, second)));
    events.add(new Event.Row("refunds", time, List.of(time, "north", second)));
    return events;
  }

  @Test
  void restoresWholeAndGoesOn() throws Exception {
    Table<Long, String, List<Object[]>> answers = resume();

    assertThat(answers.rowKeySet())
        .containsExactlyInAnyOrder(410L, 420L, 430L, 440L, 450L, 460L, 470L, 480L);
    answers.rowMap().forEach((second, row) -> assertThat(row).hasSize(9));
    for (long now : answers.rowKeySet()) {
      double total = 10.0 * window(now).map(second -> second % 70).sum();
      assertThat(number(answers.get(now, "total"))).isEqualTo(total);
      assertThat(number(answers.get(now, "raw"))).isEqualTo(total);
      assertThat(number(answers.get(now, "resets")))
          .isEqualTo(4.0 * window(now).skip(1).filter(second -> second % 70 == 0).count());
      assertThat(number(answers.get(now, "median")))
          .isCloseTo(
              Quantiles.median().compute(window(now).map(second -> 2 * (second % 70)).toArray()),
              withinPercentage(1));
      assertThat(number(answers.get(now, "peak")))
          .isCloseTo(
              window(now)
                  .filter(second -> second % 10 == 0)
                  .map(second -> 10 * (second % 70 == 0 ? 69 : second % 70))
                  .average()
                  .orElseThrow(),
              withinPercentage(1e-9));
      assertThat(answers.get(now, "sales"))
          .containsExactly(
              new Object[] {"north", window(now).filter(second -> second % 2 == 0).sum()},
              new Object[] {"south", window(now).filter(second -> second % 2 == 1).sum()});
      assertThat(number(answers.get(now, "customers"))).isCloseTo(201, withinPercentage(5));
      assertThat(answers.get(now, "regular").get(0)[0]).isEqualTo(0L);
      assertThat(number(answers.get(now, "regular"))).isBetween(100.0, 103.0);
      assertThat(number(answers.get(now, "refunded"))).isEqualTo((double) window(now).sum());
    }
  }

  /** Returns the seconds that a query reads. */
  private static LongStream window(long now) {
    return LongStream.rangeClosed(now - 299, now);
  }

  /** Returns the last column of the only row. */
  private static double number(List<Object[]> rows) {
    Object[] row = Iterables.getOnlyElement(rows);
    return ((Number) row[row.length - 1]).doubleValue();
  }

  /** Returns the rows of each second and query. */
  private static Table<Long, String, List<Object[]>> resume() throws Exception {
    Path folder = Path.of(StoredSavepointTest.class.getResource("savepoint-1").toURI());
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(
            3,
            new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, folder.toUri().toString())
                .set(RestOptions.BIND_ADDRESS, "localhost")
                .set(RestOptions.BIND_PORT, "0")
                .set(JobManagerOptions.BIND_HOST, "localhost")
                .set(TaskManagerOptions.BIND_HOST, "localhost"));
    List<Event> rest =
        LongStream.rangeClosed(STORED + 1, LAST)
            .boxed()
            .flatMap(second -> events(second).stream())
            .toList();
    DataStream<Event> events =
        environment
            .fromData(rest, FlinkPlan.EVENTS)
            .setParallelism(1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Event>forMonotonousTimestamps()
                    .withTimestampAssigner((event, none) -> event.time()));
    FlinkPlan plan =
        FlinkPlan.of(Files.readString(folder.resolve("plan.json")))
            .withShards(3)
            .withKey("orders", "store");
    ImmutableTable.Builder<Long, String, List<Object[]>> answers = ImmutableTable.builder();
    for (Outcome outcome : plan.apply(events).outcomes().executeAndCollect(1000)) {
      assertThat(outcome.error()).isEmpty();
      answers.put(outcome.time() / 1000, outcome.query(), outcome.answer().rows());
    }
    return answers.buildOrThrow();
  }
}
