package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.rel.RawDataMerge;
import io.asap.rel.TimeRange;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.workload.Deployment;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A long range on its grid, read from windows of an hour and packed samples at both edges. */
class LongRangeTest {
  private static final long HOUR = 3_600_000;
  private static final long MINUTE = 60_000;

  @ParameterizedTest
  @CsvSource({
    "increase, 0, 0, true",
    "increase, 7000, 90000, false",
    "sum_over_time, 7000, 90000, true",
    "changes, 0, 0, false"
  })
  void givesTheNaiveAnswer(String function, long phase, long offset, boolean fromRawWindows) {
    Random random = new Random(phase + function.length());
    NaivePromql query = new NaivePromql("sum", function, Map.of("job", "api"), 6 * HOUR, offset);
    Schedule schedule = Schedule.every(MINUTE, phase);
    Planning planning =
        Plans.explore(
            new Workload(
                List.of(Plans.promql("q", query.text(), schedule, Target.EXACT)),
                Deployment.DEFAULT.withLatenessMillis(StreamEvent.LATENESS),
                Evidence.NONE),
            Statistics.NONE);
    Plan plan =
        planning.plan(
            Plans.preferring(
                planning,
                candidate ->
                    fromRawWindows
                        ? candidate.rel() instanceof RawDataMerge merge && isEdge(merge.slice())
                        : candidate.rel() instanceof TimeRange range && isEdge(range.slice()),
                random));
    assertThat(Plans.describe(plan))
        .containsPattern((fromRawWindows ? "RawDataMerge" : "TimeRange") + ".*(head|tail) of");

    PlanRuntime runtime = new PlanRuntime(plan);
    List<StreamEvent> events = draw(random);
    List<StreamEvent> arrived = new ArrayList<>();
    for (long now = StreamEvent.START + phase; now < StreamEvent.START + 9 * HOUR; now += MINUTE) {
      while (events.get(arrived.size()).arrival() <= now) {
        events.get(arrived.size()).addTo(runtime);
        arrived.add(events.get(arrived.size()));
      }
      runtime.advanceTo(now);
      if ((now - offset) % HOUR < 3 * MINUTE || random.nextInt(15) == 0) {
        arrived.sort(Comparator.comparingLong(StreamEvent::time));
        query.assertAnswer(runtime.evaluate("q", now).rows(), arrived, now);
      }
    }
  }

  private static boolean isEdge(Slice slice) {
    return slice.part() != Slice.Part.ALL;
  }

  private static List<StreamEvent> draw(Random random) {
    List<StreamEvent> events = new ArrayList<>();
    for (int series = 0; series < 3; series++) {
      double counter = 0;
      for (long time = StreamEvent.START; time < StreamEvent.START + 10 * HOUR; time += 10_000) {
        counter = random.nextInt(200) == 0 ? 0 : counter + random.nextInt(9);
        long arrival = time + (random.nextInt(10) == 0 ? 15_000 : 0);
        Double value = random.nextInt(300) == 0 ? null : counter;
        events.add(
            new StreamEvent(
                time + 7000L * series, arrival, series < 2 ? "api" : "db", null, series, value));
      }
    }
    events.sort(Comparator.comparingLong(StreamEvent::arrival));
    return events;
  }
}
