package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.asap.accuracy.ErrorMetric;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.rel.Bucketing;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.Subquery;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalIntersect;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalMinus;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalTableFunctionScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Litmus;

/** Reads what an {@link OperatorWriter} wrote, into a cluster of its own. */
final class OperatorReader {
  private final RelOptCluster cluster;
  private final RelTraitSet open;
  private final ExpressionReader expressions;
  private final List<RelOptTable> tables;

  OperatorReader(JsonNode file, RelDataTypeSystem typeSystem) {
    ExpressionReader.Builder rex =
        new ExpressionReader.Builder(new JavaTypeFactoryImpl(typeSystem));
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    cluster = rex.cluster(planner, DefaultRelMetadataProvider.INSTANCE);
    open = cluster.traitSetOf(Convention.NONE);
    expressions =
        new ExpressionReader(rex, TypeFormat.read(Json.get(file, "types"), rex.getTypeFactory()));
    tables =
        Json.list(
            file, "tables", table -> TableFormat.read(table, expressions.type(table, "type")));
  }

  RelNode read(JsonNode node, List<RelNode> inputs) {
    RelNode rel = traits(node).applyTo(operator(node, Json.get(node, "arguments"), inputs));
    checkArgument(rel.getInputs().size() == inputs.size(), "it has the wrong number of inputs");
    checkArgument(rel.isValid(Litmus.IGNORE, null), "its expressions do not fit its inputs");
    // Deriving the type checks the keys.
    requireNonNull(rel.getRowType());
    return rel;
  }

  private static Traits traits(JsonNode node) {
    Map<Integer, ErrorMetric> errors = new HashMap<>();
    node.path("errors")
        .properties()
        .forEach(
            column ->
                errors.put(
                    Integer.valueOf(column.getKey()),
                    Json.as(column.getValue(), ErrorMetric.class)));
    return new Traits(
        size(node),
        Json.find(node, "layout", Layout.class),
        ColumnMetrics.of(errors),
        Json.get(node, "timing", Timing.class),
        Json.get(node, "lifetime", Lifetime.class),
        Json.find(node, "schedule", Schedule.class));
  }

