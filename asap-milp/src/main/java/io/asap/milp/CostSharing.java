package io.asap.milp;

import io.asap.milp.Resource.Claim;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A lower bound. Each resource's price is divided among the lanes that could use it, and each query
 * buys its cheapest tree at its own shares. No selection costs less than those trees together,
 * however the prices are divided: this is the dual of the {@link LaneRows}.
 */
final class CostSharing {
  private static final double ROUNDING = 1e-10;

  /**
   * How much of the slack a query takes in each turn. Small parts keep the first from taking all.
   */
  private static final List<Double> PARTS = List.of(0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.5, 1.0, 1.0);

  private final Graph graph;
  private final Unfolder unfolder;
  private final List<Unfolding> queries;
  private int turn;
  private double temperature;

  CostSharing(Graph graph) {
    this.graph = graph;
    this.unfolder = new Unfolder(graph);
    this.queries = graph.goals().stream().map(unfolder::unfold).toList();
    restart(0);
  }

  /** Forgets all shares. From now on, each byte adds {@code bytePrice} to a price. */
  void restart(double bytePrice) {
    temperature = 0;
    resources().forEach(resource -> resource.slack = resource.cost + bytePrice * resource.bytes);
    queries.forEach(query -> Arrays.stream(query.claims).forEach(claim -> claim.share = 0));
  }

  Collection<Resource> resources() {
    return unfolder.resources();
  }

  /** Returns the number of steps left in all unfoldings. */
  int size() {
    return queries.stream().mapToInt(query -> query.steps.length).sum();
  }

  List<Unfolding> queries() {
    return queries;
  }

  /** Returns by about how much the shares may set apart two trees that should tie. */
  double blur() {
    return 2 * temperature;
  }

  /** Divides the slack, and returns the bound; infinite if some query has no tree. */
  double ascend() {
    double bound = 0;
    for (double part : PARTS) {
      turn++;
      bound = 0;
      for (Unfolding query : queries) {
        bound += raise(query, part);
      }
    }
    return bound;
  }

  /** Improves the shares while they cool from one temperature to another, and returns the bound. */
  double anneal(double from, double to, int sweeps) {
    Annealing annealing = new Annealing(queries);
    for (int sweep = 0; sweep < sweeps; sweep++) {
      annealing.sweep(from * StrictMath.pow(to / from, (double) sweep / sweeps));
    }
    annealing.publish();
    temperature = to;
    return queries.stream().mapToDouble(Unfolding::cheapest).sum();
  }

  /** Lets a query take a part of all slack, and give back what gains it nothing. */
  private double raise(Unfolding query, double part) {
    Claim[] claims = query.claims;
    for (int at = 0; at < claims.length; at++) {
      // Lanes of one query compete too, so they take turns at being first.
      Claim claim = claims[turn % 2 == 0 ? at : claims.length - 1 - at];
      double taken = part * claim.resource.slack;
      claim.resource.slack -= taken;
      claim.share += taken;
    }
    return query.release();
  }

  /** Deletes the steps and edges that no selection within a price has. */
  void prune(double cost) {
    // A share rules out less than slack does, which every lane that uses its resource must face.
    double bound = queries.stream().mapToDouble(Unfolding::release).sum();
    Set<Edge> kept = new HashSet<>();
    for (Unfolding query : queries) {
      double price = query.cheapest() + cost * (1 + ROUNDING) - bound;
      // A selection also pays the slack of what it uses: once, whichever of these lanes do.
      Arrays.stream(query.claims).forEach(claim -> claim.resource.scratch = 0);
      Arrays.stream(query.claims).forEach(claim -> claim.resource.scratch++);
      query.cheapest(claim -> claim.share + claim.resource.slack / claim.resource.scratch);
      query.dropDearerThan(price);
      for (Step step : query.steps) {
        Edge edge = step.edge();
        if (edge != null) {
          kept.add(edge);
        }
      }
    }
    if (graph.retain(edge -> kept.contains(edge) || unfolder.isFolded(edge))) {
      graph.trim();
    }
  }
}
