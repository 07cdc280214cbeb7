package io.asap.bench.flink;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.runtime.Event;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Series of five labels that are all scraped at each tick, and one query over them each minute. */
record Load(String name, String query, String accuracy, int series, long tickMillis, int ticks)
    implements Serializable {
  private static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final int JOBS = 20;

  Load quick() {
    return new Load(name, query, accuracy, Math.max(JOBS, series / 50), tickMillis, ticks);
  }

  long samples() {
    return (long) series * ticks;
  }

  long time(long tick) {
    return START + (tick + 1) * tickMillis;
  }

  Labels labels(int id) {
    return Labels.of(
        Labels.NAME,
        "http_requests",
        "job",
        "service-" + id % JOBS,
        "instance",
        "10.0." + id / 25_600 + "." + id / 100 % 256 + ":8080",
        "handler",
        "/api/v1/" + id / JOBS % 5,
        "code",
        "200");
  }

  /** Returns a sample of a counter that has a pace of its own, and noise in its fraction. */
  Event.Sample sample(Labels labels, int id, long tick) {
    double noise = (HashCommon.murmurHash3(tick * series + id) >>> 11) * 0x1p-53;
    return new Event.Sample(labels, time(tick), (tick + noise) * (1 + id % 97));
  }

  Plan plan(Path folder) throws IOException {
    String workload =
        """
        statistics: {http_requests: {series: %d, scrape_interval: %dms, distinct: {job: %d}}}
        deployment: {lateness: 0s}
        queries: [{name: q, promql: '%s', every: 1m, accuracy: %s}]
        """
            .formatted(series, tickMillis, JOBS, query, accuracy);
    Engine engine =
        Engine.load(
            List.of(Files.writeString(folder.resolve(name + ".yaml"), workload)), Defaults.NONE);
    return engine.planner().explore(engine.workload()).select();
  }
}
