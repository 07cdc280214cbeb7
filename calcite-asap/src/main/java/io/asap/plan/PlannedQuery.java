package io.asap.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import io.asap.accuracy.Basis;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.workload.Query;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apiguardian.api.API;

/**
 * A query, the node that answers it, and what the answer promises.
 *
 * @param columns the guarantee of each column
 * @param basis the evidence that those guarantees rest on
 * @param quantiles per column that is a quantile, the least and the greatest that it may hold
 */
@API(status = API.Status.STABLE)
public record PlannedQuery(
    Query query,
    int node,
    List<Guarantee> columns,
    @API(status = API.Status.INTERNAL) Basis basis,
    @API(status = API.Status.INTERNAL) Map<Integer, Range<Double>> quantiles) {
  @API(status = API.Status.INTERNAL)
  public PlannedQuery {
    columns = ImmutableList.copyOf(columns);
    quantiles = ImmutableMap.copyOf(quantiles);
  }

  /**
   * Returns where the true value lies, given the one in an answer. For rank error it is where the
   * answer's rank lies, from 0 to 1. There is nothing for an exact column or a value that is not
   * finite, nor for frequency error, whose scale is a total that only an evaluation knows.
   */
  public Optional<Range<Double>> interval(int column, double value) {
    double error = columns.get(column).error();
    return switch (Double.isFinite(value) ? columns.get(column).metric() : ErrorMetric.EXACT) {
      case ABSOLUTE -> Optional.of(Range.closed(value - error, value + error));
      case RELATIVE ->
          Optional.of(Range.encloseAll(List.of(value / (1 + error), value / (1 - error))));
      case RANK ->
          Optional.ofNullable(quantiles.get(column))
              .map(
                  asked ->
                      Range.closed(
                          Math.max(0, asked.lowerEndpoint() - error),
                          Math.min(1, asked.upperEndpoint() + error)));
      case EXACT, FREQUENCY -> Optional.empty();
    };
  }

  /** Returns the guarantee that holds for every column. */
  public Guarantee guarantee() {
    return columns.stream()
        .filter(column -> !column.isExact())
        .reduce(
            (a, b) ->
                new Guarantee(
                    a.metric(),
                    Math.max(a.error(), b.error()),
                    Math.max(a.failureProbability(), b.failureProbability())))
        .orElse(Guarantee.EXACT);
  }
}
