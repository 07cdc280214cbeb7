package io.asap.bench.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.runtime.PlanRuntime;
import io.asap.trait.StateType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The dashboard on the plan that ASAP chooses for it, fed and asked through the embedding API. */
final class AsapDashboard {
  private final Plan plan;
  private final PlanRuntime runtime;

  AsapDashboard(Path folder, double rowsPerSecond) throws IOException {
    String queries =
        Panel.QUERIES.stream()
            .map(
                query ->
                    "  - {name: %s, accuracy: %s, sql: \"%s\"}"
                        .formatted(
                            query.name(),
                            query.panel().accuracy,
                            query.panel().sql.formatted(query.rows("CURRENT_TIMESTAMP"))))
            .collect(joining("\n"));
    String workload =
        """
        data: [{table: events, time: ts, columns: %s}]
        statistics:
          events: {rows_per_second: %s, distinct: {service: %d, path: %d, user_id: %d}}
        defaults: {every: 10s}
        queries:
        %s
        """
            .formatted(
                RequestEvents.COLUMNS,
                rowsPerSecond,
                RequestEvents.SERVICES,
                RequestEvents.PATHS,
                RequestEvents.USERS,
                queries);
    Path file = Files.writeString(folder.resolve("dashboard.yaml"), workload);
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    plan = engine.planner().explore(engine.workload()).select();
    runtime = new PlanRuntime(plan);
  }

  /** Returns the families and layouts of the plan. */
  String describe() {
    return plan.nodes().stream()
        .filter(node -> node.rel() instanceof SummaryMerge || node.rel() instanceof SummaryAgg)
        .map(
            node ->
                StateType.familyOf(node.rel()).orElseThrow().name()
                    + " "
                    + Objects.toString(node.traits().layout(), "from rows")
                        .toLowerCase(Locale.ROOT))
        .distinct()
        .sorted()
        .collect(joining(", "));
  }

  void add(List<RequestEvents.Event> events, long now) {
    for (RequestEvents.Event event : events) {
      runtime.addRow(
          "events",
          new Object[] {
            event.time(), event.service(), event.path(), event.user(), event.latency()
          });
    }
    runtime.advanceTo(now);
  }

  Map<Panel.Query, List<Object[]>> refresh(long now) {
    return Maps.toMap(Panel.QUERIES, query -> runtime.evaluate(query.name(), now).rows());
  }
}
