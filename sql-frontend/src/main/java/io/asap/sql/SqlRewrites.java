package io.asap.sql;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.rel.TimeRange;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.FilterProjectTransposeRule;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;

/** From the algebra that Calcite makes of a validated query to the algebra that is planned. */
public final class SqlRewrites {
  /** The target of {@code APPROX_COUNT_DISTINCT} when no other is given. */
  public static final Target APPROX_COUNT_DISTINCT = Target.of(ErrorMetric.RELATIVE, 0.02);

  /** Where a window that starts relative to the evaluation time ends, if the query does not say. */
  public enum Horizon {
    /** Later rows have not arrived yet, as for a recurring query. */
    EVALUATION_TIME,
    /** Later rows count, as for a statement over stored rows. */
    UNBOUNDED
  }

  static final RelBuilderFactory BUILDERS =
      RelBuilder.proto(RelBuilder.Config.DEFAULT.withSimplify(false));

  private SqlRewrites() {}

  /**
   * Rewrites a statement that {@link AsapValidator} validated into joins, with each filter as low
   * as it goes. Its columns stay the same.
   */
  public static RelNode relational(RelNode query) {
    RexBuilder rex = query.getCluster().getRexBuilder();
    RexShuttle clock = new Clock(rex);
    RexShuttle windowed = Measures.windowed(rex);
    RelBuilder builder = BUILDERS.create(query.getCluster(), null);
    RelNode rel =
        bottomUp(withoutSubqueries(query), node -> WindowFunctions.rewrite(node, builder));
    // Each set can then read states, and Calcite would lose the grand total of no rows.
    rel = run(rel, CoreRules.AGGREGATE_GROUPING_SETS_TO_UNION);
    return pushFilters(bottomUp(rel, node -> node.accept(clock).accept(windowed)));
  }

  /** Rewrites a {@link #relational} query into the operators and measures that rules know. */
  public static RelNode planned(RelNode query, Horizon horizon) {
    RelBuilder builder = BUILDERS.create(query.getCluster(), null);
    return bottomUp(
        bottomUp(query, node -> EarlyAggregation.rewrite(node, builder)),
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
  }

  /** Rewrites one operator of a {@link #relational} query so that stock Calcite can run it. */
  public static RelNode executable(RelNode node) {
    return node instanceof Aggregate aggregate && needsPlan(node, Target.EXACT)
        ? Measures.rewrite(aggregate, false, BUILDERS.create(node.getCluster(), null))
        : node;
  }

  /** Returns whether an operator has a percentile, an event table, or a measure with a target. */
  public static boolean needsPlan(RelNode node, Target target) {
    if (node instanceof Aggregate aggregate) {
      return aggregate.getAggCallList().stream()
          .anyMatch(
              call -> !target.equals(Target.EXACT) || call.getAggregation() instanceof Percentile);
    }
    return node instanceof TableScan scan
        ? EventTable.of(scan).isPresent()
        : hasWindowedPercentile(node);
  }

  /** Returns whether an operator's own result depends on the evaluation time. */
  public static boolean readsClock(RelNode node) {
    List<SqlOperator> operators = new ArrayList<>();
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            operators.add(call.getOperator());
            return super.visitCall(call);
          }
        });
    return operators.stream().anyMatch(SqlOperator::isDynamicFunction)
        || (node instanceof TimeRange range && range.slice().span().at() == null);
  }

  /**
   * Returns the target that a query's {@code APPROX_COUNT_DISTINCT} asks for. A target holds for a
   * whole query, so there is none if it would also loosen a measure that was asked for exactly.
   */
  public static Optional<Target> impliedTarget(RelNode query) {
    List<AggregateCall> sketchable =
        nodes(query)
            .filter(Aggregate.class::isInstance)
            .map(Aggregate.class::cast)
            .flatMap(SqlRewrites::sketchableCalls)
            .toList();
    return !sketchable.isEmpty() && sketchable.stream().allMatch(AggregateCall::isApproximate)
        ? Optional.of(APPROX_COUNT_DISTINCT)
        : Optional.empty();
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

  private static boolean hasWindowedPercentile(RelNode rel) {
    List<SqlOperator> functions = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitOver(RexOver over) {
            functions.add(over.getAggOperator());
            return over;
          }
        });
    return functions.stream().anyMatch(Percentile.class::isInstance);
  }

  /** A count of another aggregate's groups can be planned as a distinct count of its key. */
  private static Stream<AggregateCall> sketchableCalls(Aggregate aggregate) {
    boolean readsGroups = yieldsGroups(aggregate.getInput());
    return aggregate.getAggCallList().stream()
        .filter(
            call ->
                call.isDistinct()
                    || call.getAggregation() instanceof Percentile
                    || (readsGroups && call.getAggregation().getKind() == SqlKind.COUNT));
  }

  private static boolean yieldsGroups(RelNode rel) {
    return rel instanceof Aggregate
        || (rel.getInputs().size() == 1 && yieldsGroups(rel.getInput(0)));
  }

  /** Returns every operator of a query, those of its subqueries included. */
  public static Stream<RelNode> nodes(RelNode rel) {
    Stream<RelNode> children = Stream.concat(rel.getInputs().stream(), subqueries(rel).stream());
    return Stream.concat(Stream.of(rel), children.flatMap(SqlRewrites::nodes));
  }

  /** Returns the subqueries in an operator's own expressions. */
  public static List<RelNode> subqueries(RelNode rel) {
    List<RelNode> subqueries = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            subqueries.add(subquery.rel);
            return super.visitSubQuery(subquery);
          }
        });
    return subqueries;
  }
}
