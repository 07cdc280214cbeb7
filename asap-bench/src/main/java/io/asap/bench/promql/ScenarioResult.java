package io.asap.bench.promql;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * What one server did on one scenario.
 *
 * @param refreshMillis per tick, the wall time of the workload's queries
 * @param unplannedMillis likewise for the query that is not in the workload
 * @param writeMillis per tick, the wall time of the write
 * @param tickCpuMillis the CPU time of a tick: its write, its queries and what follows from them
 * @param loadMicros the CPU time per sample of loading the history
 * @param startCpuSeconds the CPU time before the first write
 * @param replies in the order asked
 */
record ScenarioResult(
    List<Double> refreshMillis,
    List<Double> unplannedMillis,
    List<Double> writeMillis,
    double tickCpuMillis,
    double loadMicros,
    double startCpuSeconds,
    long residentBytes,
    List<byte[]> replies) {
  private static final Duration BATCH = Duration.ofMinutes(10);
  private static final Duration TICK = Duration.ofMinutes(1);

  /** Loads the history up to a time, and then runs some ticks. */
  static ScenarioResult run(ServerProcess server, Scenario scenario, long end, int ticks)
      throws IOException, InterruptedException {
    Connection connection = server.connection();
    Writes writes = new Writes(scenario.samples(), end - scenario.history().toMillis());
    Duration started = server.settle();
    while (writes.time() < end) {
      connection.write(writes.next(BATCH));
    }
    server.flush();
    Duration loaded = server.settle();
    double loadMicros = loaded.minus(started).toNanos() / 1e3 / writes.count();

    List<Double> refresh = new ArrayList<>();
    List<Double> writing = new ArrayList<>();
    List<byte[]> replies = new ArrayList<>();
    List<Long> times = new ArrayList<>();
    SplittableRandom random = new SplittableRandom(2);
    for (int tick = 0; tick < ticks; tick++) {
      long time = writes.time() + offset(scenario, random);
      times.add(time);
      byte[] request = writes.next(TICK);
      long before = System.nanoTime();
      connection.write(request);
      writing.add((System.nanoTime() - before) / 1e6);
      server.flush();
      refresh.add(ask(connection, targets(scenario, scenario.queries(), time), replies));
    }
    double tickCpuMillis = server.settle().minus(loaded).toNanos() / 1e6 / ticks;
    long resident = server.residentBytes();

    List<Double> unplanned = new ArrayList<>();
    for (long time : scenario.unplanned().isPresent() ? times : List.<Long>of()) {
      List<String> query = List.of(scenario.unplanned().orElseThrow());
      unplanned.add(ask(connection, targets(scenario, query, time), replies));
    }
    return new ScenarioResult(
        refresh,
        unplanned,
        writing,
        tickCpuMillis,
        loadMicros,
        started.toMillis() / 1e3,
        resident,
        replies);
  }

  private static long offset(Scenario scenario, SplittableRandom random) {
    if (scenario.asking() != Scenario.Asking.AT_ANY_TIME) {
      return 0;
    }
    long offset = random.nextLong(TICK.toMillis());
    return offset % scenario.samples().intervalMillis() == ScrapedSamples.DELAY_MILLIS
        ? offset + 1
        : offset;
  }

  private static List<String> targets(Scenario scenario, List<String> queries, long time) {
    String route =
        scenario.asking() == Scenario.Asking.AS_A_GRAPH
            ? "query_range?start=%s&end=%s&step=60"
                .formatted(seconds(time - Scenario.GRAPH.toMillis()), seconds(time))
            : "query?time=" + seconds(time);
    return queries.stream()
        .map(
            query ->
                "/api/v1/" + route + "&query=" + URLEncoder.encode(query, StandardCharsets.UTF_8))
        .toList();
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }

  private static double ask(Connection connection, List<String> targets, List<byte[]> replies)
      throws IOException {
    long before = System.nanoTime();
    for (String target : targets) {
      replies.add(connection.get(target));
    }
    return (System.nanoTime() - before) / 1e6;
  }

  static double median(List<Double> values) {
    return Quantiles.median().compute(values);
  }

  double refresh() {
    return median(refreshMillis);
  }
}
