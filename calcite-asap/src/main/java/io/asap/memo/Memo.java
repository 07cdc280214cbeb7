package io.asap.memo;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;

/**
 * An immutable view of the groups that a workload's queries reach.
 *
 * <pre>
 *   group 4  rows    Aggregate(1) | SummaryEstimate(3)
 *   group 3  state   SummaryAgg k=269 (1) | SummaryAgg k=345 (1) | SummaryMerge k=269 (2) | ...
 *   group 2  windows SummaryTumblingWindowChain k=269 (0) | ...
 *   group 1  rows    TimeRange(0)
 *   group 0  stream  TableScan
 * </pre>
 */
public final class Memo {
  private final Workload workload;
  private final List<Schedule> demands;
  private final List<Group> groups = new ArrayList<>();
  private final List<Group> roots;
  private final Map<RelSubset, Group> bySubset = new HashMap<>();
  private final Map<Class<?>, Object> analyses = new HashMap<>();
  private final Function<RelNode, RelSubset> groupOf;
  private final Map<RelNode, List<String>> rules;
  private int logicalCount;
  private int physicalCount;

  Memo(
      Workload workload,
      List<Schedule> demands,
      List<RelSubset> roots,
      Function<RelNode, RelSubset> groupOf,
      Map<RelNode, List<String>> rules,
      Set<Map.Entry<RelSubset, Pruned>> pruned) {
    this.workload = workload;
    this.demands = demands;
    this.groupOf = groupOf;
    this.rules = rules;
    this.roots = roots.stream().map(this::read).toList();
    for (int i = 0; i < roots.size(); i++) {
      this.roots.get(i).reachFrom(workload.queries().get(i));
    }
    pruned.forEach(entry -> read(entry.getKey()).addPruned(entry.getValue()));
  }

  private Group read(RelNode rel) {
    RelSubset subset =
        rel instanceof RelSubset known && bySubset.containsKey(known) ? known : groupOf.apply(rel);
    Group group = bySubset.get(subset);
    if (group != null) {
      return group;
    }
    group = new Group(subset);
    bySubset.put(subset, group);
    List<RelNode> members = subset.getRelList();
    List<List<Group>> inputs = new ArrayList<>();
    for (RelNode member : members) {
      inputs.add(ImmutableList.copyOf(Lists.transform(member.getInputs(), this::read)));
    }
    for (int i = 0; i < members.size(); i++) {
      RelNode member = members.get(i);
      Traits traits = Traits.of(member);
      int id = traits.isPhysical() ? physicalCount++ : group.admits(traits) ? logicalCount++ : -1;
      group.add(
          new Candidate(
              id, group, member, traits, inputs.get(i), rules.getOrDefault(member, List.of())));
    }
    group.number(groups.size());
    groups.add(group);
    return group;
  }

  /** Returns the logical candidate that equals an operator over this memo's groups. */
  Optional<Candidate> find(RelNode rel) {
    return Optional.ofNullable(bySubset.get(groupOf.apply(rel))).stream()
        .flatMap(group -> group.members().stream())
        .filter(member -> member.rel().deepEquals(rel))
        .findAny();
  }

  public Workload workload() {
    return workload;
  }

  /** Returns the groups by id, inputs before their readers except within a cycle. */
  public List<Group> groups() {
    return Collections.unmodifiableList(groups);
  }

  /** Returns the group that answers each query, in the workload's order. */
  public List<Group> roots() {
    return roots;
  }

  /** Returns the logical candidates by id. */
  public List<Candidate> logical() {
    return groups.stream().flatMap(group -> group.logical().stream()).toList();
  }

  /** Returns the physical candidates by id. */
  public List<Candidate> physical() {
    return groups.stream().flatMap(group -> group.physical().stream()).toList();
  }

  /** Returns an analysis of this view, which is made on first use and then kept. */
  public <T> T analysis(Class<T> type, Function<Memo, T> make) {
    Object analysis = analyses.get(type);
    if (analysis == null) {
      analysis = make.apply(this);
      analyses.put(type, analysis);
    }
    return type.cast(analysis);
  }

  /** Returns the schedules on which some query may need a group's result. */
  public Set<Schedule> schedules(Group group) {
    return analysis(ScheduleFlow.class, ScheduleFlow::new).schedules(group);
  }

  /** Returns the schedule on which a plan must answer a query, given by its position. */
  Schedule demand(int query) {
    return demands.get(query);
  }

  /** Returns whether a group's result differs between the bindings of a query that reads it. */
  public boolean readsParameter(Group group) {
    return analysis(ParameterFlow.class, ParameterFlow::new).readsParameter(group);
  }

  /** Returns whether two readers within a single query may meet at a group, on one schedule. */
  public boolean mayBeReadTwice(Group group, Schedule schedule) {
    return analysis(ScheduleFlow.class, ScheduleFlow::new).hasSeveralReaders(group, schedule)
        && analysis(CommonInputs.class, CommonInputs::new).contains(group);
  }

  public ErrorFlow errors() {
    return analysis(ErrorFlow.class, ErrorFlow::new);
  }

  public Edges edges() {
    return analysis(Edges.class, Edges::new);
  }
}
