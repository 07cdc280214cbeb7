package io.asap.plan;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.memo.Demands;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/**
 * The plan that an ordinary engine runs: every query alone, exact, from raw rows at query time.
 * Only the stored rows are shared.
 */
final class Baseline {
  private final PlanBuilder builder;
  private final Map<List<String>, Integer> scans = new HashMap<>();
  private final Multiset<Use> readers = HashMultiset.create();
  private final Map<Use, Integer> nodes = new HashMap<>();

  private record Use(RelNode rel, Schedule schedule) {
    List<Use> inputs() {
      Schedule below = Demands.inputSchedule(rel, schedule);
      return rel.getInputs().stream().map(input -> new Use(input, below)).toList();
    }
  }

  private Baseline(PlanBuilder builder) {
    this.builder = builder;
  }

  static Plan plan(Workload workload, List<RelNode> normalizedQueries, CostModel.Prices prices) {
    Baseline baseline = new Baseline(new PlanBuilder(workload, prices));
    for (int i = 0; i < normalizedQueries.size(); i++) {
      Use root = new Use(normalizedQueries.get(i), workload.queries().get(i).schedule());
      baseline.countReaders(root);
      baseline.builder.answer(baseline.add(root), Map.of(), GuaranteeProvenance.NONE);
    }
    return baseline.builder.build(0);
  }

  private void countReaders(Use use) {
    if (readers.add(use, 1) == 0) {
      use.inputs().forEach(this::countReaders);
    }
  }

  private int add(Use use) {
    Integer node = nodes.get(use);
    if (node == null) {
      RelNode rel = use.rel();
      boolean scheduled = ResultKind.of(rel).isScheduled();
      Lifetime lifetime =
          scheduled && readers.count(use) > 1 ? Lifetime.ONE_EVALUATION : Lifetime.NONE;
      RelNode physical =
          Traits.of(rel)
              .with(Timing.QUERY_TIME, lifetime, scheduled ? use.schedule() : null)
              .applyTo(rel);
      node =
          rel instanceof TableScan scan && !scheduled
              ? scans.computeIfAbsent(
                  scan.getTable().getQualifiedName(), name -> builder.add(physical, List.of()))
              : builder.add(physical, use.inputs().stream().map(this::add).toList());
      nodes.put(use, node);
    }
    return node;
  }
}
