package io.asap.engine;

import com.google.common.primitives.Ints;
import io.asap.accuracy.Guarantee;
import io.asap.plan.PlannedQuery;
import io.asap.workload.Query;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.jspecify.annotations.Nullable;

/** Compares the answers of one query with the baseline's, and keeps the tally. */
final class QueryChecker {
  /**
   * The chance that a plan that misses as often as it may is passed, were its misses independent.
   */
  private static final double PASS_PROBABILITY = 0.999;

  /** An error that is on its bound but for rounding is no miss. */
  private static final double ROUNDING = 1e-9;

  private final Query query;
  private final double failureProbability;
  private final ErrorMeasure measure;
  private final Ties ties;
  private final List<Integer> exactColumns = new ArrayList<>();
  private final List<Integer> approximateColumns = new ArrayList<>();

  private long evaluations;
  private long rows;
  private long values;
  private double worstError;
  private long misses;
  private long missingRows;
  private long extraRows;
  private Optional<String> firstFault = Optional.empty();
  private Optional<String> firstWarning = Optional.empty();

  QueryChecker(PlannedQuery planned, ErrorMeasure measure, Ties ties) {
    this.query = planned.query();
    this.failureProbability = planned.guarantee().failureProbability();
    this.measure = measure;
    this.ties = ties;
    for (int column = 0; column < planned.columns().size(); column++) {
      (planned.columns().get(column).isExact() ? exactColumns : approximateColumns).add(column);
    }
  }

  void check(Evaluation actual, Evaluation exact) {
    evaluations++;
    rows += exact.rows().size();
    firstWarning =
        firstWarning.or(
            () ->
                actual
                    .error()
                    .or(() -> actual.warnings().stream().findFirst())
                    .map(text -> at(actual, text)));
    if (actual.error().isPresent() != exact.error().isPresent()) {
      boolean planFailed = actual.error().isPresent();
      missingRows += planFailed ? Math.max(1, exact.rows().size()) : 0;
      extraRows += planFailed ? 0 : Math.max(1, actual.rows().size());
      fault(
          actual,
          "only the "
              + (planFailed ? "plan" : "baseline")
              + " failed: "
              + actual.error().or(exact::error).orElseThrow());
      return;
    }
    RowMatching matching =
        RowMatching.of(actual.rows(), measure.reference(actual, exact), exactColumns);
    matching
        .pairs()
        .forEach(pair -> approximateColumns.forEach(column -> measure(actual, pair, column)));
    RowMatching rest = ties.excuse(matching, actual, exactColumns);
    missingRows += rest.missing().size();
    extraRows += rest.extra().size();
    if (!rest.missing().isEmpty() || !rest.extra().isEmpty()) {
      fault(
          actual,
          "the plan has "
              + first(rest.extra())
              + " where the baseline has "
              + first(rest.missing()));
    }
  }

  Verification.Check result() {
    return new Verification.Check(
        query,
        evaluations,
        rows,
        values,
        worstError,
        misses,
        allowedMisses(values, failureProbability),
        missingRows,
        extraRows,
        firstFault,
        firstWarning);
  }

  static long allowedMisses(long values, double failureProbability) {
    return values == 0 || failureProbability == 0
        ? 0
        : new BinomialDistribution(null, Ints.saturatedCast(values), failureProbability)
            .inverseCumulativeProbability(PASS_PROBABILITY);
  }

  private void measure(Evaluation actual, RowMatching.RowPair pair, int column) {
    Object value = pair.actual()[column];
    Object reference = pair.expected()[column];
    if (value == null && reference == null) {
      return;
    }
    double error = Double.POSITIVE_INFINITY;
    if (measure.hasTrueValues() && RowMatching.same(value, reference)) {
      error = 0;
    } else if (value instanceof Number x && reference instanceof Number y) {
      double measured = measure.error(x.doubleValue(), y.doubleValue());
      error = Double.isNaN(measured) ? error : measured;
    }
    values++;
    worstError = Math.max(worstError, error);
    if (error > query.target().error() * (1 + ROUNDING)) {
      misses++;
      fault(
          actual,
          Arrays.toString(pair.actual())
              + " has "
              + query.target().metric()
              + " error "
              + Guarantee.brief(error));
    }
  }

  private void fault(Evaluation evaluation, String text) {
    firstFault = firstFault.or(() -> Optional.of(at(evaluation, text)));
  }

  private static String at(Evaluation evaluation, String text) {
    return "at " + Instant.ofEpochMilli(evaluation.time()) + ": " + text;
  }

  private static String first(List<@Nullable Object[]> rows) {
    return rows.isEmpty() ? "no row" : Arrays.toString(rows.get(0));
  }
}
