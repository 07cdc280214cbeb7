package io.asap.milp;

import java.util.Set;

/** A way to give the solver less to do. Each keeps an optimum, with or without the others. */
enum Reduction {
  /** See {@link AccuracyPruning}. */
  ACCURACY,
  /** See {@link RouteDominance}. */
  DOMINANCE,
  /** Deletes what {@link CostSharing} proves too dear, and skips the solver if it can. */
  BOUND;

  /** Each round can make more options private, but later ones find little. */
  private static final int MAX_ROUNDS = 8;

  /** Shrinks a graph, and leaves its lanes and error bounds up to date. */
  static void presolve(Graph graph, Set<Reduction> reductions, boolean memoryCounts) {
    analyse(graph);
    boolean changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
      changed = false;
      if (reductions.contains(ACCURACY) && AccuracyPruning.apply(graph)) {
        changed = true;
        graph.trim();
        analyse(graph);
      }
      if (reductions.contains(DOMINANCE) && RouteDominance.apply(graph, memoryCounts)) {
        changed = true;
        graph.trim();
        analyse(graph);
      }
    }
  }

  private static void analyse(Graph graph) {
    Lanes.assign(graph);
    ErrorBounds.assign(graph);
  }
}
