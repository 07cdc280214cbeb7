package io.asap.coverage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.asap.function.TimeBuckets;
import io.asap.series.LabelFunctions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;

/** The canonical forms of conditions and projections, which make equal work look equal. */
public final class Expressions {
  /** Plain columns in their order, then computed ones. */
  private static final Comparator<RexNode> ORDER =
      Comparator.<RexNode>comparingInt(
              node -> node instanceof RexInputRef column ? column.getIndex() : Integer.MAX_VALUE)
          .thenComparing(RexNode::toString);

  private static final Set<SqlKind> TOTAL =
      Sets.immutableEnumSet(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.SEARCH,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_TRUE,
          SqlKind.CASE,
          SqlKind.COALESCE,
          SqlKind.FLOOR,
          SqlKind.EXTRACT);
  private static final Set<SqlKind> TOTAL_ON_DOUBLES =
      Sets.immutableEnumSet(
          SqlKind.CAST, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES, SqlKind.MINUS_PREFIX);
  private static final Set<SqlOperator> TOTAL_FUNCTIONS =
      Set.of(
          LabelFunctions.MATCHES,
          LabelFunctions.KEEP,
          LabelFunctions.DROP,
          TimeBuckets.TO_ZONE,
          TimeBuckets.FROM_ZONE,
          TimeBuckets.ZONED_WINDOW_START,
          TimeBuckets.EPOCH_SECONDS);

  private Expressions() {}

  /** Returns whether an expression depends on its row alone, so that ingestion can compute it. */
  public static boolean isStreamable(RexNode node) {
    return !contains(
        node,
        part ->
            part instanceof RexCall call
                ? !call.getOperator().isDeterministic()
                    || call.getOperator().isDynamicFunction()
                    || call instanceof RexOver
                    || call instanceof RexSubQuery
                : !(part instanceof RexInputRef || part instanceof RexLiteral));
  }

  /** Returns a filter on all the conjuncts, or the input if there are none. */
  public static RelNode filter(RelNode input, Collection<RexNode> conjuncts) {
    if (conjuncts.isEmpty()) {
      return input;
    }
    // A conjunct that can fail stays behind the others, which may guard it.
    List<RexNode> ordered =
        Stream.concat(
                conjuncts.stream().filter(conjunct -> !canFail(conjunct)).sorted(ORDER),
                conjuncts.stream().filter(Expressions::canFail))
            .toList();
    return LogicalFilter.create(
        input, RexUtil.composeConjunction(input.getCluster().getRexBuilder(), ordered));
  }

  /** Returns a projection with no aliases, or the input if it would change nothing. */
  public static RelNode project(RelNode input, List<RexNode> columns) {
    if (RexUtil.isIdentity(columns, input.getRowType())) {
      return input;
    }
    List<String> inputNames = input.getRowType().getFieldNames();
    List<String> names =
        columns.stream()
            .map(
                node ->
                    node instanceof RexInputRef column ? inputNames.get(column.getIndex()) : "expr")
            .toList();
    return LogicalProject.create(input, List.of(), columns, names, Set.of());
  }

  /** Returns a join on pairs of keys, each over its own input. NULL is a key like any other. */
  public static RelNode joinOnKeys(
      JoinRelType type,
      RelNode left,
      List<RexNode> leftKeys,
      RelNode right,
      List<RexNode> rightKeys) {
    RexBuilder rex = left.getCluster().getRexBuilder();
    List<RexNode> equalKeys = new ArrayList<>();
    Pair.forEach(
        leftKeys,
        RexUtil.shift(rightKeys, left.getRowType().getFieldCount()),
        (a, b) -> equalKeys.add(rex.makeCall(SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, a, b)));
    return LogicalJoin.create(
        left, right, List.of(), RexUtil.composeConjunction(rex, equalKeys), Set.of(), type);
  }

  /** Returns whether a projection computes each row from that row alone, and the same each time. */
  public static boolean isRowWise(Project project) {
    return !project.containsOver()
        && project.getProjects().stream().allMatch(RexUtil::isDeterministic);
  }

  /** Returns each of some columns once, in the order that a canonical projection has them. */
  public static List<RexNode> inCanonicalOrder(List<RexNode> columns) {
    return columns.stream().distinct().sorted(ORDER).toList();
  }

  public static List<RexNode> concat(List<RexNode> first, List<RexNode> rest) {
    return ImmutableList.<RexNode>builder().addAll(first).addAll(rest).build();
  }

  /** Returns a reference to each column of an operator. */
  public static List<RexNode> columnsOf(RelNode rel) {
    return List.copyOf(rel.getCluster().getRexBuilder().identityProjects(rel.getRowType()));
  }

  public static List<RexNode> columnsOf(RelNode rel, Iterable<Integer> some) {
    return ImmutableList.copyOf(
        Iterables.transform(some, column -> RexInputRef.of(column, rel.getRowType())));
  }

  /** Returns a reference to a column that prints as a name. It is fit only to be printed. */
  public static RexNode named(RexInputRef column, String label) {
    return new RexInputRef(column.getIndex(), column.getType()) {
      {
        digest = label;
      }
    };
  }

  /** Replaces each reference to column i by the i-th expression. */
  public static RexNode inline(RexNode node, List<RexNode> columns) {
    return node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return columns.get(column.getIndex());
          }
        });
  }

  /** Returns whether an expression may raise an error on some row, as {@code 100 / km} may. */
  public static boolean canFail(RexNode node) {
    return canFail(node, call -> false);
  }

  /** Returns the same, given further calls that are known not to fail. */
  public static boolean canFail(RexNode node, Predicate<RexCall> isSafe) {
    return contains(
        node, part -> part instanceof RexCall call && !isTotal(call) && !isSafe.test(call));
  }

  private static boolean isTotal(RexCall call) {
    boolean onDoubles =
        call.getType().getSqlTypeName() == SqlTypeName.DOUBLE
            && call.getOperands().stream().map(RexNode::getType).allMatch(SqlTypeUtil::isNumeric);
    return call.isA(SqlKind.COMPARISON)
        || call.isA(TOTAL)
        || RexUtil.isLosslessCast(call)
        || isRounding(call)
        || (call.isA(SqlKind.ITEM) && SqlTypeUtil.isMap(call.getOperands().get(0).getType()))
        || (onDoubles && call.isA(TOTAL_ON_DOUBLES))
        || TOTAL_FUNCTIONS.contains(call.getOperator());
  }

  private static boolean isRounding(RexCall call) {
    return (call.getOperator().equals(TimeBuckets.WINDOW_START)
            || call.getOperator().equals(TimeBuckets.MONTH_START))
        ? call.getOperands().get(1) instanceof RexLiteral
        : call.isA(SqlKind.CAST)
            && SqlTypeUtil.isDate(call.getType())
            && SqlTypeUtil.isTimestamp(call.getOperands().get(0).getType());
  }

  private static boolean contains(RexNode node, Predicate<RexNode> test) {
    return test.test(node)
        || (node instanceof RexCall call
            && call.getOperands().stream().anyMatch(operand -> contains(operand, test)));
  }
}
