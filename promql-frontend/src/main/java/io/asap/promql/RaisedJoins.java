package io.asap.promql;

import static io.asap.promql.Position.START;
import static io.asap.promql.Shapes.as;
import static io.asap.promql.Shapes.calls;
import static io.asap.promql.Shapes.expect;
import static io.asap.promql.Shapes.index;

import com.google.common.collect.ImmutableSortedSet;
import io.asap.coverage.SelectProject;
import io.asap.rel.Members;
import io.asap.rel.UniqueCheck;
import io.asap.series.Labels;
import io.asap.series.RelabelFunctions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Reads joins and unions back as operators between vectors. */
final class RaisedJoins {
  private static final Expr.Grouping ALL_LABELS = new Expr.Grouping(true, ImmutableSortedSet.of());
  static final Expr.Matching BY_ALL_LABELS = oneToOne(ALL_LABELS);

  private final Raising raising;

  RaisedJoins(Raising raising) {
    this.raising = raising;
  }

  static boolean isAbsence(RelNode rel) {
    return rel instanceof Join join
        && join.getJoinType() == JoinRelType.ANTI
        && join.getCondition().isAlwaysTrue();
  }

  Expr absence(RelNode join, RexNode labels) {
    RelNode series = join.getInput(1);
    boolean overTime =
        Shapes.isCount(Algebra.column(series, InstantVector.VALUE))
            && Shapes.stated(series) instanceof Aggregate;
    Expr argument =
        overTime
            ? raising.aggregates().range((Aggregate) Shapes.stated(series))
            : raising.vector(series);
    List<String> implied = new ArrayList<>();
    Selectors.impliedLabels(argument)
        .forEach((name, value) -> Collections.addAll(implied, name, value));
    expect(calls(labels, RelabelFunctions.CONSTANT) && Shapes.texts(labels, 0).equals(implied));
    return Raising.call(overTime ? "absent_over_time" : "absent", List.of(argument));
  }

  /** Returns the vector of a value that is computed from the two values of each pair. */
  Optional<Expr> arithmetic(RelNode rel, RexNode labels, RexNode value) {
    return Shapes.operation(value)
        .filter(
            it ->
                hasPairs(rel)
                    && it.left() instanceof RexInputRef
                    && it.right() instanceof RexInputRef)
        .map(it -> pairs(rel, labels, it));
  }

  /** Returns the vector of the pairs that pass a test, if the rows are pairs. */
  Optional<Expr> comparison(RelNode rel, Shapes.Operation test) {
    SelectProject rows = Shapes.projected(rel);
    List<RexNode> columns = rows.columns();
    return hasPairs(rows.base()) && columns.size() == 3
        ? Optional.of(
            pairs(
                rows.base(),
                columns.get(0),
                new Shapes.Operation(
                    test.operator(),
                    false,
                    columns.get(index(test.left())),
                    columns.get(index(test.right())))))
        : Optional.empty();
  }

  private static boolean hasPairs(RelNode rel) {
    return Shapes.stated(rel) instanceof Join join
        && join.getJoinType() == JoinRelType.INNER
        && !Shapes.joinsScalar(join);
  }

  private Expr pairs(RelNode rel, RexNode labels, Shapes.Operation it) {
    Join join = (Join) Shapes.stated(rel);
    boolean swapped = index(it.left()) > index(it.right());
    boolean copies = calls(labels, RelabelFunctions.COPY);
    Set<String> copied = copies ? Set.copyOf(Shapes.texts(labels, 2)) : Set.of();
    Expr.Grouping grouping = grouping(join).orElse(ALL_LABELS);
    // With no check and the same labels in the result, a group modifier would change nothing.
    boolean isOneToOne =
        !swapped
            && !copies
            && (Members.definition(rel) instanceof UniqueCheck
                || Shapes.withName(labels) instanceof RexCall
                || signature(join, 0).isEmpty()
                || grouping.equals(ALL_LABELS));
    Expr.Matching matching =
        isOneToOne
            ? oneToOne(grouping)
            : new Expr.Matching(
                grouping,
                swapped ? Expr.Cardinality.ONE_TO_MANY : Expr.Cardinality.MANY_TO_ONE,
                ImmutableSortedSet.copyOf(copied));
    Expr many = raising.vector(join.getLeft());
    Expr one = raising.vector(join.getRight());
    if (!it.operator().mayKeepName()
        && !grouping.names().contains(Labels.NAME)
        && !copied.contains(Labels.NAME)) {
      boolean filters = it.operator().kind() == Operator.Kind.COMPARISON && !it.returnsBool();
      many = filters ? many : raising.anyName(many);
      one = filters ? one : raising.anyName(one);
    }
    return new Expr.Binary(
        START,
        ResultType.VECTOR,
        it.operator(),
        it.returnsBool(),
        matching,
        swapped ? one : many,
        swapped ? many : one);
  }

  /** Returns {@code and} or {@code unless}. */
  Expr filtering(Join join) {
    expect(join.getJoinType() == JoinRelType.SEMI || join.getJoinType() == JoinRelType.ANTI);
    Operator operator = join.getJoinType() == JoinRelType.SEMI ? Operator.AND : Operator.UNLESS;
    return set(
        operator,
        grouping(join).orElse(ALL_LABELS),
        raising.vector(join.getLeft()),
        raising.vector(join.getRight()));
  }

  /** Each part after the first is an operand, unless one of those before it has the series. */
  Expr or(Union union) {
    List<Join> links = new ArrayList<>();
    for (RelNode part : Util.skip(union.getInputs())) {
      SelectProject rows = Shapes.projected(part);
      Join link = as(Join.class, Members.definition(rows.base()));
      expect(
          link.getJoinType() == JoinRelType.ANTI
              && index(rows.columns().get(0)) == 0
              && index(rows.columns().get(1)) == 1);
      links.add(link);
    }
    Expr chain = raising.vector(union.getInput(0));
    expect(chain.equals(raising.vector(links.get(0).getRight())));
    Expr.Grouping grouping =
        links.stream().flatMap(link -> grouping(link).stream()).findFirst().orElse(ALL_LABELS);
    for (Join link : links) {
      chain = set(Operator.OR, grouping, chain, raising.vector(link.getLeft()));
    }
    return chain;
  }

  /** Returns what a join matches on, unless that is all the labels that its sides have. */
  private static Optional<Expr.Grouping> grouping(Join join) {
    return signature(join, 0).or(() -> signature(join, 1));
  }

  private static Optional<Expr.Grouping> signature(Join join, int side) {
    JoinInfo keys = join.analyzeCondition();
    expect(keys.isEqui() && keys.leftKeys.size() == 1);
    int column = (side == 0 ? keys.leftKeys : keys.rightKeys).get(0);
    return column == InstantVector.LABELS
        ? Optional.empty()
        : Optional.of(Shapes.grouping(Shapes.projected(join.getInput(side)).columns().get(column)));
  }

  private static Expr set(Operator operator, Expr.Grouping grouping, Expr left, Expr right) {
    return new Expr.Binary(
        START, ResultType.VECTOR, operator, false, oneToOne(grouping), left, right);
  }

  private static Expr.Matching oneToOne(Expr.Grouping grouping) {
    return new Expr.Matching(grouping, Expr.Cardinality.ONE_TO_ONE, ImmutableSortedSet.of());
  }
}
