package io.asap.milp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.milp.Resource.Claim;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows L. One unit flows down each query's {@link Unfolding}, and what flows through a resource
 * in one lane is at most that resource's variable. Every selection meets these rows anyway, but
 * without them the relaxation pays for a small fraction of whatever is shared.
 */
final class LaneRows {
  private final Program program;
  private final Variables variables;
  private final Map<Edge.Need, Integer> reached;
  private final Map<Claim, Sum> uses = new LinkedHashMap<>();

  /** Takes, per need, the variable which says that it is held. */
  LaneRows(Program program, Variables variables, Map<Edge.Need, Integer> reached) {
    this.program = program;
    this.variables = variables;
    this.reached = reached;
  }

  void add(List<Unfolding> queries) {
    queries.forEach(this::flowIsKept);
    uses.forEach(
        (claim, flow) -> {
          Object subject = claim.resource.subject;
          int variable =
              subject instanceof Edge edge
                  ? variables.chosen(edge)
                  : subject instanceof Node node
                      ? variables.runs(node)
                      : reached.getOrDefault(subject, variables.one);
          program.requireNotPositive(Row.LANE, flow.plus(-1, variable), 1);
        });
  }

  private void flowIsKept(Unfolding query) {
    Map<Step, Sum> flows = new HashMap<>();
    flows.put(query.root, new Sum().plus(1, variables.one));
    for (Step step : Lists.reverse(Arrays.asList(query.steps))) {
      Sum flow = requireNonNull(flows.remove(step));
      if (step.isChoice() && step.next.length != 1) {
        Sum row = new Sum().plus(-1, flow);
        for (Step next : step.next) {
          int part = program.fraction();
          flows.put(next, new Sum().plus(1, part));
          row.plus(1, part);
        }
        program.requireZero(Row.LANE, row);
        continue;
      }
      for (Step next : step.next) {
        flows.computeIfAbsent(next, key -> new Sum()).plus(1, flow);
      }
      // What flows through an option with inputs is bounded on their edges.
      Claim claim = step.claim;
      if (claim != null && !(claim.resource.subject instanceof Node && step.next.length > 0)) {
        uses.computeIfAbsent(claim, key -> new Sum()).plus(1, flow);
      }
    }
  }
}
