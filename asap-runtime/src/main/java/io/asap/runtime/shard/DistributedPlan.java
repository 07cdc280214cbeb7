package io.asap.runtime.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.asap.family.Parameters;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.PartitionedSort;
import io.asap.rel.ResultKind;
import io.asap.rel.Subquery;
import io.asap.runtime.dataflow.Identities;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.jspecify.annotations.Nullable;

/**
 * A plan cut in two, for a stream that is too much for one process. Both sides run the plan's own
 * operators. Like its plan, it is for one thread at a time.
 *
 * <pre>
 *   events ─ {@link Router} ─ batches ─ {@link Shard}s ─ parts ─ {@link FinalStage} ─ outcomes
 * </pre>
 *
 * <p>The shards hold all that lasts from one evaluation to the next. So where the plan keeps the
 * steps of a subquery above the cut, the shards keep their shares of those steps instead.
 */
public final class DistributedPlan {
  /** A way from a query to a node at the cut, through some subqueries, the outermost first. */
  record Route(int node, int outlet, List<Subquery> subqueries) {
    /** Returns the times at which an evaluation reads the node. */
    Set<Long> times(long evaluationTime) {
      Set<Long> times = Set.of(evaluationTime);
      for (Subquery subquery : subqueries) {
        Set<Long> steps = new TreeSet<>();
        Grid grid = new Grid(subquery.stepMillis(), 0);
        for (long time : times) {
          Interval span = subquery.span().resolve(time);
          for (long step = grid.ceiling(span.start() + 1);
              step <= span.end();
              step += grid.widthMillis()) {
            steps.add(step);
          }
        }
        times = steps;
      }
      return times;
    }
  }

  /** A node as a query reaches it, and whether a node on the way keeps the steps of a subquery. */
  private record Visit(int node, List<Subquery> subqueries, boolean kept) {}

  private final Plan plan;
  private final Partitioning partitioning;
  private final Placement placement;
  private final List<PlanNode> shardNodes = new ArrayList<>();
  private final Map<List<?>, Integer> outlets = new HashMap<>();
  private final List<List<Route>> routes = new ArrayList<>();
  private final int[] groups;
  private final Supplier<String> identity = Suppliers.memoize(this::hash);

  /**
   * Cuts a plan.
   *
   * @param keys for some tables, the column by which their rows are partitioned
   * @throws InputException if a key is no such column
   */
  public DistributedPlan(Plan plan, int shards, Map<String, String> keys) {
    this.plan = plan;
    this.partitioning = new Partitioning(plan, shards, keys);
    this.placement = new Placement(plan, partitioning);
    plan.nodes().forEach(node -> shardNodes.add(isOnShards(node) ? node : unkept(node)));
    for (PlannedQuery query : plan.queries()) {
      List<Route> found = new ArrayList<>();
      descend(new Visit(query.node(), List.of(), false), new HashSet<>(), found);
      routes.add(found);
    }
    groups = groups(routes);
  }

  boolean isOnShards(PlanNode node) {
    return placement.of(node) == Placement.Place.SHARDS
        || placement.of(node) == Placement.Place.ANYWHERE;
  }

  boolean isSent(PlanNode node) {
    return placement.of(node) == Placement.Place.SHARDS
        || placement.of(node) == Placement.Place.BOTH;
  }

  private void descend(Visit visit, Set<Visit> seen, List<Route> found) {
    if (!seen.add(visit)) {
      return;
    }
    PlanNode node = plan.nodes().get(visit.node);
    boolean kept = visit.kept || (!visit.subqueries.isEmpty() && !isOnShards(node) && isKept(node));
    if (isSent(node)) {
      found.add(
          new Route(
              node.id(), outlet(node, kept ? steps(visit.subqueries) : null), visit.subqueries));
      return;
    }
    List<Subquery> subqueries = new ArrayList<>(visit.subqueries);
    if (node.rel() instanceof Subquery subquery) {
      subqueries.add(subquery);
    }
    node.inputs().forEach(input -> descend(new Visit(input, subqueries, kept), seen, found));
  }

  /** Returns the schedule of the innermost subquery's steps, each of which is asked for again. */
  private static Schedule steps(List<Subquery> subqueries) {
    Schedule schedule = Schedule.every(1);
    for (Subquery subquery : subqueries) {
      schedule = subquery.inputSchedule(schedule);
    }
    return schedule.withPerSecond(Double.MAX_VALUE);
  }

