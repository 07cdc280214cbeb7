package io.asap.server.api;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.List;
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

  public void gauge(String name, String help, DoubleSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(gauge -> gauge.call(value.getAsDouble()))
        .register(registry);
  }

  /** Returns them in Prometheus's text format. */
  public String text() {
    return PrometheusTextFormatWriter.create().toDebugString(registry.scrape());
  }
}
