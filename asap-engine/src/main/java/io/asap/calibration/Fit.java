package io.asap.calibration;

import static com.google.common.base.Preconditions.checkArgument;
import static org.apache.commons.math3.util.MathArrays.linearCombination;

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
  private static final int SWEEPS = 20_000;

  /** No step is free, whatever the noise: each takes this share of some measurement at least. */
  private static final double LEAST_SHARE = 0.05;

  /** A measurement, with what any constants predict for it. */
  record Observation(double measured, ToDoubleFunction<CostConstants> predicted) {}

  private Fit() {}

  /** Returns the known constants with the unknown ones fitted. */
  static CostConstants of(
      CostConstants known, List<Constant> unknowns, List<Observation> observations) {
    CostConstants without = with(known, unknowns, new double[unknowns.size()]);
    double[] residuals = shares(without, observations);
    double[][] columns = new double[unknowns.size()][];
    for (int i = 0; i < columns.length; i++) {
      double[] column = shares(without.with(unknowns.get(i), 1), observations);
      Arrays.setAll(column, row -> column[row] - residuals[row]);
      checkArgument(Doubles.max(column) > 0, "nothing measures %s", unknowns.get(i));
      columns[i] = column;
    }
    Arrays.setAll(residuals, row -> 1 - residuals[row]);
    return with(known, unknowns, solve(columns, residuals));
  }

  /** Improves one unknown at a time, which converges since the problem is convex. */
  private static double[] solve(double[][] columns, double[] residuals) {
    double[] values = new double[columns.length];
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
      for (int i = 0; i < values.length; i++) {
        double[] column = columns[i];
        double best =
            values[i] + linearCombination(column, residuals) / linearCombination(column, column);
        double change = Math.max(LEAST_SHARE / Doubles.max(column), best) - values[i];
        values[i] += change;
        Arrays.setAll(residuals, row -> residuals[row] - change * column[row]);
      }
    }
    return values;
  }

  private static double[] shares(CostConstants constants, List<Observation> observations) {
    return observations.stream()
        .mapToDouble(each -> each.predicted.applyAsDouble(constants) / each.measured)
        .toArray();
  }

  private static CostConstants with(CostConstants known, List<Constant> unknowns, double[] values) {
    Map<String, Double> changes = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      changes.put(unknowns.get(i).key(), values[i]);
    }
    return known.with(changes);
  }
}
