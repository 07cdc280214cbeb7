package io.asap.milp;

import com.google.common.collect.Lists;
import io.asap.milp.Resource.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Moves the shares of each price toward the lanes that are closest to using its resource, which
 * raises the bound of {@link CostSharing} toward that of the linear relaxation.
 *
 * <p>Plain ascent stops as soon as no query can gain alone. Here every query uses all its nearly
 * cheapest trees in part (see {@link Circuit}), which smooths those corners away, and the caller
 * lowers the temperature as the shares settle. At the end the queries tend to agree on what to use.
 * All of this only steers: any division of the prices gives a valid bound.
 */
final class Annealing {
  // A claim's pace is how much of its detour it gives up in a sweep. All claims on a tree move at
  // once, so each slows down when it has overshot, and speeds up while it keeps its direction.
  private static final double FIRST_PACE = 0.2;
  private static final double MIN_PACE = 0.02;
  private static final double MAX_PACE = 1;
  private static final double FASTER = 1.1;
  private static final double SLOWER = 0.6;

  /** How much of its last move a share repeats. */
  private static final double MOMENTUM = 0.7;

  // A query writes only to its own claims, and so does a resource, so the tasks' order is no
  // matter.
  private static final int QUERIES_PER_TASK = 32;
  private static final int RESOURCES_PER_TASK = 4096;

  private final List<List<Circuit>> queries;
  private final List<Claim> claims = new ArrayList<>();

  /** Per contested resource, the number of its first claim. */
  private final int[] starts;

  private final double[] prices;
  private final double[] shares;
  private final double[] detours;
  private final double[] paces;
  private final double[] moves;

  /** Starts from the claims' shares, with all slack divided evenly. Bytes have no price here. */
  Annealing(List<Unfolding> unfoldings) {
    Map<Resource, List<Claim>> rivals = new LinkedHashMap<>();
    for (Unfolding query : unfoldings) {
      for (Claim claim : query.claims) {
        claim.number = -1;
        if (claim.resource.cost > 0) {
          rivals.computeIfAbsent(claim.resource, key -> new ArrayList<>(2)).add(claim);
        }
      }
    }
    rivals.forEach(
        (resource, its) -> {
          its.forEach(claim -> claim.share += resource.slack / its.size());
          resource.slack = 0;
        });
    rivals.values().removeIf(its -> its.size() == 1);
    starts = new int[rivals.size() + 1];
    prices = new double[rivals.size()];
    int resource = 0;
    for (List<Claim> its : rivals.values()) {
      for (Claim claim : its) {
        claim.number = claims.size();
        claims.add(claim);
        prices[resource] += claim.share;
      }
      starts[++resource] = claims.size();
    }
    queries =
        Lists.partition(unfoldings, QUERIES_PER_TASK).parallelStream()
            .map(some -> some.stream().map(Circuit::new).toList())
            .toList();
    shares = claims.stream().mapToDouble(claim -> claim.share).toArray();
    detours = new double[shares.length];
    moves = new double[shares.length];
    paces = new double[shares.length];
    Arrays.fill(paces, FIRST_PACE);
  }

  /** Moves every share once. */
  void sweep(double temperature) {
    Arrays.fill(detours, Double.POSITIVE_INFINITY);
    queries.parallelStream().forEach(some -> findDetours(some, temperature));
    IntStream.rangeClosed(0, prices.length / RESOURCES_PER_TASK).parallel().forEach(this::divide);
  }

  private void findDetours(List<Circuit> some, double temperature) {
    double[] below = new double[some.stream().mapToInt(Circuit::size).max().orElse(0)];
    double[] above = new double[below.length];
    for (Circuit query : some) {
      query.price(shares, temperature, below);
      query.findDetours(temperature, below, above, detours);
    }
  }

  private void divide(int task) {
    int end = Math.min(prices.length, (task + 1) * RESOURCES_PER_TASK);
    for (int resource = task * RESOURCES_PER_TASK; resource < end; resource++) {
      divide(prices[resource], starts[resource], starts[resource + 1]);
    }
  }

  /** Takes each claim's detour off its share, and raises all to the level that pays the price. */
  private void divide(double price, int from, int to) {
    double least = Double.POSITIVE_INFINITY;
    for (int claim = from; claim < to; claim++) {
      least = Math.min(least, detours[claim]);
    }
    // From here on, a detour is the level past which its claim has a share.
    for (int claim = from; claim < to; claim++) {
      detours[claim] -= least + (shares[claim] + MOMENTUM * moves[claim]) / paces[claim];
    }
    double level = Double.POSITIVE_INFINITY;
    for (int count = -1, before = 0; count != before; ) {
      before = count;
      count = 0;
      double sum = price;
      double pace = 0;
      for (int claim = from; claim < to; claim++) {
        if (detours[claim] <= level) {
          count++;
          sum += paces[claim] * detours[claim];
          pace += paces[claim];
        }
      }
      level = count == 0 ? level : Math.min(level, sum / pace);
    }
    for (int claim = from; claim < to; claim++) {
      double share = Math.max(0, paces[claim] * (level - detours[claim]));
      double move = share - shares[claim];
      double trend = move * moves[claim];
      if (trend > 0) {
        paces[claim] = Math.min(MAX_PACE, paces[claim] * FASTER);
      } else if (trend < 0) {
        paces[claim] = Math.max(MIN_PACE, paces[claim] * SLOWER);
      }
      moves[claim] = move;
      shares[claim] = share;
    }
  }

  /** Gives the claims their shares, which rounding never takes past a price. */
  void publish() {
    for (int resource = 0; resource < prices.length; resource++) {
      double sum = Arrays.stream(shares, starts[resource], starts[resource + 1]).sum();
      double scale = sum > prices[resource] ? prices[resource] / sum : 1;
      for (int claim = starts[resource]; claim < starts[resource + 1]; claim++) {
        claims.get(claim).share = scale * shares[claim];
      }
      claims.get(starts[resource]).resource.slack = Math.max(0, prices[resource] - sum);
    }
  }
}
