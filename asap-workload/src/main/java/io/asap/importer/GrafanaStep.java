package io.asap.importer;

import io.asap.time.Durations;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * The step and the rate interval that Grafana gives a target. The browser picks an interval for the
 * panel, and then Grafana's server picks the step for each target, with a rounding of its own.
 */
record GrafanaStep(long stepMillis, long rateMillis) {
  private static final long DAY = 86_400_000;

  /** Prometheus refuses a graph of more steps. */
  private static final int MOST_STEPS = 11_000;

  /** The steps up to half a day. The border between two of them is their mean. */
  private static final List<Long> ROUND =
      Stream.of(
              "10ms", "20ms", "50ms", "100ms", "200ms", "500ms", "1s", "2s", "5s", "10s", "15s",
              "20s", "30s", "1m", "2m", "5m", "10m", "15m", "20m", "30m", "1h", "2h", "3h", "6h",
              "12h")
          .map(GrafanaTimes::millis)
          .toList();

  /**
   * What a panel asks of all its targets.
   *
   * @param points the most that it draws
   * @param leastMillis its {@code interval}, or else the scrape interval
   */
  record Panel(long rangeMillis, long points, long leastMillis) {
    long intervalMillis() {
      return Math.max(leastMillis, round(rangeMillis / (double) points));
    }
  }

  /** Computes them from the target's {@code interval}, with the dashboard's variables filled in. */
  static GrafanaStep of(Panel panel, String interval, long factor, long scrapeMillis) {
    String builtIn = interval.replaceAll("[{}]", "");
    Optional<Long> own =
        Optional.of(interval)
            .filter(text -> !text.isEmpty() && !isAutomatic(text))
            .map(GrafanaTimes::millis);
    long least = own.filter(millis -> millis > 0).orElse(panel.intervalMillis());
    double perPoint = panel.rangeMillis / (double) panel.points;
    long step =
        Math.max(
            perPoint < least ? least : roundInServer(perPoint),
            roundInServer(panel.rangeMillis / (double) MOST_STEPS));
    if (builtIn.equals("$__rate_interval")) {
      long rate = rateInterval(step, scrapeMillis);
      return new GrafanaStep(rate, rate);
    }
    // The rate interval takes a target's least step for its scrape interval, and has no factor.
    long scrape = builtIn.equals("$__interval") ? step * factor : own.orElse(scrapeMillis);
    return new GrafanaStep(step * factor, rateInterval(panel.intervalMillis(), scrape));
  }

  /** Returns those of a step that the caller chose. */
  static GrafanaStep fixed(long stepMillis, long scrapeMillis) {
    return new GrafanaStep(stepMillis, rateInterval(stepMillis, scrapeMillis));
  }

  /** Returns whether a least step is itself the step, and so sets no limit. */
  static boolean isAutomatic(String interval) {
    return interval.matches("auto|\\$\\{?__(rate_)?interval(_ms)?}?");
  }

  private static long rateInterval(long stepMillis, long scrapeMillis) {
    return Math.max(stepMillis + scrapeMillis, 4 * scrapeMillis);
  }

  /** Rounds as the browser does: a length on a border goes to the longer step. */
  static long round(double millis) {
    return firstStep(border -> millis < border);
  }

  private static long roundInServer(double millis) {
    return millis <= ROUND.get(0) ? 1 : firstStep(border -> millis <= border);
  }

  private static long firstStep(LongPredicate isWithin) {
    for (int i = 1; i < ROUND.size(); i++) {
      if (isWithin.test((ROUND.get(i - 1) + ROUND.get(i)) / 2)) {
        return ROUND.get(i - 1);
      }
    }
    if (isWithin.test(DAY)) {
      return DAY / 2;
    } else if (isWithin.test(7 * DAY)) {
      return DAY;
    } else if (isWithin.test(21 * DAY)) {
      return 7 * DAY;
    }
    return isWithin.test(42 * DAY) ? 30 * DAY : 365 * DAY;
  }

  /** Writes an interval as Grafana does, in its largest unit alone: 90 seconds are {@code 1m}. */
  static String format(long millis) {
    long unit =
        Stream.of(365 * DAY, DAY, 3_600_000L, 60_000L, 1000L)
            .filter(length -> length <= millis)
            .findFirst()
            .orElse(1L);
    return Durations.format(millis - millis % unit);
  }
}
