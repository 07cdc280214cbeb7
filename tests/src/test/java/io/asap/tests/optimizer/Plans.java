package io.asap.tests.optimizer;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.memo.Candidate;
import io.asap.memo.Group;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.promql.PromqlFrontend;
import io.asap.rel.Operators;
import io.asap.rules.AsapRules;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;

/** Plans workloads, and steers the choice toward plans that the cost model would pass over. */
final class Plans {
  private static final double DEAR = 1000;

  private Plans() {}

  static Planning explore(Workload workload, Statistics statistics) {
    return new Planner(AsapRules.ALL, new StatisticsCostModel(statistics), new MilpSelector())
        .explore(workload);
  }

  /** Keeps the windows that cannot pay too, for a test that chooses at random. */
  static Planning exploreAll(Workload workload, Statistics statistics) {
    CostModel unpruned =
        lowered -> {
          CostModel.Prices usual = new StatisticsCostModel(statistics).prices(lowered);
          return Reflection.newProxy(
              CostModel.Prices.class,
              (proxy, method, arguments) ->
                  method.getName().endsWith("MayPay") ? true : method.invoke(usual, arguments));
        };
    return new Planner(AsapRules.ALL, unpruned, new MilpSelector()).explore(workload);
  }

  static Query promql(String name, String text, Schedule schedule, Target target) {
    return new Query(name, text, new PromqlFrontend().lower(text), schedule, target);
  }

  /** Returns a random valid selection that takes a wanted candidate in each group that has one. */
  static Selection preferring(Planning planning, Predicate<Candidate> wanted, Random random) {
    List<Candidate> candidates = planning.memo().physical();
    Map<Group, Boolean> leadsToWanted = new HashMap<>();
    Predicate<Candidate> onTheWay =
        candidate ->
            wanted.test(candidate)
                || candidate.inputs().stream()
                    .anyMatch(input -> leadsToWanted.getOrDefault(input, false));
    planning
        .memo()
        .groups()
        .forEach(group -> leadsToWanted.put(group, group.physical().stream().anyMatch(onTheWay)));

    List<Problem.Option> options = new ArrayList<>();
    for (Candidate candidate : candidates) {
      Problem.Option option = planning.problem().options().get(candidate.id());
      boolean hasWanted = candidate.group().physical().stream().anyMatch(wanted);
      boolean detour =
          hasWanted
              ? !wanted.test(candidate)
              : leadsToWanted.get(candidate.group()) && !onTheWay.test(candidate);
      double cost = random.nextDouble() + (detour ? DEAR : 0);
      options.add(
          new Problem.Option(
              option.label(),
              new Problem.Price(cost, 0),
              Problem.Price.FREE,
              option.singleReader(),
              option.inputs(),
              option.contracts()));
    }
    // With no time the selector is greedy, which is quick and quite good enough for random costs.
    return new MilpSelector(Duration.ZERO)
        .select(new Problem(options, planning.problem().goals(), Double.POSITIVE_INFINITY));
  }

  /** Returns the candidate behind each node of a selection's plan. */
  static Map<Integer, Candidate> candidates(Planning planning, Selection selection, Plan plan) {
    List<Candidate> physical = planning.memo().physical();
    Map<Integer, Integer> options = new HashMap<>();
    for (int i = 0; i < plan.queries().size(); i++) {
      options.put(plan.queries().get(i).node(), selection.answers().get(i));
    }
    for (PlanNode node : Lists.reverse(plan.nodes())) {
      for (int i = 0; i < node.inputs().size(); i++) {
        options.put(node.inputs().get(i), selection.producers().get(options.get(node.id())).get(i));
      }
    }
    return Maps.transformValues(options, physical::get);
  }

  static List<PlanNode> nodes(Plan plan, Class<? extends RelNode> operator) {
    return plan.nodes().stream().filter(node -> operator.isInstance(node.rel())).toList();
  }

  static String describe(Plan plan) {
    return plan.nodes().stream()
        .map(node -> node.id() + " " + Operators.describe(node.rel()) + " <- " + node.inputs())
        .collect(joining("\n"));
  }
}
