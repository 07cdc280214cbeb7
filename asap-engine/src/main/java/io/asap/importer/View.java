package io.asap.importer;

import com.google.common.collect.ImmutableMap;
import io.asap.cost.SourceStatistics;
import io.asap.input.YamlValue;
import io.asap.load.Settings;
import io.asap.time.Durations;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a dashboard asks one target when it is opened on a full screen.
 *
 * @param rangeMillis the length of the time axis
 * @param reachMillis how long ago the time axis starts
 * @param isGraph whether every step of the range is asked for, rather than only its end
 */
record View(
    long rangeMillis,
    long reachMillis,
    long stepMillis,
    long scrapeMillis,
    long refreshMillis,
    boolean isGraph) {
  private static final double SCREEN_PIXELS = 1920;
  private static final double GRID_COLUMNS = 24;
  private static final double LEGACY_GRID_COLUMNS = 12;

  private static final List<Long> ROUND_STEPS =
      Stream.of(
              "1ms", "10ms", "20ms", "50ms", "100ms", "200ms", "500ms", "1s", "2s", "5s", "10s",
              "15s", "20s", "30s", "1m", "2m", "5m", "10m", "15m", "20m", "30m", "1h", "2h", "3h",
              "6h", "12h", "1d", "1w", "30d", "1y")
          .map(GrafanaTimes::millis)
          .toList();

  static View of(
      YamlValue dashboard,
      YamlValue panel,
      YamlValue target,
      Variables variables,
      Settings defaults) {
    GrafanaTimes.Axis axis =
        Fields.scalar(panel, "timeFrom")
            .map(from -> from.as(text -> GrafanaTimes.last(plain(text, variables, Map.of()))))
            .orElseGet(() -> axisOf(dashboard.child("time")));
    Map<String, String> known = rangeVariables(axis.lengthMillis());
    Function<YamlValue, Long> duration =
        field -> field.as(text -> GrafanaTimes.millis(plain(text, variables, known)));

    long scrape =
        variables
            .given("__scrape_interval")
            .map(GrafanaTimes::millis)
            .orElse(SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS);
    // Grafana takes a target's least step for its scrape interval.
    Optional<Long> targetStep = leastStep(target).map(duration).filter(millis -> millis > 0);
    long least = targetStep.or(() -> leastStep(panel).map(duration)).orElse(scrape);
    double factor = Math.max(1, Fields.positive(target, "intervalFactor").orElse(1.0));
    long step =
        variables
            .given("__interval")
            .map(GrafanaTimes::millis)
            .orElse(Math.max(least, (long) (factor * round(axis.lengthMillis() / points(panel)))));

    long refresh =
        Fields.scalar(dashboard, "refresh")
            .filter(
                field ->
                    !Set.of("false", "auto", "off").contains(field.text().toLowerCase(Locale.ROOT)))
            .map(duration)
            .filter(millis -> millis > 0)
            .orElse(defaults.everyMillisOrDefault());
    return new View(
        axis.lengthMillis(),
        axis.agoMillis() + Fields.scalar(panel, "timeShift").map(duration).orElse(0L),
        Math.max(1, step),
        targetStep.orElse(scrape),
        refresh,
        !Fields.flag(target, "instant") || Fields.flag(target, "range"));
  }

  /** Returns the nearest step that Grafana offers. */
  static long round(double millis) {
    return Collections.min(ROUND_STEPS, Comparator.comparing(step -> Math.abs(step - millis)));
  }

  /** Each refresh of a graph asks for all of its steps. */
  Settings settings() {
    double perSecond = 1000.0 / refreshMillis;
    long steps = rangeMillis / stepMillis + 1;
    return isGraph
        ? new Settings(stepMillis, null, null, reachMillis, null, null, steps * perSecond)
        : new Settings(refreshMillis, null, null, reachMillis - rangeMillis, null, null, perSecond);
  }

  /** Returns the variables that Grafana defines. */
  Map<String, String> variables() {
    long rateMillis = Math.max(stepMillis + scrapeMillis, 4 * scrapeMillis);
    return ImmutableMap.<String, String>builder()
        .putAll(rangeVariables(rangeMillis))
        .put("__interval", Durations.format(stepMillis))
        .put("__interval_ms", String.valueOf(stepMillis))
        .put("__rate_interval", Durations.format(rateMillis))
        .put("__rate_interval_ms", String.valueOf(rateMillis))
        .buildOrThrow();
  }

  private static Map<String, String> rangeVariables(long millis) {
    return Map.of(
        "__range", Durations.format(millis),
        "__range_s", String.valueOf(millis / 1000),
        "__range_ms", String.valueOf(millis));
  }

  private static GrafanaTimes.Axis axisOf(YamlValue time) {
    String from = Fields.text(time, "from").orElse("now-6h");
    String to = Fields.text(time, "to").orElse("now");
    return time.locate(() -> GrafanaTimes.between(from, to));
  }

  /** A least step that is itself the step sets no limit. */
  private static Optional<YamlValue> leastStep(YamlValue owner) {
    return Fields.scalar(owner, "interval")
        .filter(field -> !field.text().matches("auto|.*__(rate_)?interval.*"));
  }

  private static double points(YamlValue panel) {
    return Fields.positive(panel, "maxDataPoints")
        .orElseGet(
            () ->
                SCREEN_PIXELS
                    * Fields.positive(panel.child("gridPos"), "w")
                        .map(w -> w / GRID_COLUMNS)
                        .or(() -> Fields.positive(panel, "span").map(w -> w / LEGACY_GRID_COLUMNS))
                        .orElse(0.5));
  }

  private static String plain(String text, Variables variables, Map<String, String> builtIn) {
    return new Template(variables, builtIn).fill(text).text();
  }
}
