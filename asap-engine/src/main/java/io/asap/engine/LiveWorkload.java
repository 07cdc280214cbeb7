package io.asap.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.memo.Operators;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planner;
import io.asap.rules.AsapRules;
import io.asap.runtime.AttachedQuery;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Schedule;
import io.asap.trait.Layout;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * A running plan that also answers queries it was not made for: from its states where they suffice,
 * and else from the raw rows that it holds. Thread-safe; one caller at a time is in the runtime.
 */
@API(status = API.Status.STABLE)
public final class LiveWorkload {
  /** An unplanned query may be asked at any time. How often does not change its best plan. */
  private static final Schedule ANY_TIME = Schedule.every(60_000).withAnyTime(true);

  private final Plan plan;
  private final PlanRuntime runtime;
  private final Planner planner;
  private final Deployment borrowing;
  private final Supplier<ListMultimap<String, PlannedQuery>> plannedByForm =
      Suppliers.memoize(this::index);

  public LiveWorkload(Plan plan, Statistics statistics) {
    this(plan, new StatisticsCostModel(statistics));
  }

  /** Creates one that plans further queries with a cost model. */
  public LiveWorkload(Plan plan, CostModel costs) {
    this.plan = plan;
    this.runtime = new PlanRuntime(plan);
    runtime.keepRawRows();
    // With no time the selector is greedy, which suits one query and loads no solver.
    this.planner =
        new Planner(
            AsapRules.reusing(plan), new BorrowingCosts(costs), new MilpSelector(Duration.ZERO));
    this.borrowing = Deployment.DEFAULT.withLayouts(Set.of(Layout.TUMBLING, Layout.LEVELS));
  }

  public Plan plan() {
    return plan;
  }

  /** Does something with the runtime, such as adding rows, while nothing else does. */
  public synchronized <T> T write(Function<PlanRuntime, T> action) {
    return action.apply(runtime);
  }

  public PreparedQuery prepare(RelNode rel, Target target) {
    return prepare(rel, target, DataContexts.EMPTY);
  }

  /** Finds the ways to answer a query. Keep the result: it plans nothing a second time. */
  public PreparedQuery prepare(RelNode rel, Target target, DataContext data) {
    Workload alone = alone(rel, target);
    Plan raw = planner.baseline(alone);
    List<Supplier<Optional<PreparedQuery.Way>>> ways = new ArrayList<>();
    for (PlannedQuery planned : plannedByForm.get().get(formOf(raw))) {
      if (satisfies(planned, target)) {
        ways.add(
            () ->
                Optional.of(
                    new PreparedQuery.Way(
                        LiveAnswer.Path.PLAN,
                        plan,
                        planned,
                        time -> runtime.evaluate(planned.query().name(), time))));
      }
    }
    ways.add(
        () ->
            Optional.of(planner.explore(alone).select())
                .filter(reuse -> reuse.nodes().stream().anyMatch(node -> node.kind().isChain()))
                .map(reuse -> attach(LiveAnswer.Path.STATES, reuse, data)));
    ways.add(() -> Optional.of(attach(LiveAnswer.Path.RAW, raw, data)));
    return new PreparedQuery(this, ways);
  }

  /**
   * Returns the target that the workload gives a query: the one answered best, if it has several.
   */
  @API(status = API.Status.INTERNAL)
  public Optional<Target> targetOf(RelNode rel) {
    return plannedByForm.get().get(formOf(planner.baseline(alone(rel, Target.EXACT)))).stream()
        .min(Comparator.comparingDouble(planned -> planned.guarantee().error()))
        .map(planned -> planned.query().target());
  }

  private static boolean satisfies(PlannedQuery planned, Target target) {
    return target.isMetBy(planned.guarantee())
        && (!target.exactMembership()
            || planned.guarantee().isExact()
            || planned.query().target().exactMembership());
  }

  private PreparedQuery.Way attach(LiveAnswer.Path path, Plan own, DataContext data) {
    AttachedQuery query = write(running -> running.attach(own, data));
    return new PreparedQuery.Way(path, own, own.queries().get(0), query::evaluate);
  }

  /** The runtime checks evidence only for planned queries, so no other may rest on it. */
  private Workload alone(RelNode rel, Target target) {
    return new Workload(
        List.of(new Query("query", "", rel, ANY_TIME, target)), borrowing, Evidence.NONE);
  }

  private ListMultimap<String, PlannedQuery> index() {
    return Multimaps.index(
        plan.queries(),
        planned -> formOf(planner.baseline(alone(planned.query().rel(), Target.EXACT))));
  }

  /** Queries with equal baselines are equal, however they were written. */
  private static String formOf(Plan baseline) {
    return baseline.nodes().stream()
        .map(
            node ->
                Operators.describe(node.rel())
                    + node.inputs()
                    + node.rel().getRowType().getFullTypeString())
        .collect(joining("\n"));
  }
}
