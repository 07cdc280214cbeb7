package io.asap.rules.sharing;

import com.google.common.collect.Sets;
import io.asap.coverage.Conditions;
import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;

/**
 * Makes a state from those of other readers whose conditions divide its rows among them.
 *
 * <pre>
 *   SummaryAgg(city)  =&gt;  SummaryMerge
 *                           SummaryAgg(city) where km &lt; 5
 *                           SummaryAgg(city) where km &gt;= 5
 * </pre>
 *
 * <p>It does not fire if they leave out a row, as they do here if {@code km} may be NULL, or if
 * they overlap and the family would count a row twice.
 */
public final class ConditionRollUpRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          ConditionRollUpRule::new,
          b -> b.operand(SummaryAgg.class).predicate(SummaryAgg::mergesInAnyOrder).anyInputs());

  /** With more narrower states than this, the search would slow planning down. */
  private static final int MAX_PARTS = 16;

  private ConditionRollUpRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Set<RexNode> own = state.conditions();
    List<Set<RexNode>> others =
        SharingCandidates.of(call)
            .filter(
                other ->
                    other.keys().equals(state.keys())
                        && Objects.equals(other.slice(), state.slice()))
            .map(Coverage::conditions)
            .filter(other -> mayBeNarrower(other, own))
            .limit(MAX_PARTS + 1)
            .sorted(Comparator.comparing(Object::toString))
            .toList();
    if (others.size() < 2 || others.size() > MAX_PARTS || state.canFail()) {
      return;
    }
    Conditions logic = state.conditionLogic();
    List<Set<RexNode>> narrower =
        others.stream()
            .filter(
                other ->
                    logic.areEquivalent(logic.union(other, own), own)
                        && !logic.areEquivalent(other, own))
            .toList();
    for (int first = 0; first < narrower.size(); first++) {
      cover(state, Util.skip(narrower, first)).ifPresent(call::transformTo);
    }
  }

  /** A cheap test. An equality, such as a tenant's, cannot be divided. */
  private static boolean mayBeNarrower(Set<RexNode> other, Set<RexNode> own) {
    return !own.containsAll(other)
        && own.stream()
            .allMatch(
                test ->
                    other.contains(test) || (!test.isA(SqlKind.EQUALS) && Conditions.isTest(test)))
        && Sets.difference(other, own).stream().allMatch(Conditions::isTest);
  }

  /** Takes the first part, then each later one that fits, until they have all of a state's rows. */
  private static Optional<RelNode> cover(Coverage state, List<Set<RexNode>> parts) {
    Conditions logic = state.conditionLogic();
    boolean mayOverlap = state.family().merging() == Family.Merging.OVERLAPPING;
    Set<RexNode> covered = parts.get(0);
    List<Set<RexNode>> taken = new ArrayList<>(List.of(covered));
    for (Set<RexNode> part : Util.skip(parts)) {
      if (mayOverlap || logic.areDisjoint(covered, part)) {
        taken.add(part);
        covered = logic.union(covered, part);
        if (logic.areEquivalent(covered, state.conditions())) {
          return Optional.of(
              SummaryMerge.ofStates(
                  taken.stream()
                      .<RelNode>map(each -> state.withConditions(each).build())
                      .toList()));
        }
      }
    }
    return Optional.empty();
  }
}
