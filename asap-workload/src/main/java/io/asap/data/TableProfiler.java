package io.asap.data;

import io.asap.cost.Cardinality;
import io.asap.cost.SourceStatistics;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.datasketches.theta.UpdateSketch;
import org.jspecify.annotations.Nullable;

/** Measures the statistics of a table's rows, in memory that does not grow with them. */
final class TableProfiler {
  /** A column's skew is fitted to the values in one of so many rows. */
  private static final int ROWS_PER_DRAW = 10;

  /** In a sample of fewer rows, chance would look like skew. */
  private static final int FEWEST_DRAWS = 100;

  /** Up to so many values are counted exactly, and more to about 1%. */
  private static final int EXACT_VALUES = 1 << 14;

  private record Column(String name, UpdateSketch all, UpdateSketch drawn) {}

  private final List<Column> columns;
  private final SplittableRandom random = new SplittableRandom(1);
  private final ArrivalPeriod coverage = new ArrivalPeriod();
  private long rows;
  private long draws;

  TableProfiler(Collection<String> names) {
    columns = names.stream().map(name -> new Column(name, sketch(), sketch())).toList();
  }

  private static UpdateSketch sketch() {
    return UpdateSketch.builder().setNominalEntries(EXACT_VALUES).build();
  }

  /** Adds a row of an event table. They must come in time order. */
  void add(@Nullable Object[] row, long time) {
    coverage.add(time);
    add(row);
  }

  void add(@Nullable Object[] row) {
    boolean drawn = random.nextInt(ROWS_PER_DRAW) == 0;
    rows++;
    draws += drawn ? 1 : 0;
    for (int i = 0; i < row.length; i++) {
      count(row[i], columns.get(i).all);
      if (drawn) {
        count(row[i], columns.get(i).drawn);
      }
    }
  }

  private static void count(@Nullable Object value, UpdateSketch values) {
    if (value instanceof Long number) {
      values.update(number.longValue());
    } else if (value instanceof Double number) {
      values.update(number.doubleValue());
    } else {
      // No file holds a NUL.
      values.update(value == null ? "\0" : value.toString());
    }
  }

  SourceStatistics statistics() {
    Map<String, Double> distinct = new LinkedHashMap<>();
    Map<String, Double> skew = new LinkedHashMap<>();
    for (Column column : columns) {
      double count = estimate(column.all, rows);
      distinct.put(column.name, count);
      if (draws >= FEWEST_DRAWS) {
        skew.put(
            column.name,
            Cardinality.fitted(count, (double) draws, estimate(column.drawn, draws)).skew());
      }
    }
    double rate = coverage.isEmpty() ? 0 : rows * 1000.0 / Math.max(1000, coverage.millis());
    return SourceStatistics.ofTable(SourceStatistics.Origin.PROFILED, rate, distinct, skew);
  }

  /** A column whose values may all differ is taken to be a key; its error would look like skew. */
  private static double estimate(UpdateSketch values, long rows) {
    return values.getUpperBound(3) >= (double) rows
        ? (double) rows
        : Math.rint(values.getEstimate());
  }
}
