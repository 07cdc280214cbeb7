package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static io.asap.format.Coder.fields;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.asap.accuracy.ErrorMetric;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.plan.PlanNode;
import io.asap.rel.Bucketing;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.Operators;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.Readout;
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
import io.asap.trait.StateType;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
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
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Litmus;

/** The operators of a plan file, with their traits. One goes by the name of its class. */
final class OperatorFormat {
  private static final ImmutableList<Coder<?>> ARGUMENTS =
      ImmutableList.of(
          Coder.of(TimeRange.class, rel -> fields("time", rel.timeColumn(), "slice", rel.slice()))
              .reads(in -> TimeRange.create(in.input(0), in.integer("time"), slice(in))),
          Coder.of(SummaryTumblingWindowChain.class, OperatorFormat::writeChain)
              .reads(OperatorFormat::chain),
          Coder.of(
                  RawDataTumblingWindowChain.class,
                  rel -> fields("time", rel.timeColumn(), "grid", rel.grid()))
              .reads(
                  in ->
                      RawDataTumblingWindowChain.create(
                          in.input(0), in.integer("time"), in.get("grid", Grid.class))),
          Coder.of(RawDataMerge.class, rel -> fields("slice", rel.slice()))
              .reads(in -> RawDataMerge.create(in.input(0), slice(in))),
          Coder.of(
                  SummaryAgg.class,
                  rel -> fields("keys", rel.summary().keys(), "columns", rel.summary().arguments()))
              .reads(in -> SummaryAgg.create(in.input(0), summary(in))),
          Coder.of(SummaryMerge.class, OperatorFormat::writeMerge).reads(OperatorFormat::merge),
          Coder.of(SummaryEstimate.class, OperatorFormat::writeReadout)
              .reads(in -> SummaryEstimate.create(in.input(0), statistic(in), in.type())),
          Coder.of(FinalizeExactAccumulator.class, OperatorFormat::writeReadout)
              .reads(in -> FinalizeExactAccumulator.create(in.input(0), statistic(in), in.type())),
          Coder.of(Subquery.class, it -> fields("span", it.span(), "step_millis", it.stepMillis()))
              .reads(
                  in ->
                      Subquery.create(
                          in.input(0),
                          in.get("span", Span.class),
                          in.get("step_millis", Long.class))),
          Coder.of(
                  PartitionedSort.class,
                  sort ->
                      fields(
                          "keys", sort.partition(),
                          "order", sort.order(),
                          "limit", sort.limit(),
                          "nan_greatest", sort.isNanGreatest()))
              .reads(
                  in ->
                      PartitionedSort.create(
                              in.input(0), in.bits("keys"), in.order(), in.rex("limit"))
                          .withNanGreatest(in.flag("nan_greatest"))),
          Coder.of(UniqueCheck.class, rel -> fields("keys", rel.keys(), "message", rel.message()))
              .reads(in -> UniqueCheck.create(in.input(0), in.bits("keys"), in.text("message"))),
          Coder.of(LogicalTableScan.class, rel -> fields("table", rel.getTable()))
              .reads(
                  in ->
                      LogicalTableScan.create(
                          in.cluster(), in.scope().tables().get(in.integer("table")), List.of())),
          Coder.of(LogicalValues.class, rel -> fields("type", rel.getRowType(), "rows", rel.tuples))
              .reads(
                  in ->
                      LogicalValues.create(
                          in.cluster(),
                          in.type(),
                          in.get("rows").map(row -> row.asList(RexLiteral.class)))),
          Coder.of(LogicalFilter.class, rel -> fields("condition", rel.getCondition()))
              .reads(in -> LogicalFilter.create(in.input(0), in.rex("condition"), variables(in))),
          Coder.of(
                  LogicalProject.class,
                  rel -> fields("type", rel.getRowType(), "columns", rel.getProjects()))
              .reads(
                  in ->
                      LogicalProject.create(
                          in.input(0),
                          List.of(),
                          in.list("columns", RexNode.class),
                          in.type(),
                          variables(in))),
          Coder.of(
                  LogicalAggregate.class,
                  rel ->
                      fields(
                          "keys", rel.getGroupSet(),
                          "sets", Lists.transform(rel.groupSets, set -> fields("keys", set)),
                          "calls", rel.getAggCallList()))
              .reads(
                  in ->
                      LogicalAggregate.create(
                          in.input(0),
                          List.of(),
                          in.bits("keys"),
                          in.get("sets").map(set -> set.bits("keys")),
                          in.list("calls", AggregateCall.class))),
          Coder.of(
                  LogicalJoin.class,
                  rel -> fields("join", rel.getJoinType(), "condition", rel.getCondition()))
              .reads(
                  in ->
                      LogicalJoin.create(
                          in.input(0),
                          in.input(1),
                          List.of(),
                          in.rex("condition"),
                          variables(in),
                          in.get("join", JoinRelType.class))),
          Coder.of(
                  LogicalCorrelate.class,
                  rel -> fields("join", rel.getJoinType(), "columns", rel.getRequiredColumns()))
              .reads(
                  in ->
                      LogicalCorrelate.create(
                          in.input(0),
                          in.input(1),
                          List.of(),
                          Iterables.getOnlyElement(variables(in)),
                          in.bits("columns"),
                          in.get("join", JoinRelType.class))),
          Coder.of(
                  LogicalSort.class,
                  rel -> fields("order", rel.collation, "offset", rel.offset, "fetch", rel.fetch))
              .reads(
                  in ->
                      LogicalSort.create(
                          in.input(0),
                          in.order(),
                          in.find("offset", RexNode.class),
                          in.find("fetch", RexNode.class))),
          Coder.of(LogicalUnion.class, rel -> fields("all", rel.all))
              .reads(in -> LogicalUnion.create(in.inputs(), in.flag("all"))),
          Coder.of(LogicalIntersect.class, rel -> fields("all", rel.all))
              .reads(in -> LogicalIntersect.create(in.inputs(), in.flag("all"))),
          Coder.of(LogicalMinus.class, rel -> fields("all", rel.all))
              .reads(in -> LogicalMinus.create(in.inputs(), in.flag("all"))),
          Coder.of(
                  LogicalTableFunctionScan.class,
                  rel -> fields("type", rel.getRowType(), "call", rel.getCall()))
              .reads(
                  in ->
                      LogicalTableFunctionScan.create(
                          in.cluster(), in.inputs(), in.rex("call"), null, in.type(), null)),
          Coder.of(Uncollect.class, rel -> fields("ordinality", rel.withOrdinality))
              .reads(
                  in ->
                      Uncollect.create(
                          in.cluster().traitSetOf(Convention.NONE),
                          in.input(0),
                          in.flag("ordinality"),
                          List.of())),
          Coder.of(Collect.class, rel -> fields("type", rel.getRowType()))
              .reads(in -> Collect.create(in.input(0), in.type())));

