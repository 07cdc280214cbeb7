package io.asap.rel;

import java.util.Optional;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * What an operator keeps if that is the first k rows of each partition in some order: a {@link
 * PartitionedSort}, or a {@code Sort} with a fetch, whose one partition is all of its rows.
 */
public record Ranking(ImmutableBitSet partition, RelCollation order, int k) {
  public static boolean isRanking(RelNode rel) {
    return of(rel).isPresent();
  }

  /** Returns nothing for an offset, or for a limit that is not a constant of at least one row. */
  public static Optional<Ranking> of(RelNode rel) {
    if (rel instanceof PartitionedSort sort) {
      return of(sort.partition(), sort.order(), sort.limit());
    } else if (rel instanceof Sort sort && sort.offset == null) {
      return of(ImmutableBitSet.of(), sort.getCollation(), sort.fetch);
    }
    return Optional.empty();
  }

  private static Optional<Ranking> of(
      ImmutableBitSet partition, RelCollation order, @Nullable RexNode limit) {
    double k =
        limit instanceof RexLiteral literal && literal.getValue() instanceof Number number
            ? number.doubleValue()
            : 0;
    return k >= 1 && k <= Integer.MAX_VALUE && !order.getKeys().isEmpty()
        ? Optional.of(new Ranking(partition, order, (int) k))
        : Optional.empty();
  }

  /** Returns the first sort key. */
  public RelFieldCollation leadingKey() {
    return order.getFieldCollations().get(0);
  }
}
