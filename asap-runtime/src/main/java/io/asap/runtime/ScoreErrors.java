package io.asap.runtime;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * By how much each score that a top-k sketch gave may be too high, which depends on the total
 * weight of its partition. A score is only ever copied, so its value finds it in an answer; equal
 * scores of different partitions share the larger error.
 */
public record ScoreErrors(Map<Double, Double> byScore) {
  public static final ScoreErrors NONE = new ScoreErrors(Map.of());

  public ScoreErrors {
    byScore = ImmutableMap.copyOf(byScore);
  }

  /** Returns where the true score lies, or nothing if no bound holds for this one. */
  public Optional<Range<Double>> interval(double score) {
    return Optional.ofNullable(byScore.get(score))
        .filter(Double::isFinite)
        .map(error -> Range.closed(Math.max(0, score - error), score));
  }

  public ScoreErrors and(ScoreErrors other) {
    if (byScore.isEmpty() || other.byScore.isEmpty()) {
      return byScore.isEmpty() ? other : this;
    }
    Map<Double, Double> both = new HashMap<>(byScore);
    other.byScore.forEach((score, error) -> both.merge(score, error, Math::max));
    return new ScoreErrors(both);
  }

  public void write(Encoder out) {
    out.writeEach(
        byScore.entrySet(),
        entry -> {
          out.writeDouble(entry.getKey());
          out.writeDouble(entry.getValue());
        });
  }

  public static ScoreErrors read(Decoder in) {
    Map<Double, Double> byScore = new HashMap<>();
    in.readEach(() -> byScore.put(in.readDouble(), in.readDouble()));
    return new ScoreErrors(byScore);
  }
}
