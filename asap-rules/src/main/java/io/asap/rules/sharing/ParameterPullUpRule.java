package io.asap.rules.sharing;

import com.google.common.collect.Maps;
import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.function.Statistic;
import io.asap.memo.Candidate;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.PartitionedSort;
import io.asap.rules.summary.Measure;
import io.asap.series.LabelFunctions;
import io.asap.series.LabelMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Applies a template's parameters to a result rather than to the samples, so that one kept result
 * serves every binding.
 *
 * <pre>
 *   Aggregate(pod; SUM)                  Aggregate(pod; SUM)
 *     Aggregate(series; RATE)              Filter(namespace = ?)
 *       TimeRange                  =&gt;        Aggregate(namespace, pod; SUM)
 *         Filter(namespace = ?)                Aggregate(series; RATE)
 *                                                TimeRange
 * </pre>
 *
 * <p>Any aggregate whose keys have the parameters' labels needs only the filter. Keys gain labels
 * only for a sum, a count, a minimum or a maximum. It does not fire unless {@link
 * ParameterExtractor} can take out every parameter, nor if no request would read a step that
 * another has computed.
 */
public final class ParameterPullUpRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          ParameterPullUpRule::new,
          b -> b.operand(RelNode.class).predicate(ParameterPullUpRule::combinesRows).anyInputs());

  private static final Map<Statistic, SqlAggFunction> SECOND_AGGREGATES =
      Map.of(
          Statistic.Plain.SUM, SqlStdOperatorTable.SUM,
          Statistic.Plain.COUNT, SqlStdOperatorTable.SUM,
          Statistic.Plain.MIN, SqlStdOperatorTable.MIN,
          Statistic.Plain.MAX, SqlStdOperatorTable.MAX);

  private ParameterPullUpRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    if (!call.memo().readsParameter(call.group())
        || call.schedules().stream()
            .noneMatch(schedule -> schedule.repeatsResults() || schedule.isPredictable())) {
      return;
    }
    ParameterExtractor extractor = new ParameterExtractor(call);
    extractor
        .extract(call.group())
        .map(ParameterizedRows::filtered)
        .or(() -> aggregateTwice(call.matched(), extractor))
        .ifPresent(call::transformTo);
  }

  private static boolean combinesRows(RelNode rel) {
    return rel instanceof Aggregate
        || rel instanceof Join
        || rel instanceof Union
        || rel instanceof PartitionedSort;
  }

  private static Optional<RelNode> aggregateTwice(Candidate matched, ParameterExtractor extractor) {
    Measure measure =
        matched.rel() instanceof Aggregate aggregate ? Measure.of(aggregate).orElse(null) : null;
    SqlAggFunction second = measure == null ? null : SECOND_AGGREGATES.get(measure.statistic());
    Candidate input = matched.inputs().get(0).definition();
    if (measure == null
        || second == null
        || measure.aggregate().getGroupCount() != 1
        || !(input.rel() instanceof Project keyed)
        || !ParameterExtractor.neverFail(keyed.getProjects())) {
      return Optional.empty();
    }
    int keyColumn = measure.aggregate().getGroupSet().nth(0);
    ParameterizedRows rows = extractor.extract(input.inputs().get(0)).orElse(null);
    if (rows == null || !(keyed.getProjects().get(keyColumn) instanceof RexCall key)) {
      return Optional.empty();
    }
    return widen(key, rows)
        .map(
            wider -> {
              List<RexNode> columns = new ArrayList<>(keyed.getProjects());
              columns.set(keyColumn, wider);
              RelNode partial =
                  new Aggregation(
                          SelectProject.of(rows.rel()).select(columns),
                          List.of(keyColumn),
                          List.of(measure.call()))
                      .toRel();
              return new ParameterizedRows(
                  partial, Maps.transformValues(rows.parameters(), any -> ImmutableBitSet.of(0)));
            })
        .map(partial -> combine(partial.filtered(), key, second, measure));
  }

  /** Returns a {@code by} or a {@code without} that keeps the parameters' labels as well. */
  private static Optional<RexNode> widen(RexCall key, ParameterizedRows rows) {
    boolean keeps = key.getOperator().equals(LabelFunctions.KEEP);
    if (!keeps && !key.getOperator().equals(LabelFunctions.DROP)) {
      return Optional.empty();
    }
    RexNode labels = key.getOperands().get(0);
    SortedMap<String, RexNode> names = new TreeMap<>();
    Util.skip(key.getOperands()).forEach(name -> names.put(RexLiteral.stringValue(name), name));
    for (LabelMatcher parameter : rows.parameters().keySet()) {
      if (!rows.carries(labels, parameter)) {
        return Optional.empty();
      } else if (keeps) {
        names.put(
            parameter.name(),
            rows.rel().getCluster().getRexBuilder().makeLiteral(parameter.name()));
      } else {
        names.remove(parameter.name());
      }
    }
    List<RexNode> operands = new ArrayList<>(List.of(labels));
    operands.addAll(names.values());
    return Optional.of(key.clone(key.getType(), operands));
  }

  /** Aggregates rows of wider labels and a partial result by the query's own key. */
  private static RelNode combine(
      RelNode partial, RexCall key, SqlAggFunction function, Measure measure) {
    List<RexNode> columns = Expressions.columnsOf(partial);
    List<RexNode> operands = new ArrayList<>(key.getOperands());
    operands.set(0, columns.get(0));
    SelectProject rows =
        new SelectProject(
            partial, Set.of(), null, List.of(key.clone(key.getType(), operands), columns.get(1)));
    AggregateCall second = Aggregation.call(function, List.of(1), -1, partial, 1);
    RelNode combined = new Aggregation(rows, List.of(0), List.of(second)).toRel();
    List<RexNode> outputs = Expressions.columnsOf(combined);
    RexNode result =
        partial
            .getCluster()
            .getRexBuilder()
            .ensureType(measure.call().getType(), outputs.get(1), false);
    return Expressions.project(combined, List.of(outputs.get(0), result));
  }
}
