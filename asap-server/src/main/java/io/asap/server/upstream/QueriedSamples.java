package io.asap.server.upstream;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Longs;
import io.asap.promql.PromqlOptions;
import io.asap.runtime.batch.SampleRun;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import io.asap.server.api.Call;
import io.asap.server.api.LabelsJson;
import io.asap.time.Interval;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The raw samples of a selector, read through the query API.
 *
 * <p>A range vector leaves out staleness markers. So where a series misses a beat, range queries
 * find the millisecond at which it stops being current. The series of a target end together, and
 * one of them is asked for all.
 */
final class QueriedSamples {
  /** A marker comes one scrape after its series' last sample, which may lie this much earlier. */
  private static final long CONTEXT_MILLIS = 150_000;

  private static final int PROBE_STEPS = 600;

  final Map<Labels, SampleRun> samples = new LinkedHashMap<>();
  final Map<Labels, Interval> histograms = new HashMap<>();

  private final Upstream upstream;
  private final UpstreamSettings settings;
  private final Interval interval;
  private final long deadlineNanos;
  private final Map<Silence, OptionalLong> markers = new HashMap<>();

  /** The times from a target's sample through the moment before a series' next. */
  private record Silence(
      @Nullable String job, @Nullable String instance, long from, long through, boolean afterNan) {}

  QueriedSamples(
      UpstreamWatch watch, SeriesSelector selector, Interval interval, long deadlineNanos) {
    this.deadlineNanos = deadlineNanos;
    this.upstream = watch.upstream();
    this.settings = watch.settings();
    this.interval = interval;
    long seconds = (interval.end() - interval.start() + CONTEXT_MILLIS) / 1000 + 1;
    String query = selector + "[" + seconds + "s]";
    for (JsonNode series :
        upstream.query(
            deadlineNanos,
            "/api/v1/query",
            "query",
            query,
            "time",
            Call.seconds(interval.end()),
            "nocache",
            "1")) {
      Labels labels = LabelsJson.read(series.path("metric"));
      SampleRun run = samples.computeIfAbsent(labels, key -> new SampleRun());
      series
          .path("values")
          .forEach(point -> run.insert(timeOf(point), valueOf(point.path(1).asText())));
      for (JsonNode point : series.path("histograms")) {
        histograms.merge(labels, new Interval(timeOf(point) - 1, timeOf(point)), Interval::hull);
      }
    }
    samples.forEach(this::addMarkers);
  }

  private static long timeOf(JsonNode point) {
    return Math.round(1000 * point.path(0).asDouble());
  }

  private static double valueOf(String text) {
    return Double.parseDouble(text.replace("Inf", "Infinity"));
  }

  private void addMarkers(Labels labels, SampleRun run) {
    long[] steps = new long[run.to < 3 ? 0 : run.to - 1];
    Arrays.setAll(steps, i -> run.times[i + 1] - run.times[i]);
    Arrays.sort(steps);
    long step = steps.length == 0 ? 0 : steps[(steps.length - 1) / 2];
    // A series with timestamps of its own has no beat on which a marker could be looked for.
    boolean isRegular = steps.length == 0 || steps[0] >= step - step / 20;
    // From the end, so that a marker moves none of the samples still to be looked at.
    for (int i = run.to - 1, last = i; i >= 0; i--) {
      long time = run.times[i];
      long through = i == last ? interval.end() : run.times[i + 1] - 1;
      boolean missesBeat =
          through - time
              >= (i == last && isRegular
                  ? step - step / 20
                  : isRegular ? step + step / 2 : 2 * step);
      // VictoriaMetrics shows a marker, as NaN.
      boolean mayBeMarker =
          Double.isNaN(run.values[i]) && (i == 0 || !Double.isNaN(run.values[i - 1]));
      if ((missesBeat || mayBeMarker) && through > interval.start()) {
        Silence silence =
            new Silence(
                labels.get("job"),
                labels.get("instance"),
                time,
                Longs.min(
                    through,
                    time + markedWithinMillis(step),
                    Math.max(time, System.currentTimeMillis())),
                mayBeMarker);
        OptionalLong marker = markers.computeIfAbsent(silence, key -> findMarker(labels, key));
        if (marker.isPresent() && marker.getAsLong() > time) {
          run.insert(marker.getAsLong(), MetricTable.STALE);
        } else if (marker.isPresent() && mayBeMarker) {
          run.values[i] = MetricTable.STALE;
        }
      }
    }
  }

  /**
   * In Prometheus, only a marker ends a series before its lookback has passed. Others may end one
   * soon after a missed beat, so with them only an end on the beat counts.
   */
  private long markedWithinMillis(long step) {
    long lookback = settings.meaning(PromqlOptions.DEFAULT).lookbackMillis() - 1;
    return settings.prometheus() ? lookback : Math.min(lookback, step + step / 20);
  }

  /** Returns the first time of a silence at which a series is not current. */
  private OptionalLong findMarker(Labels labels, Silence silence) {
    Set<LabelMatcher> matchers = new LinkedHashSet<>();
    labels.forEach((name, value) -> matchers.add(new LabelMatcher(name, "=", value)));
    String query = new SeriesSelector(MetricTable.ALL.name(), matchers).toString();
    long from = silence.from;
    long through = silence.through;
    while (true) {
      long step = (through - from) / PROBE_STEPS + 1;
      // The steps end at the last time, since a marker may lie just there.
      long first = through - (through - from) / step * step;
      long current = first - step;
      for (JsonNode series :
          upstream.query(
              deadlineNanos,
              "/api/v1/query_range",
              "query",
              query,
              "start",
              Call.seconds(first),
              "end",
              Call.seconds(through),
              "step",
              step + "ms",
              "nocache",
              "1")) {
        if (LabelsJson.read(series.path("metric")).equals(labels)) {
          for (JsonNode point : series.path("values")) {
            current = Math.max(current, timeOf(point));
          }
        }
      }
      if (current >= through) {
        return OptionalLong.empty();
      } else if (step == 1) {
        return OptionalLong.of(current + 1);
      }
      from = Math.max(from, current + 1);
      through = Math.min(through, current + step);
    }
  }
}
