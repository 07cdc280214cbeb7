package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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

  static ObjectNode write(PlannedQuery planned, int position) {
    Query query = planned.query();
    return Json.object(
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
        "quantiles",
            new TreeMap<>(planned.quantiles())
                .entrySet().stream()
                    .map(
                        column ->
                            new Quantiles(
                                column.getKey(),
                                column.getValue().lowerEndpoint(),
                                column.getValue().upperEndpoint()))
                    .toList(),
        "premises",
            planned.basis().premises().entrySet().stream()
                .map(
                    premise ->
                        new Fact(
                            premise.getKey().subject(),
                            premise.getKey().fact(),
                            premise.getValue()))
                .toList());
  }

  /** The algebra of the query that is returned is its plan, under the names of its columns. */
  static PlannedQuery read(JsonNode json, List<PlanNode> nodes) {
    PlanNode node = nodes.get(Json.integer(json, "node"));
    checkArgument(node.kind() == ResultKind.ROWS, "its node yields no rows");
    RelNode root = node.rel();
    RelNode named =
        LogicalProject.create(
            root,
            List.of(),
            Expressions.columnsOf(root),
            Json.list(json, "columns", JsonNode::asText),
            Set.of());
    Map<Premise, Double> premises = new HashMap<>();
    for (Fact fact : Json.get(json, "premises", Fact[].class)) {
      premises.put(new Premise(fact.subject, fact.fact), fact.value);
    }
    Map<Integer, Range<Double>> quantiles = new HashMap<>();
    for (Quantiles column : Json.get(json, "quantiles", Quantiles[].class)) {
      quantiles.put(column.column, Range.closed(column.least, column.greatest));
    }
    return new PlannedQuery(
        new Query(
            Json.text(json, "name"),
            Json.text(json, "text"),
            named,
            Json.get(json, "schedule", Schedule.class),
            Json.get(json, "target", Target.class)),
        node.id(),
        List.of(Json.get(json, "column_guarantees", Guarantee[].class)),
        new Basis(premises, Set.of(), Optional.empty()),
        quantiles);
  }
}
