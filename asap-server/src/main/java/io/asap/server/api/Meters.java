package io.asap.server.api;

import static java.util.Objects.requireNonNull;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;

/** The server's own metrics. */
public final class Meters {
  private final PrometheusRegistry registry = new PrometheusRegistry();

  public final Counter samples =
      counter(
          "asap_samples_total",
          "Samples received, by what became of them.",
          "outcome",
          List.of(SampleOutcome.values()));
  public final Counter answers =
      counter(
          "asap_answers_total",
          "Queries answered, by the path taken.",
          "path",
          List.of("plan", "states", "raw", "upstream"));
  public final Counter refusals =
      counter(
          "asap_refused_requests_total",
          "Requests that got an error, by its status.",
          "code",
          List.of(400, 413, 422, 503));

  public final Histogram latency =
      Histogram.builder()
          .name("asap_answer_duration_seconds")
          .help("How long answers took, by the path taken.")
          .labelNames("path")
          .classicOnly()
          .classicUpperBounds(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10)
          .withoutExemplars()
          .register(registry);

  public final Counter upstreamRequests =
      counter(
          "asap_upstream_requests_total",
          "Requests to the upstream, by what they were for.",
          "purpose",
          List.of("pass", "read", "audit", "probe"));

  public final Counter upstreamSeconds =
      counter(
          "asap_upstream_seconds_total",
          "The time that those requests took, by what they were for.",
          "purpose",
          List.of("pass", "read", "audit", "probe"));

  public final Counter upstreamErrors =
      counter(
          "asap_upstream_errors_total",
          "Requests that the upstream failed, by what they were for.",
          "purpose",
          List.of("pass", "read", "audit", "probe"));

  public final Counter audits =
      counter(
          "asap_audits_total",
          "Answers that were compared with the upstream's, by the outcome.",
          "outcome",
          List.of("equal", "different"));

  public final Counter planChanges =
      counter(
          "asap_plan_changes_total",
          "Changes of plan, by their cause.",
          "cause",
          List.of("reload", "traffic", "statistics", "upstream", "expiry"));

  private final Map<String, DoubleSupplier> gauges = new ConcurrentHashMap<>();

  private Counter counter(String name, String help, String label, List<?> expected) {
    Counter counter =
        Counter.builder()
            .name(name)
            .help(help)
            .labelNames(label)
            .withoutExemplars()
            .register(registry);
    expected.forEach(value -> counter.initLabelValues(value.toString()));
    return counter;
  }

  /** Shows a value, in the place of any that had its name. */
  public void gauge(String name, String help, DoubleSupplier value) {
    if (gauges.put(name, value) == null) {
      GaugeWithCallback.builder()
          .name(name)
          .help(help)
          .callback(gauge -> gauge.call(requireNonNull(gauges.get(name)).getAsDouble()))
          .register(registry);
    }
  }

  public Set<String> gaugeNames() {
    return Set.copyOf(gauges.keySet());
  }

  /** Lets go of what all but some gauges read. They show NaN until they are given anew. */
  public void clearAllBut(Set<String> names) {
    gauges.replaceAll((name, value) -> names.contains(name) ? value : () -> Double.NaN);
  }

  /** Returns them in Prometheus's text format. */
  public String text() {
    return PrometheusTextFormatWriter.create().toDebugString(registry.scrape());
  }
}
