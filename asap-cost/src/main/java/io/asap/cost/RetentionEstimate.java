package io.asap.cost;

import io.asap.rel.Members;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.workload.EventTable;
import io.asap.workload.Workload;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** Predicts how long rows and keys are held, before a plan says who reads them. */
final class RetentionEstimate {
  private final long latenessMillis;

  /** Per event table, how far back any query reads. */
  private final Map<String, Double> reachSeconds = new HashMap<>();

  RetentionEstimate(Workload workload) {
    latenessMillis = workload.deployment().latenessMillis();
    workload.queries().forEach(query -> noteReach(query.rel(), 0));
  }

  private void noteReach(RelNode rel, double seconds) {
    if (rel instanceof TableScan scan) {
      EventTable.of(scan).ifPresent(table -> reachSeconds.merge(table.name(), seconds, Math::max));
    }
    double further =
        rel instanceof TimeRange range
            ? Math.max(0, SizeEstimator.bounded(-range.slice().span().startMillis()) / 1000.0)
            : 0;
    rel.getInputs().forEach(input -> noteReach(input, seconds + further));
  }

  /** Returns how many seconds back any query reads the table of a stream or a chain. */
  double reach(RelNode stream) {
    RelNode rel = Members.definition(stream);
    return rel instanceof TableScan scan
        ? reachSeconds.getOrDefault(EventTable.of(scan).orElseThrow().name(), 0.0)
        : reach(rel.getInput(0));
  }

  /** A chain forgets a key with the last window that has it. */
  double heldSeconds(WindowChain chain) {
    return reach(chain) + ((double) latenessMillis + chain.grid().widthMillis()) / 1000;
  }
}
