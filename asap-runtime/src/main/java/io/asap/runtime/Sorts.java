package io.asap.runtime;

import io.asap.rel.PartitionedSort;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** The operators that order rows. They are stable. */
final class Sorts {
  private static final Object[] NO_ROW = {};

  private Sorts() {}

  /** Returns whether the keys are scalars or label sets, rather than rows or collections. */
  static boolean supports(Sort rel) {
    return rel.getSortExps().stream()
        .map(RexNode::getType)
        .noneMatch(type -> type.isStruct() || type.getComponentType() != null);
  }

  static RowOperator sort(Sort rel, RowOperator input, ExpressionCompiler compiler) {
    Comparator<Object[]> order = order(rel.getCollation(), false);
    Expression offset = rel.offset == null ? (row, context) -> 0 : compiler.compile(rel.offset);
    Expression fetch =
        rel.fetch == null ? (row, context) -> Integer.MAX_VALUE : compiler.compile(rel.fetch);
    return (evaluation, sink) -> {
      List<Object[]> rows = input.rows(evaluation);
      int from = count(offset.evaluate(NO_ROW, evaluation), rows.size());
      int to = from + count(fetch.evaluate(NO_ROW, evaluation), rows.size() - from);
      first(to, rows, order).subList(from, to).forEach(sink::row);
    };
  }

  static RowOperator partitioned(
      PartitionedSort rel, RowOperator input, ExpressionCompiler compiler) {
    Comparator<Object[]> order = order(rel.order(), !rel.isNanGreatest());
    Expression limit = compiler.compile(rel.limit());
    int[] keys = rel.partition().toArray();
    return (evaluation, sink) -> {
      Map<@Nullable Object, List<Object[]>> partitions = new LinkedHashMap<>();
      input.read(
          evaluation,
          row ->
              partitions
                  .computeIfAbsent(KeyIndex.identity(row, keys), key -> new ArrayList<>())
                  .add(row));
      for (List<Object[]> rows : partitions.values()) {
        int count = count(limit.evaluate(rows.get(0), evaluation), rows.size());
        first(count, rows, order).forEach(sink::row);
      }
    };
  }

  /** Returns the first few of some rows in an order. Most of the others take one comparison. */
  private static List<Object[]> first(int count, List<Object[]> rows, Comparator<Object[]> order) {
    List<Object[]> best = new ArrayList<>();
    Object[] worst = null;
    for (int i = 0; count > 0 && i < rows.size(); i++) {
      if (worst == null || order.compare(rows.get(i), worst) < 0) {
        best.add(rows.get(i));
      }
      if (best.size() / 2 > count) {
        best.sort(order);
        best.subList(count, best.size()).clear();
        worst = best.get(count - 1);
      }
    }
    best.sort(order);
    return best.subList(0, count);
  }

  private static int count(@Nullable Object number, int most) {
    return number instanceof Number count
        ? (int) Math.max(0, Math.min(most, count.doubleValue()))
        : 0;
  }

  /**
   * Returns the order of a collation.
   *
   * @param nanLast whether NaN follows the numbers in either direction, rather than being the
   *     largest
   */
  private static Comparator<Object[]> order(RelCollation collation, boolean nanLast) {
    RelFieldCollation[] fields = collation.getFieldCollations().toArray(RelFieldCollation[]::new);
    return (first, second) -> {
      for (RelFieldCollation field : fields) {
        int result =
            compare(first[field.getFieldIndex()], second[field.getFieldIndex()], field, nanLast);
        if (result != 0) {
          return result;
        }
      }
      return 0;
    };
  }

  @SuppressWarnings("unchecked") // The values of one column are of one comparable class.
  private static int compare(
      @Nullable Object first, @Nullable Object second, RelFieldCollation field, boolean nanLast) {
    if (first == null || second == null) {
      int nullsLast = Boolean.compare(first == null, second == null);
      RelFieldCollation.NullDirection nulls =
          field.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
              ? field.direction.defaultNullDirection()
              : field.nullDirection;
      return nulls == RelFieldCollation.NullDirection.FIRST ? -nullsLast : nullsLast;
    }
    int ascending;
    if (first instanceof Double a && second instanceof Double b) {
      // Adding zero makes -0.0 equal to 0.0.
      ascending = Double.compare(a + 0.0, b + 0.0);
      if (nanLast && (a.isNaN() || b.isNaN())) {
        return ascending;
      }
    } else {
      ascending = Integer.signum(((Comparable<Object>) first).compareTo(second));
    }
    return field.direction.isDescending() ? -ascending : ascending;
  }
}
