package io.asap.memo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.rel.Members;
import io.asap.rel.ResultKind;
import io.asap.series.LabelMatcher;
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
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** One logical result, or one state family over one input: a view of a Volcano set. */
public final class Group {
  private final RelSubset subset;
  private final RelNode definition;
  private final ResultKind kind;
  private final @Nullable Family family;
  private final List<Candidate> members = new ArrayList<>();
  private final List<Candidate> physical = new ArrayList<>();
  private final Set<Group> inputs = new LinkedHashSet<>();
  private final Set<Group> parents = new LinkedHashSet<>();
  private final List<Query> queries = new ArrayList<>();
  private final List<Pruned> pruned = new ArrayList<>();
  private int id;
  private @Nullable Coverage coverage;

  Group(RelSubset subset) {
    this.subset = subset;
    this.definition = Members.definition(subset);
    this.kind = ResultKind.of(subset);
    this.family = StateType.familyOf(subset).orElse(null);
  }

  boolean admits(Traits traits) {
    return !(family instanceof SketchFamily) || !traits.parameters().equals(Parameters.NONE);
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
    return members.get(
        Iterables.indexOf(members, member -> definition.equals(requireNonNull(member).rel())));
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
    if (coverage == null && family != null) {
      coverage = Coverage.of(subset);
    }
    return Optional.ofNullable(coverage);
  }

  /** Returns the sizes that its states can have; none unless they are sketches. */
  public List<Parameters> sizes() {
    return family instanceof SketchFamily sketches ? sketches.sizes() : List.of();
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

  /** Returns those of some conditions that are parameters of a query that reaches this group. */
  Set<RexNode> varying(Set<RexNode> conditions) {
    Set<RexNode> varying = new LinkedHashSet<>();
    for (Query query : queries) {
      if (!query.varying().isEmpty()) {
        varying.addAll(Sets.filter(conditions, test -> LabelMatcher.isParameter(test, query)));
      }
    }
    return varying;
  }

  public List<Pruned> pruned() {
    return Collections.unmodifiableList(pruned);
  }

  /** Groups key the maps of every analysis, and an identity hash is slow to get. */
  @Override
  public int hashCode() {
    return subset.getId();
  }

  @Override
  public String toString() {
    return "group " + id;
  }
}
