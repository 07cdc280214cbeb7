package io.asap.server.planning;

import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.promql.PromqlOptions;
import io.asap.selection.Selection;
import io.asap.server.api.ServerOptions;
import io.asap.server.observe.LearnedQuery;
import io.asap.store.StoredPlan;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A plan for a workload, with what it keeps running of earlier ones.
 *
 * @param page what the server's page shows of it
 * @param planningNanos how long it took to choose
 */
public record ChosenPlan(
    ServedWorkload served,
    Plan plan,
    StoredPlan.Handover handover,
    PlanDescription page,
    long planningNanos) {
  /**
   * Without a stated retention, enough is held for Grafana's default six hours and their windows.
   */
  private static final long SPARE_MILLIS = 7 * 3_600_000;

  /** A stored plan is taken to have been as slow to choose as this for each query. */
  private static final long NANOS_PER_QUERY = TimeUnit.MILLISECONDS.toNanos(20);

  /** What a start is told to do about the plan of its data folder. */
  public record Start(boolean replans, boolean dropsRetired) {}

  /** Reads the files, and goes on with the data folder's plan if that was made for them. */
  public static ChosenPlan first(
      WorkloadFiles files,
      UnaryOperator<PromqlOptions> promql,
      ServerOptions options,
      Start start,
      Consumer<String> log) {
    Path dir = options.dataFolder();
    Engine engine;
    try {
      engine = files.load(promql, true);
    } catch (InputException e) {
      if (dir == null || StoredPlan.read(dir, true).last().isEmpty()) {
        throw e;
      }
      engine = files.load(promql, false);
      log.accept("starting without the statistics of " + e.getMessage());
    }
    StoredPlan stored = dir == null ? StoredPlan.NONE : StoredPlan.read(dir, start.replans);
    List<LearnedQuery> learned =
        dir == null || !options.learns() ? List.of() : ServedWorkload.learnedIn(dir);
    ServedWorkload served =
        ServedWorkload.of(engine, learned, engine.statistics(), options.upstream() != null);
    long time = dir == null ? 0 : StoredPlan.timeOf(dir);
    Optional<Plan> same = start.replans ? Optional.empty() : stored.planFor(served.workload());
    if (same.isPresent()) {
      log.accept("going on with the plan of " + dir + "; --replan chooses anew");
    }
    ChosenPlan chosen =
        same.isPresent()
            ? keep(files, served, same.get(), stored, !start.dropsRetired, time)
            : select(files, served, stored, !start.dropsRetired, time, planning -> {});
    if (dir != null) {
      stored.trimBy(chosen.plan, dir).ifPresent(log);
    }
    if (chosen.handover.retires()) {
      log.accept("keeping the history of earlier plans; --drop-retired gives it up");
    }
    return chosen;
  }

  static ChosenPlan keep(
      WorkloadFiles files,
      ServedWorkload served,
      Plan plan,
      StoredPlan stored,
      boolean retires,
      long time) {
    return new ChosenPlan(
        served,
        plan,
        stored.handOverTo(plan, served.files().promqlOptions(), retires, time),
        new PlanDescription(files, served, served.planner(), plan),
        NANOS_PER_QUERY * plan.queries().size());
  }

  /** Chooses a plan, and shows its memo to a caller before that is freed. */
  static ChosenPlan select(
      WorkloadFiles files,
      ServedWorkload served,
      StoredPlan stored,
      boolean retires,
      long time,
      Consumer<Planning> reader) {
    long started = System.nanoTime();
    Planning planning = served.planner().explore(served.workload());
    Plan plan = planning.select();
    Selection selection = planning.selection();
    PlanDescription page =
        new PlanDescription(
            files, served, served.planner().withSelector(problem -> selection), plan);
    reader.accept(planning);
    // The plan's operators would keep the whole memo alive, through their cluster.
    plan.nodes().stream().findAny().ifPresent(node -> node.rel().getCluster().getPlanner().clear());
    long nanos = System.nanoTime() - started;
    return new ChosenPlan(
        served,
        plan,
        stored.handOverTo(plan, served.files().promqlOptions(), retires, time),
        page,
        nanos);
  }

  /** Returns it running, with no rows yet. */
  public LiveWorkload start(ServerOptions.Limits limits) {
    LiveWorkload live =
        new LiveWorkload(handover.running(), served.files().costsOf(served.statistics()));
    // What runs may still have the retention of an earlier workload.
    if (plan.deployment().rawRetentionMillis() == 0) {
      long millis = Math.min(SPARE_MILLIS, live.plan().deployment().maxRawRetentionMillis());
      live.write(
          runtime -> {
            runtime.keepSpareSamples(millis, limits.stateBytes() / 2);
            return runtime;
          });
    }
    return live;
  }

  /** Notes it in a data folder that is open. */
  public void save(@Nullable Path dir) {
    if (dir != null) {
      served.saveLearned(dir);
      handover.save(dir);
    }
  }

  /** Returns it with other statistics, at whose prices the page then shows it. */
  ChosenPlan repriced(WorkloadFiles files, ServedWorkload measured) {
    PlanDescription priced = new PlanDescription(files, measured, measured.planner(), plan);
    return new ChosenPlan(measured, plan, handover, priced, planningNanos);
  }

  ChosenPlan with(ServedWorkload same) {
    return new ChosenPlan(same, plan, handover, page, planningNanos);
  }
}
