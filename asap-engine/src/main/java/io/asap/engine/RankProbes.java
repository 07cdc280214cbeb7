package io.asap.engine;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Suppliers;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Measures rank error, which needs the values that a quantile was taken of and not just the true
 * quantile.
 *
 * <p>Each query gets a probe: the same exact query, except that a quantile that the plan estimates
 * hands its values to this class and yields their ticket. Rank error passes only through copies, so
 * the ticket arrives in the very cell that holds the estimate in the plan's answer.
 */
final class RankProbes implements ErrorMeasure {
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Population(Statistic.Quantile quantile, double[] values) {}

  private final Map<String, Query> probes = new LinkedHashMap<>();
  private final List<Population> populations = new ArrayList<>();
  private final Supplier<Replay> replay;

  RankProbes(Plan plan, Function<Map<String, Query>, Replay> exactly) {
    for (PlannedQuery planned : plan.queries()) {
      ImmutableBitSet estimated =
          ImmutableBitSet.of(
              IntStream.range(0, planned.columns().size())
                  .filter(column -> planned.columns().get(column).metric() == ErrorMetric.RANK)
                  .toArray());
      Query query = planned.query();
      if (!estimated.isEmpty()) {
        probes.put(
            query.name(),
            new Query(
                query.name(),
                query.text(),
                probe(query.rel(), estimated),
                query.schedule(),
                Target.EXACT));
      }
    }
    replay = Suppliers.memoize(() -> exactly.apply(probes));
  }

  @Override
  public List<@Nullable Object[]> reference(Evaluation actual, Evaluation exact) {
    Query probe = probes.get(exact.query().name());
    populations.clear();
    return probe == null ? exact.rows() : replay.get().evaluate(probe, exact.time()).rows();
  }

  @Override
  public boolean hasTrueValues() {
    return false;
  }

  @Override
  public double error(double value, double ticket) {
    Population population = populations.get((int) ticket);
    return rankError(population.values(), population.quantile().fraction(), value);
  }

  /**
   * Returns how far a fraction lies from the ranks that a value has among others. One that is there
   * has the ranks of all its copies; one between two others also has the fraction at which
   * interpolation gives it. NaN sorts first.
   */
  static double rankError(double[] values, double fraction, double value) {
    int below = 0;
    int equal = 0;
    double lower = Double.NEGATIVE_INFINITY;
    double upper = Double.POSITIVE_INFINITY;
    for (double other : values) {
      if (other == value || (Double.isNaN(other) && Double.isNaN(value))) {
        equal++;
      } else if (Double.isNaN(other) || other < value) {
        below++;
        lower = other > lower ? other : lower;
      } else {
        upper = Math.min(upper, other);
      }
    }
    int n = values.length;
    if (equal == 0 && (below == 0 || below == n)) {
      // It lies outside the data, as only the quantile of a fraction outside [0, 1] may.
      return Double.isInfinite(value) && (below == 0 ? fraction < 0 : fraction > 1) ? 0 : 1;
    }
    double first = (double) below / n;
    double last = (double) (below + equal) / n;
    if (equal == 0 && Double.isFinite(upper - lower)) {
      double interpolated = (below - 1 + (value - lower) / (upper - lower)) / (n - 1);
      first = Math.min(first, interpolated);
      last = Math.max(last, interpolated);
    }
    return Math.max(0, Math.max(first - fraction, fraction - last));
  }

  /** Puts tickets in the place of the quantiles that some columns copy. */
  private RelNode probe(RelNode rel, ImmutableBitSet columns) {
    if (columns.isEmpty()) {
      return rel;
    } else if (rel instanceof Aggregate aggregate) {
      return probe(aggregate, columns);
    }
    ImmutableBitSet read =
        rel instanceof Project project
            ? RelOptUtil.InputFinder.bits(
                columns.asList().stream().map(project.getProjects()::get).toList(), null)
            : columns;
    List<RelNode> inputs = new ArrayList<>();
    int offset = 0;
    for (RelNode input : rel.getInputs()) {
      int width = input.getRowType().getFieldCount();
      inputs.add(probe(input, read.get(offset, offset + width).shift(-offset)));
      offset += rel instanceof Join ? width : 0;
    }
    return rel.copy(rel.getTraitSet(), inputs);
  }

  private RelNode probe(Aggregate aggregate, ImmutableBitSet columns) {
    RexBuilder rex = aggregate.getCluster().getRexBuilder();
    List<AggregateCall> calls = new ArrayList<>(aggregate.getAggCallList());
    List<RexNode> outputs = new ArrayList<>(rex.identityProjects(aggregate.getRowType()));
    for (int column : columns) {
      int position = column - aggregate.getGroupCount();
      AggregateCall call = calls.get(position);
      checkArgument(
          Statistic.of(call.withFilter(-1)).orElse(null) instanceof Statistic.Quantile,
          "only a quantile has rank error: %s",
          call);
      AggregateCall collect =
          AggregateCall.create(
              SqlParserPos.ZERO,
              new StatisticFunction(new Statistic.Collect()),
              false,
              false,
              false,
              List.of(),
              call.getArgList(),
              call.filterArg,
              null,
              RelCollations.EMPTY,
              aggregate.hasEmptyGroup(),
              aggregate.getInput(),
              null,
              call.name);
      calls.set(position, collect);
      RexNode ticket =
          rex.makeCall(
              tickets((Statistic.Quantile) Statistic.of(call.withFilter(-1)).orElseThrow()),
              rex.makeInputRef(collect.getType(), column));
      outputs.set(column, rex.ensureType(call.getType(), ticket, false));
    }
    return LogicalProject.create(
        aggregate.copy(
            aggregate.getTraitSet(),
            aggregate.getInput(),
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls),
        List.of(),
        outputs,
        aggregate.getRowType(),
        Set.of());
  }

  private JavaFunction tickets(Statistic.Quantile quantile) {
    return new JavaFunction(
        "TICKET_" + quantile,
        ReturnTypes.DOUBLE.andThen(SqlTypeTransforms.FORCE_NULLABLE),
        literals ->
            arguments -> {
              if (!(arguments[0] instanceof List<?> rows) || rows.isEmpty()) {
                return null;
              }
              double[] values =
                  rows.stream()
                      .mapToDouble(row -> ((Number) ((List<?>) row).get(0)).doubleValue())
                      .toArray();
              populations.add(new Population(quantile, values));
              return populations.size() - 1.0;
            });
  }
}
