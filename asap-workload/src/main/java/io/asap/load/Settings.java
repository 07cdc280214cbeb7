package io.asap.load;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.asap.accuracy.Target;
import io.asap.input.Quantities;
import io.asap.input.Times;
import io.asap.input.YamlValue;
import io.asap.sql.Dialect;
import io.asap.sql.Targets;
import io.asap.time.Schedule;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a query, a file or the caller says about when queries are asked and how accurately. What is
 * null is left to the next of them.
 *
 * @param at the time of a single evaluation
 * @param perSecond how many results are asked for per second, if not the whole history at each step
 */
public record Settings(
    @Nullable Long everyMillis,
    @Nullable Long phaseMillis,
    @Nullable Long at,
    @Nullable Long historyMillis,
    @Nullable Boolean anyTime,
    @Nullable Target accuracy,
    @Nullable Double perSecond,
    @Nullable Dialect dialect) {
  public static final Settings NONE = new Settings(null, null, null, null, null, null, null);

  static final List<String> KEYS =
      List.of("every", "phase", "at", "history", "any_time", "accuracy", "dialect");

  private static final long DEFAULT_EVERY_MILLIS = 60_000;

  /** Creates settings that leave the dialect to the next. */
  public Settings(
      @Nullable Long everyMillis,
      @Nullable Long phaseMillis,
      @Nullable Long at,
      @Nullable Long historyMillis,
      @Nullable Boolean anyTime,
      @Nullable Target accuracy,
      @Nullable Double perSecond) {
    this(everyMillis, phaseMillis, at, historyMillis, anyTime, accuracy, perSecond, null);
  }

  public Settings in(@Nullable Dialect other) {
    return new Settings(
        everyMillis, phaseMillis, at, historyMillis, anyTime, accuracy, perSecond, other);
  }

  static Settings read(YamlValue yaml) {
    if (yaml.get("at").isPresent()) {
      for (String key : List.of("every", "phase", "history")) {
        if (yaml.get(key).isPresent()) {
          throw yaml.child(key)
              .fault("'at' asks once, so it cannot go with '" + key + "'; keep one");
        }
      }
    }
    return new Settings(
        yaml.get("every").map(every -> every.as(Quantities::positiveMillis)).orElse(null),
        yaml.get("phase").map(YamlValue::millis).orElse(null),
        yaml.get("at").map(at -> at.as(Times::parse)).orElse(null),
        yaml.get("history").map(YamlValue::millis).orElse(null),
        yaml.get("any_time").map(YamlValue::isTrue).orElse(null),
        yaml.get("accuracy").map(Settings::target).orElse(null),
        null,
        yaml.get("dialect").map(name -> name.as(Dialect::named)).orElse(null));
  }

  /** Returns these settings, completed from others. */
  Settings orElse(Settings others) {
    Settings timed = everyMillis != null || at != null ? this : others;
    return new Settings(
        timed.everyMillis,
        phaseMillis != null ? phaseMillis : others.phaseMillis,
        timed.at,
        historyMillis != null ? historyMillis : others.historyMillis,
        anyTime != null ? anyTime : others.anyTime,
        accuracy != null ? accuracy : others.accuracy,
        timed.perSecond,
        dialect != null ? dialect : others.dialect);
  }

  public long everyMillisOrDefault() {
    return Objects.requireNonNullElse(everyMillis, DEFAULT_EVERY_MILLIS);
  }

  Schedule schedule(boolean anyTimeByDefault) {
    if (at != null) {
      return Schedule.once(at);
    }
    Schedule schedule =
        Schedule.every(everyMillisOrDefault(), Objects.requireNonNullElse(phaseMillis, 0L))
            .withHistory(Objects.requireNonNullElse(historyMillis, 0L))
            .withAnyTime(Objects.requireNonNullElse(anyTime, anyTimeByDefault));
    return perSecond == null ? schedule : schedule.withPerSecond(perSecond);
  }

  private static Target target(YamlValue yaml) {
    if (yaml.isScalar()) {
      return yaml.as(Targets::parse);
    }
    yaml.allowKeys(Targets.KEYS);
    Map<String, String> options =
        ImmutableMap.copyOf(Maps.transformValues(yaml.entries(), YamlValue::text));
    return yaml.locate(() -> Targets.of(options));
  }
}
