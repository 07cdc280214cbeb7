package io.asap.contract;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ColumnFacts;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.RowFacts;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.UpperBounds;
import io.asap.accuracy.ValueRange;
import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Readout;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;
import org.apache.calcite.util.Util;

/**
 * Works out, from the scans up, what the evidence and the query prove about an operator's rows.
 * Statistics have no part in it. What is not understood is unbounded, which is always true.
 */
public final class Prover implements ReflectiveVisitor {
  private final Evidence evidence;
  private final Map<RelNode, RowFacts> proved = new HashMap<>();
  private final ReflectUtil.MethodDispatcher<RowFacts> dispatcher =
      ReflectUtil.createMethodDispatcher(RowFacts.class, this, "derive", RelNode.class);

  final OperatorContracts contracts = new OperatorContracts();

  public Prover(Evidence evidence) {
    this.evidence = evidence;
  }

  /** Returns the facts of an operator, or of a group, that yields rows. */
  public RowFacts facts(RelNode rel) {
    RowFacts facts = proved.get(rel);
    if (facts == null) {

      facts = dispatcher.invoke(Members.definition(rel));
      proved.put(rel, facts);
    }
    return facts;
  }

  /** Returns the facts of the rows that an operator's states hold. */
  public Summarized summarized(RelNode states) {
    Coverage coverage = Coverage.of(states);
    RowFacts rows = ScalarFacts.where(facts(coverage.base()), coverage.conditions());
    List<RexNode> columns = Expressions.concat(coverage.keys(), coverage.arguments());
    return new Summarized(evidence, project(rows, columns), coverage.keys().size());
  }

  /** Of these methods, the most specific one takes an operator. */
  public RowFacts derive(RelNode rel) {
    boolean picksRows =
        rel instanceof PartitionedSort || rel instanceof TimeRange || rel instanceof UniqueCheck;
    return picksRows ? facts(rel.getInput(0)) : unknown(rel);
  }

  public RowFacts derive(TableScan scan) {
    return RowFacts.of(scan(scan), UpperBounds.NONE);
  }

  public RowFacts derive(Values values) {
    return unknown(values).atMost(Claim.of((double) values.getTuples().size()));
  }

  public RowFacts derive(Project project) {
    return project(facts(project.getInput()), project.getProjects());
  }

  public RowFacts derive(Filter filter) {
    RexNode condition =
        RexUtil.expandSearch(filter.getCluster().getRexBuilder(), null, filter.getCondition());
    return ScalarFacts.where(facts(filter.getInput()), RelOptUtil.conjunctions(condition));
  }

  public RowFacts derive(Sort sort) {
    RowFacts input = facts(sort.getInput());
    return sort.fetch instanceof RexLiteral fetch
        ? input.atMost(Claim.of(requireNonNull(fetch.getValueAs(Double.class))))
        : input;
  }

  public RowFacts derive(Union union) {
    return union.getInputs().stream().map(this::facts).reduce(Prover::union).orElseThrow();
  }

