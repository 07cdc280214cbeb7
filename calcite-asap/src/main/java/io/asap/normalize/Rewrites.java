package io.asap.normalize;

import io.asap.function.AsapRexBuilder;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.FilterProjectTransposeRule;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;

/** From the algebra that Calcite makes of a validated query to the algebra that is planned. */
public final class Rewrites {
  /** Where a window that starts relative to the evaluation time ends, if the query does not say. */
  public enum Horizon {
    /** Later rows have not arrived yet, as for a recurring query. */
    EVALUATION_TIME,
    /** Later rows count, as for a statement over stored rows. */
    UNBOUNDED
  }

  public static final RelBuilderFactory BUILDERS =
      RelBuilder.proto(RelBuilder.Config.DEFAULT.withSimplify(false));

  private Rewrites() {}

  /** Rewrites a query into joins, with each filter as low as it goes. Its columns stay the same. */
  public static RelNode relational(RelNode query) {
    RexBuilder rex = query.getCluster().getRexBuilder();
    RexShuttle clock = new Clock(rex);
    RexShuttle windowed = Measures.windowed(rex);
    RelBuilder builder = BUILDERS.create(query.getCluster(), null);
    RelNode rel = bottomUp(withoutSubqueries(query), node -> TableWindows.rewrite(node, builder));
    // Each set can then read states, and Calcite would lose the grand total of no rows.
    rel = run(rel, CoreRules.AGGREGATE_GROUPING_SETS_TO_UNION);
    return pushFilters(bottomUp(rel, node -> node.accept(clock).accept(windowed)));
  }

  /** Rewrites a {@link #relational} query into the operators and measures that rules know. */
  public static RelNode planned(RelNode query, Horizon horizon) {
    RelBuilder builder = BUILDERS.create(query.getCluster(), null);
    RelNode early = aggregatedEarly(query);
    RelNode measured =
        bottomUp(
            bottomUp(early, node -> MixedMeasures.rewrite(node, builder)),
            node -> {
              if (node instanceof Aggregate aggregate) {
                return Measures.rewrite(aggregate, true, builder);
              }
              if (node instanceof Filter filter) {
                return TimeWindows.rewrite(filter, horizon);
              }
              if (node instanceof Project project) {
                return RowNumberLimits.rewrite(project, builder);
              }
              return node;
            });
    return bottomUp(measured, node -> RowNumberLimits.limitFirst(node, builder));
  }

  /** Moves the aggregates of a {@link #relational} query down to the rows of its event tables. */
  public static RelNode aggregatedEarly(RelNode query) {
    RelBuilder builder = BUILDERS.create(query.getCluster(), null);
    RelNode narrowed = bottomUp(query, node -> TimeFilters.rewrite(node, builder));
    return bottomUp(
        narrowed.equals(query) ? query : pushFilters(narrowed),
        node -> EarlyAggregation.rewrite(node, builder));
  }

  /** Returns a workload whose queries are all {@link #lowered(RelNode) lowered}. */
  public static Workload lowered(Workload workload) {
    List<Query> queries = new ArrayList<>();
    for (Query query : workload.queries()) {
      try {
        queries.add(
            new Query(
                query.name(),
                query.text(),
                lowered(query.rel()),
                query.schedule(),
                query.target(),
                query.varying()));
      } catch (InputException e) {
        throw e.at("query " + query.name());
      }
    }
    return new Workload(queries, workload.deployment(), workload.evidence());
  }

  /** Takes a recurring query through both steps, unless one of ASAP's front ends has done that. */
  public static RelNode lowered(RelNode query) {
    if (query.getCluster().getRexBuilder() instanceof AsapRexBuilder) {
      return query;
    }
    RelNode logical = run(query, CoreRules.CALC_SPLIT);
    return BUILDERS
        .create(query.getCluster(), null)
        .push(planned(relational(logical), Horizon.EVALUATION_TIME))
        .rename(query.getRowType().getFieldNames())
        .build();
  }

  /** Rewrites one operator of a {@link #relational} query so that stock Calcite can run it. */
  public static RelNode executable(RelNode node) {
    return node instanceof Aggregate aggregate
            && aggregate.getAggCallList().stream()
                .anyMatch(call -> call.getAggregation() instanceof Percentile)
        ? Measures.rewrite(aggregate, false, BUILDERS.create(node.getCluster(), null))
        : node;
  }

  /** Rewrites each operator after its inputs. */
  public static RelNode bottomUp(RelNode rel, UnaryOperator<RelNode> rewrite) {
    List<RelNode> inputs = rel.getInputs().stream().map(in -> bottomUp(in, rewrite)).toList();
    return rewrite.apply(
        inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs));
  }

  private static RelNode withoutSubqueries(RelNode query) {
    RelNode rel =
        run(
            query,
            CoreRules.FILTER_SUB_QUERY_TO_CORRELATE,
            CoreRules.PROJECT_SUB_QUERY_TO_CORRELATE,
            CoreRules.JOIN_SUB_QUERY_TO_CORRELATE);
    return RelDecorrelator.decorrelateQuery(
        rel, RelFactories.LOGICAL_BUILDER.create(rel.getCluster(), null));
  }

  private static RelNode pushFilters(RelNode rel) {
    return run(
        rel,
        CoreRules.FILTER_MERGE,
        CoreRules.FILTER_INTO_JOIN,
        CoreRules.JOIN_CONDITION_PUSH,
        CoreRules.FILTER_SET_OP_TRANSPOSE,
        CoreRules.FILTER_AGGREGATE_TRANSPOSE,
        FilterProjectTransposeRule.Config.DEFAULT
            .withOperandFor(
                Filter.class,
                filter -> !RexUtil.containsCorrelation(filter.getCondition()),
                Project.class,
                project -> project.getProjects().stream().allMatch(RexUtil::isDeterministic))
            .toRule());
  }

  private static RelNode run(RelNode rel, RelOptRule... rules) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder().addRuleCollection(List.of(rules)).build(),
            null,
            true,
            null,
            RelOptCostImpl.FACTORY);
    planner.setRoot(rel);
    return planner.findBestExp();
  }
}
