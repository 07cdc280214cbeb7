package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.memo.Candidate;
import io.asap.memo.Group;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.runtime.PlanRuntime;
import io.asap.selection.Selection;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * Plans a template for one binding, steers its parameters up to a random height, binds them to
 * other values, and compares the answers with those of the plain query for those values.
 */
class BindingsPropertyTest {
  private static final int TEMPLATES = 150;
  private static final long STEP = 30_000;
  private static final Schedule GRAPH = Schedule.every(STEP).withHistory(2 * STEP);
  private static final Statistics STATISTICS =
      new Statistics(
          Map.of(
              "x",
              SourceStatistics.ofMetric(
                  SourceStatistics.Origin.DECLARED, 100, 1000, Map.of("code", 20.0))));
  private static final List<String> SERIES =
      List.of("x{$}", "rate(x{$}[1m])", "sum_over_time(x{$, instance!='3'}[1m] offset 30s)");
  private static final List<String> AGGREGATES =
      List.of("sum", "sum", "min", "max", "count", "group", "avg");
  private static final List<String> GROUPINGS =
      List.of(
          "",
          "by (instance)",
          "by (job)",
          "by (code)",
          "by (code, job)",
          "without (code, instance)");
  private static final List<String> SHAPES =
      List.of(
          "A(S)",
          "A(S)",
          "A(A(S))",
          "A(abs(S) > 2)",
          "A(S and on (code) S)",
          "A(S and on (job) S)",
          "A(S unless on (code, job) S > 30)",
          "A(S unless on (job) x > 90)",
          "A(x unless on (code) S > 30)",
          "A(S > 20 or S)",
          "A(S or on (job) S)",
          "A(S / on (code) group_left sum by (code) (x{$} > 0 < 1000))",
          "A(S * on (job) group_left (code) max by (job) (x))",
          "A(topk by (code) (1, S))",
          "A(topk by (job) (1, S))",
          "A(label_replace(S, 'code', 'other', 'job', 'db'))",
          "A(max_over_time(A(S)[1m:30s]))");
  private static final List<List<String>> MATCHERS =
      List.of(
          List.of("=", "500"),
          List.of("=", ""),
          List.of("!=", "200"),
          List.of("=~", "200|500"),
          List.of("=~", ".*"),
          List.of("=", "404"));

  @Test
  void pulledUpPlanAnswersEveryBindingAsThePlainQueryDoes() {
    int pulledUp = 0;
    for (int seed = 0; seed < TEMPLATES; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      String shape = SHAPES.get(seed % SHAPES.size());
      String template = fill(shape, random);
      boolean byJob = random.nextInt(3) == 0;
      String planned = template.replace("$", byJob ? "code=~'2..', job='api'" : "code=~'2..'");
      Schedule schedule = GRAPH.withAnyTime(random.nextBoolean());
      Planning planning =
          explore(TemplateBindings.promql("q", planned, schedule, Target.EXACT, "code", "job"));
      Map<Group, Boolean> chosen = new HashMap<>();
      Predicate<Candidate> isPulledUp = it -> it.rules().contains("ParameterPullUpRule");
      Selection selection =
          Plans.preferring(
              planning,
              isPulledUp.and(
                  it -> chosen.computeIfAbsent(it.group(), any -> random.nextInt(4) > 0)),
              random);
      Plan plan = planning.plan(selection);
      if (Plans.candidates(planning, selection, plan).values().stream().anyMatch(isPulledUp)) {
        pulledUp++;
      }
      List<String> matcher = NaiveQuery.pick(random, MATCHERS);
      String asked =
          template.replace(
              "$",
              "code%s'%s'%s".formatted(matcher.get(0), matcher.get(1), byJob ? ", job=~'.+'" : ""));
      compare(
          TemplateBindings.bind(
              TemplateBindings.bind(plan, "code", matcher.get(0), matcher.get(1)),
              "job",
              "=~",
              ".+"),
          explore(Plans.promql("q", asked, schedule, Target.EXACT)).baseline(),
          StreamEvent.draw(random),
          "seed " + seed + ": " + asked + "\n" + Plans.describe(plan));
    }
    assertThat(pulledUp).isGreaterThan(TEMPLATES * 2 / 3);
  }

  private static String fill(String shape, Random random) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < shape.length(); i++) {
      char c = shape.charAt(i);
      text.append(
          switch (c) {
            case 'A' ->
                NaiveQuery.pick(random, AGGREGATES) + " " + NaiveQuery.pick(random, GROUPINGS);
            case 'S' -> NaiveQuery.pick(random, SERIES);
            default -> String.valueOf(c);
          });
    }
    return text.toString();
  }

  private static Planning explore(Query query) {
    return Plans.exploreAll(
        Workload.of(query)
            .withDeployment(Deployment.DEFAULT.withLatenessMillis(StreamEvent.LATENESS)),
        STATISTICS);
  }

  private static void compare(Plan bound, Plan plain, List<StreamEvent> events, String context) {
    PlanRuntime actual = new PlanRuntime(bound);
    PlanRuntime expected = new PlanRuntime(plain);
    int next = 0;
    for (long now = StreamEvent.START; now <= StreamEvent.END; now += STEP) {
      for (; next < events.size() && events.get(next).arrival() <= now; next++) {
        events.get(next).addTo(actual);
        events.get(next).addTo(expected);
      }
      actual.advanceTo(now);
      expected.advanceTo(now);
      for (long time : List.of(now - 2 * STEP, now)) {
        Map<Object, Double> answer = values(actual, time);
        Map<Object, Double> truth = values(expected, time);
        assertThat(answer.keySet()).as(context).isEqualTo(truth.keySet());
        truth.forEach(
            (labels, value) ->
                assertThat(answer.get(labels))
                    .as(context)
                    .isCloseTo(
                        value, within(Double.isFinite(value) ? 1e-9 * (1 + Math.abs(value)) : 0)));
      }
    }
  }

  private static Map<Object, Double> values(PlanRuntime runtime, long time) {
    Map<Object, Double> values = new HashMap<>();
    for (Object[] row : runtime.evaluate("q", time).rows()) {
      assertThat(values.put(row[0], (Double) row[1])).isNull();
    }
    return values;
  }
}
