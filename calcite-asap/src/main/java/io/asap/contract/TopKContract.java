package io.asap.contract;

import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Ranking;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.UniqueCheck;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexLiteral;

/**
 * The contract for frequency error. A top-k's scores come with a choice of rows that may be off
 * too, so they pass only through the limit that the sketch was read for, and then through operators
 * that keep every row and compute each from itself alone.
 */
final class TopKContract {
  private TopKContract() {}

  static boolean passThrough(RelNode rel) {
    Optional<Ranking> ranking = Ranking.of(rel);
    if (ranking.isPresent()) {
      return isTopK(rel.getInput(0), ranking.get().k());
    } else if (rel instanceof Sort sort) {
      return sort.offset == null && sort.fetch == null;
    } else if (rel instanceof PartitionedSort sort) {
      return sort.limit() instanceof RexLiteral limit
          && Objects.equals(limit.getValue(), Double.POSITIVE_INFINITY);
    }
    return rel instanceof UniqueCheck
        || (rel instanceof Project project && !project.containsOver());
  }

  private static boolean isTopK(RelNode rel, int k) {
    RelNode operator = Members.definition(rel);
    return operator instanceof Project project
        ? isTopK(project.getInput(), k)
        : operator instanceof SummaryEstimate readout
            && readout.statistic() instanceof Statistic.TopK top
            && top.k() == k;
  }
}
