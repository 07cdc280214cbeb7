package io.asap.coverage;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Compares the rows that sets of conjuncts select, by Calcite's {@link RexSimplify}. It reasons
 * only about comparisons with constants, and not about floating-point numbers, since NaN is in no
 * range.
 */
public final class Conditions {
  private static final Set<SqlKind> TESTS =
      Sets.immutableEnumSet(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.SEARCH,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.EQUALS,
          SqlKind.NOT_EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  private final RexBuilder rex;
  private final RexSimplify simplify;

  public Conditions(RexBuilder rex) {
    this.rex = rex;
    this.simplify = new RexSimplify(rex, RelOptPredicateList.EMPTY, RexUtil.EXECUTOR);
  }

  /** Returns whether it is sure that no row passes both. */
  public boolean areDisjoint(Set<RexNode> a, Set<RexNode> b) {
    List<RexNode> tests = Sets.union(a, b).stream().filter(Conditions::isTest).toList();
    return simplified(tests).isAlwaysFalse();
  }

  /** Returns whether both are sure to select the same rows. */
  public boolean areEquivalent(Set<RexNode> a, Set<RexNode> b) {
    return a.equals(b)
        || (Sets.symmetricDifference(a, b).stream().allMatch(Conditions::isTest)
            && simplified(Sets.difference(a, b)).equals(simplified(Sets.difference(b, a))));
  }

  /** Returns the conjuncts of the rows that pass either. */
  public Set<RexNode> union(Set<RexNode> a, Set<RexNode> b) {
    RexNode either =
        RexUtil.composeDisjunction(
            rex,
            List.of(
                RexUtil.composeConjunction(rex, Sets.difference(a, b)),
                RexUtil.composeConjunction(rex, Sets.difference(b, a))));
    List<RexNode> rest =
        RelOptUtil.conjunctions(isTest(either) ? simplified(List.of(either)) : either);
    return ImmutableSet.<RexNode>builder().addAll(Sets.intersection(a, b)).addAll(rest).build();
  }

  /** Returns whether a condition only compares exact columns with constants. */
  public static boolean isTest(RexNode node) {
    if (node instanceof RexCall call) {
      return call.isA(TESTS) && call.getOperands().stream().allMatch(Conditions::isTest);
    }
    // CHAR columns compare without their padding.
    return !SqlTypeUtil.isApproximateNumeric(node.getType())
        && (node instanceof RexLiteral
            || (node instanceof RexInputRef
                && node.getType().getSqlTypeName() != SqlTypeName.CHAR));
  }

  private RexNode simplified(Collection<RexNode> conjuncts) {
    return simplify.simplifyUnknownAsFalse(RexUtil.composeConjunction(rex, conjuncts));
  }
}
