package io.asap.bench.flink;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.io.CountingOutputStream;
import com.sun.management.OperatingSystemMXBean;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.plan.Plan;
import io.asap.runtime.Outcome;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.runtime.shard.Router;
import io.asap.runtime.shard.Shard;
import io.asap.series.Labels;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/**
 * Runs each load once to warm up and once to be timed. A Flink run includes starting and stopping
 * its cluster, and takes no checkpoints.
 */
public final class FlinkSuite implements Suite {
  private static final List<Load> LOADS =
      List.of(
          new Load("rate", "sum by (job) (rate(http_requests[5m]))", "exact", 100_000, 15_000, 60),
          new Load(
              "quantile",
              "max by (job) (quantile_over_time(0.99, http_requests[10m]))",
              "{relative: 0.01}",
              4000,
              1000,
              1500));

  private record Timed<T>(T result, double seconds, double cpuSeconds) {}

  @Override
  public void run(Options options) throws Exception {
    List<Load> loads =
        LOADS.stream()
            .filter(load -> options.includes(load.name()))
            .map(load -> options.quick() ? load.quick() : load)
            .toList();
    // This comes first, because a cluster that has stopped frees its memory only by and by.
    Table state =
        new Table("State on a shard", "Load", "Heap bytes a series", "Checkpoint bytes a series");
    for (Load load : loads) {
      measureState(state, load.plan(options.scratch()), load);
    }
    Table speed =
        new Table(
            "Flink beside the local engine",
            "Load",
            "Engine",
            "Samples a second",
            "CPU µs a sample",
            "Bytes a sample to shards",
            "Bytes a sample to finishers");
    for (Load load : loads) {
      Plan plan = load.plan(options.scratch());
      local(plan, load.quick());
      FlinkRun.of(plan, load.quick(), 2);
      Timed<List<Outcome>> local = timed(() -> local(plan, load));
      row(speed, load, "local", local, "", "");
      for (int parallelism : List.of(1, 2)) {
        Timed<FlinkRun> flink = timed(() -> FlinkRun.of(plan, load, parallelism));
        check(flink.result.outcomes(), local.result);
        row(
            speed,
            load,
            "Flink, parallelism " + parallelism,
            flink,
            Table.figure((double) flink.result.bytesToShards() / load.samples()),
            Table.figure((double) flink.result.bytesToFinishers() / load.samples()));
      }
    }
  }

  private static void row(
      Table table, Load load, String engine, Timed<?> run, String toShards, String toFinishers) {
    table.row(
        load.name(),
        engine,
        Table.figure(load.samples() / run.seconds),
        Table.figure(1e6 * run.cpuSeconds / load.samples()),
        toShards,
        toFinishers);
  }

  private static <T> Timed<T> timed(Callable<T> work) throws Exception {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long cpu = system.getProcessCpuTime();
    long start = System.nanoTime();
    T result = work.call();
    return new Timed<>(
        result, (System.nanoTime() - start) / 1e9, (system.getProcessCpuTime() - cpu) / 1e9);
  }

  private static List<Outcome> local(Plan plan, Load load) {
    PlanRuntime runtime = new PlanRuntime(plan);
    Labels[] series =
        IntStream.range(0, load.series()).mapToObj(load::labels).toArray(Labels[]::new);
    List<Outcome> outcomes = new ArrayList<>();
    for (int tick = 0; tick < load.ticks(); tick++) {
      long time = load.time(tick);
      for (int id = 0; id < series.length; id++) {
        runtime.addSample(series[id], time, load.sample(series[id], id, tick).value());
      }
      runtime.advanceTo(time);
      if (plan.queries().get(0).query().schedule().grid().isBoundary(time)) {
        outcomes.add(new Outcome("q", time, runtime.evaluate("q", time), Optional.empty()));
      }
    }
    return outcomes;
  }

  private static void check(List<Outcome> flink, List<Outcome> local) {
    Map<List<Object>, Double> expected = values(local);
    Map<List<Object>, Double> actual = values(flink);
    checkState(
        !expected.isEmpty() && actual.keySet().equals(expected.keySet()), "Flink has other rows");
    expected.forEach(
        (row, value) ->
            checkState(
                Math.abs(requireNonNull(actual.get(row)) - value) <= 1e-9 * value,
                "Flink differs at %s",
                row));
  }

  private static Map<List<Object>, Double> values(List<Outcome> outcomes) {
    ImmutableMap.Builder<List<Object>, Double> values = ImmutableMap.builder();
    for (Outcome outcome : outcomes) {
      outcome
          .answer()
          .rows()
          .forEach(row -> values.put(List.of(outcome.time(), row[0]), (Double) row[1]));
    }
    return values.buildOrThrow();
  }

  /** Weighs a shard with a fifth of the series by what letting go of it frees. */
  private static void measureState(Table table, Plan plan, Load load) {
    int series = load.series() / 5;
    List<Shard> held = Lists.newArrayList(fill(plan, load, series));
    CountingOutputStream checkpoint = new CountingOutputStream(OutputStream.nullOutputStream());
    held.get(0).write(checkpoint);
    long with = heap();
    held.clear();
    table.row(
        load.name(),
        Table.figure((double) (with - heap()) / series),
        Table.figure((double) checkpoint.getCount() / series));
  }

  /** Returns a shard in which the last tick still waits for its watermark. */
  private static Shard fill(Plan plan, Load load, int series) {
    DistributedPlan cut = new DistributedPlan(plan, 1, Map.of());
    Router router = new Router(cut);
    Shard shard = new Shard(cut, Range.all());
    for (int tick = 0; tick < load.ticks(); tick++) {
      for (int id = 0; id < series; id++) {
        router.add(load.sample(load.labels(id), id, tick));
        // A busy job has few series of one shard in a batch, so they share few texts.
        if (router.size() == 512 || id == series - 1) {
          router.flush((number, batch) -> shard.accept(batch, late -> {}));
        }
      }
      shard.advanceTo(load.time(tick) - 1, (group, time, part) -> {});
    }
    return shard;
  }

  private static long heap() {
    // Weak caches take a second round to empty.
    ManagementFactory.getMemoryMXBean().gc();
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
