package io.asap.bench.planning;

import static com.google.common.base.Preconditions.checkState;

import com.sun.management.OperatingSystemMXBean;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.selection.Problem;
import io.asap.workload.Workload;
import java.lang.management.ManagementFactory;

/**
 * One planning of a workload, from lowered queries to the plan. Times are in seconds.
 *
 * @param memo normalising the queries and firing the rules
 * @param pricing finding the edges and their prices
 * @param selection selecting, auditing and building the plan and the baseline
 * @param cpu of the whole process, with its collector and compiler
 * @param heapBytes see {@link HeapWatch}
 */
record TimedPlanning(
    int queries,
    int candidates,
    double memo,
    double pricing,
    double selection,
    double cpu,
    double heapBytes,
    double gap) {
  private static final double NANOS_PER_SECOND = 1e9;

  static TimedPlanning of(Planner planner, Workload workload) {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    try (HeapWatch heap = new HeapWatch()) {
      long cpuBefore = system.getProcessCpuTime();
      long start = System.nanoTime();
      Planning planning = planner.explore(workload);
      long explored = System.nanoTime();
      Problem problem = planning.problem();
      long priced = System.nanoTime();
      Plan plan = planning.select();
      long selected = System.nanoTime();
      long cpu = system.getProcessCpuTime() - cpuBefore;
      double heapBytes = heap.peakBytes();
      check(plan, planning);
      return new TimedPlanning(
          workload.queries().size(),
          problem.options().size(),
          (explored - start) / NANOS_PER_SECOND,
          (priced - explored) / NANOS_PER_SECOND,
          (selected - priced) / NANOS_PER_SECOND,
          cpu / NANOS_PER_SECOND,
          heapBytes,
          plan.gap());
    }
  }

  private static void check(Plan plan, Planning planning) {
    checkState(
        plan.queries().size() == planning.memo().workload().queries().size()
            && plan.queries().stream().allMatch(it -> it.query().target().isMetBy(it.guarantee())),
        "the plan misses a target");
    checkState(plan.cost() <= planning.baseline().cost() * (1 + 1e-9), "the baseline is cheaper");
  }

  double seconds() {
    return memo + pricing + selection;
  }
}
