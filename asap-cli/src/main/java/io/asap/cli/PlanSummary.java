package io.asap.cli;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.asap.accuracy.Guarantee;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.report.KeptState;
import io.asap.report.Prediction;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** What a plan is predicted to save, and with what. It fits a screen for any workload. */
final class PlanSummary {
  private static final int NAME_WIDTH = 40;
  private static final int QUERIES_SHOWN = 8;
  private static final int STATES_SHOWN_OF_A_KIND = 3;

  private final List<QueryStatus> statuses;
  private final Plan plan;
  private final Plan baseline;
  final Prediction prediction;

  PlanSummary(Engine engine, Plan plan, Plan baseline) {
    this.statuses = engine.statuses();
    this.plan = plan;
    this.baseline = baseline;
    this.prediction = new Prediction(plan, baseline, engine.statistics(), engine.costConstants());
  }

  void print(PrintWriter out) {
    printOutcomes(out);
    if (!plan.queries().isEmpty()) {
      printSaving(out);
      printCostliest(out);
      printStates(out);
    }
  }

  /** Returns a writer of costs in the one unit that suits the largest of them. */
  private DoubleFunction<String> costsLike(double largest) {
    return prediction.isScore()
        ? cost -> Guarantee.brief(cost * Prediction.SCORE_PER_COST)
        : cost -> Figures.cores(cost, largest);
  }

  String nameOfCost() {
    return prediction.isScore() ? "latency score" : "cost";
  }

  private void printOutcomes(PrintWriter out) {
    long exact = plan.queries().stream().filter(query -> query.guarantee().isExact()).count();
    out.printf(
        "Planned %s (%d exact, %d approximate)",
        Figures.count(plan.queries().size(), "query", "queries"),
        exact,
        plan.queries().size() - exact);
    Multiset<QueryStatus.Outcome> others = EnumMultiset.create(QueryStatus.Outcome.class);
    statuses.forEach(status -> others.add(status.outcome()));
    others.setCount(QueryStatus.Outcome.PLANNED, 0);
    others.forEachEntry((outcome, count) -> out.print(", " + count + " " + outcome));
    out.println(
        plan.gap() == 0
            ? ". The plan is optimal."
            : ". The plan is within " + Guarantee.brief(100 * plan.gap()) + "% of optimal.");
  }

  private void printSaving(PrintWriter out) {
    DoubleFunction<String> cost = costsLike(Math.max(plan.cost(), baseline.cost()));
    Columns lines = new Columns().add("predicted", "plan", "baseline", "");
    if (!prediction.isScore()) {
      compare(lines, "CPU", prediction::cpu, cost);
    }
    compare(lines, "memory", Plan::bytes, Figures::bytes);
    compare(lines, nameOfCost(), Plan::cost, cost);
    out.println();
    lines.print(out);
    out.println();
    out.println(Figures.wrapped(Prediction.BASELINE, ""));
    out.println(Figures.wrapped(prediction.meaningOfCost(), ""));
    prediction.statisticsNotes().forEach(note -> out.println(Figures.wrapped(note, "")));
  }

  private void compare(
      Columns lines, String name, ToDoubleFunction<Plan> figure, DoubleFunction<String> text) {
    double ours = figure.applyAsDouble(plan);
    double theirs = figure.applyAsDouble(baseline);
    lines.add(name, text.apply(ours), text.apply(theirs), Figures.saving(ours, theirs));
  }

  private void printCostliest(PrintWriter out) {
    Map<String, Double> shares = plan.shares();
    Map<String, Double> alone = baseline.shares();
    ToDoubleFunction<PlannedQuery> share = query -> shares.getOrDefault(query.query().name(), 0.0);
    List<PlannedQuery> costliest =
        plan.queries().stream()
            .sorted(Comparator.comparingDouble(share).reversed())
            .limit(QUERIES_SHOWN)
            .toList();
    DoubleFunction<String> cost = costsLike(share.applyAsDouble(costliest.get(0)));
    out.println();
    out.println(
        costliest.size() == plan.queries().size()
            ? "The queries, the costliest first"
            : "The %d costliest queries, with %.0f%% of the predicted %s"
                .formatted(
                    costliest.size(),
                    100 * costliest.stream().mapToDouble(share).sum() / plan.cost(),
                    nameOfCost()));
    Columns lines = new Columns().add("query", nameOfCost(), "vs baseline", "reads", "answer");
    for (PlannedQuery query : costliest) {
      String name = query.query().name();
      lines.add(
          Figures.names(List.of(name), NAME_WIDTH),
          cost.apply(share.applyAsDouble(query)),
          Figures.saving(share.applyAsDouble(query), alone.getOrDefault(name, 0.0)),
          KeptState.readBy(query, plan),
          query.guarantee().inWords());
    }
    lines.print(out);
  }

  private void printStates(PrintWriter out) {
    List<KeptState> kept =
        plan.nodes().stream()
            .filter(PlanNode::isKept)
            .sorted(Comparator.comparingDouble(PlanNode::bytes).reversed())
            .map(KeptState::new)
            .toList();
    out.println();
    out.println(kept.isEmpty() ? "Nothing is kept." : "What is kept, with its predicted memory");
    Columns lines = new Columns();
    new TreeMap<>(Multimaps.index(kept, KeptState::kind).asMap())
        .forEach((kind, states) -> addStates(kind, states, lines));
    lines.print(out);
  }

  private static void addStates(KeptState.Kind kind, Collection<KeptState> states, Columns lines) {
    for (KeptState state : states.stream().limit(STATES_SHOWN_OF_A_KIND).toList()) {
      PlanNode node = state.node();
      lines.add(
          "#" + node.id(),
          Figures.bytes(node.bytes()),
          state.extent(),
          "for " + Figures.count(node.queries().size(), "query", "queries"),
          Figures.oneLine(state.content() + " of " + state.source()));
    }
    if (states.size() > STATES_SHOWN_OF_A_KIND) {
      lines.add(
          "",
          Figures.bytes(
              states.stream()
                  .skip(STATES_SHOWN_OF_A_KIND)
                  .mapToDouble(s -> s.node().bytes())
                  .sum()),
          "",
          "",
          "and %d more with %s".formatted(states.size() - STATES_SHOWN_OF_A_KIND, kind));
    }
  }
}