  private static Parameters size(JsonNode node) {
    if (!node.has("family") || !(family(node) instanceof SketchFamily family)) {
      return Parameters.NONE;
    }
    JsonNode given = Json.get(node, "parameters");
    return family.sizes().stream()
        .filter(
            size ->
                size.values().entrySet().stream()
                    .allMatch(
                        value ->
                            given.path(value.getKey()).asDouble(Double.NaN)
                                == value.getValue().doubleValue()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(given + " is no size of " + family.name()));
  }

  private static Family family(JsonNode node) {
    return Families.stored(Json.text(node, "family"));
  }

  private RelNode operator(JsonNode node, JsonNode json, List<RelNode> inputs) {
    String name = Json.text(node, "operator");
    ImmutableSet<CorrelationId> variables =
        node.has("variables")
            ? ImmutableSet.copyOf(Json.list(node, "variables", id -> new CorrelationId(id.asInt())))
            : ImmutableSet.of();
    return switch (name) {
      case "TimeRange" ->
          TimeRange.create(
              inputs.get(0), Json.integer(json, "time"), Json.get(json, "slice", Slice.class));
      case "SummaryTumblingWindowChain" ->
          SummaryTumblingWindowChain.create(
              inputs.get(0),
              Json.integer(json, "time"),
              Json.get(json, "grid", Grid.class),
              summary(node, json, inputs.get(0)),
              Json.flag(json, "boundaries"));
      case "RawDataTumblingWindowChain" ->
          RawDataTumblingWindowChain.create(
              inputs.get(0), Json.integer(json, "time"), Json.get(json, "grid", Grid.class));
      case "RawDataMerge" ->
          RawDataMerge.create(inputs.get(0), Json.get(json, "slice", Slice.class));
      case "SummaryAgg" -> SummaryAgg.create(inputs.get(0), summary(node, json, inputs.get(0)));
      case "SummaryMerge" -> merge(json, inputs);
      case "SummaryEstimate" ->
          SummaryEstimate.create(
              inputs.get(0),
              FunctionFormat.readStatistic(Json.get(json, "statistic")),
              expressions.type(json, "type"));
      case "FinalizeExactAccumulator" ->
          FinalizeExactAccumulator.create(
              inputs.get(0),
              FunctionFormat.readStatistic(Json.get(json, "statistic")),
              expressions.type(json, "type"));
      case "Subquery" ->
          Subquery.create(
              inputs.get(0),
              Json.get(json, "span", Span.class),
              Json.get(json, "step_millis", Long.class));
      case "PartitionedSort" ->
          PartitionedSort.create(
                  inputs.get(0),
                  Json.bits(json, "keys"),
                  ExpressionReader.order(json),
                  expressions.read(json, "limit"))
              .withNanGreatest(Json.flag(json, "nan_greatest"));
      case "UniqueCheck" ->
          UniqueCheck.create(inputs.get(0), Json.bits(json, "keys"), Json.text(json, "message"));
      default -> standard(name, json, inputs, variables);
    };
  }

  private static Summary summary(JsonNode node, JsonNode json, RelNode input) {
    List<Integer> columns = Json.integers(json, "columns");
    columns.forEach(column -> Objects.checkIndex(column, input.getRowType().getFieldCount()));
    return new Summary(family(node), Json.bits(json, "keys"), columns);
  }

  private RelNode merge(JsonNode json, List<RelNode> inputs) {
    if (json.has("buckets")) {
      JsonNode buckets = json.get("buckets");
      return SummaryMerge.ofBuckets(
          inputs.get(0),
          Json.get(json, "slice", Slice.class),
          new Bucketing(
              Json.list(buckets, "keys", expressions::read),
              Json.list(buckets, "names", JsonNode::asText),
              Json.integer(buckets, "boundary_key")));
    } else if (json.has("slice")) {
      return SummaryMerge.ofWindows(inputs.get(0), Json.get(json, "slice", Slice.class));
    }
    ImmutableBitSet dropped = Json.bits(json, "drop");
    return dropped.isEmpty()
        ? SummaryMerge.ofStates(inputs)
        : SummaryMerge.rollUp(inputs.get(0), dropped);
  }

  private RelNode standard(
      String name, JsonNode json, List<RelNode> inputs, ImmutableSet<CorrelationId> variables) {
    return switch (name) {
      case "TableScan" ->
          new LogicalTableScan(cluster, open, List.of(), tables.get(Json.integer(json, "table")));
      case "Values" ->
          new LogicalValues(
              cluster,
              open,
              expressions.type(json, "type"),
              Json.list(
                  json,
                  "rows",
                  row -> Json.list(row, value -> (RexLiteral) expressions.read(value))));
      case "Filter" ->
          new LogicalFilter(
              cluster, open, inputs.get(0), expressions.read(json, "condition"), variables);
      case "Project" ->
          new LogicalProject(
              cluster,
              open,
              List.of(),
              inputs.get(0),
              Json.list(json, "columns", expressions::read),
              expressions.type(json, "type"),
              variables);
      case "Aggregate" ->
          new LogicalAggregate(
              cluster,
              open,
              List.of(),
              inputs.get(0),
              Json.bits(json, "keys"),
              Json.list(json, "sets", set -> Json.bits(set, "keys")),
              Json.list(json, "calls", expressions::call));
      case "Join" ->
          LogicalJoin.create(
              inputs.get(0),
              inputs.get(1),
              List.of(),
              expressions.read(json, "condition"),
              variables,
              JoinRelType.valueOf(Json.text(json, "join")));
      case "Correlate" ->
          LogicalCorrelate.create(
              inputs.get(0),
              inputs.get(1),
              List.of(),
              Iterables.getOnlyElement(variables),
              Json.bits(json, "columns"),
              JoinRelType.valueOf(Json.text(json, "join")));
      case "Sort" ->
          LogicalSort.create(
              inputs.get(0),
              ExpressionReader.order(json),
              json.has("offset") ? expressions.read(json, "offset") : null,
              json.has("fetch") ? expressions.read(json, "fetch") : null);
      case "Union" -> LogicalUnion.create(inputs, Json.flag(json, "all"));
      case "Intersect" -> LogicalIntersect.create(inputs, Json.flag(json, "all"));
      case "Minus" -> LogicalMinus.create(inputs, Json.flag(json, "all"));
      case "TableFunctionScan" ->
          LogicalTableFunctionScan.create(
              cluster,
              inputs,
              expressions.read(json, "call"),
              null,
              expressions.type(json, "type"),
              null);
      case "Uncollect" ->
          Uncollect.create(open, inputs.get(0), Json.flag(json, "ordinality"), List.of());
      case "Collect" -> Collect.create(inputs.get(0), expressions.type(json, "type"));
      default -> throw new IllegalArgumentException("the operator " + name + " is unknown");
    };
  }
}
