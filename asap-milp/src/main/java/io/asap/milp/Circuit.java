package io.asap.milp;

import com.google.common.primitives.ImmutableIntArray;
import io.asap.milp.Resource.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An {@link Unfolding} in flat arrays, for many passes. Its gates are the steps, without those that
 * are free and with equal ones merged.
 *
 * <p>It prices a choice by a soft minimum, {@code -t·ln Σ exp(-price/t)}, so that ways whose prices
 * are within a few times the temperature t all count as used in part.
 */
final class Circuit {
  private static final int CHOICE = -2;
  private static final int FIXED = -1;

  /** How many temperatures apart two prices must be for the dearer one to be ignored. */
  private static final int REACH = 12;

  private static final int SAMPLES = 32;

  /** {@code ln(1 + exp(-x))}, sampled up to the reach. */
  private static final double[] DISCOUNTS = new double[REACH * SAMPLES + 2];

  static {
    Arrays.setAll(DISCOUNTS, at -> StrictMath.log1p(StrictMath.exp(-(double) at / SAMPLES)));
  }

  /** Per gate, the number of its claim, or else {@link #CHOICE} or {@link #FIXED}. */
  private final int[] claims;

  private final double[] fixedPrices;

  /** Per gate, where its part of {@link #next} starts. Each gate comes after its next ones. */
  private final int[] starts;

  private final int[] next;

  private record Gate(int claim, double price, ImmutableIntArray next) {}

  /** A claim with no number keeps its share. */
  Circuit(Unfolding query) {
    List<Gate> gates = new ArrayList<>();
    Map<Gate, Integer> known = new HashMap<>();
    for (Step step : query.steps) {
      int[] numbers = new int[step.next.length];
      Arrays.setAll(numbers, at -> step.next[at].gate);
      ImmutableIntArray below = ImmutableIntArray.copyOf(numbers);
      Claim claim = step.claim;
      Gate gate =
          claim == null
              ? new Gate(CHOICE, 0, below)
              : claim.number < 0
                  ? new Gate(FIXED, claim.share, below)
                  : new Gate(claim.number, 0, below);
      if (gate.claim < 0 && gate.price == 0 && below.length() == 1) {
        step.gate = below.get(0);
      } else {
        step.gate = known.computeIfAbsent(gate, key -> gates.size());
        if (step.gate == gates.size()) {
          gates.add(gate);
        }
      }
    }
    claims = gates.stream().mapToInt(Gate::claim).toArray();
    fixedPrices = gates.stream().mapToDouble(Gate::price).toArray();
    starts = new int[gates.size() + 1];
    for (int gate = 0; gate < gates.size(); gate++) {
      starts[gate + 1] = starts[gate] + gates.get(gate).next.length();
    }
    next = new int[starts[gates.size()]];
    for (int gate = 0; gate < gates.size(); gate++) {
      int[] below = gates.get(gate).next.toArray();
      System.arraycopy(below, 0, next, starts[gate], below.length);
    }
  }

  int size() {
    return claims.length;
  }

  /** Fills in the price of each gate with all below it. */
  void price(double[] shares, double temperature, double[] below) {
    double scale = SAMPLES / temperature;
    for (int gate = 0; gate < claims.length; gate++) {
      int claim = claims[gate];
      double price;
      if (claim == CHOICE) {
        price = Double.POSITIVE_INFINITY;
        for (int at = starts[gate]; at < starts[gate + 1]; at++) {
          price = softMin(price, below[next[at]], temperature, scale);
        }
      } else {
        price = claim == FIXED ? fixedPrices[gate] : shares[claim];
        for (int at = starts[gate]; at < starts[gate + 1]; at++) {
          price += below[next[at]];
        }
      }
      below[gate] = price;
    }
  }

  /**
   * Lowers each claim's detour to what the query would lose by having to use it. Takes what {@link
   * #price} filled in, and working space.
   */
  void findDetours(double temperature, double[] below, double[] above, double[] detours) {
    double scale = SAMPLES / temperature;
    Arrays.fill(above, 0, claims.length - 1, Double.POSITIVE_INFINITY);
    above[claims.length - 1] = 0;
    for (int gate = claims.length - 1; gate >= 0; gate--) {
      int claim = claims[gate];
      double detour = above[gate];
      if (claim >= 0) {
        detours[claim] = softMin(detours[claim], detour, temperature, scale);
      }
      for (int at = starts[gate]; at < starts[gate + 1]; at++) {
        int its = next[at];
        double through = claim == CHOICE ? detour + below[its] - below[gate] : detour;
        above[its] = softMin(above[its], through, temperature, scale);
      }
    }
  }

  private static double softMin(double a, double b, double temperature, double scale) {
    double least = a < b ? a : b;
    double apart = Math.abs(a - b) * scale;
    if (apart < REACH * SAMPLES) {
      int at = (int) apart;
      return least
          - temperature * (DISCOUNTS[at] + (apart - at) * (DISCOUNTS[at + 1] - DISCOUNTS[at]));
    }
    return least;
  }
}
