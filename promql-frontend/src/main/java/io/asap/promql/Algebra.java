package io.asap.promql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.asap.function.AsapRexBuilder;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.rel.UniqueCheck;
import io.asap.series.CalendarFunctions;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.RelabelFunctions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Makes the nodes of one query. Calcite's {@code RelBuilder} is no use here: it simplifies by SQL's
 * rules, under which {@code x = x} is true and NaN does not exist, and it is slow.
 */
final class Algebra {
  static final String DUPLICATE_SERIES = "vector cannot contain metrics with the same labelset";

  private static final ImmutableList<String> FIELD_NAMES = ImmutableList.of("labels", "val");

  private final AsapRexBuilder rex = new AsapRexBuilder(new JavaTypeFactoryImpl());
  private final RelOptCluster cluster = rex.cluster();
  private final RelTraitSet traits = cluster.traitSetOf(Convention.NONE);
  private final RelDataType doubleType = rex.getTypeFactory().createSqlType(SqlTypeName.DOUBLE);

  private final Map<String, RexNode> texts = new HashMap<>();

  static RexNode column(RelNode rel, int index) {
    return RexInputRef.of(index, rel.getRowType());
  }

  RexNode number(double value) {
    return rex.makeApproxLiteral(value, doubleType);
  }

  RexNode text(String value) {
    return texts.computeIfAbsent(value, rex::makeLiteral);
  }

  RexNode call(SqlOperator operator, RexNode... operands) {
    return rex.makeCall(operator, operands);
  }

  /** Calls a function whose last operands are string literals. */
  RexNode call(SqlOperator operator, List<RexNode> operands, Collection<String> texts) {
    return rex.makeCall(
        operator, Stream.concat(operands.stream(), texts.stream().map(this::text)).toList());
  }

  RexNode and(List<RexNode> conditions) {
    return conditions.size() == 1
        ? conditions.get(0)
        : rex.makeCall(SqlStdOperatorTable.AND, conditions);
  }

  RexNode toDouble(RexNode count) {
    return rex.makeAbstractCast(doubleType, count, false);
  }

  /** Applies a binary operator. A comparison gives 1 or 0. */
  RexNode apply(Operator operator, RexNode left, RexNode right) {
    RexNode result = call(operator.function(), left, right);
    return operator.kind() == Operator.Kind.COMPARISON
        ? call(SqlStdOperatorTable.CASE, result, number(1), number(0))
        : result;
  }

