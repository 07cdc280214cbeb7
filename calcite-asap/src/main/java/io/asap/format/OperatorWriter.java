package io.asap.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.asap.family.Family;
import io.asap.rel.Bucketing;
import io.asap.rel.Operators;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.Subquery;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.rel.WindowChain;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;

/** Writes the arguments and the traits of operators. */
final class OperatorWriter {
  private final TypeFormat types;
  private final TableFormat tables;
  private final ExpressionWriter expressions;

  OperatorWriter(TypeFormat types, TableFormat tables) {
    this.types = types;
    this.tables = tables;
    this.expressions = new ExpressionWriter(types);
  }

  ObjectNode write(RelNode rel) {
    Traits traits = Traits.of(rel);
    Optional<Family> family = StateType.familyOf(rel);
    return Json.object(
        "operator", Operators.name(rel),
        "family", family.map(Family::name).orElse(null),
        "parameters", family.isPresent() ? traits.parameters().values() : null,
        "layout", traits.layout(),
        "timing", traits.timing(),
        "lifetime", traits.lifetime(),
        "schedule", traits.schedule(),
        "errors", traits.metrics().isExact() ? null : traits.metrics().approximate(),
        "variables",
            rel.getVariablesSet().isEmpty()
                ? null
                : rel.getVariablesSet().stream().map(CorrelationId::getId).toList(),
        "arguments", own(rel).orElseGet(() -> standard(rel)));
  }

  private Optional<ObjectNode> own(RelNode rel) {
    ObjectNode json = null;
    if (rel instanceof TimeRange range) {
      json = Json.object("time", range.timeColumn(), "slice", range.slice());
    } else if (rel instanceof SummaryTumblingWindowChain chain) {
      json =
          write(chain.summary())
              .setAll(
                  Json.object(
                      "time",
                      chain.timeColumn(),
                      "grid",
                      chain.grid(),
                      "boundaries",
                      chain.boundariesOnly()));
    } else if (rel instanceof WindowChain chain) {
      json = Json.object("time", chain.timeColumn(), "grid", chain.grid());
    } else if (rel instanceof RawDataMerge merge) {
      json = Json.object("slice", merge.slice());
    } else if (rel instanceof SummaryAgg build) {
      json = write(build.summary());
    } else if (rel instanceof SummaryMerge merge) {
      json = Json.object("slice", merge.slice(), "drop", merge.droppedKeys().asList());
      Bucketing buckets = merge.buckets();
      if (buckets != null) {
        json.set(
            "buckets",
            Json.object(
                "keys",
                expressions.write(buckets.keys()),
                "names",
                buckets.names(),
                "boundary_key",
                buckets.boundaryKey()));
      }
    } else if (rel instanceof Readout readout) {
      json =
          Json.object(
              "statistic",
              FunctionFormat.write(readout.statistic()),
              "type",
              types.write(readout.valueType()));
    } else if (rel instanceof Subquery subquery) {
      json = Json.object("span", subquery.span(), "step_millis", subquery.stepMillis());
    } else if (rel instanceof PartitionedSort sort) {
      json =
          Json.object(
              "keys",
              sort.partition().asList(),
              "order",
              ExpressionWriter.write(sort.order()),
              "limit",
              expressions.write(sort.limit()),
              "nan_greatest",
              sort.isNanGreatest());
    } else if (rel instanceof UniqueCheck check) {
      json = Json.object("keys", check.keys().asList(), "message", check.message());
    }
    return Optional.ofNullable(json);
  }

  private static ObjectNode write(Summary summary) {
    return Json.object("keys", summary.keys().asList(), "columns", summary.arguments());
  }

  private ObjectNode standard(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return Json.object("table", tables.write(scan));
    } else if (rel instanceof Values values) {
      return typed(rel).set("rows", Json.array(values.getTuples(), expressions::write));
    } else if (rel instanceof Filter filter) {
      return Json.object("condition", expressions.write(filter.getCondition()));
    } else if (rel instanceof Project project) {
      return typed(rel).set("columns", expressions.write(project.getProjects()));
    } else if (rel instanceof Aggregate aggregate) {
      return Json.object(
          "keys", aggregate.getGroupSet().asList(),
          "sets", Json.array(aggregate.getGroupSets(), set -> Json.object("keys", set.asList())),
          "calls", Json.array(aggregate.getAggCallList(), expressions::write));
    } else if (rel instanceof Join join) {
      return Json.object(
          "join", join.getJoinType().name(), "condition", expressions.write(join.getCondition()));
    } else if (rel instanceof Correlate correlate) {
      return Json.object(
          "join",
          correlate.getJoinType().name(),
          "columns",
          correlate.getRequiredColumns().asList());
    } else if (rel instanceof Sort sort) {
      return Json.object(
          "order", ExpressionWriter.write(sort.getCollation()),
          "offset", sort.offset == null ? null : expressions.write(sort.offset),
          "fetch", sort.fetch == null ? null : expressions.write(sort.fetch));
    } else if (rel instanceof SetOp operation) {
      return Json.object("all", operation.all);
    } else if (rel instanceof TableFunctionScan scan) {
      return typed(rel).set("call", expressions.write(scan.getCall()));
    } else if (rel instanceof Uncollect uncollect) {
      return Json.object("ordinality", uncollect.withOrdinality);
    }
    return rel instanceof Collect ? typed(rel) : Json.object();
  }

  private ObjectNode typed(RelNode rel) {
    return Json.object("type", types.write(rel.getRowType()));
  }
}
