package io.asap.runtime.operator;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.asap.function.EvaluationException;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A hash join. It yields rows in the order of the left side, then the unmatched ones of the right.
 * With no equalities in its condition, all the right rows have one key.
 */
public final class JoinOperator implements RowOperator {
  private static final Set<JoinRelType> TYPES =
      Sets.immutableEnumSet(
          JoinRelType.INNER,
          JoinRelType.LEFT,
          JoinRelType.RIGHT,
          JoinRelType.FULL,
          JoinRelType.SEMI,
          JoinRelType.ANTI);

  private static final int NONE = -1;

  private final JoinRelType type;
  private final RowOperator left;
  private final RowOperator right;
  private final int leftWidth;
  private final int rightWidth;
  private final Expression[] leftKeys;
  private final Expression[] rightKeys;
  private final int[] keyColumns;

  /** The keys that are compared by {@code =}, so that NULL matches nothing. */
  private final BitSet strictKeys = new BitSet();

  private final @Nullable Expression residual;

  /** The way to join whole series, if the condition only equates columns. */
  private final @Nullable SeriesJoin ofSeries;

  public JoinOperator(
      Join rel,
      RowOperator left,
      RowOperator right,
      ExpressionCompiler compiler,
      LongAdder heldBytes) {
    this.type = rel.getJoinType();
    this.left = left;
    this.right = right;
    this.leftWidth = rel.getLeft().getRowType().getFieldCount();
    this.rightWidth = rel.getRight().getRowType().getFieldCount();
    RexBuilder builder = rel.getCluster().getRexBuilder();
    List<RexNode> lefts = new ArrayList<>();
    List<RexNode> rights = new ArrayList<>();
    List<RexNode> others = new ArrayList<>();
    for (RexNode conjunct : RelOptUtil.conjunctions(rel.getCondition())) {
      RexNode term =
          conjunct instanceof RexCall call
              ? RelOptUtil.collapseExpandedIsNotDistinctFromExpr(call, builder)
              : conjunct;
      List<RexNode> sides = hashableSides(term);
      if (sides.isEmpty()) {
        others.add(conjunct);
      } else {
        strictKeys.set(lefts.size(), term.isA(SqlKind.EQUALS));
        lefts.add(sides.get(0));
        rights.add(RexUtil.shift(sides.get(1), -leftWidth));
      }
    }
    this.leftKeys = compiler.compile(lefts);
    this.rightKeys = compiler.compile(rights);
    this.keyColumns = IntStream.range(0, lefts.size()).toArray();
    this.residual =
        others.isEmpty() ? null : compiler.compile(RexUtil.composeConjunction(builder, others));
    int[] leftColumns = columnsAmong(lefts);
    int[] rightColumns = columnsAmong(rights);
    this.ofSeries =
        SeriesJoin.supports(type)
                && others.isEmpty()
                && leftColumns.length + rightColumns.length == 2 * lefts.size()
            ? new SeriesJoin(type, leftColumns, rightColumns, this::canMatch, heldBytes)
            : null;
  }

  private static int[] columnsAmong(List<RexNode> keys) {
    return keys.stream()
        .filter(RexInputRef.class::isInstance)
        .mapToInt(key -> ((RexInputRef) key).getIndex())
        .toArray();
  }

  public static boolean supports(Join rel) {
    return TYPES.contains(rel.getJoinType());
  }

  /** Returns the left and the right side of an equality that can be hashed, or else nothing. */
  private List<RexNode> hashableSides(RexNode term) {
    if (!term.isA(SqlKind.EQUALS) && !term.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      return List.of();
    }
    List<RexNode> sides = ((RexCall) term).operands;
    RelDataType first = sides.get(0).getType();
    RelDataType second = sides.get(1).getType();
    if (first.getSqlTypeName() != second.getSqlTypeName()
        && !(SqlTypeUtil.isCharacter(first) && SqlTypeUtil.isCharacter(second))) {
      return List.of();
    }
    for (List<RexNode> order : List.of(sides, Lists.reverse(sides))) {
      if (RelOptUtil.InputFinder.bits(order.get(0)).length() <= leftWidth
          && !RelOptUtil.InputFinder.bits(order.get(1))
              .intersects(ImmutableBitSet.range(leftWidth))) {
        return order;
      }
    }
    return List.of();
  }

  @Override
  public void read(ExecutionContext context, Consumer<Batch> sink) {
    Batch lefts = left.collect(context).compact();
    if (lefts.size == 0 && !type.generatesNullsOnLeft()) {
      return;
    }
    Batch rights;
    try {
      rights = right.collect(context).compact();
    } catch (EvaluationException e) {
      if (context.steps().count() == 1) {
        throw e;
      }
      // At a step without left rows, what the right side makes of its own is no error.
      stepwise().read(context, sink);
      return;
    }
    Batch joined =
        ofSeries == null || (lefts.isPlain() && rights.isPlain())
            ? null
            : ofSeries.join(lefts, rights, context.limits());
    if (joined != null) {
      sink.accept(joined);
      return;
    }
    for (int step = 0; step < context.steps().count(); step++) {
      int position = step;
      RowBatcher pairs = new RowBatcher(batch -> sink.accept(batch.shifted(position)));
      joinRows(lefts.rowsAt(step), rights.rowsAt(step), context.atStep(step), pairs);
      pairs.flush();
    }
  }

  private void joinRows(
      List<Object[]> lefts,
      List<Object[]> rights,
      ExecutionContext context,
      Consumer<Object[]> sink) {
    Map<@Nullable Object, Integer> firstByKey = Maps.newHashMapWithExpectedSize(rights.size());
    int[] next = new int[rights.size()];
    for (int i = rights.size() - 1; i >= 0; i--) {
      Object[] key = Expression.evaluateAll(rightKeys, rights.get(i), context);
      if (canMatch(key)) {
        Integer later = firstByKey.put(KeyIndex.identity(key, keyColumns), i);
        next[i] = later == null ? NONE : later;
      }
    }
    BitSet matchedRights = new BitSet();
    for (Object[] row : lefts) {
      context.checkAlive();
      Object[] key = Expression.evaluateAll(leftKeys, row, context);
      boolean matched = false;
      int first = firstByKey.getOrDefault(KeyIndex.identity(key, keyColumns), NONE);
      for (int i = first; i != NONE && (!matched || type.projectsRight()); i = next[i]) {
        Object[] pair = concat(row, rights.get(i));
        if (residual == null || residual.holds(pair, context)) {
          matched = true;
          matchedRights.set(i);
          if (type.projectsRight()) {
            sink.accept(pair);
          }
        }
      }
      if (type == (matched ? JoinRelType.SEMI : JoinRelType.ANTI)) {
        sink.accept(row);
      } else if (!matched && type.generatesNullsOnRight()) {
        sink.accept(concat(row, new Object[rightWidth]));
      }
    }
    if (type.generatesNullsOnLeft()) {
      for (int i = matchedRights.nextClearBit(0);
          i < rights.size();
          i = matchedRights.nextClearBit(i + 1)) {
        sink.accept(concat(new Object[leftWidth], rights.get(i)));
      }
    }
  }

  private boolean canMatch(Object[] key) {
    for (int i = 0; i < key.length; i++) {
      if (key[i] == null && strictKeys.get(i)) {
        return false;
      }
    }
    return true;
  }

  private Object[] concat(Object[] leftRow, Object[] rightRow) {
    Object[] pair = Arrays.copyOf(leftRow, leftWidth + rightWidth);
    System.arraycopy(rightRow, 0, pair, leftWidth, rightWidth);
    return pair;
  }
}