  private int outlet(PlanNode node, @Nullable Schedule kept) {
    return outlets.computeIfAbsent(
        Arrays.asList(node.id(), kept),
        key -> {
          Traits traits =
              new Traits(
                  Parameters.NONE,
                  null,
                  ColumnMetrics.EXACT,
                  kept == null ? Timing.QUERY_TIME : Timing.INGESTION_TIME,
                  kept == null ? Lifetime.NONE : Lifetime.ACROSS_EVALUATIONS,
                  kept);
          RelNode rel =
              new Outlet(
                  node.rel().getCluster().traitSetOf(Convention.NONE), node.rel(), node.id());
          shardNodes.add(
              new PlanNode(
                  shardNodes.size(), traits.applyTo(rel), List.of(node.id()), 0, List.of(), 0, 0));
          return shardNodes.size() - 1;
        });
  }

  private static boolean isKept(PlanNode node) {
    return node.kind().isScheduled() && node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS;
  }

  private static PlanNode unkept(PlanNode node) {
    if (!isKept(node)) {
      return node;
    }
    Traits traits =
        node.traits().with(Timing.QUERY_TIME, Lifetime.ONE_EVALUATION, node.traits().schedule());
    return new PlanNode(
        node.id(),
        traits.applyTo(node.rel()),
        node.inputs(),
        node.retainedMillis(),
        node.queries(),
        node.cost(),
        node.bytes());
  }

  /** Queries that read one node at the cut are finished together, so that it crosses once. */
  private static int[] groups(List<List<Route>> routes) {
    int[] groups = IntStream.range(0, routes.size()).toArray();
    Map<Integer, Integer> firstReaders = new HashMap<>();
    for (int query = 0; query < groups.length; query++) {
      for (Route route : routes.get(query)) {
        int own = groups[query];
        int other =
            groups[Objects.requireNonNullElse(firstReaders.putIfAbsent(route.node, query), query)];
        if (own != other) {
          Arrays.setAll(groups, i -> groups[i] == own ? other : groups[i]);
        }
      }
    }
    return groups;
  }

  /** Warns of the queries for which raw rows cross the cut. They are answered, but do not scale. */
  public List<String> warnings() {
    return IntStream.range(0, routes.size())
        .filter(
            query ->
                routes.get(query).stream().anyMatch(route -> isRaw(plan.nodes().get(route.node))))
        .mapToObj(query -> plan.queries().get(query).query().name())
        .map(name -> name + " needs more than mergeable states, so its raw rows all go to one task")
        .toList();
  }

  private boolean isRaw(PlanNode node) {
    return node.kind() == ResultKind.STREAM
        || (node.kind() != ResultKind.STATE
            && placement.of(node) == Placement.Place.SHARDS
            && !(node.rel() instanceof Aggregate || node.rel() instanceof PartitionedSort)
            && Iterables.any(
                node.rel() instanceof Join join && !join.getJoinType().projectsRight()
                    ? node.inputs().subList(0, 1)
                    : node.inputs(),
                input -> isRaw(plan.nodes().get(input))));
  }

  /** A shard feeds its rows in time order, so it holds nothing for late ones. */
  Plan shardPlan() {
    return withNodes(shardNodes);
  }

  Plan finisherPlan() {
    return withNodes(Lists.transform(plan.nodes(), DistributedPlan::unkept));
  }

  private Plan withNodes(List<PlanNode> nodes) {
    Deployment deployment =
        plan.deployment().withLatenessMillis(0).withRawRetention(0, Long.MAX_VALUE);
    return new Plan(nodes, plan.queries(), deployment, plan.evidence(), plan.cost(), plan.gap());
  }

  /** Returns a text that is equal for cuts whose shards and parts can stand in for each other. */
  String identity() {
    return identity.get();
  }

  private String hash() {
    List<Object> terms = new ArrayList<>(Identities.of(shardPlan()));
    shardNodes.forEach(node -> terms.add(List.of(node.traits(), node.retainedMillis())));
    plan.queries()
        .forEach(
            query ->
                terms.add(
                    List.of(
                        query.query().name(),
                        query.node(),
                        query.query().schedule(),
                        query.basis().premises())));
    terms.add(partitioning.identity());
    return Hashing.sha256().hashString(terms.toString(), UTF_8).toString();
  }

  Plan plan() {
    return plan;
  }

  Partitioning partitioning() {
    return partitioning;
  }

  Placement placement() {
    return placement;
  }

  List<Route> routes(int query) {
    return routes.get(query);
  }

  int group(int query) {
    return groups[query];
  }
}
