package io.asap.engine;

import static java.util.Objects.requireNonNull;

import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.milp.MilpSelector;
import io.asap.plan.Planner;
import io.asap.rules.AsapRules;
import io.asap.selection.InfeasibleException;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Finds the queries that a deployment cannot answer even alone. The memory budget is left aside,
 * because queries exceed it together and none is more to blame than another.
 */
final class UnanswerableQueries {
  private UnanswerableQueries() {}

  /** Returns why there is no plan, by name, for those of the chosen queries that have none. */
  static Map<String, String> objections(Workload workload, Predicate<Query> chosen) {
    Deployment deployment = workload.deployment().withMemoryBytes(Double.POSITIVE_INFINITY);
    long limit = deployment.maxRawRetentionMillis();
    if (limit == Deployment.DEFAULT.maxRawRetentionMillis()) {
      // Raw rows answer anything exactly.
      return Map.of();
    }
    // Any plan will do, so neither its costs nor its optimality matter.
    Planner planner =
        new Planner(
            AsapRules.ALL,
            new StatisticsCostModel(Statistics.NONE),
            new MilpSelector(Duration.ZERO));
    Map<String, String> objections = new HashMap<>();
    for (Query query : workload.queries().stream().filter(chosen).toList()) {
      Workload alone = new Workload(List.of(query), deployment, workload.evidence());
      try {
        if (planner.baseline(alone).nodes().stream().anyMatch(it -> it.retainedMillis() > limit)) {
          planner.explore(alone).select();
        }
      } catch (InfeasibleException e) {
        objections.put(query.name(), requireNonNull(e.getMessage()));
      }
    }
    return objections;
  }
}
