package io.asap.bench.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import io.asap.promql.PromqlDurations;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A dashboard with every row open, in a Grafana that knows the scrape interval. This shares no code
 * with ASAP's importer, and its screen is not the one that the importer plans for.
 *
 * @param chosen the variables' values, as Grafana writes them into a query
 */
record Dashboard(Path file, Map<String, String> chosen) {
  private static final double PIXELS_PER_COLUMN = 65;
  private static final Pattern VARIABLE = Pattern.compile("\\$(?:(\\w+)|\\{(\\w+)})");

  /** An instant panel asks for the moment of the refresh, which is on no grid. */
  private static final long INSTANT_LAG_MILLIS = 4_618;

  Dashboard with(String variable, String value) {
    Map<String, String> changed = new HashMap<>(chosen);
    changed.put(variable, value);
    return new Dashboard(file, changed);
  }

  /** Returns the requests of a refresh of its saved range, or of all history if that is shorter. */
  List<ClusterQuery> requests(long now, long historyMillis) throws IOException {
    JsonNode json = new ObjectMapper().readTree(file.toFile());
    String saved = json.at("/time/from").asText().replace("now-", "");
    long range = Math.min(historyMillis, PromqlDurations.parseMillis(saved));
    List<ClusterQuery> requests = new ArrayList<>();
    for (JsonNode panel : panels(json).toList()) {
      for (JsonNode target : panel.path("targets")) {
        if (!target.path("expr").asText().isBlank() && !target.path("hide").asBoolean()) {
          requests.add(request(panel, target, now, range));
        }
      }
    }
    return requests;
  }

  private static Stream<JsonNode> panels(JsonNode parent) {
    return Streams.stream(parent.path("panels"))
        .flatMap(panel -> Stream.concat(Stream.of(panel), panels(panel)));
  }

  private ClusterQuery request(JsonNode panel, JsonNode target, long now, long range) {
    double points =
        panel.path("maxDataPoints").asDouble(PIXELS_PER_COLUMN * panel.at("/gridPos/w").asInt(12));
    long rounded = round(range / points);
    long interval = Math.max(rounded, least(panel, Sender.INTERVAL_MILLIS));
    long step = Math.max(rounded, least(target, interval)) * target.path("intervalFactor").asInt(1);
    long scrape = least(target, Sender.INTERVAL_MILLIS);
    long rateSeconds = Math.max(interval + scrape, 4 * scrape) / 1000;
    String query =
        with("__rate_interval", rateSeconds / 60 + "m" + rateSeconds % 60 + "s")
            .with("__rate_interval_ms", String.valueOf(1000 * rateSeconds))
            .with("__interval", step / 1000 + "s")
            .with("__range", range / 1000 + "s")
            .fill(target.path("expr").asText());
    return target.path("instant").asBoolean() && !target.path("range").asBoolean()
        ? ClusterQuery.instant(query, now - INSTANT_LAG_MILLIS)
        : ClusterQuery.range(query, (now - range) / step * step, now / step * step, step);
  }

  /** Returns the nearest step that Grafana offers. */
  private static long round(double millis) {
    return LongStream.of(1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600)
        .mapToObj(seconds -> 1000 * seconds)
        .min(Comparator.comparing(step -> Math.abs(step - millis)))
        .orElseThrow();
  }

  private long least(JsonNode owner, long otherwise) {
    String interval = fill(owner.path("interval").asText(""));
    return interval.isEmpty() ? otherwise : PromqlDurations.parseMillis(interval);
  }

  private String fill(String text) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    requireNonNull(
                        chosen.get(found.group(found.group(1) == null ? 2 : 1)),
                        file + ": no value is chosen for " + found.group())));
  }
}
