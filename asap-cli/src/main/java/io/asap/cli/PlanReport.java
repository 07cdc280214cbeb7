package io.asap.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.Operators;
import io.asap.rel.WindowChain;
import io.asap.report.KeptState;
import io.asap.workload.Query;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The selected plan.
 *
 * @param full whether the text also lists each query with its operators
 */
record PlanReport(Engine engine, Plan plan, Plan baseline, EvidenceReport evidence, boolean full)
    implements Report {
  @Override
  public void print(PrintWriter out) {
    PlanSummary summary = new PlanSummary(engine, plan, baseline);
    summary.print(out);
    new Refusals(engine.statuses()).print(out);
    evidence.print(summary, out);
    if (full) {
      printQueries(out);
    } else {
      new NextSteps(engine, summary.prediction).print(out);
    }
  }

  private void printQueries(PrintWriter out) {
    Map<String, PlannedQuery> byName = byName();
    Multiset<Integer> readers = readers();
    Set<Integer> shown = new HashSet<>();
    for (QueryStatus status : engine.statuses()) {
      out.println();
      out.println(Figures.oneLine(status.name() + ": " + status.text()));
      PlannedQuery planned = byName.get(status.name());
      if (planned == null) {
        out.println("  " + status.outcome() + " (" + status.place() + "): " + status.reason());
      } else {
        Query query = planned.query();
        out.println(
            "  %s; target %s; guarantee %s"
                .formatted(
                    query.schedule(), query.target().inWords(), planned.guarantee().inWords()));
        printTree(plan.nodes().get(planned.node()), "  ", readers, shown, out);
      }
    }
  }

  private void printTree(
      PlanNode node,
      String indent,
      Multiset<Integer> readers,
      Set<Integer> shown,
      PrintWriter out) {
    String head = indent + "#" + node.id() + " ";
    if (!shown.add(node.id())) {
      out.println(head + Operators.name(node.rel()) + " (shared, as above)");
      return;
    }
    out.println(head + Operators.describe(node.rel()) + sharing(node, readers.count(node.id())));
    node.inputs()
        .forEach(input -> printTree(plan.nodes().get(input), indent + "  ", readers, shown, out));
  }

  private static String sharing(PlanNode node, int readers) {
    if (readers == 1) {
      return "";
    }
    return node.queries().size() == 1
        ? " (read " + readers + " times)"
        : " (shared by " + Figures.names(node.queries()) + ")";
  }

  /** Returns each node once per reader. */
  private Multiset<Integer> readers() {
    Multiset<Integer> readers =
        HashMultiset.create(Lists.transform(plan.queries(), PlannedQuery::node));
    plan.nodes().forEach(node -> readers.addAll(node.inputs()));
    return readers;
  }

  private Map<String, PlannedQuery> byName() {
    return Maps.uniqueIndex(plan.queries(), planned -> planned.query().name());
  }

  /** Returns the plan file, with what only a report has added to it. */
  @Override
  public Map<String, Object> json() {
    ObjectNode file = PlanFormat.write(plan, engine.recordedMetrics());
    plan.nodes().forEach(node -> describe(node, (ObjectNode) file.get("nodes").get(node.id())));
    file.withObjectProperty("cost").put("baseline", baseline.cost());
    Map<String, JsonNode> planned =
        Maps.uniqueIndex(file.get("queries"), query -> query.get("name").asText());
    Map<String, Object> json = new LinkedHashMap<>();
    file.properties().forEach(part -> json.put(part.getKey(), part.getValue()));
    json.put(
        "queries",
        engine.statuses().stream()
            .map(status -> json(status, planned.get(status.name())))
            .toList());
    json.put("evidence", evidence.json());
    json.put(
        "memory_bytes",
        ImmutableMap.of(
            "selected", Math.round(plan.bytes()), "baseline", Math.round(baseline.bytes())));
    json.put(
        "statistics", Maps.toMap(engine.sources(), source -> json(engine.statistics().of(source))));
    return json;
  }

  private static Map<String, Object> json(QueryStatus status, @Nullable JsonNode planned) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("name", status.name());
    json.put("text", status.text());
    json.put("place", status.place());
    json.put("status", status.outcome());
    if (planned == null) {
      json.put("reason", status.reason());
    } else {
      planned.properties().forEach(part -> json.putIfAbsent(part.getKey(), part.getValue()));
    }
    return json;
  }

  private static void describe(PlanNode node, ObjectNode json) {
    json.put("description", Operators.describe(node.rel()));
    if (node.rel() instanceof WindowChain chain) {
      ObjectNode window = json.putObject("window").put("width_ms", chain.grid().widthMillis());
      new KeptState(node).windowCount(chain).ifPresent(count -> window.put("count", count));
    }
  }

  private static Map<String, Object> json(SourceStatistics statistics) {
    return ImmutableMap.of(
        "origin",
        statistics.origin().name().toLowerCase(Locale.ROOT),
        "rows_per_second",
        statistics.rowsPerSecond(),
        "series",
        statistics.equals(SourceStatistics.ABSENT) ? 0 : statistics.series(),
        "distinct",
        statistics.distinct(),
        "skew",
        statistics.skew());
  }
}
