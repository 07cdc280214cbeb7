package io.asap.promql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedSet;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.rel.Members;
import io.asap.rel.UniqueCheck;
import io.asap.series.FloatComparisons;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Recognises the pieces that {@link Algebra} makes. */
final class Shapes {
  /** The algebra is not what any PromQL lowers to. */
  static final class Mismatch extends RuntimeException {
    Mismatch() {
      super(null, null, false, false);
    }
  }

  /** A column of an operator. */
  record Column(RelNode rel, int index) {}

  /** A binary operator on values. A comparison that {@code returnsBool} gives 1 or 0. */
  record Operation(Operator operator, boolean returnsBool, RexNode left, RexNode right) {}

  private Shapes() {}

  static void expect(boolean condition) {
    if (!condition) {
      throw new Mismatch();
    }
  }

  static <T> T as(Class<T> type, @Nullable Object node) {
    expect(type.isInstance(node));
    return type.cast(requireNonNull(node));
  }

  static int index(RexNode column) {
    return as(RexInputRef.class, column).getIndex();
  }

  static boolean calls(RexNode node, SqlOperator function) {
    return node instanceof RexCall call && call.getOperator().equals(function);
  }

  static RexNode operand(RexNode call, int index) {
    return as(RexCall.class, call).getOperands().get(index);
  }

  /** Returns a call's operands from some position on, which are string literals. */
  static List<String> texts(RexNode call, int first) {
    return Util.skip(as(RexCall.class, call).getOperands(), first).stream()
        .map(literal -> requireNonNull(RexLiteral.stringValue(literal)))
        .toList();
  }

  static boolean isNumber(RexNode node, double value) {
    return node instanceof RexLiteral literal
        && Objects.equals(literal.getValueAs(Double.class), value);
  }

  /** Returns whether an expression takes the metric's name off labels, as arithmetic does. */
  static boolean dropsName(RexNode labels) {
    return calls(labels, LabelFunctions.DROP)
        && Set.copyOf(texts(labels, 1)).equals(LabelNames.METADATA.listed());
  }

  static RexNode withName(RexNode labels) {
    return dropsName(labels) ? operand(labels, 0) : labels;
  }

  /** Returns the {@code by} or {@code without} whose key an expression is. */
  static Expr.Grouping grouping(RexNode key) {
    boolean excludes = calls(key, LabelFunctions.DROP);
    expect(excludes || calls(key, LabelFunctions.KEEP));
    Set<String> names = new HashSet<>(texts(key, 1));
    expect(!excludes || names.remove(Labels.NAME));
    return new Expr.Grouping(excludes, ImmutableSortedSet.copyOf(names));
  }

  static Optional<Operation> operation(RexNode value) {
    boolean returnsBool =
        value.isA(SqlKind.CASE) && isNumber(operand(value, 1), 1) && isNumber(operand(value, 2), 0);
    RexNode call = returnsBool ? operand(value, 0) : value;
    return Stream.of(Operator.values())
        .filter(it -> it.kind() != Operator.Kind.SET && calls(call, it.function()))
        .findFirst()
        .map(it -> new Operation(it, returnsBool, operand(call, 0), operand(call, 1)));
  }

  /** Returns the conditions of a filter, less those that drop a series for having no samples. */
  static List<RexNode> comparisons(Filter filter) {
    return RelOptUtil.conjunctions(filter.getCondition()).stream()
        .filter(test -> !test.isA(SqlKind.IS_NOT_NULL))
        .filter(test -> !(calls(test, FloatComparisons.GREATER) && isCount(operand(test, 0))))
        .toList();
  }

  static boolean isCount(RexNode column) {
    return column.getType().getSqlTypeName() == SqlTypeName.BIGINT;
  }

  /** Looks through the checks and filters that PromQL implies. */
  static RelNode stated(RelNode input) {
    RelNode rel = Members.definition(input);
    return rel instanceof UniqueCheck || (rel instanceof Filter it && comparisons(it).isEmpty())
        ? stated(rel.getInput(0))
        : rel;
  }

  /** Returns a relation's columns as expressions over what lies below any projection. */
  static SelectProject projected(RelNode input) {
    RelNode rel = stated(input);
    return rel instanceof Project project
        ? new SelectProject(project.getInput(), Set.of(), null, project.getProjects())
        : new SelectProject(rel, Set.of(), null, Expressions.columnsOf(rel));
  }

  /** Returns whether an operator puts the one row of a scalar beside other rows. */
  static boolean joinsScalar(RelNode rel) {
    return rel instanceof Join join
        && join.getJoinType() == JoinRelType.INNER
        && join.getCondition().isAlwaysTrue();
  }

  /** Follows a column down to the operator that computes it. */
  static Column origin(RelNode input, int index) {
    RelNode rel = Members.definition(input);
    if (rel instanceof Filter || rel instanceof UniqueCheck) {
      return origin(rel.getInput(0), index);
    } else if (rel instanceof Project it
        && it.getProjects().get(index) instanceof RexInputRef ref) {
      return origin(it.getInput(), ref.getIndex());
    } else if (joinsScalar(rel)) {
      int width = rel.getInput(0).getRowType().getFieldCount();
      return index < width
          ? origin(rel.getInput(0), index)
          : origin(rel.getInput(1), index - width);
    }
    return new Column(rel, index);
  }
}
