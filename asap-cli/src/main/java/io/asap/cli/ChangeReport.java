package io.asap.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.promql.PromqlOptions;
import io.asap.server.planning.ServedWorkload;
import io.asap.server.upstream.UpstreamSettings;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.store.PlanChange;
import io.asap.store.StoredPlan;
import io.asap.workload.InputException;
import io.asap.workload.Workload;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What {@code asap serve} would keep, fill and drop in a data folder. */
record ChangeReport(Path dir, boolean samePlan, PlanChange change, Optional<String> trim)
    implements Report {
  /**
   * Plans as a server would that starts on a folder, with the queries that the folder has learned.
   */
  static ChangeReport of(Path dir, Function<UnaryOperator<PromqlOptions>, Engine> files) {
    StoredPlan stored = StoredPlan.read(dir, false);
    if (stored.last().isEmpty()) {
      throw new InputException(dir + ": no plan is stored here; name the --data-dir of a server");
    }
    Optional<UpstreamSettings> upstream = UpstreamWatch.settingsIn(dir);
    Engine engine =
        files.apply(options -> upstream.map(known -> known.meaning(options)).orElse(options));
    Workload workload =
        ServedWorkload.of(
                engine, ServedWorkload.learnedIn(dir), engine.statistics(), upstream.isPresent())
            .workload();
    Optional<Plan> same = stored.planFor(workload);
    Plan plan = same.orElseGet(() -> engine.planner().explore(workload).select());
    return new ChangeReport(
        dir,
        same.isPresent(),
        stored.changeBy(
            stored.handOverTo(plan, engine.promqlOptions(), true, StoredPlan.timeOf(dir))),
        stored.trimBy(plan, dir));
  }

  @Override
  public void print(PrintWriter out) {
    out.println(samePlan ? dir + " goes on with its plan." : dir + " gets a new plan.");
    print(out, "Kept, with their history", change.kept());
    print(
        out,
        "Filled from the raw samples held, and from the upstream if there is one",
        change.filled());
    print(
        out,
        "Retired, and still fed and asked where the plan does not reach back yet",
        change.retired().entrySet().stream()
            .map(query -> query.getKey() + ", until " + Instant.ofEpochMilli(query.getValue()))
            .toList());
    print(out, "Dropped, as their history has aged out", change.dropped());
    trim.ifPresent(warning -> out.printf("%nWarning: %s.%n", warning));
  }

  private static void print(PrintWriter out, String title, List<String> names) {
    out.printf("%n%s: %s%n", title, names.isEmpty() ? "none" : names.size());
    names.forEach(name -> out.println("  " + name));
  }

  @Override
  public Map<String, Object> json() {
    ImmutableMap.Builder<String, Object> json = ImmutableMap.builder();
    json.putAll(
        ImmutableMap.of(
            "kept", change.kept(),
            "filled", change.filled(),
            "retired",
                Maps.transformValues(
                    change.retired(), time -> Instant.ofEpochMilli(time).toString()),
            "dropped", change.dropped()));
    trim.ifPresent(warning -> json.put("warning", warning));
    return json.buildOrThrow();
  }
}
