package io.asap.export.prometheus.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import io.asap.importer.PrometheusApi;
import io.asap.input.ServerAccess;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Asks a Prometheus one query at a time. It waits for as long as the last one took before it sends
 * the next, so it keeps the server busy for at most half of the time.
 */
public final class PacedServer {
  /** Prometheus's own limit for a query. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final PrometheusApi api;
  private long nextNanos = System.nanoTime();
  private Duration last = Duration.ZERO;

  /** How long the server took to answer, or else why it refused. */
  record Request(Optional<Duration> time, Optional<String> refusal) {
    static final Request NOT_SENT = new Request(Optional.empty(), Optional.empty());
  }

  public PacedServer(ServerAccess server) {
    api = new PrometheusApi(server, TIMEOUT);
  }

  /** Returns the time by the server's clock. */
  public long now() {
    JsonNode time = api.get("query", Map.of("query", "time()")).path("result");
    return Math.round(time.path(0).asDouble() * 1000);
  }

  /**
   * Returns the groups of rules that the server evaluates. Without any, a ruler may be elsewhere.
   */
  public Optional<JsonNode> ruleGroups() {
    try {
      return Optional.of(api.get("rules", Map.of("type", "record")).path("groups"))
          .filter(groups -> !groups.isEmpty());
    } catch (InputException e) {
      return Optional.empty();
    }
  }

  /** Returns when the server's samples of {@code up} begin, if that was in the last day. */
  OptionalLong firstScrape(long now) {
    long step = Duration.ofMinutes(1).toMillis();
    long count = Duration.ofHours(25).toMinutes();
    return steps("count(up)", now, step, count).values().columnKeySet().stream()
        .mapToLong(Long::longValue)
        .min()
        .stream()
        .filter(first -> first > now - Duration.ofDays(1).toMillis())
        .findAny();
  }

  /** Returns how many series a query yields now, or nothing if it fails. */
  public OptionalDouble count(String query) {
    PrometheusApi.Outcome outcome = ask("query", Map.of("query", "count(" + query + ")"));
    return outcome.refusal().isPresent()
        ? OptionalDouble.empty()
        : OptionalDouble.of(outcome.data().at("/result/0/value/1").asDouble(0));
  }

  /** Returns the labels of a query's first series in the order of their texts, or else none. */
  Map<String, String> firstLabels(String query, long time) {
    Map<String, String> labels = new TreeMap<>();
    Streams.stream(
            ask("query", Map.of("query", query, "time", seconds(time))).data().path("result"))
        .map(series -> series.path("metric"))
        .filter(metric -> !metric.isEmpty())
        .min(Comparator.comparing(JsonNode::toString))
        .ifPresent(
            first ->
                first.properties().forEach(it -> labels.put(it.getKey(), it.getValue().asText())));
    return labels;
  }

  /** Returns a query's values at some steps that end at a time. */
  AnsweredSteps steps(String query, long end, long stepMillis, long count) {
    PrometheusApi.Outcome outcome =
        ask(
            "query_range",
            Map.of(
                "query",
                query,
                "start",
                seconds(end - (count - 1) * stepMillis),
                "end",
                seconds(end),
                "step",
                Durations.format(stepMillis)));
    return AnsweredSteps.of(query, outcome);
  }

  /** Returns how long a query takes as its reader asks it, or nothing if it fails. */
  public Optional<Duration> time(String query, long end, long stepMillis, long historyMillis) {
    return request(query, end, stepMillis, historyMillis).time();
  }

  /** Sends a query as its reader asks it. */
  Request request(String query, long end, long stepMillis, long historyMillis) {
    long step = Math.max(1, stepMillis);
    Optional<String> refusal = steps(query, end, step, historyMillis / step + 1).refusal();
    return new Request(refusal.isPresent() ? Optional.empty() : Optional.of(last), refusal);
  }

  private PrometheusApi.Outcome ask(String endpoint, Map<String, String> parameters) {
    Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(nextNanos - System.nanoTime()));
    Stopwatch watch = Stopwatch.createStarted();
    PrometheusApi.Outcome outcome = api.ask(endpoint, parameters);
    last = watch.elapsed();
    nextNanos = System.nanoTime() + last.toNanos();
    return outcome;
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }
}