  public RowFacts derive(Aggregate aggregate) {
    if (!Aggregate.isSimple(aggregate)) {
      return unknown(aggregate);
    }
    RowFacts input = facts(aggregate.getInput());
    ImmutableBitSet keys = aggregate.getGroupSet();
    List<ColumnFacts> measures = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      ColumnFacts argument =
          call.getArgList().isEmpty()
              ? ColumnFacts.UNKNOWN
              : input.column(call.getArgList().get(0));
      measures.add(
          typed(
              call.getType(),
              Statistic.of(call)
                  .map(statistic -> MeasureFacts.of(statistic, argument, input.rowsPer(keys)))
                  .orElse(ColumnFacts.UNKNOWN)));
    }
    return grouped(input, keys, measures);
  }

  /** In a selected plan a readout stands where the query had an aggregate. */
  public RowFacts derive(Readout readout) {
    if (readout.statistic() instanceof Statistic.TopK) {
      return unknown(readout);
    }
    Summarized data = summarized(readout.getInput());
    ImmutableBitSet keys = ImmutableBitSet.range(data.keyCount());
    ColumnFacts value =
        data.rows().columns().size() > data.keyCount()
            ? MeasureFacts.of(readout.statistic(), data)
            : MeasureFacts.of(readout.statistic(), ColumnFacts.UNKNOWN, data.rows().rowsPer(keys));
    return grouped(data.rows(), keys, List.of(typed(readout.valueType(), value)));
  }

  public RowFacts derive(Join join) {
    RowFacts left = facts(join.getLeft());
    if (!join.getJoinType().projectsRight()) {
      return left;
    }
    RowFacts right = facts(join.getRight());
    JoinRelType type = join.getJoinType();
    List<ColumnFacts> columns =
        Stream.concat(
                padded(left, type.generatesNullsOnLeft()),
                padded(right, type.generatesNullsOnRight()))
            .toList();
    if (columns.size() != join.getRowType().getFieldCount()) {
      return unknown(join);
    }
    JoinInfo equalities = JoinInfo.of(join.getLeft(), join.getRight(), join.getCondition());
    Claim<Double> matches = UpperBounds.larger(right.rowsPer(equalities.rightSet()), Claim.of(1.0));
    Claim<Double> rows = UpperBounds.product(left.rows(), matches);
    return type.generatesNullsOnLeft()
        ? RowFacts.of(columns, UpperBounds.sum(rows, right.rows()))
        : new RowFacts(columns, rows, left.key(), UpperBounds.product(left.rowsPerKey(), matches));
  }

  /** Each step has a window of its own, which may hold other series and other values. */
  public RowFacts derive(Subquery subquery) {
    RowFacts step = facts(subquery.getInput());
    Claim<Double> steps =
        Claim.of(Math.ceil((double) subquery.span().rangeMillis() / subquery.stepMillis()));
    List<ColumnFacts> columns = new ArrayList<>();
    for (ColumnFacts column : step.columns()) {
      columns.add(column.withDistinct(UpperBounds.product(column.distinct(), steps)));
    }
    columns.add(ColumnFacts.UNKNOWN.withDistinct(steps));
    return new RowFacts(
        columns,
        UpperBounds.product(step.rows(), steps),
        step.key(),
        UpperBounds.product(step.rowsPerKey(), steps));
  }

  private static ColumnFacts typed(RelDataType type, ColumnFacts value) {
    return SqlTypeUtil.isExactNumeric(type) ? value.withRange(value.range().rounded()) : value;
  }

  /** Returns the facts of one row for each key: its columns, then some measures. */
  private static RowFacts grouped(
      RowFacts input, ImmutableBitSet keys, List<ColumnFacts> measures) {
    Claim<Double> rows = keys.isEmpty() ? Claim.of(1.0) : input.distinct(keys);
    List<ColumnFacts> columns = new ArrayList<>();
    keys.forEach(key -> columns.add(input.column(key)));
    measures.forEach(measure -> columns.add(measure.withDistinct(rows)));
    return new RowFacts(columns, rows, ImmutableBitSet.range(keys.cardinality()), Claim.of(1.0));
  }

  private static RowFacts unknown(RelNode rel) {
    return RowFacts.of(
        Collections.nCopies(rel.getRowType().getFieldCount(), ColumnFacts.UNKNOWN),
        UpperBounds.NONE);
  }

  private List<ColumnFacts> scan(TableScan scan) {
    List<RelDataTypeField> fields = scan.getRowType().getFieldList();
    Optional<EventTable> events = EventTable.of(scan);
    String name =
        events.map(EventTable::name).orElseGet(() -> Util.last(scan.getTable().getQualifiedName()));
    if (!(events.orElse(null) instanceof MetricTable)) {
      return fields.stream()
          .map(field -> declared(name + "." + field.getName(), field.getType()))
          .toList();
    } else if (name.equals(MetricTable.ALL.name())) {
      return unknown(scan).columns();
    }
    ColumnFacts labels =
        new ColumnFacts(
            ValueRange.ANY,
            ColumnFacts.MAYBE_NOT_FINITE,
            evidence.claim(name, Evidence.Fact.MAX_SERIES),
            Optional.of(name),
            true);
    return List.of(
        labels, ColumnFacts.UNKNOWN, declared(name, fields.get(MetricTable.VALUE).getType()));
  }

  private ColumnFacts declared(String subject, RelDataType type) {
    ValueRange range =
        SqlTypeUtil.isNumeric(type)
            ? new ValueRange(
                evidence.claim(subject, Evidence.Fact.MIN).map(min -> 0 - min),
                evidence.claim(subject, Evidence.Fact.MAX))
            : ValueRange.ANY;
    return new ColumnFacts(
        range,
        SqlTypeUtil.isApproximateNumeric(type) ? range.magnitude().basis() : Basis.NONE,
        evidence
            .claim(subject, Evidence.Fact.MAX_DISTINCT)
            .map(count -> type.isNullable() ? count + 1 : count),
        Optional.of(subject),
        true);
  }

  private static RowFacts project(RowFacts input, List<RexNode> expressions) {
    List<Integer> copied =
        expressions.stream().map(node -> ScalarFacts.copiedColumn(node, input).orElse(-1)).toList();
    ImmutableBitSet kept =
        ImmutableBitSet.of(input.key().asList().stream().filter(copied::contains).toList());
    return new RowFacts(
        expressions.stream().map(node -> ScalarFacts.of(node, input)).toList(),
        input.rows(),
        ImmutableBitSet.of(kept.asList().stream().map(copied::indexOf).toList()),
        input.rowsPer(kept));
  }

  private static Stream<ColumnFacts> padded(RowFacts side, boolean withNulls) {
    return side.columns().stream()
        .map(
            column ->
                withNulls
                    ? column.withDistinct(column.distinct().map(count -> count + 1))
                    : column);
  }

  private static RowFacts union(RowFacts a, RowFacts b) {
    return RowFacts.of(
        IntStream.range(0, a.columns().size()).mapToObj(i -> a.column(i).or(b.column(i))).toList(),
        UpperBounds.sum(a.rows(), b.rows()));
  }
}
