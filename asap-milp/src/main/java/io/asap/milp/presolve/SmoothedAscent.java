package io.asap.milp.presolve;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Smoothed dual ascent: moves the price of each resource toward the uses that are closest to being
 * taken, which raises the bound toward that of the linear relaxation.
 *
 * <p>Plain ascent stops as soon as no query can gain alone. A soft minimum, as in Nesterov's
 * "Smooth minimization of non-smooth functions", rounds off those corners, and its temperature
 * falls as the multipliers settle. This only steers: any multipliers give a valid bound.
 */
public final class SmoothedAscent {
  private static final int SWEEPS = 40;

  // A step is how much of its reduced cost a multiplier gives up in a sweep. All move at once, so
  // each slows down when it has overshot and speeds up while it keeps its direction, as in Rprop.
  private static final double FIRST_STEP = 0.2;
  private static final double MIN_STEP = 0.02;
  private static final double FASTER = 1.1;
  private static final double SLOWER = 0.6;
  private static final double MOMENTUM = 0.7;

  private final Relaxation relaxation;
  private final double[] multipliers;

  /** Per resource that has several uses, those uses. */
  private final List<int[]> contested = new ArrayList<>();

  private final double[] reducedCosts;
  private final double[] steps;
  private final double[] moves;

  /** Starts from the relaxation's multipliers, with all slack divided evenly. */
  public SmoothedAscent(Relaxation relaxation) {
    this.relaxation = relaxation;
    this.multipliers = relaxation.multipliers;
    this.reducedCosts = new double[multipliers.length];
    this.moves = new double[multipliers.length];
    this.steps = new double[multipliers.length];
    Arrays.fill(steps, FIRST_STEP);
    @Nullable IntList[] byResource = new IntList[relaxation.prices.length];
    for (AndOrDag dag : relaxation.dags) {
      for (int use : dag.ownUses) {
        int resource = relaxation.resourceOfUse[use];
        IntList uses = byResource[resource] == null ? new IntArrayList(2) : byResource[resource];
        requireNonNull(uses).add(use);
        byResource[resource] = uses;
      }
    }
    for (int resource = 0; resource < byResource.length; resource++) {
      IntList uses = byResource[resource];
      if (uses != null) {
        double each = relaxation.slacks[resource] / uses.size();
        uses.forEach(use -> relaxation.set(use, multipliers[use] + each));
        if (uses.size() > 1) {
          contested.add(uses.toIntArray());
        }
      }
    }
  }

  /** A query writes only to its own uses, and so does a resource, so their order is no matter. */
  public void cool(double from, double to) {
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
      double temperature = from * StrictMath.pow(to / from, (double) sweep / SWEEPS);
      relaxation.dags.parallelStream()
          .forEach(dag -> dag.reducedCosts(multipliers, temperature, reducedCosts));
      contested.parallelStream().forEach(this::divide);
    }
  }

  /**
   * Takes each use's reduced cost off its multiplier, and projects the result onto those that add
   * up to the price, by Michelot's algorithm.
   */
  private void divide(int[] uses) {
    int resource = relaxation.resourceOfUse[uses[0]];
    double price = relaxation.prices[resource];
    double least = Double.POSITIVE_INFINITY;
    for (int use : uses) {
      least = reducedCosts[use] < least ? reducedCosts[use] : least;
    }
    // From here on, a reduced cost is the level past which its use has a multiplier.
    for (int use : uses) {
      reducedCosts[use] -= least + (multipliers[use] + MOMENTUM * moves[use]) / steps[use];
    }
    double level = Double.POSITIVE_INFINITY;
    for (int count = -1, before = 0; count != before; ) {
      before = count;
      count = 0;
      double sum = price;
      double weight = 0;
      for (int use : uses) {
        if (reducedCosts[use] <= level && reducedCosts[use] < Double.POSITIVE_INFINITY) {
          count++;
          sum += steps[use] * reducedCosts[use];
          weight += steps[use];
        }
      }
      level = count == 0 ? level : Math.min(level, sum / weight);
    }
    // What is left of the price caps each one, so rounding never takes their sum past it.
    double left = price;
    for (int use : uses) {
      double wanted = steps[use] * (level - reducedCosts[use]);
      double multiplier = wanted > 0 ? Math.min(wanted, left) : 0;
      double move = multiplier - multipliers[use];
      if (move * moves[use] > 0) {
        steps[use] = Math.min(1, steps[use] * FASTER);
      } else if (move * moves[use] < 0) {
        steps[use] = Math.max(MIN_STEP, steps[use] * SLOWER);
      }
      moves[use] = move;
      multipliers[use] = multiplier;
      left -= multiplier;
    }
    relaxation.slacks[resource] = left;
  }
}
