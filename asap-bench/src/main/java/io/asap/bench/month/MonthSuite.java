package io.asap.bench.month;

import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.mebibytes;
import static io.asap.bench.Table.times;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.Quantiles;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.bench.promql.Connection;
import io.asap.bench.promql.ServerProcess;
import io.asap.bench.promql.ServerProcess.Program;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Loads 32 days of counters into each server in turn. Each tick then sends a scrape and asks every
 * rule, at the offset that a ruler has given their group.
 */
public final class MonthSuite implements Suite {
  private static final int SERIES = 10_000;
  private static final int HISTORY_MINUTES = 32 * 1440;
  private static final int MINUTES_PER_REQUEST = 30;

  /** An hour of them, so that a window of the widest chain closes. */
  private static final int TICKS = 60;

  private static final long OFFSET_MILLIS = 17_342;
  private static final List<Integer> RANGE_MINUTES =
      List.of(5, 30, 60, 120, 360, 1440, 3 * 1440, 30 * 1440);

  /** What reordering a floating-point sum may change. */
  private static final double ROUNDING = 1e-9;

  /** Early enough for the ticks to be in the past too. */
  private final long start =
      Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli()
          - (HISTORY_MINUTES + TICKS + 30) * RequestCounter.SCRAPE_MILLIS;

  private record Trial(
      double tickCpuMillis,
      double rulesMillis,
      double firstSeconds,
      double loadMicros,
      long memoryBytes,
      long diskBytes,
      double restartSeconds,
      double difference) {}

  @Override
  public void run(Options options) throws IOException, InterruptedException {
    int series = 100 * (int) Math.max(1, options.size().scale() * SERIES / 100);
    int ticks = options.quick() ? 3 : TICKS;
    List<BurnRateOracle.Question> questions =
        IntStream.rangeClosed(0, ticks).boxed().flatMap(tick -> questions(tick).stream()).toList();
    List<Map<String, Double>> right =
        BurnRateOracle.answer(series, HISTORY_MINUTES + ticks + 1, questions);
    Map<Program, Trial> trials = new EnumMap<>(Program.class);
    for (Program program : List.of(Program.ASAP, Program.VICTORIA_METRICS)) {
      if (options.includes(program.title)) {
        trials.put(program, trial(program, series, ticks, right, options));
      }
    }
    report(series, trials);
  }

  private static List<BurnRateOracle.Question> questions(int tick) {
    long time = (HISTORY_MINUTES + tick + 1) * RequestCounter.SCRAPE_MILLIS - OFFSET_MILLIS;
    return RANGE_MINUTES.stream()
        .map(minutes -> new BurnRateOracle.Question(minutes * RequestCounter.SCRAPE_MILLIS, time))
        .toList();
  }

  private static String rule(long minutes) {
    return ("sum by (job) (rate(http_requests_total{code=\"500\"}[%dm]))"
            + " / sum by (job) (rate(http_requests_total[%<dm]))")
        .formatted(minutes);
  }

