package io.asap.cli;

import com.google.common.math.LongMath;
import io.asap.accuracy.Guarantee;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.ResultKind;
import io.asap.rel.WindowChain;
import io.asap.time.Durations;
import io.asap.time.Span;
import io.asap.trait.StateType;
import java.io.PrintWriter;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/** The head of a plan's report, which fits a screen however large the workload is. */
record PlanSummary(Engine engine, Plan plan, Plan baseline) {
  private static final int STATES_SHOWN = 8;
  private static final int CHAINS_SHOWN = 5;
  private static final int SAVINGS_SHOWN = 5;

  void print(PrintWriter out) {
    Map<QueryStatus.Outcome, Long> outcomes =
        engine.statuses().stream()
            .collect(
                Collectors.groupingBy(QueryStatus::outcome, TreeMap::new, Collectors.counting()));
    outcomes.remove(QueryStatus.Outcome.PLANNED);
    out.print("Planned " + Figures.count(plan.queries().size(), "query", "queries"));
    outcomes.forEach((outcome, count) -> out.print(", " + count + " " + outcome));
    out.println(
        plan.gap() == 0
            ? " (optimal)"
            : " (within " + Guarantee.brief(100 * plan.gap()) + "% of optimal)");
    new Columns()
        .add("predicted", "plan", "baseline", "")
        .add(
            "cost",
            Figures.cores(plan.cost()),
            Figures.cores(baseline.cost()),
            Figures.saving(plan.cost(), baseline.cost()))
        .add(
            "memory",
            Figures.bytes(plan.bytes()),
            Figures.bytes(baseline.bytes()),
            Figures.saving(plan.bytes(), baseline.bytes()))
        .print(out);
    printStates(out);
    printSavings(out);
    printStatistics(out);
  }

  /** Returns how many windows a chain keeps, unless it keeps them all. */
  static OptionalLong windowCount(PlanNode node, WindowChain chain) {
    return node.retainedMillis() >= Span.FOREVER
        ? OptionalLong.empty()
        : OptionalLong.of(
            LongMath.divide(
                node.retainedMillis(), chain.grid().widthMillis(), RoundingMode.CEILING));
  }

  private void printStates(PrintWriter out) {
    List<PlanNode> kept =
        plan.nodes().stream()
            .filter(PlanNode::isKept)
            .sorted(Comparator.comparingDouble(PlanNode::bytes).reversed())
            .toList();
    out.println();
    out.println("States kept: " + kept.size());
    Columns lines = new Columns();
    // Raw rows are mostly the largest, and would crowd out the windows that the plan is about.
    Stream<PlanNode> shared =
        kept.stream()
            .filter(node -> node.rel() instanceof WindowChain)
            .sorted(Comparator.comparingInt(node -> -node.queries().size()))
            .limit(CHAINS_SHOWN);
    for (PlanNode node :
        Stream.concat(shared, kept.stream()).distinct().limit(STATES_SHOWN).toList()) {
      lines.add(
          "#" + node.id(),
          content(node) + " of " + Figures.names(sources(node.rel()).distinct().toList(), 36),
          extent(node),
          Figures.bytes(node.bytes()),
          "for " + Figures.names(node.queries(), 36));
    }
    if (kept.size() > STATES_SHOWN) {
      lines.add("and " + (kept.size() - STATES_SHOWN) + " more");
    }
    lines.print(out);
  }

  private static String content(PlanNode node) {
    return StateType.familyOf(node.rel())
        .map(family -> (family.name() + " " + node.traits().parameters()).strip())
        .orElse(node.kind() == ResultKind.ROWS ? "results" : "raw rows");
  }

  private static String extent(PlanNode node) {
    if (node.retainedMillis() >= Span.FOREVER) {
      return "all time";
    } else if (node.rel() instanceof WindowChain chain) {
      return windowCount(node, chain).orElseThrow()
          + " × "
          + Durations.format(chain.grid().widthMillis());
    }
    return node.retainedMillis() > 0 ? Durations.format(node.retainedMillis()) : "";
  }

  private static Stream<String> sources(RelNode rel) {
    return rel instanceof TableScan scan
        ? Stream.of(Util.last(scan.getTable().getQualifiedName()))
        : rel.getInputs().stream().flatMap(PlanSummary::sources).distinct();
  }

  private void printSavings(PrintWriter out) {
    Map<String, Double> planned = plan.shares();
    Map<String, Double> alone = baseline.shares();
    ToDoubleFunction<String> saved =
        query -> alone.getOrDefault(query, 0.0) - planned.getOrDefault(query, 0.0);
    List<String> largest =
        alone.keySet().stream()
            .filter(query -> saved.applyAsDouble(query) > 0.005 * alone.getOrDefault(query, 0.0))
            .sorted(Comparator.comparingDouble(saved).reversed())
            .limit(SAVINGS_SHOWN)
            .toList();
    if (largest.isEmpty()) {
      return;
    }
    out.println();
    out.println("Largest savings");
    Columns lines = new Columns();
    for (String query : largest) {
      double cost = planned.getOrDefault(query, 0.0);
      double before = alone.getOrDefault(query, 0.0);
      lines.add(
          Figures.names(List.of(query), 56),
          Figures.cores(cost),
          "instead of " + Figures.cores(before),
          Figures.saving(cost, before));
    }
    lines.print(out);
  }

  private void printStatistics(PrintWriter out) {
    Map<SourceStatistics.Origin, List<String>> origins =
        engine.sources().stream()
            .collect(
                Collectors.groupingBy(
                    source -> engine.statistics().of(source).origin(),
                    TreeMap::new,
                    Collectors.toList()));
    if (!origins.isEmpty()) {
      out.println();
    }
    origins.forEach(
        (origin, sources) ->
            out.println(
                switch (origin) {
                      case DECLARED -> "Statistics declared: ";
                      case PROFILED -> "Statistics profiled from the data: ";
                      case FETCHED -> "Statistics read from the server: ";
                      case ABSENT -> "No series on the server: ";
                      case RECORDED -> "Statistics predicted from recording rules: ";
                      case DEFAULT ->
                          "Statistics by default (%s series every %s): "
                              .formatted(
                                  Guarantee.brief(SourceStatistics.DEFAULT_SERIES),
                                  Durations.format(
                                      SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS));
                    }
                    + Figures.names(sources, 60)));
  }
}
