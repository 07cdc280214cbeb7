package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.asap.accuracy.ErrorMetric;
import io.asap.engine.Evaluation;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Adds the ends of each approximate value's interval to the answers of a plan, as two more columns,
 * so that every format shows them.
 */
final class Bounds {
  private final Map<String, PlannedQuery> planned;
  private final Map<String, Query> widened = new LinkedHashMap<>();

  Bounds(Plan plan) {
    planned = Maps.uniqueIndex(plan.queries(), query -> query.query().name());
    planned.forEach((name, query) -> widened.put(name, widen(query)));
  }

  /** Returns the plan's queries with the added columns. */
  List<Query> queries() {
    return List.copyOf(widened.values());
  }

  Evaluation addTo(Evaluation evaluation) {
    String name = evaluation.query().name();
    PlannedQuery query = requireNonNull(planned.get(name));
    return evaluation.as(
        requireNonNull(widened.get(name)),
        evaluation.rows().stream().map(row -> widen(query, row, evaluation)).toList());
  }

  private static List<Integer> bounded(PlannedQuery planned) {
    return IntStream.range(0, planned.columns().size())
        .filter(column -> isScore(planned, column) || planned.interval(column, 0).isPresent())
        .boxed()
        .toList();
  }

  private static boolean isScore(PlannedQuery planned, int column) {
    return planned.columns().get(column).metric() == ErrorMetric.FREQUENCY;
  }

  private static Query widen(PlannedQuery planned) {
    Query query = planned.query();
    RelOptCluster cluster = query.rel().getCluster();
    List<RelDataTypeField> fields = query.rel().getRowType().getFieldList();
    RelDataTypeFactory.Builder columns = cluster.getTypeFactory().builder().addAll(fields);
    for (int column : bounded(planned)) {
      boolean isRank = planned.columns().get(column).metric() == ErrorMetric.RANK;
      String stem = fields.get(column).getName() + (isRank ? "_rank" : "");
      columns.add(stem + "_low", SqlTypeName.DOUBLE).add(stem + "_high", SqlTypeName.DOUBLE);
    }
    RelNode shape = LogicalValues.createEmpty(cluster, columns.uniquify().build());
    return new Query(query.name(), query.text(), shape, query.schedule(), query.target());
  }

  /** A warning says that the guarantee may not hold, and then neither may its interval. */
  private static Object[] widen(PlannedQuery planned, Object[] row, Evaluation evaluation) {
    List<@Nullable Object> cells = new ArrayList<>(Arrays.asList(row));
    for (int column : bounded(planned)) {
      Optional<Range<Double>> interval =
          Optional.ofNullable((Number) row[column])
              .map(Number::doubleValue)
              .flatMap(
                  value ->
                      isScore(planned, column)
                          ? evaluation.scoreErrors().interval(value)
                          : planned
                              .interval(column, value)
                              .filter(any -> evaluation.warnings().isEmpty()));
      cells.add(interval.map(Range::lowerEndpoint).orElse(null));
      cells.add(interval.map(Range::upperEndpoint).orElse(null));
    }
    return cells.toArray();
  }
}
