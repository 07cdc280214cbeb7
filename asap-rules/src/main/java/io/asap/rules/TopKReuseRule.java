package io.asap.rules;

import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Ranking;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * Takes the first rows of a longer ranking that another reader needs anyway.
 *
 * <pre>
 *   Sort(s DESC; 3)  =&gt;  Sort(s DESC; 3)
 *     rows                 Sort(s DESC; 10)
 *                            rows
 * </pre>
 *
 * <p>It does not fire if the partitions or the orders differ. The longer ranking must be exact, as
 * the error contract of a sort demands: a sketch vouches only for its own k.
 */
final class TopKReuseRule extends MemoRule<RelNode> {
  TopKReuseRule() {
    super(RelNode.class);
  }

  @Override
  void apply(RelNode rel, MemoCall call) {
    Ranking own = Ranking.of(rel).orElse(null);
    if (own == null) {
      return;
    }
    Group input = call.matched().inputs().get(0);
    for (Group reader : input.parents()) {
      if (reader.logical().stream()
          .filter(other -> isNanLast(other.rel()) == isNanLast(rel))
          .filter(other -> rel.getClass().isInstance(other.rel()))
          .filter(other -> other.inputs().contains(input))
          .flatMap(other -> Ranking.of(other.rel()).stream())
          .anyMatch(
              other ->
                  other.k() > own.k()
                      && other.partition().equals(own.partition())
                      && other.order().equals(own.order()))) {
        call.transformTo(rel.copy(rel.getTraitSet(), List.of(reader.subset())));
      }
    }
  }

  private static boolean isNanLast(RelNode rel) {
    return rel instanceof PartitionedSort sort && !sort.isNanGreatest();
  }
}
