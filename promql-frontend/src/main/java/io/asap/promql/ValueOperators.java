package io.asap.promql;

import static io.asap.promql.InstantVector.LABELS;
import static io.asap.promql.InstantVector.VALUE;

import com.google.common.collect.Sets;
import io.asap.series.Labels;
import io.asap.series.RelabelFunctions;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;

/** Lowers arithmetic and comparisons in which at least one operand is a vector. */
final class ValueOperators {
  private static final String MANY_TO_MANY =
      "many-to-many matching not allowed: found duplicate series on the %s hand-side of the"
          + " operation for the match group";
  private static final String IMPLICIT_GROUP =
      "multiple matches for labels: many-to-one matching must be explicit (group_left/group_right)";
  private static final String AMBIGUOUS_GROUP =
      "multiple matches for labels: grouping labels must ensure unique matches";

  private final Lowering lowering;
  private final Algebra algebra;

  ValueOperators(Lowering lowering, Algebra algebra) {
    this.lowering = lowering;
    this.algebra = algebra;
  }

  InstantVector lower(Expr.Binary binary) {
    return binary.left().type() == binary.right().type() ? ofVectors(binary) : withScalar(binary);
  }

  /** Returns whether an operator drops samples instead of computing new values. */
  private static boolean filters(Expr.Binary binary) {
    return binary.operator().kind() == Operator.Kind.COMPARISON && !binary.returnsBool();
  }

  private InstantVector withScalar(Expr.Binary binary) {
    boolean vectorFirst = binary.left().type() == ResultType.VECTOR;
    InstantVector vector = lowering.vector(vectorFirst ? binary.left() : binary.right());
    Algebra.Scope scope =
        algebra.scope(vector.rel(), lowering.scalars(List.of(binary.left(), binary.right())));
    RexNode left = vectorFirst ? vector.value() : scope.scalars().get(0);
    RexNode right = vectorFirst ? scope.scalars().get(0) : vector.value();
    if (filters(binary)) {
      RexNode holds = algebra.call(binary.operator().function(), left, right);
      return new InstantVector(algebra.samples(algebra.filter(scope.rel(), holds)), vector.facts());
    }
    return algebra.withoutName(
        scope.rel(), vector.facts(), algebra.apply(binary.operator(), left, right));
  }

  /**
   * The side that may have many series per signature is the join's left. It gives the result its
   * labels and order, and if it is empty, duplicates on the other side are no error.
   */
  private InstantVector ofVectors(Expr.Binary binary) {
    Expr.Matching matching = binary.matching();
    boolean swapped = matching.cardinality() == Expr.Cardinality.ONE_TO_MANY;
    InstantVector many = lowering.vector(swapped ? binary.right() : binary.left());
    InstantVector one = lowering.vector(swapped ? binary.left() : binary.right());
    LabelNames key = matching.grouping().key();
    JoinSide manySide = JoinSide.of(algebra, many, key);
    JoinSide oneSide = JoinSide.of(algebra, one, key);
    if (!one.facts().isKey(key)) {
      String message = MANY_TO_MANY.formatted(swapped ? "left" : "right");
      oneSide =
          new JoinSide(
              algebra.unique(oneSide.rel(), message, oneSide.signature()), oneSide.signature());
    }
    RelNode pairs = manySide.join(algebra, JoinRelType.INNER, oneSide);
    boolean oneToOne = matching.cardinality() == Expr.Cardinality.ONE_TO_ONE;
    if (oneToOne && !many.facts().isKey(key)) {
      pairs = algebra.unique(pairs, IMPLICIT_GROUP, manySide.signature());
    }

    int width = manySide.rel().getRowType().getFieldCount();
    LabelNames kept = keptLabels(binary);
    RexNode labels = algebra.retain(Algebra.column(pairs, LABELS), many.facts(), kept);
    Set<String> copied =
        Sets.filter(matching.copied(), name -> !binary.returnsBool() || !name.equals(Labels.NAME));
    if (!copied.isEmpty()) {
      labels =
          algebra.call(
              RelabelFunctions.COPY,
              List.of(labels, Algebra.column(pairs, width + LABELS)),
              copied);
    }
    RexNode left = Algebra.column(pairs, swapped ? width + VALUE : VALUE);
    RexNode right = Algebra.column(pairs, swapped ? VALUE : width + VALUE);

    // After the one-to-one check, the signature's labels are enough to tell the pairs apart.
    LabelFacts distinct = oneToOne ? many.facts().retain(key) : many.facts();
    boolean unique = distinct.isKey(kept.minus(LabelNames.of(copied)));
    RelNode result = combine(binary, pairs, labels, left, right, unique);
    return new InstantVector(result, many.facts().retain(kept).overwrite(LabelNames.of(copied)));
  }

  /** Returns the samples of the pairs. Duplicates are an error even if a comparison drops them. */
  private RelNode combine(
      Expr.Binary binary,
      RelNode pairs,
      RexNode labels,
      RexNode left,
      RexNode right,
      boolean unique) {
    Operator operator = binary.operator();
    RelNode rows =
        filters(binary)
            ? algebra.project(
                pairs, List.of(labels, left, right), List.of("labels", "val", "other"))
            : algebra.samples(pairs, labels, algebra.apply(operator, left, right));
    if (!unique) {
      rows = algebra.unique(rows, AMBIGUOUS_GROUP, LABELS);
    }
    if (!filters(binary)) {
      return rows;
    }
    RexNode holds =
        algebra.call(operator.function(), Algebra.column(rows, VALUE), Algebra.column(rows, 2));
    return algebra.samples(algebra.filter(rows, holds));
  }

  /** Returns which of the "many" side's labels a result keeps. */
  private static LabelNames keptLabels(Expr.Binary binary) {
    LabelNames kept = filters(binary) ? LabelNames.ALL : LabelNames.WITHOUT_METADATA;
    if (binary.matching().cardinality() != Expr.Cardinality.ONE_TO_ONE) {
      return kept;
    }
    Expr.Grouping grouping = binary.matching().grouping();
    LabelNames listed = LabelNames.of(grouping.names());
    return grouping.excludes() ? kept.minus(listed) : kept.intersect(listed);
  }
}
