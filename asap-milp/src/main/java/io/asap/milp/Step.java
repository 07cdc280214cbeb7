package io.asap.milp;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A vertex of an {@link Unfolding}. A tree that has it goes on to one next step, or to all. */
final class Step {
  /** Null for a choice. */
  final Resource.@Nullable Claim claim;

  Step[] next;

  /** The price of the cheapest tree from here down. */
  double below;

  /** What a pass from the top has brought here. */
  double above;

  /** Its place in the {@link Circuit} that is being made. */
  int gate;

  private Step(Resource.@Nullable Claim claim, List<Step> next) {
    this.claim = claim;
    this.next = next.toArray(new Step[0]);
  }

  static Step oneOf(List<Step> next) {
    return new Step(null, next);
  }

  static Step allOf(Resource.Claim claim, List<Step> next) {
    return new Step(claim, next);
  }

  /** Keeps the next steps that pass a test. */
  void retain(Predicate<Step> test) {
    int kept = 0;
    for (Step step : next) {
      if (test.test(step)) {
        next[kept++] = step;
      }
    }
    next = kept == next.length ? next : Arrays.copyOf(next, kept);
  }

  boolean isChoice() {
    return claim == null;
  }

  double share() {
    return claim == null ? 0 : claim.share;
  }

  /**
   * Returns the choice for each input of the producer whose edge this takes; none if it is folded.
   */
  List<Step> inputs() {
    Step run = requireNonNull(edge()).producer.isReadOnce() ? this : next[0];
    return Arrays.stream(run.next).filter(Step::isChoice).toList();
  }

  /** Returns the edge that this step takes, if it takes one. */
  @Nullable Edge edge() {
    return claim != null && claim.resource.subject instanceof Edge edge ? edge : null;
  }
}