  private OperatorFormat() {}

  static Object write(PlanNode node) {
    RelNode rel = node.rel();
    Traits traits = node.traits();
    Optional<Family> family = StateType.familyOf(rel);
    return fields(
        "id", node.id(),
        "operator", Operators.name(rel),
        "family", family.map(Family::name).orElse(null),
        "parameters", family.isPresent() ? traits.parameters().values() : null,
        "layout", traits.layout(),
        "timing", traits.timing(),
        "lifetime", traits.lifetime(),
        "schedule", traits.schedule(),
        "errors", traits.metrics().isExact() ? null : traits.metrics().approximate(),
        "variables", rel.getVariablesSet().isEmpty() ? null : rel.getVariablesSet(),
        "arguments", Coder.write(ARGUMENTS, rel).orElse(Map.of()),
        "inputs", node.inputs(),
        "queries", node.queries(),
        "retained_millis", node.retainedMillis(),
        "cost", node.cost(),
        "memory_bytes", Math.round(node.bytes()));
  }

  static PlanNode read(JsonPart json) {
    int position = json.scope().nodes().size();
    checkArgument(json.integer("id") == position, "its id is not its position");
    RelNode rel = traits(json).applyTo(operator(json));
    checkArgument(
        rel.getInputs().size() == json.inputs().size(), "it has the wrong number of inputs");
    checkArgument(rel.isValid(Litmus.IGNORE, null), "its expressions do not fit its inputs");
    // Deriving the type checks the keys.
    requireNonNull(rel.getRowType());
    return new PlanNode(
        position,
        rel,
        json.list("inputs", Integer.class),
        json.get("retained_millis", Long.class),
        json.list("queries", String.class),
        json.get("cost", Double.class),
        json.get("memory_bytes", Double.class));
  }

