package io.asap.bench.costs;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import com.google.common.primitives.Doubles;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.calibration.Synthetic;
import io.asap.calibration.Trial;
import io.asap.calibration.Trials;
import io.asap.calibration.Usage;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.StatisticsCostModel;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.rules.AsapRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Checks the cost model: runs the chosen plan of each workload beside forced alternatives, and
 * compares their CPU time and their heap with the predictions.
 */
public final class CostsSuite implements Suite {
  private static final int ROUNDS = 12;
  private static final Duration ROUND_TIME = Duration.ofMillis(50);
  private static final double MOST_ERROR = 2;
  private static final double MOST_REGRET = 1.25;

  private record Entrant(String workload, String plan, Usage predicted) {
    Outcome measuredAs(Usage measured) {
      return new Outcome(workload, plan, predicted, measured);
    }
  }

  private record Outcome(String workload, String plan, Usage predicted, Usage measured) {}

  private final CostConstants constants = CostConstants.DEFAULT;

  @Override
  public void run(Options options) {
    Table plans =
        new Table(
            "Cost model: predicted against measured; the chosen plan comes first",
            "Workload",
            "Plan",
            "CPU per second",
            "Predicted",
            "Memory",
            "Predicted",
            "Cost against the best");
    // All plans take turns, so that a slow minute of the machine is no one workload's.
    Trials trials = new Trials();
    List<Entrant> entrants = new ArrayList<>();
    CostCase.all().stream()
        .filter(workload -> options.includes(workload.name()))
        .forEach(workload -> entrants.addAll(start(workload, trials)));
    for (int round = 0; round < (options.quick() ? 1 : ROUNDS); round++) {
      trials.measure(ROUND_TIME);
    }
    List<Outcome> all =
        Streams.zip(entrants.stream(), trials.finish().stream(), Entrant::measuredAs).toList();
    List<Double> regrets = new ArrayList<>();
    for (Collection<Outcome> outcomes : Multimaps.index(all, Outcome::workload).asMap().values()) {
      double best = outcomes.stream().mapToDouble(this::cost).min().orElseThrow();
      for (Outcome each : outcomes) {
        plans.row(
            each.workload,
            each.plan,
            Table.figure(each.measured.cores() * 1e6) + " µs",
            Table.times(each.predicted.cores() / each.measured.cores()),
            Table.mebibytes(each.measured.bytes()),
            Table.times(each.predicted.bytes() / each.measured.bytes()),
            Table.times(cost(each) / best));
      }
      regrets.add(cost(outcomes.iterator().next()) / best);
    }
    if (!all.isEmpty()) {
      summarize(all, regrets);
    }
  }

  private static void summarize(List<Outcome> all, List<Double> regrets) {
    Table table = new Table("Cost model", "Measure", "Limit", "Within it", "Worst");
    summarize(
        table,
        "CPU, predicted against measured",
        MOST_ERROR,
        Lists.transform(all, each -> factor(each.predicted.cores(), each.measured.cores())));
    summarize(
        table,
        "Memory, predicted against measured",
        MOST_ERROR,
        Lists.transform(all, each -> factor(each.predicted.bytes(), each.measured.bytes())));
    summarize(table, "The chosen plan against the best", MOST_REGRET, regrets);
  }

  private static void summarize(Table table, String measure, double limit, List<Double> factors) {
    table.row(
        measure,
        Table.times(limit),
        factors.stream().filter(factor -> factor <= limit).count() + " of " + factors.size(),
        Table.times(Doubles.max(Doubles.toArray(factors))));
  }

  private static double factor(double one, double other) {
    return Math.max(one / other, other / one);
  }

  private double cost(Outcome outcome) {
    return outcome.measured.cores()
        + outcome.measured.bytes() / (1 << 30) * constants.get(Constant.CORES_PER_GIB);
  }

  /** Adds the plans of a workload to the trials, the chosen one first, and checks their answers. */
  private List<Entrant> start(CostCase workload, Trials trials) {
    Synthetic data = workload.data();
    Planning planning =
        new Planner(
                AsapRules.ALL,
                new StatisticsCostModel(Usage.statistics(data), constants),
                new MilpSelector())
            .explore(workload.workload());
    List<Plan> plans = Alternatives.of(planning);
    long reachMillis = Trial.reachMillis(planning.baseline());
    List<List<Trial.Result>> answers =
        plans.stream().map(plan -> trials.add(plan, data, reachMillis).answers()).toList();
    // The baseline is left out if the chosen plan is the same.
    int baseline = Math.max(0, plans.indexOf(planning.baseline()));
    answers.forEach(given -> check(workload, answers.get(baseline), given));
    List<Entrant> entrants = new ArrayList<>();
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      entrants.add(
          new Entrant(
              workload.name(),
              i == baseline ? "baseline" : Alternatives.describe(plan),
              Usage.predicted(plan, data, constants)));
    }
    return entrants;
  }

  /** Keys must be the baseline's, and so must numbers, but for what the target leaves open. */
  private static void check(CostCase workload, List<Trial.Result> exact, List<Trial.Result> given) {
    double tolerance = tolerance(workload.target());
    for (int i = 0; i < exact.size(); i++) {
      List<Object[]> expected = sorted(exact.get(i).rows());
      List<Object[]> rows = sorted(given.get(i).rows());
      boolean same = !rows.isEmpty() && rows.size() == expected.size();
      for (int row = 0; same && row < rows.size(); row++) {
        same = isClose(expected.get(row), rows.get(row), tolerance);
      }
      checkState(same, "%s: a plan answers %s wrongly", workload.name(), exact.get(i).query());
    }
  }

  /**
   * A relative bound may be missed now and then, but not by as much again. On this data, the other
   * bounds come to less than a fifth of a value.
   */
  private static double tolerance(Target target) {
    if (target.metric() == ErrorMetric.EXACT) {
      return 1e-9;
    }
    return target.metric() == ErrorMetric.RELATIVE ? 2 * target.error() : 0.2;
  }

  /** A row is a key, and then numbers. */
  private static List<Object[]> sorted(List<Object[]> rows) {
    return rows.stream().sorted(Comparator.comparing(row -> row[0].toString())).toList();
  }

  private static boolean isClose(Object[] expected, Object[] row, double tolerance) {
    boolean close = expected[0].equals(row[0]);
    for (int i = 1; i < row.length; i++) {
      double truth = ((Number) expected[i]).doubleValue();
      close &= Math.abs(((Number) row[i]).doubleValue() - truth) <= tolerance * Math.abs(truth);
    }
    return close;
  }
}
