package io.asap.page;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import io.asap.cost.Statistics;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planning;
import io.asap.report.KeptState;
import io.asap.report.Prediction;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the JSON from which the page shows a plan. {@code data.js} reads it. */
public final class PlanData {
  private final Engine files;
  private final Planning planning;
  private final Plan plan;
  private final Prediction prediction;
  private final Numbering<String> texts = new Numbering<>();

  /** What a new plan would cost, if this one was chosen earlier and is not chosen now. */
  private final @Nullable Double bestCost;

  private record Totals(double cost, double cpu, double bytes) {}

  /** The score of a cost is 0 if costs are cores. */
  private record Summary(
      Totals selected,
      Totals baseline,
      double gap,
      @Nullable Double bestCost,
      double scorePerCost,
      String meaning,
      List<String> statistics,
      boolean guessed) {}

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private record BoxFacts(int title, int detail, int role, boolean kept, List<Integer> inputs) {}

  /** A query with the reason that it has no plan, or with what its plan promises. */
  private record QueryFacts(
      String name, String text, String place, String status, Map<String, Object> outcome) {}

  /** The boxes that are shown together, and the number of their drawing. */
  private record Part(List<Integer> boxes, int drawing) {}

  private PlanData(Engine files, Statistics statistics, Planning planning, @Nullable Plan running) {
    Plan best = planning.select();
    this.files = files;
    this.planning = planning;
    if (running == null || GroupAlternatives.areAlike(running, best)) {
      plan = best;
      bestCost = null;
    } else {
      // Its own costs are those of the statistics that it was chosen with.
      plan = planning.priced(running);
      bestCost = best.cost();
    }
    prediction = new Prediction(plan, planning.baseline(), statistics, files.costConstants());
  }

  /** Describes the plan that is selected for some files. */
  public static String of(Engine files, Planning planning) {
    return new PlanData(files, files.statistics(), planning, null).json(step -> {});
  }

  /**
   * Describes a server's plan, which may have learned queries beside those of its files.
   *
   * @param statistics those of the planning, at which the plan is priced
   * @param progress is told of each step
   */
  public static String of(
      Engine files,
      Statistics statistics,
      Planning planning,
      Plan running,
      Consumer<String> progress) {
    return new PlanData(files, statistics, planning, running).json(progress);
  }

  private String json(Consumer<String> progress) {
    progress.accept("Comparing %,d nodes with their alternatives".formatted(plan.nodes().size()));
    List<NodeFacts> nodes = NodeFacts.of(planning, plan, texts);
    PlanGraph graph = new PlanGraph(plan);
    List<BoxFacts> boxes = graph.boxes().stream().map(this::facts).toList();
    Numbering<List<Integer>> members = new Numbering<>();
    List<Integer> partOfQuery = graph.parts().stream().map(members::of).toList();
    Numbering<List<Drawing.Shape>> shapes = new Numbering<>();
    List<Part> parts =
        members.values().stream()
            .map(part -> new Part(part, shapes.of(Drawing.Shape.of(graph, part))))
            .toList();
    List<List<Drawing.Shape>> toDraw = shapes.values();
    List<Drawing> drawings = new ArrayList<>();
    for (List<Drawing.Shape> shape : toDraw) {
      progress.accept("Drawing graph %d of %d".formatted(drawings.size() + 1, toDraw.size()));
      drawings.add(Drawing.of(shape));
    }
    try {
      return new ObjectMapper()
          .writeValueAsString(
              ImmutableMap.of(
                  "summary", summary(),
                  "texts", texts.values(),
                  "queries", queries(),
                  "boxes", boxes,
                  "nodes", nodes,
                  "partOfQuery", partOfQuery,
                  "parts", parts,
                  "drawings", drawings));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Summary summary() {
    return new Summary(
        totals(plan),
        totals(prediction.baseline()),
        plan.gap(),
        bestCost,
        prediction.isScore() ? Prediction.SCORE_PER_COST : 0,
        Prediction.BASELINE + " " + prediction.meaningOfCost(),
        prediction.statisticsNotes(),
        !prediction.guessed().isEmpty());
  }

  private Totals totals(Plan either) {
    return new Totals(either.cost(), prediction.cpu(either), either.bytes());
  }

  private BoxFacts facts(PlanGraph.Box box) {
    return new BoxFacts(
        texts.of(box.caption().title()),
        texts.of(box.caption().detail()),
        texts.of(box.role().name()),
        box.kept(),
        box.inputs());
  }

  /** Returns the queries of the files, and then the learned ones, which have no place. */
  private List<QueryFacts> queries() {
    Map<String, QueryFacts> all = new LinkedHashMap<>();
    for (QueryStatus status : files.statuses()) {
      all.put(
          status.name(),
          new QueryFacts(
              status.name(),
              status.text(),
              status.place(),
              status.outcome().toString(),
              Map.of("reason", status.reason())));
    }
    Map<String, Double> shares = plan.shares();
    Map<String, Double> alone = prediction.baseline().shares();
    for (int position = 0; position < plan.queries().size(); position++) {
      PlannedQuery planned = plan.queries().get(position);
      String name = planned.query().name();
      QueryFacts declared = all.get(name);
      all.put(
          name,
          new QueryFacts(
              name,
              declared == null ? planned.query().text() : declared.text,
              declared == null ? "" : declared.place,
              QueryStatus.Outcome.PLANNED.toString(),
              ImmutableMap.of(
                  "position", position,
                  "schedule", planned.query().schedule().toString(),
                  "target", planned.query().target().inWords(),
                  "guarantee", planned.guarantee().inWords(),
                  "evidence",
                      planned.basis().premises().keySet().stream().map(String::valueOf).toList(),
                  "reads", KeptState.readBy(planned, plan),
                  "cost", shares.getOrDefault(name, 0.0),
                  "baselineCost", alone.getOrDefault(name, 0.0))));
    }
    return List.copyOf(all.values());
  }
}