  private static RelNode operator(JsonPart json) {
    String name = json.text("operator");
    for (Coder<?> coder : ARGUMENTS) {
      if (coder.type().getSimpleName().replace("Logical", "").equals(name)) {
        return (RelNode) coder.reader().apply(withArguments(json));
      }
    }
    throw new IllegalArgumentException("the operator " + name + " is unknown");
  }

  /** Returns a node with its arguments among its own keys. */
  private static JsonPart withArguments(JsonPart json) {
    ObjectNode both = json.get("arguments").node().deepCopy();
    return new JsonPart(both.setAll((ObjectNode) json.node()), json.scope());
  }

  private static Traits traits(JsonPart json) {
    Map<Integer, ErrorMetric> errors = new HashMap<>();
    for (Map.Entry<String, JsonNode> column : json.node().path("errors").properties()) {
      errors.put(
          Integer.valueOf(column.getKey()),
          json.get("errors").get(column.getKey(), ErrorMetric.class));
    }
    return new Traits(
        size(json),
        json.find("layout", Layout.class),
        ColumnMetrics.of(errors),
        json.get("timing", Timing.class),
        json.get("lifetime", Lifetime.class),
        json.find("schedule", Schedule.class));
  }

  private static Parameters size(JsonPart json) {
    if (!json.has("family")
        || !(Families.stored(json.text("family")) instanceof SketchFamily family)) {
      return Parameters.NONE;
    }
    JsonNode given = json.get("parameters").node();
    for (Parameters size : family.sizes()) {
      if (size.values().keySet().stream()
          .allMatch(key -> given.path(key).asDouble(Double.NaN) == size.get(key).doubleValue())) {
        return size;
      }
    }
    throw new IllegalArgumentException(given + " is no size of " + family.name());
  }

  private static Object writeChain(SummaryTumblingWindowChain chain) {
    return fields(
        "keys", chain.summary().keys(),
        "columns", chain.summary().arguments(),
        "time", chain.timeColumn(),
        "grid", chain.grid(),
        "boundaries", chain.boundariesOnly());
  }

  private static RelNode chain(JsonPart in) {
    return SummaryTumblingWindowChain.create(
        in.input(0),
        in.integer("time"),
        in.get("grid", Grid.class),
        summary(in),
        in.flag("boundaries"));
  }

  private static Summary summary(JsonPart in) {
    List<Integer> columns = in.list("columns", Integer.class);
    columns.forEach(column -> Objects.checkIndex(column, in.input(0).getRowType().getFieldCount()));
    return new Summary(Families.stored(in.text("family")), in.bits("keys"), columns);
  }

  private static Object writeMerge(SummaryMerge merge) {
    Bucketing by = merge.buckets();
    Object buckets =
        by == null
            ? null
            : fields("keys", by.keys(), "names", by.names(), "boundary_key", by.boundaryKey());
    return fields("slice", merge.slice(), "drop", merge.droppedKeys(), "buckets", buckets);
  }

  private static RelNode merge(JsonPart in) {
    if (in.has("buckets")) {
      JsonPart by = in.get("buckets");
      return SummaryMerge.ofBuckets(
          in.input(0),
          slice(in),
          new Bucketing(
              by.list("keys", RexNode.class),
              by.list("names", String.class),
              by.integer("boundary_key")));
    } else if (in.has("slice")) {
      return SummaryMerge.ofWindows(in.input(0), slice(in));
    }
    return in.bits("drop").isEmpty()
        ? SummaryMerge.ofStates(in.inputs())
        : SummaryMerge.rollUp(in.input(0), in.bits("drop"));
  }

  private static Object writeReadout(Readout readout) {
    return fields("statistic", readout.statistic(), "type", readout.valueType());
  }

  private static Statistic statistic(JsonPart in) {
    return in.get("statistic", Statistic.class);
  }

  private static Slice slice(JsonPart in) {
    return in.get("slice", Slice.class);
  }

  private static ImmutableSet<CorrelationId> variables(JsonPart in) {
    return ImmutableSet.copyOf(
        in.has("variables") ? in.list("variables", CorrelationId.class) : List.of());
  }
}
