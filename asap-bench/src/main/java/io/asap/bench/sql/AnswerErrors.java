package io.asap.bench.sql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.asap.bench.Table;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Compares ASAP's answers with exact ones, and keeps the worst error of each panel. */
final class AnswerErrors {
  private static final int TOP = 10;

  /** What adding doubles in another order may change. */
  private static final double ROUNDING = 1e-9;

  private static final double DISTINCT_TARGET = 0.02;

  /** The share of distinct counts that may miss at the default confidence. */
  private static final double MISS_RATE = 0.01;

  private final Map<Panel, Double> worst = new EnumMap<>(Panel.class);
  private int distinctCounts;
  private int missedCounts;

  /** Checks a refresh. The exact answers have more than the top paths. */
  void check(Map<Panel.Query, List<Object[]>> ours, Map<Panel.Query, List<Object[]>> exact) {
    for (Panel.Query query : Panel.QUERIES) {
      ListMultimap<Object, Object[]> given = byService(ours, query);
      ListMultimap<Object, Object[]> truth = byService(exact, query);
      ListMultimap<Object, Object[]> totals =
          byService(exact, new Panel.Query(Panel.TOTALS, query.hours()));
      checkState(given.keySet().equals(truth.keySet()), "%s has other services", query.name());
      for (Object service : truth.keySet()) {
        double error =
            query.panel() == Panel.PATHS
                ? ofTop(given.get(service), truth.get(service))
                    / number(totals.get(service).get(0), 1)
                : relative(
                    requireNonNull(Iterables.getOnlyElement(given.get(service))),
                    truth.get(service).get(0));
        worst.merge(query.panel(), error, Math::max);
        checkState(isAllowed(query.panel(), error), "%s is off by %s", query.name(), error);
      }
    }
  }

  private boolean isAllowed(Panel panel, double error) {
    return switch (panel) {
      case LATENCY -> error <= 0.01;
      case PATHS -> error <= 0.001;
      case TOTALS -> error <= ROUNDING;
      case USERS -> {
        distinctCounts++;
        missedCounts += error > DISTINCT_TARGET ? 1 : 0;
        yield error <= 2 * DISTINCT_TARGET;
      }
    };
  }

  private static ListMultimap<Object, Object[]> byService(
      Map<Panel.Query, List<Object[]>> answers, Panel.Query query) {
    return Multimaps.index(requireNonNull(answers.get(query)), row -> row[0]);
  }

  private static double number(Object[] row, int column) {
    return ((Number) row[column]).doubleValue();
  }

  private static double relative(Object[] given, Object[] truth) {
    return IntStream.range(1, truth.length)
        .mapToDouble(i -> Math.abs(number(given, i) / number(truth, i) - 1))
        .max()
        .orElseThrow();
  }

  /** Returns by how many rows a score is off, or a path that is left out outweighs one shown. */
  private static double ofTop(List<Object[]> given, List<Object[]> truth) {
    checkState(given.size() == TOP, "a service has %s top paths", given.size());
    Map<Object, Double> counts = new HashMap<>();
    truth.forEach(row -> counts.put(row[1], number(row, 2)));
    double error = 0;
    double lightest = Double.POSITIVE_INFINITY;
    for (Object[] row : given) {
      double count = Objects.requireNonNullElse(counts.remove(row[1]), 0.0);
      error = Math.max(error, Math.abs(number(row, 2) - count));
      lightest = Math.min(lightest, count);
    }
    return Math.max(error, Collections.max(counts.values()) - lightest);
  }

  /** Returns the worst errors, once all refreshes are checked. */
  String summary() {
    checkState(
        missedCounts <= MISS_RATE * distinctCounts,
        "%s of %s distinct counts miss their target",
        missedCounts,
        distinctCounts);
    return "percentiles %s, users %s (%d of %d miss), paths %s"
        .formatted(
            worst(Panel.LATENCY),
            worst(Panel.USERS),
            missedCounts,
            distinctCounts,
            worst(Panel.PATHS));
  }

  private String worst(Panel panel) {
    return Table.figure(requireNonNull(worst.get(panel)));
  }
}
