package io.asap.trait;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.asap.accuracy.ErrorMetric;
import java.util.Map;

/** The metric in which each approximate column errs. Columns that are not listed are exact. */
public record ColumnMetrics(ImmutableSortedMap<Integer, ErrorMetric> approximate) {
  public static final ColumnMetrics EXACT = new ColumnMetrics(ImmutableSortedMap.of());

  public ColumnMetrics {
    checkArgument(!approximate.containsValue(ErrorMetric.EXACT), "an exact column is not listed");
  }

  public static ColumnMetrics of(Map<Integer, ErrorMetric> metrics) {
    return new ColumnMetrics(
        ImmutableSortedMap.copyOf(
            Maps.filterValues(metrics, metric -> metric != ErrorMetric.EXACT)));
  }

  public ErrorMetric get(int column) {
    return requireNonNull(approximate.getOrDefault(column, ErrorMetric.EXACT));
  }

  public boolean isExact() {
    return approximate.isEmpty();
  }

  @Override
  public String toString() {
    return isExact()
        ? "exact"
        : approximate.entrySet().stream()
            .map(column -> "$" + column.getKey() + " " + column.getValue())
            .collect(joining(", "));
  }
}
