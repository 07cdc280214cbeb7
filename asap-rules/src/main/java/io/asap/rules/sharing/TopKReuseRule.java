package io.asap.rules.sharing;

import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Ranking;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;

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
 * the error contract of a sort demands: the bound of a sketch holds only for its own k.
 */
public final class TopKReuseRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          TopKReuseRule::new,
          b -> b.operand(SingleRel.class).predicate(Ranking::isRanking).anyInputs());

  private TopKReuseRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    RelNode rel = call.rel(0);
    Ranking own = Ranking.of(rel).orElseThrow();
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
