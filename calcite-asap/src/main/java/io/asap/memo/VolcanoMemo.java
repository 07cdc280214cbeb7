package io.asap.memo;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.coverage.Coverage;
import io.asap.coverage.SelectProject;
import io.asap.function.AsapRexBuilder;
import io.asap.metadata.AsapMetadataQuery;
import io.asap.normalize.Normalizer;
import io.asap.normalize.RelCopier;
import io.asap.rel.Members;
import io.asap.rel.OpaqueOperator;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.Context;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.jspecify.annotations.Nullable;

/**
 * The one {@link VolcanoPlanner} that holds a workload's alternatives. Its sets are the groups.
 *
 * <p>Volcano's own driver would fire every rule as soon as an operator appears, and then search for
 * one cheapest tree. Sharing rules need to see all of a state's readers first, and the plan is a
 * joint choice, so {@link #fire} matches rules a pass at a time instead.
 */
public final class VolcanoMemo {
  /** Rules such as join reordering would add candidates for much longer. */
  private static final int MAX_ROUNDS = 8;

  private final GroupDefinitions definitions = new GroupDefinitions(this::groupOf);
  private final VolcanoPlanner planner;
  private final RelOptCluster cluster;
  private final Normalizer normalizer;
  private final Workload workload;
  private final List<Schedule> demands = new ArrayList<>();
  private final RelTraitSet open;
  private final List<RelNode> normalized;
  private final List<RelSubset> roots;
  private final IdentityHashMap<RelNode, List<String>> rules = new IdentityHashMap<>();
  private final Set<Map.Entry<RelSubset, Pruned>> pruned = new LinkedHashSet<>();
  private @Nullable Memo view;
  private boolean changed;

  /** Normalises and registers every query. */
  public VolcanoMemo(Workload workload) {
    this(workload, Query::schedule, Contexts.empty());
  }

  /**
   * Does the same, given the schedule on which each query's answers must be computed, and what else
   * rules find in the planner's context.
   */
  public VolcanoMemo(Workload workload, Function<Query, Schedule> computed, Context more) {
    this.workload = workload;
    for (Query query : workload.queries()) {
      Schedule schedule = computed.apply(query);
      demands.add(schedule.withRequester(schedule.anyTime() ? demands.size() + 1 : 0));
    }
    planner =
        new MemoPlanner(workload, Contexts.chain(Contexts.of(definitions, workload, this), more));
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    RelMetadataProvider metadata = workload.metadataProvider();
    cluster = new AsapRexBuilder(typeFactory(workload)).cluster(planner, metadata);
    cluster.setMetadataQuerySupplier(() -> new AsapMetadataQuery(metadata));
    this.open = cluster.traitSetOf(Convention.NONE);
    // Volcano cannot merge two sets until it has a root.
    planner.setRoot(LogicalValues.createOneRow(cluster));

    normalizer = new Normalizer(cluster);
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
    definitions.endPass();
  }

  /**
   * A plan's operators refer to the planner through their cluster. Once it is cleared, it no longer
   * keeps the memo alive through its context.
   */
  private static final class MemoPlanner extends VolcanoPlanner {
    private volatile @Nullable Context whilePlanning;

    MemoPlanner(Workload workload, Context whilePlanning) {
      super(Contexts.of(workload));
      this.whilePlanning = whilePlanning;
    }

    @Override
    public Context getContext() {
      Context whole = whilePlanning;
      return whole == null ? super.getContext() : whole;
    }

    @Override
    public void clear() {
      super.clear();
      whilePlanning = null;
      RelNode anchor = getRoot();
      if (anchor != null) {
        anchor.getCluster().invalidateMetadataQuery();
      }
    }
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

  /** Returns the context that lets ASAP's rules see this workload from another planner. */
  public Context context() {
    return Contexts.of(workload, this);
  }

  /** Returns a view of the memo as the last pass left it. */
  public Memo view() {
    if (view == null) {
      view = new Memo(workload, demands, roots, this::groupOf, rules, pruned);
    }
    return view;
  }

  /** Returns the candidate that equals an operator of another planner. */
  Optional<Candidate> find(RelNode foreign) {
    RelNode copy = RelCopier.copyTree(foreign, cluster);
    List<RelNode> inputs =
        copy.getInputs().stream()
            .<RelNode>map(input -> register(input, null, List.of(), new IdentityHashMap<>()))
            .toList();
    return view().find(Traits.of(copy).applyTo(copy, inputs));
  }

  /**
   * Fires rules on each operator that is in the memo now, but not on those that they add, and
   * returns how often they matched. What they add must be in canonical form.
   */
  public int fire(List<? extends RelOptRule> pass) {
    return fire(pass, false);
  }

  /**
   * Fires any rules likewise. They see the user's own operators, and their results are normalised.
   */
  public int fireUserRules(List<? extends RelOptRule> pass) {
    return fire(pass, true);
  }

  /** Fires any rules in rounds, until they add nothing. */
  public void saturate(List<? extends RelOptRule> userRules) {
    for (int round = 0, before = 0; round < MAX_ROUNDS && before < rules.size(); round++) {
      before = rules.size();
      fireUserRules(userRules);
    }
  }

