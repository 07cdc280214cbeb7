package io.asap.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.asap.accuracy.Term;
import io.asap.memo.Candidate;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes near-ties go to exact answers: a sketch is chosen only if it saves at least 1% of its
 * query's cost. The query reads its approximate answers through an extra option of that price.
 *
 * <pre>
 *   query ┬ Aggregate
 *         └ penalty ─ SummaryEstimate
 * </pre>
 *
 * <p>A query's cost here is a lower bound on its share of any plan. These bounds add up to no more
 * than the cheapest plan, so the penalties make the plan at most 1% dearer. They are no part of the
 * plan or of its cost.
 */
final class ApproximationPenalty {
  private static final double PENALTY = 0.01;

  private final Problem problem;
  private final List<Candidate> candidates;

  /** Per option, what {@link #share(int)} found; negative until it is asked. */
  private final double[] shares;

  /** Takes a problem, and the candidate behind each of its options. */
  ApproximationPenalty(Problem problem, List<Candidate> candidates) {
    this.problem = problem;
    this.candidates = candidates;
    this.shares = new double[candidates.size()];
    Arrays.fill(shares, -1);
  }

  /** Returns a solution of the problem. Its gap is that of the problem with penalties. */
  Selection select(Selector selector) {
    List<Option> options = new ArrayList<>(problem.options());
    List<Goal> goals = problem.goals().stream().map(goal -> withPenalty(goal, options)).toList();
    Selection penalized =
        selector.select(new Problem(options, goals, problem.memoryBytes(), problem.fixed()));
    Map<Integer, List<Integer>> producers = new HashMap<>(penalized.producers());
    List<Integer> answers = new ArrayList<>();
    for (int answer : penalized.answers()) {
      boolean isPenalty = answer >= candidates.size();
      answers.add(isPenalty ? requireNonNull(producers.remove(answer)).get(0) : answer);
    }
    return new Selection(producers, answers, penalized.gap());
  }

  /** Adds a penalty to the options, if a recurring query has both kinds of answers. */
  private Goal withPenalty(Goal goal, List<Option> options) {
    List<Integer> exact = goal.answers().stream().filter(this::isExact).toList();
    List<Integer> others = goal.answers().stream().filter(id -> !isExact(id)).toList();
    if (exact.isEmpty() || others.isEmpty() || isOnce(exact.get(0))) {
      return goal;
    }
    double share = goal.answers().stream().mapToDouble(this::share).min().orElseThrow();
    options.add(
        new Option(
            "an approximate answer to " + goal.query(),
            new Price(Double.isFinite(share) ? PENALTY * share : 0, 0),
            Price.FREE,
            true,
            List.of(others.stream().map(id -> new Feed(id, 0, null, Map.of())).toList()),
            IntStream.range(0, candidates.get(exact.get(0)).group().rowType().getFieldCount())
                .boxed()
                .collect(toMap(column -> column, column -> List.of(Term.copy(0, column))))));
    return new Goal(
        goal.query(),
        Stream.concat(exact.stream(), Stream.of(options.size() - 1)).toList(),
        goal.error(),
        goal.failureProbability());
  }

  /** A single evaluation pays mostly for raw rows, which dwarf whatever a sketch could save. */
  private boolean isOnce(int option) {
    return requireNonNull(candidates.get(option).traits().schedule()).isOnce();
  }

  private boolean isExact(int option) {
    return candidates.get(option).traits().metrics().approximate().isEmpty();
  }

  /**
   * Returns the least that one query pays for an option and all below it, if each price is divided
   * among all queries that could use it. Inputs may share work, so only the dearest counts.
   */
  private double share(int id) {
    if (shares[id] < 0) {
      // A cycle back to this option finds it free, which errs on the safe side.
      shares[id] = 0;
      Option option = problem.options().get(id);
      double below = 0;
      for (List<Feed> feeds : option.inputs()) {
        double least = Double.POSITIVE_INFINITY;
        for (Feed feed : feeds) {
          least = Math.min(least, feed.cost() / users(id) + held(feed) + share(feed.producer()));
        }
        below = Math.max(below, least);
      }
      shares[id] = option.price().cost() / users(id) + below;
    }
    return shares[id];
  }

  private double held(Feed feed) {
    Problem.Hold hold = feed.hold();
    return hold == null
        ? 0
        : problem.options().get(hold.holder()).pricePerMilliHeld().cost()
            * hold.millis()
            / users(hold.holder());
  }

  private int users(int option) {
    return candidates.get(option).group().queries().size();
  }
}
