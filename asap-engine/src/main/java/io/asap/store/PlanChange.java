package io.asap.store;

import com.google.common.collect.Sets;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.TimeRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What becomes of the history in a data folder when a plan takes over.
 *
 * @param kept the queries that go on with all that they hold
 * @param filled those that need states or samples which the folder does not have yet
 * @param retired the earlier queries that run on beside the plan, with the event time until which
 * @param dropped those whose history is no longer needed, and goes
 */
public record PlanChange(
    List<String> kept, List<String> filled, Map<String, Long> retired, List<String> dropped) {
  static PlanChange between(List<SavedPlan> before, Plan plan, List<SavedPlan> retiring) {
    PlanUnion signatures = PlanUnion.like(plan);
    Map<String, Long> held = new HashMap<>();
    for (SavedPlan earlier : before) {
      for (PlanNode node : earlier.plan().nodes()) {
        held.merge(
            signatures.signature(earlier.plan(), node.id()), node.retainedMillis(), Math::max);
      }
    }
    Set<String> lacking = new HashSet<>();
    for (PlanNode node : plan.nodes()) {
      // A range that is new may read series of a table that no range read before.
      if ((node.isKept() || node.rel() instanceof TimeRange)
          && held.getOrDefault(signatures.signature(plan, node.id()), -1L)
              < node.retainedMillis()) {
        lacking.addAll(node.queries());
      }
    }
    // A query that runs as it did loses nothing, though another needs more of what they share.
    List<String> kept = new ArrayList<>();
    List<String> filled = new ArrayList<>();
    for (PlannedQuery planned : plan.queries()) {
      boolean goesOn =
          held.containsKey(signatures.signature(plan, planned.node()))
              || !lacking.contains(planned.query().name());
      (goesOn ? kept : filled).add(planned.query().name());
    }
    Map<String, Long> retired = retiredIn(retiring);
    Set<String> expired =
        retiredIn(before.subList(Math.min(1, before.size()), before.size())).keySet();
    return new PlanChange(
        kept, filled, retired, List.copyOf(Sets.difference(expired, retired.keySet())));
  }

  private static Map<String, Long> retiredIn(List<SavedPlan> plans) {
    Map<String, Long> until = new TreeMap<>();
    for (SavedPlan plan : plans) {
      plan.notes()
          .forEach(
              (name, note) ->
                  until.merge(
                      name.isEmpty() ? "the raw samples" : name, note.neededThrough(), Math::max));
    }
    return until;
  }
}
