package io.asap.tests.accuracy;

import static io.asap.accuracy.ErrorMetric.ABSOLUTE;
import static io.asap.accuracy.ErrorMetric.RELATIVE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Evidence.Fact;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.family.SketchFamily;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.rel.SummaryMerge;
import io.asap.runtime.Answer;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each contract's guarantee, from the query's text to its answer, to sorted samples. */
class ContractsTest {
  private static final ImmutableList<String> SHAPES =
      ImmutableList.of("uniform", "zipf", "log-normal", "sorted", "constant", "two-point");
  private static final int SERIES = 3;
  private static final int SAMPLES = 4000;
  private static final int IN_RANGE = 2000;
  private static final long STEP = 100;

  /**
   * A query of {@code x}, which is never negative, or of {@code y}, which has both signs.
   *
   * @param truth the answer for one shape, given the sorted values of each of its series
   */
  record Case(
      ErrorMetric metric, double error, String text, ToDoubleFunction<List<double[]>> truth) {
    String promql() {
      return text.replaceAll("([xy])(\\d\\d)", "quantile_over_time(0.$2, $1[200s])");
    }

    @Override
    public String toString() {
      return metric + " " + text;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
        new Case(RELATIVE, 0.02, "sum by (shape) (x90)", s -> q(s, 0.9).sum()),
        new Case(
            RELATIVE,
            0.02,
            "avg by (shape) (x50 + x90 + 1)",
            s -> (q(s, 0.5).sum() + q(s, 0.9).sum()) / SERIES + 1),
        new Case(
            RELATIVE,
            0.03,
            "max by (shape) (y90) / min by (shape) (y75)",
            s -> max(s, 0.9) / q(s, 0.75).min().orElseThrow()),
        new Case(
            RELATIVE,
            0.03,
            "max by (shape) (y90) * max by (shape) (y05)",
            s -> max(s, 0.9) * max(s, 0.05)),
        new Case(
            RELATIVE,
            0.02,
            "clamp(abs(max by (shape) (y05)), 2, 500)",
            s -> Math.max(2, Math.min(500, Math.abs(max(s, 0.05))))),
        new Case(
            ABSOLUTE, 120, "sum by (shape) (y90 - y05)", s -> q(s, 0.9).sum() - q(s, 0.05).sum()),
        new Case(ABSOLUTE, 50, "avg by (shape) (y05) * -10", s -> -10 * q(s, 0.05).sum() / SERIES),
        new Case(ABSOLUTE, 1, "max by (shape) (y99 / 8)", s -> max(s, 0.99) / 8));
  }

  private static double max(List<double[]> series, double fraction) {
    return q(series, fraction).max().orElseThrow();
  }

  private static DoubleStream q(List<double[]> series, double fraction) {
    return series.stream()
        .mapToDouble(
            sorted -> {
              double rank = fraction * (sorted.length - 1);
              int below = (int) rank;
              return sorted[below] + (rank - below) * (sorted[below + 1] - sorted[below]);
            });
  }

  private static double[] draw(String shape, boolean signed, Random random) {
    double[] values = new double[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      double value =
          switch (shape) {
            case "uniform" -> 1000 * random.nextDouble();
            case "zipf" -> Math.floor(Math.pow(1000, random.nextDouble()));
            case "log-normal" -> Math.min(1000, Math.exp(2 * random.nextGaussian()));
            case "sorted" -> i / 4.0;
            case "constant" -> 42.5;
            default -> random.nextBoolean() ? 1 : 1000;
          };
      int lot = random.nextInt(20);
      values[i] = lot == 0 ? PlanRuntime.STALE : lot < 3 ? 0 : signed && lot < 7 ? -value : value;
    }
    return values;
  }

  private static PlanRuntime runtime(Plan plan, String metric, Map<String, List<double[]>> data) {
    PlanRuntime runtime = new PlanRuntime(plan);
    long[] times = LongStream.rangeClosed(1, SAMPLES).map(i -> i * STEP).toArray();
    data.forEach(
        (shape, series) -> {
          for (int i = 0; i < series.size(); i++) {
            Labels labels = Labels.of(Labels.NAME, metric, "shape", shape, "i", "" + i);
            runtime.addSamples(labels, times, series.get(i), 0, SAMPLES);
          }
        });
    return runtime;
  }

