package io.asap.rules.sharing;

import com.google.common.collect.Sets;
import io.asap.coverage.Expressions;
import io.asap.function.JavaFunction;
import io.asap.memo.Candidate;
import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Takes the parameters out of a group, through the operators that a filter commutes with. None of
 * those can fail, since the series of one binding must not fail the requests for another.
 */
final class ParameterExtractor {
  private static final Set<JoinRelType> FILTERING_JOINS =
      Sets.immutableEnumSet(JoinRelType.INNER, JoinRelType.SEMI, JoinRelType.ANTI);

  private final MemoCall call;
  private final Map<Group, Optional<ParameterizedRows>> done = new HashMap<>();

  ParameterExtractor(MemoCall call) {
    this.call = call;
  }

  /** Returns a group without its parameters, or nothing if one of them cannot leave it. */
  Optional<ParameterizedRows> extract(Group group) {
    Optional<ParameterizedRows> result = done.get(group);
    if (result == null) {
      result =
          call.memo().readsParameter(group)
              ? extract(group.definition())
              : Optional.of(new ParameterizedRows(group.subset(), Map.of()));
      done.put(group, result);
    }
    return result;
  }

  private Optional<ParameterizedRows> extract(Candidate operator) {
    List<ParameterizedRows> inputs =
        operator.inputs().stream().flatMap(input -> extract(input).stream()).toList();
    RelNode rel = operator.rel();
    if (inputs.size() < operator.inputs().size()) {
      return Optional.empty();
    } else if (rel instanceof Filter filter) {
      return filter(filter, inputs.get(0));
    }
    RelNode copy =
        rel.copy(rel.getTraitSet(), inputs.stream().map(ParameterizedRows::rel).toList());
    return inputs.stream().allMatch(input -> input.parameters().isEmpty())
        ? Optional.of(new ParameterizedRows(copy, Map.of()))
        : cross(copy, inputs);
  }

  private Optional<ParameterizedRows> filter(Filter filter, ParameterizedRows input) {
    List<RexNode> conjuncts = RelOptUtil.conjunctions(filter.getCondition());
    Set<RexNode> varying = call.varying(Set.copyOf(conjuncts));
    List<RexNode> fixed = new ArrayList<>(conjuncts);
    fixed.removeAll(varying);
    Map<LabelMatcher, ImmutableBitSet> parameters = new HashMap<>(input.parameters());
    for (RexNode condition : varying) {
      LabelMatcher parameter = LabelMatcher.of(condition).orElse(null);
      if (parameter == null
          || !(((RexCall) condition).getOperands().get(0) instanceof RexInputRef labels)
          || parameters.put(parameter, ImmutableBitSet.of(labels.getIndex())) != null) {
        return Optional.empty();
      }
    }
    return parameters.isEmpty() || neverFail(fixed)
        ? Optional.of(new ParameterizedRows(Expressions.filter(input.rel(), fixed), parameters))
        : Optional.empty();
  }

  private static Optional<ParameterizedRows> cross(RelNode rel, List<ParameterizedRows> inputs) {
    ParameterizedRows first = inputs.get(0);
    if (rel instanceof TimeRange || rel instanceof Subquery) {
      return Optional.of(new ParameterizedRows(rel, first.parameters()));
    } else if (rel instanceof Project project && neverFail(project.getProjects())) {
      return first.under(
          rel, (parameter, columns) -> first.columnsWithLabel(parameter, project.getProjects()));
    } else if (rel instanceof Aggregate aggregate && Aggregate.isSimple(aggregate)) {
      ImmutableBitSet keys = aggregate.getGroupSet();
      return first.under(
          rel,
          (parameter, columns) ->
              ImmutableBitSet.of(
                  columns.intersect(keys).asList().stream().map(keys::indexOf).toList()));
    } else if (rel instanceof PartitionedSort sort && sort.limit() instanceof RexLiteral) {
      return first.under(
          rel,
          (parameter, columns) ->
              columns.intersects(sort.partition()) ? columns : ImmutableBitSet.of());
    } else if (rel instanceof Union) {
      return union(rel, inputs);
    } else if (rel instanceof Join join && FILTERING_JOINS.contains(join.getJoinType())) {
      return join(join, first, inputs.get(1));
    }
    return Optional.empty();
  }

  /** Every branch must have every parameter, in the same column. */
  private static Optional<ParameterizedRows> union(
      RelNode union, List<ParameterizedRows> branches) {
    ParameterizedRows first = branches.get(0);
    return branches.stream().allMatch(branch -> branch.parameters().equals(first.parameters()))
        ? Optional.of(new ParameterizedRows(union, first.parameters()))
        : Optional.empty();
  }

  /** A parameter of the right side must be one of the left too, on a label that is matched on. */
  private static Optional<ParameterizedRows> join(
      Join join, ParameterizedRows left, ParameterizedRows right) {
    JoinInfo keys = join.analyzeCondition();
    List<RexNode> leftColumns = Expressions.columnsOf(left.rel());
    List<RexNode> rightColumns = Expressions.columnsOf(right.rel());
    for (LabelMatcher parameter : right.parameters().keySet()) {
      if (keys.pairs().stream()
          .noneMatch(
              pair ->
                  left.carries(leftColumns.get(pair.source), parameter)
                      && right.carries(rightColumns.get(pair.target), parameter))) {
        return Optional.empty();
      }
    }
    Map<LabelMatcher, ImmutableBitSet> matched =
        join.getJoinType().projectsRight() ? right.parameters() : Map.of();
    return left.under(
            join,
            (parameter, columns) ->
                columns.union(
                    matched
                        .getOrDefault(parameter, ImmutableBitSet.of())
                        .shift(leftColumns.size())))
        .filter(joined -> neverFail(List.of(join.getCondition())));
  }

  /** PromQL's functions and its division have a value for every series. */
  static boolean neverFail(List<RexNode> expressions) {
    return expressions.stream()
        .noneMatch(
            node ->
                Expressions.canFail(
                    node,
                    call ->
                        call.getOperator() instanceof JavaFunction
                            || call.getOperator().equals(SqlStdOperatorTable.CURRENT_TIMESTAMP)
                            || (call.isA(SqlKind.DIVIDE)
                                && call.getType().getSqlTypeName() == SqlTypeName.DOUBLE)));
  }
}
