package io.asap.page;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.asap.engine.QueryStatus;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.selection.Selection;
import io.asap.workload.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.text.StringSubstitutor;

/** A plan as one HTML page, which loads nothing else. */
public final class PlanPage {
  private static final List<String> SCRIPTS =
      List.of("data.js", "text.js", "graph.js", "details.js", "page.js");

  private final Summary summary;
  private final PlanGraph graph;
  private final List<NodeFacts> nodes;
  private final List<QueryFacts> queries;
  private final List<BoxFacts> boxes;
  private final Numbering<String> texts = new Numbering<>();

  private record Summary(
      double cost, double baselineCost, double bytes, double baselineBytes, double gap) {}

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private record BoxFacts(int title, int detail, int role, boolean kept, List<Integer> inputs) {}

  /** A query with the reason that it has no plan, or with what its plan promises. */
  private record QueryFacts(
      String name, String text, String place, String status, Map<String, Object> outcome) {}

  /** The boxes that are shown together, and the number of their drawing. */
  private record Part(List<Integer> boxes, int drawing) {}

  private PlanPage(Planning planning, Plan plan, List<QueryStatus> statuses) {
    Plan baseline = planning.baseline();
    summary = new Summary(plan.cost(), baseline.cost(), plan.bytes(), baseline.bytes(), plan.gap());
    graph = new PlanGraph(plan);
    boxes = graph.boxes().stream().map(box -> facts(box, texts)).toList();
    nodes = NodeFacts.of(planning, plan, texts);
    Map<String, Map<String, Object>> promises = promises(plan, baseline);
    queries =
        statuses.stream()
            .map(
                status ->
                    new QueryFacts(
                        status.name(),
                        status.text(),
                        status.place(),
                        status.outcome().toString(),
                        promises.getOrDefault(status.name(), Map.of("reason", status.reason()))))
            .toList();
  }

  /**
   * Returns the page of the plan that a planning selects.
   *
   * @param statuses every query of the files, planned or not
   */
  public static String html(Planning planning, List<QueryStatus> statuses) {
    return new PlanPage(planning, planning.select(), statuses).fill();
  }

  /**
   * Returns the same page, to be made when it is first asked for. Until then only the selection is
   * held, and not the candidates that lost: the planner that made them lays them out again.
   */
  public static Supplier<String> later(
      Planner planner, Planning planning, List<QueryStatus> statuses) {
    Workload workload = planning.memo().workload();
    Selection selection = planning.selection();
    return Suppliers.memoize(
        () -> html(planner.withSelector(problem -> selection).explore(workload), statuses));
  }

  /**
   * Returns the page of a plan that was selected earlier. It has the candidates that lost only if
   * the planner selects the same again.
   */
  public static Supplier<String> later(
      Planner planner, Workload workload, Plan plan, List<QueryStatus> statuses) {
    return Suppliers.memoize(() -> new PlanPage(planner.explore(workload), plan, statuses).fill());
  }

  private static BoxFacts facts(PlanGraph.Box box, Numbering<String> texts) {
    return new BoxFacts(
        texts.of(box.caption().title()),
        texts.of(box.caption().detail()),
        texts.of(box.role().name()),
        box.kept(),
        box.inputs());
  }

  private static Map<String, Map<String, Object>> promises(Plan plan, Plan baseline) {
    Map<String, Double> shares = plan.shares();
    Map<String, Double> alone = baseline.shares();
    Map<String, Map<String, Object>> promises = new HashMap<>();
    for (PlannedQuery planned : plan.queries()) {
      String name = planned.query().name();
      promises.put(
          name,
          ImmutableMap.of(
              "position", promises.size(),
              "schedule", planned.query().schedule().toString(),
              "target", planned.query().target().toString(),
              "guarantee", planned.guarantee().toString(),
              "evidence",
                  planned.basis().premises().keySet().stream().map(String::valueOf).toList(),
              "cost", shares.getOrDefault(name, 0.0),
              "baselineCost", alone.getOrDefault(name, 0.0)));
    }
    return promises;
  }

  private String fill() {
    String style = resource("page.css");
    String script = SCRIPTS.stream().map(PlanPage::resource).collect(Collectors.joining("\n"));
    return new StringSubstitutor(
            Map.of(
                "style", style,
                "styleHash", hash(style),
                "script", script,
                "scriptHash", hash(script),
                "data", data()))
        .setDisableSubstitutionInValues(true)
        .replace(resource("page.html"));
  }

  private String data() {
    Numbering<List<Integer>> members = new Numbering<>();
    List<Integer> partOfQuery = graph.parts().stream().map(members::of).toList();
    Numbering<List<Drawing.Shape>> shapes = new Numbering<>();
    List<Part> parts =
        members.values().stream()
            .map(part -> new Part(part, shapes.of(Drawing.Shape.of(graph, part))))
            .toList();
    Map<String, Object> data =
        ImmutableMap.of(
            "summary", summary,
            "texts", texts.values(),
            "queries", queries,
            "boxes", boxes,
            "nodes", nodes,
            "partOfQuery", partOfQuery,
            "parts", parts,
            "drawings", shapes.values().stream().map(Drawing::of).toList());
    try {
      // Within a script element, only this character can start markup.
      return new ObjectMapper().writeValueAsString(data).replace("<", "\\u003c");
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A browser hashes a script with its line ends made alike. */
  private static String resource(String name) {
    try {
      return Resources.toString(Resources.getResource(PlanPage.class, name), StandardCharsets.UTF_8)
          .replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(String text) {
    return Base64.getEncoder()
        .encodeToString(Hashing.sha256().hashString(text, StandardCharsets.UTF_8).asBytes());
  }
}
