package io.asap.normalize;

import com.google.common.collect.Lists;
import io.asap.coverage.Expressions;
import io.asap.rel.PartitionedSort;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mappings;
import org.jspecify.annotations.Nullable;

/**
 * Turns a limit on a row number that nothing else reads into a {@link PartitionedSort}.
 *
 * <pre>
 *   Project(k, x)                                                   Project(k, x)
 *     Filter(n <= 3)                                           =>     PartitionedSort(k, x, 3)
 *       Project(k, x, n = ROW_NUMBER() OVER (BY k ORDER BY x))          Project(k, x)
 * </pre>
 *
 * <p>{@code QUALIFY} has the comparison in the lower projection, and is matched too.
 */
final class RowNumberLimits {
  private RowNumberLimits() {}

  private record Limit(RexWindow window, BigDecimal rows) {}

  static RelNode rewrite(Project top, RelBuilder builder) {
    if (!(top.getInput() instanceof Filter filter && filter.getInput() instanceof Project bottom)) {
      return top;
    }
    List<RexNode> conjuncts = RelOptUtil.conjunctions(filter.getCondition());
    for (RexNode conjunct : conjuncts) {
      Limit limit = limit(RelOptUtil.pushPastProject(conjunct, bottom));
      List<RexNode> rest = new ArrayList<>(conjuncts);
      rest.remove(conjunct);
      ImmutableBitSet read =
          RelOptUtil.InputFinder.bits(top.getProjects(), null)
              .union(RelOptUtil.InputFinder.bits(rest, null));
      if (limit != null && !read.intersects(RelOptUtil.InputFinder.bits(conjunct))) {
        Mappings.TargetMapping kept =
            Mappings.target(read.asList(), bottom.getRowType().getFieldCount());
        return builder
            .push(
                sort(
                    bottom.getInput(),
                    new ArrayList<>(Lists.transform(read.asList(), bottom.getProjects()::get)),
                    limit,
                    builder))
            .filter(RexUtil.apply(kept, rest))
            .project(RexUtil.apply(kept, top.getProjects()), top.getRowType().getFieldNames())
            .build();
      }
    }
    return top;
  }

  /** Where the number is read too, limits the rows before they are numbered. */
  static RelNode limitFirst(RelNode node, RelBuilder builder) {
    if (!(node instanceof Filter filter && filter.getInput() instanceof Project bottom)
        || !bottom.getProjects().stream().allMatch(RexUtil::isDeterministic)) {
      return node;
    }
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      Limit limit = limit(RelOptUtil.pushPastProject(conjunct, bottom));
      if (limit != null
          && bottom.getProjects().stream().filter(RexOver::containsOver).count() == 1) {
        RelNode input = bottom.getInput();
        RelNode limited =
            sort(input, new ArrayList<>(Expressions.columnsOf(input)), limit, builder);
        return filter.copy(
            filter.getTraitSet(), List.of(bottom.copy(bottom.getTraitSet(), List.of(limited))));
      }
    }
    return node;
  }

  /** Returns the limited rows: the columns that are read, then any other keys. */
  private static RelNode sort(
      RelNode input, List<RexNode> columns, Limit limit, RelBuilder builder) {
    ImmutableBitSet.Builder partition = ImmutableBitSet.builder();
    limit.window().partitionKeys.forEach(key -> partition.set(position(key, columns)));
    Map<Integer, RelFieldCollation> order = new LinkedHashMap<>();
    for (RexFieldCollation key : limit.window().orderKeys) {
      int column = position(key.getKey(), columns);
      order.putIfAbsent(
          column, new RelFieldCollation(column, key.getDirection(), key.getNullDirection()));
    }
    return PartitionedSort.create(
            builder.push(input).project(columns).build(),
            partition.build(),
            RelCollations.of(List.copyOf(order.values())),
            builder.getRexBuilder().makeExactLiteral(limit.rows()))
        .withNanGreatest(
            order.keySet().stream()
                .anyMatch(
                    column -> SqlTypeUtil.isApproximateNumeric(columns.get(column).getType())));
  }

  private static int position(RexNode key, List<RexNode> columns) {
    if (!columns.contains(key)) {
      columns.add(key);
    }
    return columns.indexOf(key);
  }

  private static @Nullable Limit limit(RexNode condition) {
    if (!(condition instanceof RexCall call) || !call.isA(SqlKind.BINARY_COMPARISON)) {
      return null;
    }
    boolean reversed = call.getOperands().get(1) instanceof RexOver;
    if (!(call.getOperands().get(reversed ? 1 : 0) instanceof RexOver over
        && over.isA(SqlKind.ROW_NUMBER)
        && call.getOperands().get(reversed ? 0 : 1) instanceof RexLiteral literal
        && SqlTypeUtil.isIntType(literal.getType())
        && literal.getValue() instanceof BigDecimal rows)) {
      return null;
    }
    return switch (reversed ? call.getKind().reverse() : call.getKind()) {
      case LESS_THAN_OR_EQUAL -> new Limit(over.getWindow(), rows);
      case LESS_THAN -> new Limit(over.getWindow(), rows.subtract(BigDecimal.ONE));
      case EQUALS -> rows.compareTo(BigDecimal.ONE) == 0 ? new Limit(over.getWindow(), rows) : null;
      default -> null;
    };
  }
}
