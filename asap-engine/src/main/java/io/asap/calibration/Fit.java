package io.asap.calibration;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Doubles;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Finds the constants whose predictions come closest to some measurements, by least squares of the
 * relative errors. A prediction is linear in the constants.
 */
final class Fit {
  private static final int PASSES = 3;
  private static final int SWEEPS = 20_000;

  /** No step is free, whatever the noise: each takes this share of some measurement at least. */
  private static final double LEAST_SHARE = 0.05;

  /** A measurement, with what any constants predict for it. */
  record Observation(double measured, ToDoubleFunction<CostConstants> predicted) {}

  private Fit() {}

  /** Returns the known constants with the unknown ones fitted. */
  static CostConstants of(
      CostConstants known, List<Constant> unknowns, List<Observation> observations) {
    CostConstants fitted = known;
    for (int pass = 0; pass < PASSES; pass++) {
      // An error relative to the measurement alone would favour predictions that are too low.
      CostConstants last = fitted;
      boolean isFirst = pass == 0;
      double[] scales =
          observations.stream()
              .mapToDouble(
                  each ->
                      isFirst
                          ? each.measured
                          : Math.sqrt(each.measured * each.predicted.applyAsDouble(last)))
              .toArray();
      fitted = of(known, unknowns, observations, scales);
    }
    return fitted;
  }

  private static CostConstants of(
      CostConstants known,
      List<Constant> unknowns,
      List<Observation> observations,
      double[] scales) {
    CostConstants without = with(known, unknowns, new double[unknowns.size()]);
    double[] residuals = shares(without, observations, scales);
    double[][] columns = new double[unknowns.size()][];
    for (int i = 0; i < columns.length; i++) {
      double[] column = shares(without.with(unknowns.get(i), 1), observations, scales);
      Arrays.setAll(column, row -> column[row] - residuals[row]);
      checkArgument(Doubles.max(column) > 0, "nothing measures %s", unknowns.get(i));
      columns[i] = column;
    }
    Arrays.setAll(residuals, row -> observations.get(row).measured / scales[row] - residuals[row]);
    return with(known, unknowns, solve(columns, residuals));
  }

  /** Improves one unknown at a time, which converges since the problem is convex. */
  private static double[] solve(double[][] columns, double[] residuals) {
    double[] values = new double[columns.length];
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
      for (int i = 0; i < values.length; i++) {
        double[] column = columns[i];
        double best = values[i] + dot(column, residuals) / dot(column, column);
        double change = Math.max(LEAST_SHARE / Doubles.max(column), best) - values[i];
        values[i] += change;
        Arrays.setAll(residuals, row -> residuals[row] - change * column[row]);
      }
    }
    return values;
  }

  private static double dot(double[] first, double[] second) {
    double sum = 0;
    for (int i = 0; i < first.length; i++) {
      sum += first[i] * second[i];
    }
    return sum;
  }

  private static double[] shares(
      CostConstants constants, List<Observation> observations, double[] scales) {
    double[] shares = new double[scales.length];
    Arrays.setAll(
        shares, row -> observations.get(row).predicted.applyAsDouble(constants) / scales[row]);
    return shares;
  }

  private static CostConstants with(CostConstants known, List<Constant> unknowns, double[] values) {
    Map<String, Double> changes = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      changes.put(unknowns.get(i).key(), values[i]);
    }
    return known.with(changes);
  }
}
