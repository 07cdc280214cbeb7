package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.memo.Candidate;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.runtime.PlanRuntime;
import io.asap.selection.Selection;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Draws related exact queries and awkward data, steers the plan through each rule, layout and
 * timing in turn, and compares every answer with a naive evaluation.
 */
class SharingPropertyTest {
  private static final int WORKLOADS = Integer.getInteger("asap.workloads", 120);
  private static final long TICK = 5000;

  private static final List<String> RULES =
      List.of(
          "AggregateSplitRule",
          "ExactAccumulatorRule",
          "FusedBuildRule",
          "LiftFilterRule",
          "KeyRollUpRule",
          "WindowRollUpRule",
          "WiderScanRule",
          "TumblingWindowRule",
          "BoundaryWindowRule",
          "RawEdgesRule",
          "RawWindowRule",
          "LayoutRule(sliding)",
          "LayoutRule(subtractive)",
          "LayoutRule(levels)",
          "KeptResultRule");

  /** How many times a candidate of each rule was computed, by timing. */
  private final Multiset<String> executed = TreeMultiset.create();

  @Test
  void everyWayToShareGivesTheNaiveAnswer() {
    for (int seed = 0; seed < WORKLOADS; seed++) {
      check(seed);
    }
    for (String rule : RULES) {
      assertThat(executed.count(rule + " at QueryTime"))
          .as("%s among %s", rule, executed)
          .isPositive();
      if (!rule.equals("KeptResultRule")) {
        assertThat(executed.count(rule + " at IngestionTime"))
            .as("%s among %s", rule, executed)
            .isPositive();
      }
    }
  }

  private void check(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<NaiveQuery> naive = drawQueries(random);
    List<Query> queries = new ArrayList<>();
    Schedule common = drawSchedule(random);
    for (NaiveQuery query : naive) {
      queries.add(
          new Query(
              "q" + queries.size(),
              query.text(),
              query.lower(),
              random.nextBoolean() ? common : drawSchedule(random),
              Target.EXACT));
    }
    Planning planning =
        Plans.exploreAll(
            new Workload(
                queries,
                Deployment.DEFAULT.withLatenessMillis(StreamEvent.LATENESS),
                Evidence.NONE),
            Statistics.NONE);
    List<StreamEvent> events = StreamEvent.draw(random);

    // Of the rules and timings that this memo offers, take those that have run least so far.
    List<String> rarest =
        planning.memo().physical().stream()
            .flatMap(SharingPropertyTest::features)
            .distinct()
            .sorted(Comparator.comparingInt(executed::count))
            .limit(2)
            .toList();
    for (String feature : rarest) {
      Selection selection =
          Plans.preferring(
              planning, candidate -> features(candidate).anyMatch(feature::equals), random);
      Plan plan = planning.plan(selection);
      PlanRuntime runtime = replay(plan, naive, events, random, seed);
      Plans.candidates(planning, selection, plan)
          .forEach(
              (node, candidate) ->
                  features(candidate)
                      .forEach(each -> executed.add(each, (int) runtime.executions(node))));
    }
    replay(seed % 2 == 0 ? planning.select() : planning.baseline(), naive, events, random, seed);
  }

  private static Stream<String> features(Candidate candidate) {
    return candidate.rules().stream()
        .filter(RULES::contains)
        .map(rule -> rule + " at " + candidate.traits().timing());
  }

  private static List<NaiveQuery> drawQueries(Random random) {
    boolean isSql = random.nextBoolean();
    String measure = NaiveQuery.pick(random, isSql ? NaiveSql.MEASURES : NaivePromql.FUNCTIONS);
    BiFunction<Long, Long, NaiveQuery> draw =
        (range, offset) ->
            isSql
                ? NaiveSql.draw(random, measure, range, offset)
                : NaivePromql.draw(random, measure, range, offset);
    List<NaiveQuery> queries = new ArrayList<>();
    if (!isSql && random.nextInt(3) == 0) {
      queries.add(new NaivePromql("", measure, Map.of(), measure.isEmpty() ? 300_000 : 30_000, 0));
      queries.add(
          new NaivePromql("", measure, Map.of(), measure.isEmpty() ? 300_000 : 30_000, 30_000));
      queries.add(
          new NaivePromql("sum", measure, Map.of(), measure.isEmpty() ? 300_000 : 60_000, 0));
    }
    while (queries.size() < 2 || (queries.size() < 4 && random.nextBoolean())) {
      queries.add(
          draw.apply(
              NaiveQuery.pick(
                  random, List.of(5_000L, 20_000L, 30_000L, 45_000L, 60_000L, 200_000L)),
              NaiveQuery.pick(random, List.of(0L, 0L, 0L, 7_000L, 30_000L))));
    }
    return queries;
  }

  private static Schedule drawSchedule(Random random) {
    long interval = TICK * NaiveQuery.pick(random, List.of(1, 2, 2, 3, 6));
    return Schedule.every(interval, random.nextInt(3) == 0 ? TICK * random.nextInt(6) : 0)
        .withHistory(random.nextInt(4) == 0 ? 3 * interval : 0)
        .withAnyTime(random.nextInt(5) == 0);
  }

  private static PlanRuntime replay(
      Plan plan, List<NaiveQuery> naive, List<StreamEvent> events, Random random, int seed) {
    PlanRuntime runtime = new PlanRuntime(plan);
    List<StreamEvent> arrived = new ArrayList<>();
    for (long now = StreamEvent.START; now <= StreamEvent.END + 60_000; now += TICK) {
      while (arrived.size() < events.size() && events.get(arrived.size()).arrival() <= now) {
        StreamEvent event = events.get(arrived.size());
        event.addTo(runtime);
        arrived.add(event);
      }
      arrived.sort(Comparator.comparingLong(StreamEvent::time));
      runtime.advanceTo(now);
      for (int i = 0; i < naive.size(); i++) {
        Query query = plan.queries().get(i).query();
        for (long time : timesAsked(query.schedule(), now, random)) {
          String context =
              "seed "
                  + seed
                  + ": "
                  + query.text()
                  + " "
                  + query.schedule()
                  + " at "
                  + (time - StreamEvent.START)
                  + " of "
                  + (now - StreamEvent.START);
          try {
            naive.get(i).assertAnswer(runtime.evaluate(query.name(), time).rows(), arrived, time);
          } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                context + "\n" + e.getMessage() + "\n" + Plans.describe(plan), e);
          }
        }
      }
    }
    return runtime;
  }

  private static List<Long> timesAsked(Schedule schedule, long now, Random random) {
    List<Long> times = new ArrayList<>();
    if (Math.floorMod(now - schedule.phaseMillis(), schedule.intervalMillis()) == 0) {
      for (long time = now - schedule.historyMillis();
          time <= now;
          time += schedule.intervalMillis()) {
        times.add(time);
      }
    }
    if (schedule.anyTime()) {
      times.add(now - random.nextInt((int) (TICK + schedule.historyMillis())));
    }
    return times;
  }
}
