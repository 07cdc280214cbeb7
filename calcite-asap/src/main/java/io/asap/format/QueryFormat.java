package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static io.asap.format.Coder.fields;

import com.google.common.collect.Range;
import io.asap.accuracy.Basis;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Premise;
import io.asap.accuracy.Target;
import io.asap.coverage.Expressions;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalProject;

/** The queries of a plan file, with their guarantees. */
final class QueryFormat {
  private record Quantiles(int column, double least, double greatest) {}

  private record Fact(String subject, Evidence.Fact fact, double value) {}

  private QueryFormat() {}

  static Object write(PlannedQuery planned, int position) {
    Query query = planned.query();
    List<Quantiles> quantiles = new ArrayList<>();
    new TreeMap<>(planned.quantiles())
        .forEach(
            (column, of) ->
                quantiles.add(new Quantiles(column, of.lowerEndpoint(), of.upperEndpoint())));
    List<Fact> premises = new ArrayList<>();
    planned
        .basis()
        .premises()
        .forEach((of, value) -> premises.add(new Fact(of.subject(), of.fact(), value)));
    return fields(
        "name", query.name(),
        "text", query.text(),
        "status", "planned",
        "node", planned.node(),
        "guarantee", planned.guarantee(),
        "position", position,
        "schedule", query.schedule(),
        "target", query.target(),
        "columns", query.rel().getRowType().getFieldNames(),
        "column_guarantees", planned.columns(),
        "quantiles", quantiles,
        "premises", premises);
  }

  /** The algebra of the query that is returned is its plan, under the names of its columns. */
  static PlannedQuery read(JsonPart json) {
    PlanNode node = json.scope().nodes().get(json.integer("node"));
    checkArgument(node.kind() == ResultKind.ROWS, "its node yields no rows");
    RelNode root = node.rel();
    RelNode named =
        LogicalProject.create(
            root,
            List.of(),
            Expressions.columnsOf(root),
            json.list("columns", String.class),
            Set.of());
    Map<Premise, Double> premises = new HashMap<>();
    for (Fact fact : json.get("premises", Fact[].class)) {
      premises.put(new Premise(fact.subject, fact.fact), fact.value);
    }
    Map<Integer, Range<Double>> quantiles = new HashMap<>();
    for (Quantiles column : json.get("quantiles", Quantiles[].class)) {
      quantiles.put(column.column, Range.closed(column.least, column.greatest));
    }
    return new PlannedQuery(
        new Query(
            json.text("name"),
            json.text("text"),
            named,
            json.get("schedule", Schedule.class),
            json.get("target", Target.class)),
        node.id(),
        json.list("column_guarantees", Guarantee.class),
        new Basis(premises, Set.of(), Optional.empty()),
        quantiles);
  }
}
