package io.asap.plan;

import io.asap.selection.Problem;
import io.asap.workload.EventTable;
import java.util.HashSet;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** Charges each event table to the first of its scans. */
final class SourcePrices {
  private final CostModel.Prices prices;
  private final Set<String> charged = new HashSet<>();

  SourcePrices(CostModel.Prices prices) {
    this.prices = prices;
  }

  Problem.Price charge(RelNode rel) {
    return rel instanceof TableScan scan
            && EventTable.of(scan).filter(table -> charged.add(table.name())).isPresent()
        ? prices.ofSource(scan)
        : Problem.Price.FREE;
  }
}
