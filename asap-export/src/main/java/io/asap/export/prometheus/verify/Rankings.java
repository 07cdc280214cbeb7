package io.asap.export.prometheus.verify;

import io.asap.export.prometheus.query.Promql;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares answers that may come from {@code topk} or {@code bottomk}, whose ties Prometheus breaks
 * by chance. They agree if they have the same values by rank, and rank the same series.
 */
final class Rankings {
  private static final Pattern RANKING =
      Pattern.compile(
          "%s|(?i)(?<![\\w:])(?<head>(?:topk|bottomk)\\s*+(?:(?:by|without)\\s*+\\([^)]*\\)\\s*+)?\\()(?<limit>[^,()]++,)?"
              .formatted(Promql.STRING));

  private Rankings() {}

  /** Returns the error by some measure. It asks more only if the answers differ as they stand. */
  static double error(
      AnsweredSteps original,
      AnsweredSteps rewritten,
      ToDoubleBiFunction<AnsweredSteps, AnsweredSteps> measure,
      Function<String, AnsweredSteps> server) {
    double plain = measure.applyAsDouble(original, rewritten);
    if (plain <= AnsweredSteps.ROUNDING || count(original.query()) == 0) {
      return plain;
    }
    double byRank = measure.applyAsDouble(original.byRank(), rewritten.byRank());
    // What a deployed rule has ranked cannot be asked again in full.
    if (count(rewritten.query()) < count(original.query())) {
      return Math.min(plain, byRank);
    }
    AnsweredSteps all = server.apply(unlimited(original.query()));
    if (all.refusal().isPresent()) {
      return plain;
    }
    double unranked = measure.applyAsDouble(all, server.apply(unlimited(rewritten.query())));
    return Math.min(plain, Math.max(byRank, unranked));
  }

  private static long count(String query) {
    return RANKING.matcher(query).results().filter(Rankings::isRanking).count();
  }

  private static boolean isRanking(MatchResult found) {
    return found.group(1) != null;
  }

  private static String unlimited(String query) {
    return RANKING
        .matcher(query)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(2) == null ? found.group() : found.group(1) + "1000000,"));
  }
}
