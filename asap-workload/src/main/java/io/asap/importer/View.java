package io.asap.importer;

import com.google.common.collect.ImmutableMap;
import io.asap.input.Times;
import io.asap.input.YamlValue;
import io.asap.load.Settings;
import io.asap.time.Durations;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * How a dashboard asks one target when it is opened on a full screen.
 *
 * @param rangeMillis the length of the time axis
 * @param reachMillis how long ago the time axis starts
 * @param isGraph whether every step of the range is asked for, rather than only its end
 * @param variables those that Grafana defines
 */
record View(
    long rangeMillis,
    long reachMillis,
    long stepMillis,
    long refreshMillis,
    boolean isGraph,
    Map<String, String> variables) {
  /** What the page's padding leaves of a screen 1,920 pixels wide. */
  private static final double GRID_PIXELS = 1888;

  private static final double GAP_PIXELS = 8;
  private static final double GRID_COLUMNS = 24;
  private static final double LEGACY_GRID_COLUMNS = 12;

  static View of(
      YamlValue dashboard,
      YamlValue panel,
      YamlValue target,
      DashboardVariables variables,
      Settings defaults,
      long leastStepMillis) {
    GrafanaTimes.Axis axis =
        Fields.scalar(panel, "timeFrom")
            .map(from -> from.as(text -> GrafanaTimes.last(plain(text, variables, Map.of()))))
            .orElseGet(() -> axisOf(dashboard.child("time")));
    long range = axis.lengthMillis();
    Map<String, String> known = new HashMap<>(fixedEnds(dashboard.child("time")));
    known.put("__range", Durations.format(Math.round(range / 1000.0) * 1000));
    known.put("__range_s", String.valueOf(Math.round(range / 1000.0)));
    known.put("__range_ms", String.valueOf(range));
    Function<YamlValue, Long> duration =
        field -> field.as(text -> GrafanaTimes.millis(plain(text, variables, known)));
    long refresh =
        Fields.scalar(dashboard, "refresh")
            .filter(
                field ->
                    !Set.of("false", "auto", "off").contains(field.text().toLowerCase(Locale.ROOT)))
            .map(duration)
            .filter(millis -> millis > 0)
            .orElse(defaults.everyMillisOrDefault());
    GrafanaStep steps = stepsOf(panel, target, range, leastStepMillis, variables, known);
    long step = Math.max(1, steps.stepMillis());
    return new View(
        range,
        axis.agoMillis() + Fields.scalar(panel, "timeShift").map(duration).orElse(0L),
        step,
        refresh,
        !Fields.flag(target, "instant") || Fields.flag(target, "range"),
        ImmutableMap.<String, String>builder()
            .putAll(known)
            .put("__interval", GrafanaStep.format(step))
            .put("__interval_ms", String.valueOf(step))
            .put("__rate_interval", Durations.format(steps.rateMillis()))
            .put("__rate_interval_ms", String.valueOf(steps.rateMillis()))
            .buildOrThrow());
  }

  /** Each refresh of a graph asks for all of its steps. */
  Settings settings() {
    double perSecond = 1000.0 / refreshMillis;
    long steps = rangeMillis / stepMillis + 1;
    return isGraph
        ? new Settings(stepMillis, null, null, reachMillis, null, null, steps * perSecond)
        : new Settings(refreshMillis, null, null, reachMillis - rangeMillis, null, null, perSecond);
  }

  private static GrafanaStep stepsOf(
      YamlValue panel,
      YamlValue target,
      long rangeMillis,
      long leastStepMillis,
      DashboardVariables variables,
      Map<String, String> known) {
    long scrape =
        variables.given("__scrape_interval").map(GrafanaTimes::millis).orElse(leastStepMillis);
    Optional<Long> given = variables.given("__interval").map(GrafanaTimes::millis);
    String interval = intervalOf(target, variables, known);
    if (given.isPresent()) {
      return GrafanaStep.fixed(given.get(), length(target, interval).orElse(scrape));
    }
    GrafanaStep.Panel asking =
        new GrafanaStep.Panel(
            rangeMillis,
            Math.max(1, Math.round(points(panel))),
            length(panel, intervalOf(panel, variables, known)).orElse(scrape));
    long factor = Math.max(1, Fields.positive(target, "intervalFactor").orElse(1.0).longValue());
    return target.child("interval").locate(() -> GrafanaStep.of(asking, interval, factor, scrape));
  }

  /** Returns a least step with the dashboard's variables filled in, and not the step's own. */
  private static String intervalOf(
      YamlValue owner, DashboardVariables variables, Map<String, String> known) {
    return Fields.scalar(owner, "interval")
        .map(
            field ->
                field.as(
                    text ->
                        GrafanaStep.isAutomatic(text.strip())
                            ? text.strip()
                            : new Interpolation(variables, known).fillDefined(text.strip())))
        .orElse("");
  }

  private static Optional<Long> length(YamlValue owner, String interval) {
    return Optional.of(interval)
        .filter(text -> !text.isEmpty() && !GrafanaStep.isAutomatic(text))
        .map(text -> owner.child("interval").locate(() -> GrafanaTimes.millis(text)));
  }

  private static GrafanaTimes.Axis axisOf(YamlValue time) {
    String from = Fields.text(time, "from").orElse("now-6h");
    String to = Fields.text(time, "to").orElse("now");
    return time.locate(() -> GrafanaTimes.between(from, to));
  }

  /** Returns {@code $__from} and {@code $__to}, unless they move with the clock. */
  private static Map<String, String> fixedEnds(YamlValue time) {
    Map<String, String> ends = new HashMap<>();
    for (String end : Set.of("from", "to")) {
      Fields.scalar(time, end)
          .filter(field -> !field.text().strip().startsWith("now"))
          .ifPresent(field -> ends.put("__" + end, String.valueOf(field.as(Times::parse))));
    }
    return ends;
  }

  private static double points(YamlValue panel) {
    double share =
        Fields.positive(panel.child("gridPos"), "w")
            .map(w -> w / GRID_COLUMNS)
            .or(() -> Fields.positive(panel, "span").map(w -> w / LEGACY_GRID_COLUMNS))
            .orElse(0.5);
    return Fields.positive(panel, "maxDataPoints")
        .orElse(share * (GRID_PIXELS + GAP_PIXELS) - GAP_PIXELS);
  }

  private static String plain(
      String text, DashboardVariables variables, Map<String, String> builtIn) {
    return new Interpolation(variables, builtIn).fill(text, List.of()).text();
  }
}
