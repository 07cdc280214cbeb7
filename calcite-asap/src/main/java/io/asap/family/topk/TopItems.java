package io.asap.family.topk;

import io.asap.function.Statistic;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sketch reads for a {@linkplain Statistic.TopK top-k}.
 *
 * @param items the k items with the highest scores and any that tie with the last, highest first
 * @param error by how much a score may exceed the true one; infinite if no bound holds
 * @param certified whether the first k are surely the true top k, given that each score is within
 *     its bound: the least that one of them can weigh is more than any other item can
 */
public record TopItems(List<Scored> items, double error, boolean certified) {
  /** The score of an item whose weights are all NULL, which ranks below every number. */
  static final double NO_SCORE = Double.NEGATIVE_INFINITY;

  /** An item's columns, and a score that is never below its true one. */
  public record Scored(List<? extends @Nullable Object> columns, @Nullable Double score) {
    static Scored of(Item item, double score) {
      return new Scored(item.columns(), score == NO_SCORE ? null : score);
    }

    private double rank() {
      return score == null ? NO_SCORE : score;
    }
  }

  /**
   * Cuts the items that a sketch holds to the top k.
   *
   * @param untracked the most that an item can weigh that is not held; empty if all are held
   */
  static TopItems of(Stream<Scored> held, int k, double error, OptionalDouble untracked) {
    List<Scored> ranked = held.sorted(Comparator.comparingDouble(Scored::rank).reversed()).toList();
    if (ranked.size() <= k && untracked.isEmpty()) {
      return new TopItems(ranked, error, true);
    }
    double last = ranked.get(Math.min(k, ranked.size()) - 1).rank();
    double rival =
        Math.max(untracked.orElse(NO_SCORE), ranked.size() > k ? ranked.get(k).rank() : NO_SCORE);
    return new TopItems(
        ranked.stream().takeWhile(item -> item.rank() >= last).toList(),
        error,
        last - error > rival);
  }
}
