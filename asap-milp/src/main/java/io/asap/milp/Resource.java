package io.asap.milp;

/**
 * Something that is paid for once, however many queries use it: an option, an edge, or the stretch
 * of held data between two needs.
 */
final class Resource {
  /** The {@link Node}, {@link Edge} or {@link Edge.Need} that a selection has if it uses this. */
  final Object subject;

  final double cost;
  final double bytes;

  /** The part of its price that no lane pays. Kept by {@link CostSharing}. */
  double slack;

  /** Working space of one pruning or one greedy run. */
  double scratch;

  /** One lane's possible use of a resource. */
  static final class Claim {
    final Resource resource;

    /** What this lane pays if it uses the resource. Kept by {@link CostSharing}. */
    double share;

    /** Working space of one pass over an unfolding. */
    double scratch;

    /** Its place among the claims that have rivals; else negative. Kept by {@link Annealing}. */
    int number;

    Claim(Resource resource) {
      this.resource = resource;
    }
  }

  Resource(Object subject, double cost, double bytes) {
    this.subject = subject;
    this.cost = cost;
    this.bytes = bytes;
  }
}
