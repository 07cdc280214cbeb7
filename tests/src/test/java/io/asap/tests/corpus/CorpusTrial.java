package io.asap.tests.corpus;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.asap.accuracy.Basis;
import io.asap.function.EvaluationException;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Runs one query through a plan and through the baseline, on data made for it. */
final class CorpusTrial {
  /** A time on every usual grid. */
  private static final long NOON = Instant.parse("2024-03-06T12:00:00Z").toEpochMilli();

  private static final long OFF_GRID_MILLIS = 37_300;

  /** Every 15 s around noon, and ever more sparsely back through a month. */
  private static final long[] TIMES =
      LongStream.iterate(
              -60_000,
              ago -> ago < Duration.ofDays(32).toMillis(),
              ago -> ago + Math.max(15_000, ago / 75_000 * 15_000))
          .map(ago -> NOON - ago)
          .sorted()
          .toArray();

  /** Alerts fire on different data, so these are tried in turn until one gives an answer. */
  private enum Shape {
    COUNTERS(2),
    NOISE(1),
    ZEROS(1),
    ONES(1);

    private final int seriesCount;

    Shape(int seriesCount) {
      this.seriesCount = seriesCount;
    }

    double[] values(Labels series) {
      Random random = new Random(series.with("le", "").hashCode());
      double scale = Math.pow(10, random.nextInt(7));
      double[] values = new double[TIMES.length];
      double total = 0;
      for (int i = 0; i < values.length; i++) {
        double draw = scale * random.nextDouble();
        total = random.nextInt(40) == 0 ? draw : total + draw;
        values[i] =
            SyntheticSeries.share(series)
                * switch (this) {
                  case COUNTERS -> total;
                  case NOISE -> draw * draw;
                  case ZEROS -> 0;
                  case ONES -> 1;
                };
      }
      return values;
    }
  }

  /** A query's samples by series, or why it has none. */
  private record Outcome(Map<Object, Double> samples, boolean failed) {
    boolean agreesWith(Outcome other) {
      return failed == other.failed
          && samples.keySet().equals(other.samples.keySet())
          && samples.keySet().stream()
              .allMatch(key -> close(samples.get(key), other.samples.get(key)));
    }

    private static boolean close(double a, double b) {
      return Double.compare(a, b) == 0 || Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(b));
    }
  }

  final List<String> differences = new ArrayList<>();
  boolean executed;
  boolean answered;
  boolean merged;

  CorpusTrial(Query query, Plan plan, Plan baseline) {
    Plan planned = partOf(plan, query);
    Plan exact = partOf(baseline, query);
    SyntheticSeries synthetic = new SyntheticSeries(query.rel());
    for (Shape shape : Shape.values()) {
      if (!answered) {
        Map<Labels, double[]> data = Maps.toMap(synthetic.series(shape.seriesCount), shape::values);
        compare(query, new PlanRuntime(planned), new PlanRuntime(exact), data);
      }
    }
  }

  /** Returns the nodes that serve one query, which are far quicker to start than a file's. */
  private static Plan partOf(Plan plan, Query query) {
    Map<Integer, Integer> ids = new HashMap<>();
    List<PlanNode> nodes = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      if (node.queries().contains(query.name())) {
        ids.put(node.id(), nodes.size());
        nodes.add(
            new PlanNode(
                nodes.size(),
                node.rel(),
                Lists.transform(node.inputs(), ids::get),
                node.retainedMillis(),
                List.of(query.name()),
                node.cost(),
                node.bytes()));
      }
    }
    List<PlannedQuery> answer =
        plan.queries().stream()
            .filter(planned -> planned.query().name().equals(query.name()))
            .map(
                planned ->
                    new PlannedQuery(
                        query, ids.get(planned.node()), planned.columns(), Basis.NONE, Map.of()))
            .toList();
    return new Plan(nodes, answer, plan.deployment(), plan.evidence(), plan.cost(), plan.gap());
  }

  private void compare(
      Query query, PlanRuntime planned, PlanRuntime exact, Map<Labels, double[]> data) {
    long due = query.schedule().grid().floor(NOON);
    int from = 0;
    for (long time : List.of(due, NOON + OFF_GRID_MILLIS)) {
      int to = (int) Arrays.stream(TIMES).filter(sample -> sample <= time).count();
      for (Map.Entry<Labels, double[]> series : data.entrySet()) {
        planned.addSamples(series.getKey(), TIMES, series.getValue(), from, to);
        exact.addSamples(series.getKey(), TIMES, series.getValue(), from, to);
      }
      from = to;
      Outcome actual = evaluate(planned, query, time);
      Outcome expected = evaluate(exact, query, time);
      if (!actual.agreesWith(expected)) {
        differences.add(
            "%s: %s gives %s, not %s".formatted(query.name(), query.text(), actual, expected));
      }
      executed |= !actual.failed;
      answered |= !actual.samples.isEmpty();
    }
    merged |= planned.merges() > 0;
  }

  private static Outcome evaluate(PlanRuntime runtime, Query query, long time) {
    runtime.advanceTo(time);
    try {
      return new Outcome(
          runtime.evaluate(query.name(), time).rows().stream()
              .collect(Collectors.toMap(row -> row[0], row -> (Double) row[1])),
          false);
    } catch (EvaluationException e) {
      return new Outcome(Map.of(), true);
    }
  }
}