  private Trial trial(
      Program program, int series, int ticks, List<Map<String, Double>> right, Options options)
      throws IOException, InterruptedException {
    System.err.println("month: " + program.title);
    String rules =
        RANGE_MINUTES.stream()
            .map(
                it ->
                    "      - {record: 'job:errors:ratio%dm', expr: '%s'}\n".formatted(it, rule(it)))
            .collect(joining("", "groups:\n  - name: slo\n    interval: 1m\n    rules:\n", ""));
    Path file = Files.writeString(options.scratch().resolve("rules.yaml"), rules);
    try (ServerProcess server =
        new ServerProcess(program, List.of(file.toString()), "-Xmx512m", options)) {
      CounterWrites writes = new CounterWrites(series, start);
      Duration ready = server.settle();
      for (int minute = 0; minute < HISTORY_MINUTES; minute += MINUTES_PER_REQUEST) {
        server.connection().write(writes.next(MINUTES_PER_REQUEST));
      }
      server.flush();
      Duration loaded = server.settle();
      Duration warm = loaded;
      List<byte[]> replies = new ArrayList<>();
      double[] millis = new double[ticks + 1];
      for (int tick = 0; tick <= ticks; tick++) {
        server.connection().write(writes.next(1));
        server.flush();
        long began = System.nanoTime();
        replies.addAll(ask(server, tick));
        millis[tick] = (System.nanoTime() - began) / 1e6;
        warm = tick == 0 ? server.settle() : warm;
      }
      Duration ticking = server.settle().minus(warm);
      long memory = server.anonymousBytes();
      long disk = server.kill();
      Duration restart = server.restart();
      double difference = difference(replies, right);
      // MetricsQL defines rate differently, so its values are reported and not judged.
      if (program == Program.ASAP) {
        List<Map<String, Double>> last = right.subList(ticks * RANGE_MINUTES.size(), right.size());
        difference = Math.max(difference, difference(ask(server, ticks), last));
        checkState(difference <= ROUNDING, "an answer is off by %s", difference);
      }
      return new Trial(
          ticking.toNanos() / 1e6 / ticks,
          Quantiles.median().compute(Arrays.copyOfRange(millis, 1, millis.length)),
          millis[0] / 1e3,
          loaded.minus(ready).toNanos() / 1e3 / series / HISTORY_MINUTES,
          memory,
          disk,
          restart.toMillis() / 1e3,
          difference);
    }
  }

  private List<byte[]> ask(ServerProcess server, int tick) throws IOException {
    List<byte[]> replies = new ArrayList<>();
    for (BurnRateOracle.Question question : questions(tick)) {
      String query = rule(question.rangeMillis() / RequestCounter.SCRAPE_MILLIS);
      String form =
          "query=%s&time=%s"
              .formatted(
                  URLEncoder.encode(query, UTF_8), BigDecimal.valueOf(start + question.time(), 3));
      Connection.Reply reply = server.connection().post("/api/v1/query", form);
      checkState(reply.succeeded(), "%s: %s", query, new String(reply.body(), UTF_8));
      replies.add(reply.body());
    }
    return replies;
  }

  /** Returns the largest relative difference of any value. Each reply must have every job. */
  private static double difference(List<byte[]> replies, List<Map<String, Double>> right)
      throws IOException {
    ObjectMapper json = new ObjectMapper();
    double worst = 0;
    for (int i = 0; i < replies.size(); i++) {
      JsonNode rows = json.readTree(replies.get(i)).at("/data/result");
      checkState(rows.size() == right.get(i).size(), "reply %s has %s jobs", i, rows.size());
      for (JsonNode row : rows) {
        double wanted = requireNonNull(right.get(i).get(row.at("/metric/job").asText()));
        worst = Math.max(worst, Math.abs(row.at("/value/1").asDouble() / wanted - 1));
      }
    }
    return worst;
  }

  private static void report(int series, Map<Program, Trial> trials) {
    Table table =
        new Table(
            "month, %,d series".formatted(series),
            "Server",
            "Tick's CPU, ms",
            "Rules, ms",
            "First tick, s",
            "Load CPU, µs per sample",
            "Memory",
            "Disk",
            "Restart, s",
            "Largest difference");
    trials.forEach(
        (program, trial) ->
            table.row(
                program.title,
                figure(trial.tickCpuMillis),
                figure(trial.rulesMillis),
                figure(trial.firstSeconds),
                figure(trial.loadMicros),
                mebibytes((double) trial.memoryBytes),
                mebibytes((double) trial.diskBytes),
                figure(trial.restartSeconds),
                "%.1e".formatted(trial.difference)));
    Trial ours = trials.get(Program.ASAP);
    Trial peer = trials.get(Program.VICTORIA_METRICS);
    if (ours != null && peer != null) {
      System.out.printf(
          "%nA tick takes %s less CPU, and the disk is %s as large.%n",
          times(peer.tickCpuMillis / ours.tickCpuMillis),
          times((double) ours.diskBytes / peer.diskBytes));
    }
  }
}
