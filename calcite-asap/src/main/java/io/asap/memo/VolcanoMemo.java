package io.asap.memo;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.normalize.Normalizer;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rex.RexBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The one {@link VolcanoPlanner} that holds a workload's alternatives. Its sets are the groups.
 *
 * <p>Volcano's own driver would fire every rule as soon as an operator appears, and then search for
 * one cheapest tree. Sharing rules need to see all of a state's readers first, and the plan is a
 * joint choice, so {@link #fire} matches rules a pass at a time instead.
 */
public final class VolcanoMemo {
  private final VolcanoPlanner planner = new VolcanoPlanner();
  private final Workload workload;
  private final List<Schedule> demands = new ArrayList<>();
  private final RelTraitSet open;
  private final List<RelNode> normalized;
  private final List<RelSubset> roots;
  private final IdentityHashMap<RelNode, List<String>> rules = new IdentityHashMap<>();
  private final List<Map.Entry<RelSubset, Pruned>> pruned = new ArrayList<>();

  /** Normalises and registers every query. */
  public VolcanoMemo(Workload workload) {
    this(workload, Query::schedule);
  }

  /** Does the same, given the schedule on which each query's answers must be computed. */
  public VolcanoMemo(Workload workload, Function<Query, Schedule> computed) {
    this.workload = workload;
    for (Query query : workload.queries()) {
      Schedule schedule = computed.apply(query);
      demands.add(schedule.withRequester(schedule.anyTime() ? demands.size() + 1 : 0));
    }
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    RelOptCluster cluster = RelOptCluster.create(planner, new RexBuilder(typeFactory(workload)));
    this.open = cluster.traitSetOf(Convention.NONE);
    // Volcano cannot merge two sets until it has a root.
    planner.setRoot(LogicalValues.createOneRow(cluster));

    Normalizer normalizer = new Normalizer(cluster);
    ImmutableList.Builder<RelNode> queries = ImmutableList.builder();
    for (Query query : workload.queries()) {
      try {
        queries.add(normalizer.normalize(query.rel()));
      } catch (InputException e) {
        throw e.at("query " + query.name());
      }
    }
    this.normalized = queries.build();
    this.roots =
        normalized.stream()
            .map(rel -> register(rel, null, List.of(), new IdentityHashMap<>()))
            .toList();
  }

  /** Aggregates are typed by the type system that their front end chose. */
  private static RelDataTypeFactory typeFactory(Workload workload) {
    return workload.queries().stream()
        .map(query -> query.rel().getCluster().getTypeFactory())
        .filter(types -> !RelDataTypeSystem.DEFAULT.equals(types.getTypeSystem()))
        .findFirst()
        .orElseGet(JavaTypeFactoryImpl::new);
  }

  /** Returns each query as it was registered, in canonical form. */
  public List<RelNode> normalizedQueries() {
    return normalized;
  }

  /** Returns a view of the memo as it is now. */
  public Memo view() {
    return new Memo(workload, demands, roots, this::groupOf, rules, pruned);
  }

  /** Fires rules on each operator that is in the memo now, but not on those that they add. */
  public void fire(List<? extends RelOptRule> pass) {
    pass.forEach(
        rule -> checkArgument(rule.getOperands().size() == 1, "%s must match one operator", rule));
    Memo memo = view();
    for (Group group : memo.groups()) {
      for (Candidate candidate : group.members()) {
        for (RelOptRule rule : pass) {
          if (rule.getOperand().matches(candidate.rel())) {
            MemoCall call = new MemoCall(this, memo, rule, candidate);
            if (rule.matches(call)) {
              rule.onMatch(call);
            }
          }
        }
      }
    }
  }

  /**
   * Adds an operator to a group, and the operators below it to groups of their own.
   *
   * @throws IllegalArgumentException if it does not yield what the group does; nothing is added
   */
  void add(RelSubset group, RelNode rel, List<String> origin) {
    checkArgument(
        ResultKind.of(rel) == ResultKind.of(group),
        "a group of %s cannot take an operator that yields %s",
        ResultKind.of(group),
        ResultKind.of(rel));
    checkArgument(
        RelOptUtil.areRowTypesEqual(rel.getRowType(), group.getRowType(), false),
        "a group of %s cannot take an operator that yields %s",
        group.getRowType().getFullTypeString(),
        rel.getRowType().getFullTypeString());
    register(rel, group, origin, new IdentityHashMap<>());
  }

  void prune(RelSubset group, Pruned candidate) {
    pruned.add(Map.entry(group, candidate));
  }

  private RelSubset register(
      RelNode rel,
      @Nullable RelSubset group,
      List<String> origin,
      IdentityHashMap<RelNode, RelSubset> seen) {
    RelSubset result = seen.get(rel);
    if (result == null) {
      List<RelNode> inputs = new ArrayList<>();
      for (RelNode input : rel.getInputs()) {
        inputs.add(
            input instanceof RelSubset ? groupOf(input) : register(input, null, origin, seen));
      }
      RelNode member = Traits.of(rel).applyTo(rel, inputs);
      result = groupOf(planner.ensureRegistered(member, group));
      if (planner.isRegistered(member)) {
        rules.putIfAbsent(member, origin);
      }
      seen.put(rel, result);
    }
    return result;
  }

  /** Returns the subset that leaves every trait open, and so lists the whole of a set. */
  private RelSubset groupOf(RelNode rel) {
    RelSubset current = planner.ensureRegistered(rel, null);
    return current.getTraitSet().equals(open)
        ? current
        : (RelSubset) planner.changeTraits(current, open);
  }
}