  private int fire(List<? extends RelOptRule> pass, boolean isUsers) {
    if (pass.isEmpty()) {
      return 0;
    }
    try {
      return match(view(), pass, isUsers);
    } finally {
      if (changed) {
        view = null;
        changed = false;
      }
      definitions.endPass();
      cluster.invalidateMetadataQuery();
    }
  }

  private int match(Memo memo, List<? extends RelOptRule> pass, boolean isUsers) {
    UnaryOperator<RelNode> shown = isUsers ? OpaqueOperator::unwrap : rel -> rel;
    int matches = 0;
    for (Group group : memo.groups()) {
      for (Candidate candidate : group.members()) {
        for (RelOptRule rule : pass) {
          for (List<RelNode> rels : Bindings.of(rule.getOperand(), candidate, shown)) {
            MemoCall call =
                new MemoCall(this, rule, rels, candidate, new Additions(rule, candidate, isUsers));
            if (rule.matches(call)) {
              matches++;
              rule.onMatch(call);
            }
          }
        }
      }
    }
    return matches;
  }

  /** Adds the results of one match to the matched operator's group. */
  private final class Additions implements MemoCall.Results {
    private final String rule;
    private final Candidate matched;
    private final boolean isUsers;

    Additions(RelOptRule rule, Candidate matched, boolean isUsers) {
      this.rule = rule.toString();
      this.matched = matched;
      this.isUsers = isUsers;
    }

    @Override
    public void add(RelNode rel) {
      Group group = matched.group();
      if (!isUsers) {
        addTo(group, rel, rule);
      } else if (group.kind() != ResultKind.STREAM) {
        addUnlessCyclic(normalizer.renormalize(rel));
      } else if (isPlainStream(rel)) {
        addUnlessCyclic(SelectProject.of(rel).toRel());
      } else {
        refuse("below a time range there can be only filters and projections");
      }
    }

    /** Rules that undo each other would tie groups into cycles, which are slow to select from. */
    private void addUnlessCyclic(RelNode rel) {
      Set<RelNode> below = new HashSet<>();
      for (RelNode input : rel.getInputs()) {
        collect(register(input, null, List.of(rule), new IdentityHashMap<>()), below);
      }
      if (below.contains(groupOf(matched.group().subset()))) {
        refuse("it would be computed from its own result");
      } else {
        addTo(matched.group(), rel, rule);
      }
    }

    private void collect(RelSubset group, Set<RelNode> below) {
      if (below.add(group)) {
        for (RelNode member : group.getRelList()) {
          member.getInputs().forEach(input -> collect(groupOf(input), below));
        }
      }
    }

    private void refuse(String reason) {
      prune(matched.group().subset(), new Pruned(matched.rel(), rule, false, reason));
    }

    @Override
    public void vary(RelNode variant) {
      List<String> origin =
          ImmutableList.<String>builder().addAll(matched.rules()).add(rule).build();
      changed = true;
      registerMember(variant, matched.group().subset(), origin);
    }
  }

  private static boolean isPlainStream(RelNode rel) {
    return ResultKind.of(rel) == ResultKind.STREAM
        && Members.find(SelectProject.of(rel).base(), TableScan.class)
            .filter(RelCopier::isPlain)
            .isPresent();
  }

  /**
   * Adds an operator to a group, and the operators below it to groups of their own.
   *
   * @throws IllegalArgumentException if it does not yield what the group does; nothing is added
   */
  private void addTo(Group target, RelNode rel, String rule) {
    RelSubset group = target.subset();
    if (ResultKind.of(rel) == ResultKind.STATE && target.kind() == ResultKind.STATE) {
      Coverage coverage = Coverage.of(rel);
      Coverage wanted = target.coverage().orElseThrow();
      checkArgument(coverage.isEquivalent(wanted), "%s is not %s", coverage, wanted);
    }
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
    changed = true;
    if (rel instanceof RelSubset) {
      planner.ensureRegistered(rel, groupOf(group));
    } else {
      register(rel, group, List.of(rule), new IdentityHashMap<>());
    }
  }

  void prune(RelSubset group, Pruned candidate) {
    changed |= pruned.add(Map.entry(group, candidate));
  }

  private RelSubset register(
      RelNode rel,
      @Nullable RelSubset group,
      List<String> origin,
      IdentityHashMap<RelNode, RelSubset> seen) {
    RelSubset result = rel instanceof RelSubset ? groupOf(rel) : seen.get(rel);
    if (result == null) {
      List<RelNode> inputs = new ArrayList<>();
      for (RelNode input : rel.getInputs()) {
        inputs.add(register(input, null, origin, seen));
      }
      result = groupOf(registerMember(Traits.of(rel).applyTo(rel, inputs), group, origin));
      seen.put(rel, result);
    }
    return result;
  }

  /** Registers an operator whose inputs are groups. */
  private RelSubset registerMember(RelNode member, @Nullable RelSubset group, List<String> origin) {
    RelSubset subset = planner.ensureRegistered(member, group);
    if (planner.isRegistered(member)) {
      rules.putIfAbsent(member, origin);
      definitions.added(member);
    }
    return subset;
  }

  /** Returns the subset that leaves every trait open, and so lists the whole of a set. */
  private RelSubset groupOf(RelNode rel) {
    RelSubset current = planner.ensureRegistered(rel, null);
    return current.getTraitSet().equals(open)
        ? current
        : (RelSubset) planner.changeTraits(current, open);
  }
}
