package io.asap.milp;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A way down a lane, from the input that starts it to the producer of {@code edge}.
 *
 * @param cost what only this route pays: its edges, the options it passes, and unshared needs
 * @param needs those that other routes may share
 * @param settled what it adds to the errors of the lane's reader, once an exact option on it has
 *     made that independent of the rest
 * @param pending how many edges it has below its last exact option
 */
record Route(
    @Nullable Route above,
    Edge edge,
    double cost,
    double bytes,
    List<Edge.Need> needs,
    @Nullable Errors settled,
    int pending) {

  /** Returns the route that goes on by an edge, or null if it must break a limit. */
  static @Nullable Route extend(@Nullable Route above, Edge edge) {
    double cost = edge.leastCost();
    double bytes = 0;
    List<Edge.Need> needs = List.of();
    Errors settled = null;
    int pending = 1;
    if (above != null) {
      cost += above.cost + above.end().cost;
      bytes += above.bytes + above.end().bytes();
      needs = above.needs;
      settled = above.settled;
      pending += above.pending;
    }
    if (edge.need != null) {
      if (edge.holdsAlone()) {
        bytes += edge.need.bytes();
      } else {
        needs = ImmutableList.<Edge.Need>builder().addAll(needs).add(edge.need).build();
      }
    }
    Route route = new Route(above, edge, cost, bytes, needs, settled, pending);
    if (!edge.producer.most.isNone()) {
      return route;
    }
    Errors errors = route.leastErrors();
    return errors == null ? null : new Route(above, edge, cost, bytes, needs, errors, 0);
  }

  Node end() {
    return edge.producer;
  }

  /** Returns its cost if it pays for all of its needs. */
  double mostCost() {
    return cost + needs.stream().mapToDouble(Edge.Need::cost).sum();
  }

  /** Returns what it adds to its reader's errors if its end is exact; null if it breaks a limit. */
  @Nullable Errors leastErrors() {
    Errors errors = Errors.NONE;
    Route step = this;
    for (int left = pending; left > 0 && step != null; left--, step = step.above) {
      if (!step.edge.input.admits(errors)) {
        return null;
      }
      errors = step.edge.pass(errors);
    }
    return settled == null ? errors : settled;
  }

  /** Returns whether it can replace another route to the same end, in any selection, at no loss. */
  boolean dominates(Route other, boolean memoryCounts) {
    return cost <= other.cost
        && (!memoryCounts || bytes <= other.bytes)
        && needsNoMoreThan(other)
        && errsNoMoreThan(other);
  }

  private boolean needsNoMoreThan(Route other) {
    for (Edge.Need need : needs) {
      if (other.needs.stream()
          .noneMatch(its -> its.holder() == need.holder() && its.millis() >= need.millis())) {
        return false;
      }
    }
    return true;
  }

  private boolean errsNoMoreThan(Route other) {
    boolean settlesLower =
        settled == null
            ? other.settled == null
            : other.settled != null && settled.isAtMost(other.settled);
    if (!settlesLower || pending != other.pending) {
      return false;
    }
    Route mine = this;
    Route its = other;
    for (int left = pending; left > 0 && mine != null && its != null; left--) {
      if (!mine.edge.errors.isAtMost(its.edge.errors)
          || !mine.edge.input.links.equals(its.edge.input.links)) {
        return false;
      }
      mine = mine.above;
      its = its.above;
    }
    return true;
  }
}
