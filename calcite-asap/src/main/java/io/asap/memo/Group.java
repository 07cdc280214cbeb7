package io.asap.memo;

import com.google.common.collect.MoreCollectors;
import io.asap.coverage.Coverage;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.rel.Members;
import io.asap.rel.ResultKind;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;

/** One logical result, or one state family over one input: a view of a Volcano set. */
public final class Group {
  private final RelSubset subset;
  private final RelNode definition;
  private final ResultKind kind;
  private final boolean sized;
  private final List<Candidate> members = new ArrayList<>();
  private final List<Candidate> physical = new ArrayList<>();
  private final Set<Group> inputs = new LinkedHashSet<>();
  private final Set<Group> parents = new LinkedHashSet<>();
  private final List<Query> queries = new ArrayList<>();
  private final List<Pruned> pruned = new ArrayList<>();
  private int id;

  Group(RelSubset subset) {
    this.subset = subset;
    this.definition = Members.definition(subset);
    this.kind = ResultKind.of(subset);
    this.sized = StateType.familyOf(subset).orElse(null) instanceof SketchFamily;
  }

  boolean admits(Traits traits) {
    return !sized || !traits.parameters().equals(Parameters.NONE);
  }

  void add(Candidate candidate) {
    (candidate.traits().isPhysical() ? physical : members).add(candidate);
    for (Group input : candidate.inputs()) {
      if (inputs.add(input)) {
        input.parents.add(this);
      }
    }
  }

  void addPruned(Pruned candidate) {
    pruned.add(candidate);
  }

  void number(int id) {
    this.id = id;
  }

  void reachFrom(Query query) {
    if (queries.isEmpty() || !Util.last(queries).name().equals(query.name())) {
      queries.add(query);
      inputs.forEach(input -> input.reachFrom(query));
    }
  }

  /** Returns the logical operators, anchors included. */
  public List<Candidate> members() {
    return Collections.unmodifiableList(members);
  }

  /** Returns the member from which the group's properties are derived. */
  public Candidate definition() {
    return members.stream()
        .filter(member -> member.rel().equals(definition))
        .collect(MoreCollectors.onlyElement());
  }

  /** Returns the groups that its candidates read. */
  Set<Group> inputs() {
    return inputs;
  }

  public int id() {
    return id;
  }

  /** Returns the operator that stands for this group as an input. */
  public RelSubset subset() {
    return subset;
  }

  public ResultKind kind() {
    return kind;
  }

  public RelDataType rowType() {
    return subset.getRowType();
  }

  /** Returns what its states hold, if it yields any. */
  public Optional<Coverage> coverage() {
    return StateType.familyOf(subset).map(family -> Coverage.of(subset));
  }

  public List<Candidate> logical() {
    return members.stream().filter(member -> admits(member.traits())).toList();
  }

  public List<Candidate> physical() {
    return Collections.unmodifiableList(physical);
  }

  /** Returns the groups that have a candidate that reads this one. */
  public Set<Group> parents() {
    return Collections.unmodifiableSet(parents);
  }

  /** Returns the queries that reach this group. */
  public List<Query> queries() {
    return Collections.unmodifiableList(queries);
  }

  public List<Pruned> pruned() {
    return Collections.unmodifiableList(pruned);
  }

  @Override
  public String toString() {
    return "group " + id;
  }
}