  /** Returns the evaluation time in seconds. */
  RexNode time() {
    RelDataType timestamp = rex.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3);
    return call(
        CalendarFunctions.EPOCH_SECONDS,
        rex.makeCall(timestamp, SqlStdOperatorTable.CURRENT_TIMESTAMP, List.of()));
  }

  RexNode constantLabels(Labels labels) {
    List<String> pairs = new ArrayList<>();
    labels.forEach((name, value) -> Collections.addAll(pairs, name, value));
    return call(RelabelFunctions.CONSTANT, List.of(), pairs);
  }

  /** Keeps only some of the labels. */
  RexNode retain(RexNode labels, LabelNames names) {
    return call(
        names.allBut() ? LabelFunctions.DROP : LabelFunctions.KEEP,
        List.of(labels),
        names.listed());
  }

  /** Keeps only some of the labels, unless there are known to be no others. */
  RexNode retain(RexNode labels, LabelFacts facts, LabelNames names) {
    return facts.present().isWithin(names) ? labels : retain(labels, names);
  }

  RelNode scan(MetricTable metric) {
    return metric.scan(cluster);
  }

  RelNode oneRow() {
    RelDataType rowType = rex.getTypeFactory().builder().add("zero", SqlTypeName.INTEGER).build();
    RexLiteral zero = rex.makeExactLiteral(BigDecimal.ZERO);
    return new LogicalValues(cluster, traits, rowType, ImmutableList.of(ImmutableList.of(zero)));
  }

  RelNode filter(RelNode input, RexNode condition) {
    return new LogicalFilter(cluster, traits, List.of(), input, condition, ImmutableSet.of());
  }

  /** Keeps the rows in which a column is not NULL. */
  RelNode filterNotNull(RelNode input, int column) {
    return filter(input, call(SqlStdOperatorTable.IS_NOT_NULL, column(input, column)));
  }

  RelNode project(RelNode input, List<RexNode> columns, List<String> names) {
    if (input.getRowType().getFieldNames().equals(names)
        && RexUtil.isIdentity(columns, input.getRowType())) {
      return input;
    }
    RelDataType rowType = rex.getTypeFactory().createStructType(RexUtil.types(columns), names);
    return new LogicalProject(
        cluster, traits, List.of(), input, columns, rowType, ImmutableSet.of());
  }

  /** Returns the relation {@code (labels, val)}. */
  RelNode samples(RelNode input, RexNode labels, RexNode value) {
    return project(input, List.of(labels, value), FIELD_NAMES);
  }

  /** Returns the relation {@code (labels, val)} of rows that begin with those columns. */
  RelNode samples(RelNode input) {
    return samples(input, column(input, InstantVector.LABELS), column(input, InstantVector.VALUE));
  }

  /** Returns the vector of rows whose labels, in column 0, lose the metric's name. */
  InstantVector withoutName(RelNode input, LabelFacts facts, RexNode value) {
    RexNode labels =
        retain(column(input, InstantVector.LABELS), facts, LabelNames.WITHOUT_METADATA);
    RelNode rel = samples(input, labels, value);
    return new InstantVector(
        facts.isKey(LabelNames.WITHOUT_METADATA)
            ? rel
            : unique(rel, DUPLICATE_SERIES, InstantVector.LABELS),
        facts.retain(LabelNames.WITHOUT_METADATA));
  }

  RelNode unique(RelNode input, String message, int... keys) {
    return UniqueCheck.create(input, ImmutableBitSet.of(keys), message);
  }

  /** An aggregate function and the columns that it reads. */
  record Measure(SqlAggFunction function, List<Integer> columns) {
    static Measure of(SqlAggFunction function, int column) {
      return new Measure(function, List.of(column));
    }

    static Measure of(Statistic statistic, Integer... columns) {
      return new Measure(new StatisticFunction(statistic), List.of(columns));
    }
  }

  /** Aggregates the rows of each label set, which is column 0. */
  RelNode aggregateByLabels(RelNode input, Measure... measures) {
    return aggregate(input, ImmutableBitSet.of(InstantVector.LABELS), measures);
  }

  RelNode aggregate(RelNode input, ImmutableBitSet keys, Measure... measures) {
    List<AggregateCall> calls = new ArrayList<>();
    for (Measure measure : measures) {
      calls.add(
          AggregateCall.create(
              measure.function(),
              false,
              false,
              false,
              List.of(),
              measure.columns(),
              -1,
              null,
              RelCollations.EMPTY,
              keys.isEmpty(),
              input,
              null,
              calls.isEmpty() ? "val" : null));
    }
    return new LogicalAggregate(cluster, traits, List.of(), input, keys, null, calls);
  }

  /** Joins the rows that agree in one column of each side. */
  RelNode join(JoinRelType type, RelNode left, int leftKey, RelNode right, int rightKey) {
    int width = left.getRowType().getFieldCount();
    RexNode rightColumn = new RexInputRef(width + rightKey, column(right, rightKey).getType());
    return join(
        type, left, right, call(SqlStdOperatorTable.EQUALS, column(left, leftKey), rightColumn));
  }

  /** Joins every row of one side with every row of the other. */
  RelNode join(JoinRelType type, RelNode left, RelNode right) {
    return join(type, left, right, rex.makeLiteral(true));
  }

  private static RelNode join(JoinRelType type, RelNode left, RelNode right, RexNode condition) {
    return LogicalJoin.create(left, right, List.of(), condition, ImmutableSet.of(), type);
  }

  /** Returns the one row that holds a scalar, in its only column. */
  RelNode row(Scalar scalar) {
    return project(sourceOf(scalar), List.of(scalar.value()), List.of("scalar"));
  }

  /** Returns the vector whose one series has no labels and a scalar's value. */
  InstantVector vector(Scalar scalar) {
    return new InstantVector(
        samples(sourceOf(scalar), constantLabels(Labels.EMPTY), scalar.value()),
        LabelFacts.NO_LABELS);
  }

  private RelNode sourceOf(Scalar scalar) {
    return scalar.source() == null ? oneRow() : scalar.source();
  }

  /** Rows whose own columns come first, and the values that some scalars have on each of them. */
  record Scope(RelNode rel, List<RexNode> scalars) {}

  /** Makes scalars available to expressions over a relation, joining those that read series. */
  Scope scope(RelNode input, List<Scalar> scalars) {
    RelNode rel = input;
    List<RexNode> values = new ArrayList<>();
    for (Scalar scalar : scalars) {
      if (scalar.source() == null) {
        values.add(scalar.value());
      } else {
        rel = join(JoinRelType.INNER, rel, row(scalar));
        values.add(column(rel, rel.getRowType().getFieldCount() - 1));
      }
    }
    return new Scope(rel, values);
  }
}
