package io.asap.server.upstream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.promql.PromqlDurations;
import io.asap.promql.PromqlOptions;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.server.ingest.SenderLabels;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/**
 * What an upstream tells of itself. What is null, it does not tell.
 *
 * @param externalLabels what it adds to the series that it sends, unless they have that label
 * @param ownLabels those of the external labels that some of its series have themselves
 * @param ambiguous whether a series' own labels cannot be told from the external ones
 * @param hidesHistograms whether it has native histograms, which its remote read leaves out
 * @param prometheus whether it is Prometheus itself, whose index tells just when its data begins
 * @param sends whether it has a remote write configured
 */
public record UpstreamSettings(
    PromqlOptions.Release release,
    @Nullable Long lookbackMillis,
    @Nullable Long evaluationMillis,
    Map<String, String> externalLabels,
    Set<String> ownLabels,
    boolean ambiguous,
    boolean hidesHistograms,
    boolean prometheus,
    boolean sends) {
  private static final String STATUS = "/api/v1/status/";
  private static final Pattern VERSION_2 = Pattern.compile("2\\.(\\d{1,4})\\..*");

  /** Returns what is assumed of an upstream that has never answered. */
  static UpstreamSettings unknown(Labels externalLabels) {
    return new UpstreamSettings(
        PromqlOptions.Release.V3, null, null, externalLabels, Set.of(), true, false, false, false);
  }

  /**
   * Asks the upstream.
   *
   * @param declared the external labels that the user has named
   */
  static UpstreamSettings of(Upstream upstream, Labels declared) {
    JsonNode none = MissingNode.getInstance();
    JsonNode build = upstream.probe(STATUS + "buildinfo").orElse(none);
    JsonNode flags = upstream.probe(STATUS + "flags").orElse(none);
    Optional<YamlValue> config = config(upstream.probe(STATUS + "config").orElse(none));
    Optional<YamlValue> global = config.flatMap(yaml -> yaml.get("global"));
    Map<String, String> external = new TreeMap<>(declared);
    global.ifPresent(
        yaml ->
            yaml.child("external_labels")
                .entries()
                .forEach((name, value) -> external.put(name, value.text())));
    external.values().removeIf(String::isEmpty);

    Set<String> own = new TreeSet<>();
    // A Prometheus behind a proxy that hides its configuration may add any labels.
    boolean ambiguous =
        config.isEmpty()
            && declared.isEmpty()
            && build.has("goVersion")
            && !build.has("application");
    for (Map.Entry<String, String> label : external.entrySet()) {
      String route = "/api/v1/label/" + URIUtil.encodePath(label.getKey()) + "/values";
      for (JsonNode value : upstream.probe(route).orElse(none)) {
        own.add(label.getKey());
        ambiguous |= value.asText().equals(label.getValue());
      }
    }
    return new UpstreamSettings(
        releaseOf(build),
        millis(flags.path("query.lookback-delta").asText()),
        millis(
            global
                .flatMap(yaml -> yaml.get("evaluation_interval"))
                .map(YamlValue::text)
                .orElse("")),
        external,
        own,
        ambiguous,
        build.path("version").asText().matches("2\\.4[0-3]\\..*")
            && flags.path("enable-feature").asText().contains("native-histograms"),
        flags.has("storage.tsdb.path"),
        config.flatMap(yaml -> yaml.get("remote_write")).isPresent());
  }

  private static Optional<YamlValue> config(JsonNode data) {
    try {
      return Yaml.parse(Path.of("config"), data.path("yaml").asText()).stream()
          .filter(YamlValue::isMapping)
          .findFirst();
    } catch (InputException e) {
      throw ApiException.unavailable(
          "the upstream's configuration cannot be read: " + e.getMessage());
    }
  }

  /** Mimir gives a version of its own, and VictoriaMetrics claims 2.24.0 and nothing more. */
  private static PromqlOptions.Release releaseOf(JsonNode build) {
    String version = build.path("version").asText();
    Matcher second = VERSION_2.matcher(version);
    if (!second.matches()
        || build.has("application")
        || (build.size() == 1 && version.equals("2.24.0"))) {
      return PromqlOptions.Release.V3;
    }
    return Integer.parseInt(second.group(1)) < 51
        ? PromqlOptions.Release.V2_0
        : PromqlOptions.Release.V2_51;
  }

  private static @Nullable Long millis(String duration) {
    try {
      long millis = PromqlDurations.parseMillis(duration);
      return millis > 0 ? millis : null;
    } catch (InputException e) {
      return null;
    }
  }

  /** Returns whether it lacks something that the same server told before, as if a proxy hid it. */
  boolean tellsLessThan(UpstreamSettings earlier) {
    return (lookbackMillis == null && earlier.lookbackMillis != null)
        || (evaluationMillis == null && earlier.evaluationMillis != null);
  }

  /** Returns the meaning that it gives to PromQL. */
  public PromqlOptions meaning(PromqlOptions otherwise) {
    return otherwise
        .withRelease(release)
        .withLookbackMillis(Objects.requireNonNullElse(lookbackMillis, otherwise.lookbackMillis()))
        .withSubqueryStepMillis(
            Objects.requireNonNullElse(evaluationMillis, otherwise.subqueryStepMillis()));
  }

  /** Only the upstream's own samples give its answers, so those of another replica are left out. */
  public SenderLabels senderLabels(@Nullable String replicaLabel) {
    if (ambiguous) {
      return new SenderLabels(Labels.EMPTY, null, Set.of(), false);
    }
    return new SenderLabels(
        Labels.copyOf(externalLabels),
        null,
        ImmutableSet.copyOf(Sets.difference(externalLabels.keySet(), ownLabels)),
        replicaLabel == null || externalLabels.containsKey(replicaLabel));
  }
}