  private static Plan plan(String text, Target target, Schedule schedule, double maxSeries) {
    Query query = new Query("q", text, new PromqlFrontend().lower(text), schedule, target);
    Evidence evidence =
        new Evidence(
            Map.of(
                "x", Map.of(Fact.MIN, 0.0),
                "y", Map.of(Fact.MIN, -1000.0, Fact.MAX, 1000.0, Fact.MAX_SERIES, maxSeries)));
    SourceStatistics busy =
        new SourceStatistics(SourceStatistics.Origin.DECLARED, 1e5, 18, Map.of());
    // Other ways to keep rows and results change no bound, and make the selection far slower.
    Deployment lean =
        Deployment.DEFAULT
            .with(Deployment.Capability.RAW_WINDOWS, false)
            .with(Deployment.Capability.KEPT_RESULTS, false)
            .withLayouts(Set.of(Layout.TUMBLING));
    return Sketched.plan(
        new Workload(List.of(query), lean, evidence), new Statistics(Map.of("x", busy, "y", busy)));
  }

  /** A range is one window with the longer interval, and is merged from 200 with the shorter. */
  @ParameterizedTest
  @MethodSource("cases")
  void everyAnswerLiesInItsInterval(Case test) {
    for (long interval : new long[] {200_000, 1000}) {
      Plan plan =
          plan(test.promql(), Target.of(test.metric(), test.error()), Schedule.every(interval), 18);
      PlannedQuery planned = plan.queries().get(0);
      assertThat(planned.query().target().isMetBy(planned.guarantee())).isTrue();
      if (interval == 1000) {
        assertThat(plan.nodes())
            .anyMatch(
                node ->
                    node.rel() instanceof SummaryMerge merge
                        && merge.family() instanceof SketchFamily);
      }
      assertThat(misses(test, plan, planned)).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void sketchesMadeForAFarLooserTargetMissTheInterval(Case test) {
    Schedule schedule = Schedule.every(20_000);
    Plan right = plan(test.promql(), Target.of(test.metric(), test.error()), schedule, 18);
    Plan tooSmall = plan(test.promql(), Target.of(test.metric(), 30 * test.error()), schedule, 18);
    assertThat(misses(test, tooSmall, right.queries().get(0))).isNotEmpty();
  }

  /** Runs a plan, and returns the answers whose true value is outside what a query promises. */
  private static List<String> misses(Case test, Plan plan, PlannedQuery promise) {
    String metric = test.text().matches(".*x\\d.*") ? "x" : "y";
    Random random = new Random(4);
    Map<String, List<double[]>> data =
        Maps.toMap(
            SHAPES,
            shape ->
                Stream.generate(() -> draw(shape, metric.equals("y"), random))
                    .limit(SERIES)
                    .toList());
    PlanRuntime runtime = runtime(plan, metric, data);
    long step = Math.max(promise.query().schedule().intervalMillis(), 20_000);
    List<String> misses = new ArrayList<>();
    for (long time = 200_000; time <= SAMPLES * STEP; time += step) {
      runtime.advanceTo(time);
      Answer answer = runtime.evaluate("q", time);
      assertThat(answer.warnings()).noneMatch(warning -> warning.contains("may not hold"));
      assertThat(answer.rows()).hasSize(SHAPES.size());
      int end = (int) (time / STEP);
      for (Object[] row : answer.rows()) {
        List<double[]> sorted =
            data.get(((Labels) row[0]).get("shape")).stream()
                .map(
                    all ->
                        Arrays.stream(all, end - IN_RANGE, end)
                            .filter(Double::isFinite)
                            .sorted()
                            .toArray())
                .toList();
        double truth = test.truth().applyAsDouble(sorted);
        Range<Double> bounds = promise.interval(1, (Double) row[1]).orElseThrow();
        if (!(bounds.lowerEndpoint() <= truth && truth <= bounds.upperEndpoint())) {
          misses.add("%s at %d: %s is outside %s".formatted(row[0], time, truth, bounds));
        }
      }
    }
    return misses;
  }

  /** A value i / 10 for each i below 10,000 has a density of 0.001 everywhere. */
  @Test
  void aDensityTurnsRankErrorIntoAbsolute() {
    String text = "quantile_over_time(0.9, x[10s])";
    Query query =
        new Query(
            "q",
            text,
            new PromqlFrontend().lower(text),
            Schedule.every(10_000),
            Target.of(ABSOLUTE, 20));
    Evidence evidence = new Evidence(Map.of("x", Map.of(Fact.MIN_DENSITY, 0.001)));
    Plan plan =
        Sketched.plan(
            new Workload(List.of(query), Deployment.DEFAULT, evidence), new Statistics(Map.of()));
    PlanRuntime runtime = new PlanRuntime(plan);
    for (int series = 0; series < 100; series++) {
      Labels labels = Labels.of(Labels.NAME, "x", "i", "" + series);
      for (int i = 0; i < 10_000; i++) {
        runtime.addSample(labels, i + 1, (i + 97 * series) * 7919 % 10_000 / 10.0);
      }
    }
    runtime.advanceTo(10_000);
    double error = plan.queries().get(0).guarantee().error();
    List<Object[]> rows = runtime.evaluate("q", 10_000).rows();
    // KLL cannot be seeded, so one expected miss gets five standard deviations.
    assertThat(rows)
        .hasSize(100)
        .filteredOn(row -> Math.abs((Double) row[1] - 899.91) > error)
        .hasSizeLessThanOrEqualTo(6);
  }

  @Test
  void aSumOfDistinctCountsSharesItsFailureProbability() {
    String text = "sum(count by (job) (count by (job, user) (last_over_time(y[1m]))))";
    Plan plan = plan(text, Target.of(RELATIVE, 0.3), Schedule.every(60_000), 5000);
    assertThat(plan.queries().get(0).guarantee().failureProbability())
        .isEqualTo(5000 * 1e-6, within(1e-12));
    PlanRuntime runtime = new PlanRuntime(plan);
    for (int user = 0; user < 5000; user++) {
      runtime.addSample(
          Labels.of(Labels.NAME, "y", "job", "" + user % 3, "user", "" + user), 1000, 1);
    }
    runtime.advanceTo(60_000);
    double estimate = (Double) runtime.evaluate("q", 60_000).rows().get(0)[1];
    assertThat(plan.queries().get(0).interval(1, estimate).orElseThrow().contains(5000.0)).isTrue();
  }

  @Test
  void warnsJustWhileTheRangeHoldsWhatBreaksAFact() {
    Plan plan =
        plan(
            "sum(quantile_over_time(0.5, y[10s]))",
            Target.of(ABSOLUTE, 100),
            Schedule.every(10_000),
            2);
    PlanRuntime runtime = new PlanRuntime(plan);
    double[][] windows = {
      {1, 2}, {1, 1001}, {-1001}, {1, 2, 3}, {Double.NaN}, {1, PlanRuntime.STALE}
    };
    List<String> broken = new ArrayList<>();
    for (int window = 0; window < windows.length; window++) {
      long time = 10_000L * (window + 1);
      for (int i = 0; i < windows[window].length; i++) {
        runtime.addSample(Labels.of(Labels.NAME, "y", "i", "" + i), time, windows[window][i]);
      }
      runtime.advanceTo(time);
      broken.add(
          runtime.evaluate("q", time).warnings().stream()
              .map(warning -> warning.replaceAll(".* takes the (\\w+) of y .*", "$1"))
              .collect(joining(" ")));
    }
    assertThat(broken).containsExactly("", "max", "min", "max_series", "min max", "");
  }

  @Test
  void aStaleSeriesCountsInARangeButNotAtAnInstant() {
    Map<String, Double> counts =
        Map.of("x", 1.0, "last_over_time(x[5m])", 2.0, "count_over_time(x[5m])", 2.0);
    counts.forEach(
        (vector, expected) -> {
          String text = "count(count by (user) (" + vector + "))";
          PlanRuntime runtime =
              new PlanRuntime(plan(text, Target.of(RELATIVE, 0.05), Schedule.every(60_000), 1));
          runtime.addSample(Labels.of(Labels.NAME, "x", "user", "stays"), 10_000, 1);
          runtime.addSample(Labels.of(Labels.NAME, "x", "user", "stays", "i", "2"), 10_000, 1);
          runtime.addSample(Labels.of(Labels.NAME, "x", "user", "leaves"), 10_000, 1);
          runtime.addSample(
              Labels.of(Labels.NAME, "x", "user", "leaves"), 20_000, PlanRuntime.STALE);
          runtime.addSample(Labels.of(Labels.NAME, "x", "user", "gone"), 20_000, PlanRuntime.STALE);
          runtime.advanceTo(60_000);
          assertThat(runtime.evaluate("q", 60_000).rows().get(0)[1]).as(text).isEqualTo(expected);
          runtime.advanceTo(360_000);
          assertThat(runtime.evaluate("q", 360_000).rows()).as(text).isEmpty();
        });
  }
}
