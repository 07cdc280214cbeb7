package io.asap.calibration;

import com.google.common.math.Quantiles;
import io.asap.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Plans that are measured in turns, so that all code is compiled for all of its uses by the later
 * rounds, and no burst of other load spoils every time of one plan.
 */
public final class Trials {
  private final List<Trial> trials = new ArrayList<>();

  /** A workload's plans share their planner, which must not count as the memory of one of them. */
  private final List<Plan> plans = new ArrayList<>();

  private final List<List<Double>> cores = new ArrayList<>();

  public Trial add(Plan plan, Synthetic data, long reachMillis) {
    Trial trial = new Trial(plan, data, reachMillis);
    trials.add(trial);
    plans.add(plan);
    cores.add(new ArrayList<>());
    return trial;
  }

  /** Runs each plan for about some CPU time. */
  public void measure(Duration cpu) {
    for (int i = 0; i < trials.size(); i++) {
      cores.get(i).add(trials.get(i).cores(cpu));
    }
  }

  /**
   * Drops the trials one by one, and returns how much of the heap each frees. Load and cold code
   * only ever add to a time, so the CPU is that of the lower quartile of the rounds.
   */
  public List<Usage> finish() {
    Usage[] usages = new Usage[trials.size()];
    long before = ProcessMeters.liveBytes();
    for (int i = usages.length - 1; i >= 0; i--) {
      trials.remove(i);
      long after = ProcessMeters.liveBytes();
      usages[i] =
          new Usage(
              Quantiles.quartiles().index(1).compute(cores.get(i)), (double) (before - after));
      before = after;
    }
    plans.clear();
    return List.of(usages);
  }
}
