package io.asap.promql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalUnion;

/** Lowers {@code and} and {@code unless} to semi- and anti-joins, and {@code or} to a union. */
final class SetOperators {
  private final Lowering lowering;
  private final Algebra algebra;

  SetOperators(Lowering lowering, Algebra algebra) {
    this.lowering = lowering;
    this.algebra = algebra;
  }

  InstantVector lower(Expr.Binary binary) {
    LabelNames key = binary.matching().grouping().key();
    if (binary.operator() == Operator.OR) {
      return or(binary, key);
    }
    JoinRelType type = binary.operator() == Operator.AND ? JoinRelType.SEMI : JoinRelType.ANTI;
    InstantVector left = lowering.vector(binary.left());
    return new InstantVector(match(type, left, lowering.vector(binary.right()), key), left.facts());
  }

  /**
   * Lowers a whole chain {@code a or b or c} to the union of {@code a}, {@code b unless a} and
   * {@code c unless (a, b)}. One link at a time, each would use the result so far twice, and the
   * work would double with every operand.
   */
  private InstantVector or(Expr.Binary chain, LabelNames key) {
    Deque<Expr> rest = new ArrayDeque<>();
    Expr first = chain;
    while (first instanceof Expr.Binary link
        && link.operator() == Operator.OR
        && link.matching().equals(chain.matching())) {
      rest.push(link.right());
      first = link.left();
    }
    InstantVector earlier = lowering.vector(first);
    List<RelNode> parts = new ArrayList<>(List.of(earlier.rel()));
    for (Expr operand : rest) {
      InstantVector next = lowering.vector(operand);
      parts.add(match(JoinRelType.ANTI, next, earlier, key));
      earlier =
          new InstantVector(
              LogicalUnion.create(List.of(earlier.rel(), next.rel()), true),
              earlier.facts().union(next.facts()));
    }
    return new InstantVector(LogicalUnion.create(parts, true), earlier.facts());
  }

  private RelNode match(JoinRelType type, InstantVector left, InstantVector right, LabelNames key) {
    return algebra.samples(
        JoinSide.of(algebra, left, key).join(algebra, type, JoinSide.of(algebra, right, key)));
  }
}
