package io.asap.server.planning;

import io.asap.plan.Plan;
import io.asap.plan.Planner;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of a plan. It takes as long as planning to make, since the candidates that
 * lost are not held, so it is made in the background when somebody first looks.
 */
public final class PlanDescription {
  private final String id = UUID.randomUUID().toString();
  private final WorkloadFiles files;
  private final ServedWorkload served;
  private final Planner planner;
  private final Plan plan;
  private @Nullable CompletableFuture<String> json;
  private volatile String progress;

  PlanDescription(WorkloadFiles files, ServedWorkload served, Planner planner, Plan plan) {
    this.files = files;
    this.served = served;
    this.planner = planner;
    this.plan = plan;
    this.progress = "Finding the alternatives to the plan";
  }

  /** Returns a name that no other description has, also after a restart. */
  public String id() {
    return id;
  }

  /** Returns the step that its making has come to. */
  public String progress() {
    return progress;
  }

  /** Returns it if it is made, and starts on it if nobody has. A fault is thrown once. */
  public synchronized Optional<String> poll(Executor background) {
    CompletableFuture<String> making = json;
    if (making == null) {
      json = CompletableFuture.supplyAsync(this::make, background);
      return Optional.empty();
    } else if (making.isCompletedExceptionally()) {
      json = null;
    }
    return making.isDone() ? Optional.of(making.join()) : Optional.empty();
  }

  private String make() {
    return files.describe(
        served, planner.explore(served.workload()), plan, step -> progress = step);
  }
}
